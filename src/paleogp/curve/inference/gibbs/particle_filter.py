"""Curves within a rate limit, by a particle filter whose proposal is the Gaussian posterior under the `slope_sites`.

That proposal already knows the later rows and sites (Lindsten, Helske & Vihola 2018). The filter takes each site out
again as it passes, and stops the particles that break the limit. Its mean weight is an unbiased importance weight for
the chain's state (Vihola, Helske & Franks 2020).
"""

import math
from typing import Any, NamedTuple

import numpy as np

from paleogp.arrays import Bools, Floats, Ints
from paleogp.curve.inference.gibbs.gaussian import Gaussian
from paleogp.curve.inference.gibbs.observations import Observations
from paleogp.curve.terms import IMPOSSIBLE, log_sum_exp
from paleogp.gp import kalman
from paleogp.gp import state_space as ss
from paleogp.gp.compiled import compiled
from paleogp.gp.lanes import WIDTH, any_lane, exp, inlined, larger, load, spread, store, uniform, where

_RESAMPLE_BELOW = 0.6  # the effective size, as a share of the particles
_CHECK_EVERY = 8  # nodes
_STATE, _REST = 0, 1
"""A particle's two slots: its state, and then its last value on the grid and its log-weight."""
_TRANSITION, _ROOTS, _SHIFT = 0, 3, 6


class _Paths(NamedTuple):
    """All that it takes to follow a particle again, which is far less to store than its values."""

    steps: Floats
    """For each node, the proposal's step: a state s goes to transition · s + shift + roots · (three normal numbers)."""
    normals: Floats
    """(node, shock, place). Particles come in antithetic pairs, and pair j of lane l takes the place j + l. A lane's
    own numbers are then independent, and there are a tenth as many to draw. Random signs in the roots leave the lanes
    uncorrelated."""
    drawn: Bools
    """(node, shock): whether those numbers are fresh. The chains share them, and a shock that never acts has none."""
    resampled: Bools
    """(check, lane)"""
    parents: Ints
    """(check, particle, lane)"""


@compiled
def _resample(particles: Floats, last: bool, paths: _Paths, check: int, log_mass: Floats, rng: Any) -> None:
    """Resample, systematically, the lanes whose weights are uneven, or at the `last` check all of them.

    Their mean weights go into `log_mass`.
    """
    count, weights, sums = len(particles), np.empty((len(particles), WIDTH)), np.empty((3, WIDTH))
    top, total, squares = spread(IMPOSSIBLE), spread(0.0), spread(0.0)
    for particle in range(count):
        top = larger(top, load(particles, (particle, _REST, 1, 0)))
    for particle in range(count):
        weight = exp(load(particles, (particle, _REST, 1, 0)) - top)
        total, squares = total + weight, squares + weight * weight
        store(weights, (particle, 0), total)
    store(sums, (0, 0), top)
    store(sums, (1, 0), total / count)
    store(sums, (2, 0), total * total / (count * squares))
    kept = np.empty((count, 4))
    for lane in range(WIDTH):
        paths.resampled[check, lane] = last or sums[2, lane] < _RESAMPLE_BELOW
        if paths.resampled[check, lane]:
            log_mass[lane] += sums[0, lane] + np.log(sums[1, lane])
            parent, offset = 0, rng.random()
            for child in range(count):
                while weights[parent, lane] < (child + offset) * sums[1, lane] and parent < count - 1:
                    parent += 1
                paths.parents[check, child, lane] = parent
                for part in range(4):
                    kept[child, part] = particles[parent, part // 3, part % 3, lane]
            for child in range(count):
                for part in range(4):
                    particles[child, part // 3, part % 3, lane] = kept[child, part]
                particles[child, _REST, 1, lane] = 0.0


@compiled
def _propose(process: ss.Process, seen: Observations, later: Floats, chain: int, paths: _Paths, rng: Any) -> None:
    """Fill in the steps and their normal numbers, at each node that has a gap before it."""
    information = seen.node_information.reshape((1, *seen.node_information.shape))
    kalman.backward_filter(process, seen.node_precision, information, chain, later, 0, len(later))
    p, none = ss.parameters_of(process, chain), ss.zero_vector()
    for node in np.flatnonzero(process.gaps):
        f, shocks, observed = kalman.conditioned_step(process, p, seen.node_precision, later, node, chain)
        h = ss.load_vector(later, node, kalman.FIRST_COLUMN)
        sizes = kalman.mean_sizes(h, load(seen.node_information, (node, chain)), observed, shocks)
        ss.store_vector(paths.steps, node, _SHIFT, ss.after_shocks(none, shocks, sizes))
        f = ss.conditioned_transition(f, shocks)[0]
        for shock in range(3):
            sd = math.sqrt(shocks[shock].variance) * (1.0 - 2.0 * (uniform(rng) < 0.5))
            root = ss.after_shocks(none, shocks, (sd * (shock == 0), sd * (shock == 1), sd * (shock == 2)))
            ss.store_vector(paths.steps, node, _ROOTS + shock, root)
            ss.store_vector(paths.steps, node, _TRANSITION + shock, f[shock])
            if any_lane(shocks[shock].direction[2 - shock]) and not paths.drawn[node, shock]:
                paths.drawn[node, shock] = True
                for place in range(paths.normals.shape[2]):
                    paths.normals[node, shock, place] = rng.standard_normal()


@inlined
def _stepped(state: ss.Vector, steps: Floats, node: int, normals: ss.Vector) -> ss.Vector:
    moved = ss.load_vector(steps, node, _SHIFT)
    for shock in range(3):
        moved = ss.add(moved, normals[shock], ss.load_vector(steps, node, _ROOTS + shock))
    return (
        moved[0] + ss.dot(ss.load_vector(steps, node, _TRANSITION), state),
        moved[1] + ss.dot(ss.load_vector(steps, node, _TRANSITION + 1), state),
        moved[2] + ss.dot(ss.load_vector(steps, node, _TRANSITION + 2), state),
    )


@inlined
def _sign(particle: int) -> float:
    return 1.0 - 2.0 * (particle % 2)


@compiled
def _trace(process: ss.Process, paths: _Paths, curves: Floats, chain: int, rng: Any) -> None:
    """Follow one particle of each lane back through its parents, and then take its steps again."""
    line, normals = np.empty((len(paths.parents), WIDTH), np.int64), np.empty((1, 1, 3, WIDTH))
    for lane in range(WIDTH):
        particle = int(rng.random() * paths.parents.shape[1])
        for check in range(len(line) - 1, -1, -1):
            particle = paths.parents[check, particle, lane] if paths.resampled[check, lane] else particle
            line[check, lane] = particle
    p, state = ss.parameters_of(process, chain), ss.zero_vector()
    for node in range(len(curves)):
        if process.gaps[node]:
            for lane, particle in enumerate(line[node // _CHECK_EVERY]):
                for shock in range(3):
                    normals[0, 0, shock, lane] = _sign(particle) * paths.normals[node, shock, particle // 2 + lane]
            state = _stepped(state, paths.steps, node, ss.load_vector(normals, 0, 0))
        store(curves, (node, chain), ss.dot(ss.observation_vector(p, process.orders[node]), state))


@compiled
def _particle_filter(
    process: ss.Process, seen: Observations, largest: Floats, sites: Floats, later: Floats, paths: _Paths, rng: Any
) -> tuple[Floats, Floats]:
    """A curve (node, chain) and its log-weight. A node of the grid has the `largest` change from the one before it, and
    any other has zero."""
    (nodes, chains), (checks, count), pool = seen.node_precision.shape, paths.parents.shape[:2], paths.normals
    curves, log_mass = np.empty((nodes, chains)), np.zeros(chains)
    for chain in range(0, chains, WIDTH):
        _propose(process, seen, later, chain, paths, rng)
        p, particles = ss.parameters_of(process, chain), np.zeros((count, 2, 3, WIDTH))
        for check in range(checks):
            for particle in range(count):
                state, pair = ss.load_vector(particles, particle, _STATE), particle // 2
                last, log_weight = load(particles, (particle, _REST, 0, 0)), load(particles, (particle, _REST, 1, 0))
                for node in range(check * _CHECK_EVERY, min((check + 1) * _CHECK_EVERY, nodes)):
                    if process.gaps[node]:
                        normals = load(pool, (node, 0, pair)), load(pool, (node, 1, pair)), load(pool, (node, 2, pair))
                        state = _stepped(state, paths.steps, node, ss.scaled(spread(_sign(particle)), normals))
                    x = ss.dot(ss.observation_vector(p, process.orders[node]), state)
                    log_weight -= x * (sites[1, node] - 0.5 * sites[0, node] * x)
                    if largest[node]:
                        log_weight, last = where(math.fabs(x - last) > largest[node], IMPOSSIBLE, log_weight), x
                ss.store_vector(particles, particle, _STATE, state)
                store(particles, (particle, _REST, 0, 0), last)
                store(particles, (particle, _REST, 1, 0), log_weight)
            _resample(particles, check == checks - 1, paths, check, log_mass[chain:], rng)
        _trace(process, paths, curves, chain, rng)
    return curves, log_mass


def limited_curves(gaussian: Gaussian, sites: Floats, count: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """For each chain, a curve (node, chain) within the limit, and its log-weight, from `count` particles."""
    layout = gaussian.layout
    assert layout.model.limit is not None
    largest = layout.model.limit * np.diff(layout.model.grid) * (1 - 1e-9)  # Rounding must not carry a curve past it.
    if layout.is_sequential:
        changes, on_nodes, checks = np.zeros(layout.size), np.zeros((2, layout.size)), -(-layout.size // _CHECK_EVERY)
        changes[layout.grid_nodes], on_nodes[:, layout.slope_nodes] = np.append(np.inf, largest), sites
        paths = _Paths(
            kalman.workspace("steps", layout.size, _SHIFT + 1, 3, WIDTH),
            kalman.workspace("normals", layout.size, 3, count // 2 + WIDTH),
            np.zeros((layout.size, 3), bool),
            np.empty((checks, WIDTH), bool),
            np.empty((checks, count, WIDTH), np.int32),
        )
        table = kalman.table_for(gaussian.process)
        return _particle_filter(gaussian.process, gaussian.seen, changes, on_nodes, table, paths, rng)
    curves = gaussian.curves(count, rng)  # These cannot be drawn in steps, so whole curves are weighed.
    slopes = curves[:, layout.slope_nodes]
    within = (np.abs(np.diff(curves[:, layout.grid_nodes], axis=1)) <= largest[:, None]).all(axis=1)
    log_weights = np.where(within, 0.5 * sites[0] @ slopes**2 - sites[1] @ slopes, IMPOSSIBLE)
    chosen = np.argmax(log_weights + rng.gumbel(size=log_weights.shape), axis=0)
    return np.take_along_axis(curves, chosen[None, None], axis=0)[0], log_sum_exp(log_weights) - np.log(count)
