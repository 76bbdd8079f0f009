"""Condition a `state_space` process on normal observations, at a cost that is linear in the number of nodes.

A backward information filter gathers what the later nodes say. A forward pass then gives each shock its posterior mean,
or a draw (backward filtering, forward sampling; Carter & Kohn 1994, Frühwirth-Schnatter 1994).

Observations come as arrays of shape (node, chain): their `precision` P, and their `information` h, which is P times the
observed value. With the prior covariance K, the posterior has the covariance Σ = (K⁻¹ + P)⁻¹ and the mean Σ · h.
"""

import math
import threading
from typing import Any, NamedTuple

import numpy as np

from paleogp.arrays import Floats, Ints
from paleogp.gp import state_space as ss
from paleogp.gp.compiled import compiled
from paleogp.gp.lanes import WIDTH, Lanes, any_lane, inlined, larger, load, log, spread, store
from paleogp.gp.state_space import Matrix, Parameters, Process, Shock, Vector

_LOG_EVERY = 4  # nodes. A product over so few cannot overflow, and saves most of the logarithms.
_workspaces = threading.local()
_LINE = 8  # doubles in a line of the cache, at which a table starts
FIRST_COLUMN = 2
"""In a filter's table, the slot of the first information vector. The information matrix comes before it."""


class Normal(NamedTuple):
    """The state's distribution, given the earlier observations."""

    mean: Vector
    covariance: Matrix


@inlined
def load_normal(table: Floats, entry: int) -> Normal:
    return Normal(ss.load_vector(table, entry, 2), ss.load_matrix(table, entry))


@inlined
def store_normal(table: Floats, entry: int, state: Normal) -> None:
    ss.store_matrix(table, entry, state.covariance)
    ss.store_vector(table, entry, 2, state.mean)


@inlined
def predict(state: Normal, p: Parameters, gap: float, activity: Lanes) -> Normal:
    """The Kalman filter's step across a gap."""
    f, stationary = ss.transition(p, gap, activity)
    excess = ss.sandwich(f, ss.add_matrix(state.covariance, -1.0, stationary))
    return Normal(ss.apply(f, state.mean), ss.add_matrix(stationary, 1.0, excess))


@inlined
def update(state: Normal, observed: Vector, precision: Lanes, information: Lanes) -> tuple[Normal, Lanes, Lanes]:
    """The Kalman filter's step at a node. The node's likelihood is √shrinkage · exp(fit), with the last two results."""
    cross, mean = ss.apply(state.covariance, observed), ss.dot(observed, state.mean)
    variance = larger(ss.dot(observed, cross), 0.0)
    shrinkage, pull = 1.0 / (1.0 + precision * variance), information - precision * mean
    fit = 0.5 * (mean * (information + pull) + pull * pull * variance * shrinkage)
    covariance = ss.add_outer(state.covariance, -shrinkage * precision, cross)
    return Normal(ss.add(state.mean, shrinkage * pull, cross), covariance), shrinkage, fit


@compiled
def log_normaliser(process: Process, precision: Floats, information: Floats) -> Floats:
    """For each chain, the logarithm of the prior's mean of exp(h · f − f · P · f / 2), by the Kalman filter."""
    nodes, chains = precision.shape
    result = np.empty(chains)
    for chain in range(0, chains, WIDTH):
        p, state = ss.parameters_of(process, chain), Normal(ss.zero_vector(), ss.zero_matrix())
        total, product = spread(0.0), spread(1.0)
        for node in range(nodes):
            at, observed = (node, chain), ss.observation_vector(p, process.orders[node])
            state = predict(state, p, process.gaps[node], ss.activity(process, node, chain))
            state, shrinkage, fit = update(state, observed, load(precision, at), load(information, at))
            total, product = total + fit, product * shrinkage
            if node % _LOG_EVERY == 0:
                total, product = total + 0.5 * log(product), spread(1.0)
        store(result, (chain,), total + 0.5 * log(product))
    return result


def workspace(name: str, *shape: int) -> Floats:
    """An array that this thread reuses, as fresh memory would cost as much time as the filter that fills it.

    It holds zeros, or what its last user left.
    """
    if len(getattr(_workspaces, name, ())) < (size := math.prod(shape)):
        memory = np.zeros(size + _LINE)
        setattr(_workspaces, name, memory[-memory.ctypes.data // 8 % _LINE :])
    return getattr(_workspaces, name)[:size].reshape(shape)


def table_for(process: Process, columns: int = 1) -> Floats:
    """Room for `backward_filter`."""
    return workspace("table", len(process.gaps), FIRST_COLUMN + columns, 3, WIDTH)


@inlined
def backward_step(
    j: Matrix,
    p: Parameters,
    process: Process,
    precision: Floats,
    information: Floats,
    table: Floats,
    node: int,
    chain: int,
) -> tuple[Matrix, Lanes]:
    """Fill in the `table` at the node before this one, whose own J is given. Returns the new J, and the factor by which
    1 / det(I + K · P) shrinks."""
    observed = ss.observation_vector(p, process.orders[node])
    f, stationary = ss.transition(p, process.gaps[node], ss.activity(process, node, chain))
    j = ss.add_outer(j, load(precision, (node, chain)), observed)
    j, shocks = ss.integrate_shocks(j, ss.added_noise(f, stationary), p)
    back, variances = ss.transposed(f), ss.variances(shocks)
    j = ss.sandwich(back, j)
    if node:
        ss.store_matrix(table, node - 1, j)
        for column in range(len(information)):
            h = ss.load_vector(table, node, FIRST_COLUMN + column)
            h = ss.before_shocks(ss.add(h, load(information, (column, node, chain)), observed), shocks)[0]
            ss.store_vector(table, node - 1, FIRST_COLUMN + column, ss.apply(back, h))
    return j, variances[0] * variances[1] * variances[2]


@compiled
def backward_filter(
    process: Process, precision: Floats, information: Floats, chain: int, table: Floats, start: int, stop: int
) -> Floats:
    """Filter the `WIDTH` chains from `chain` on, over these nodes, and return their part of log det(I + K · P).

    `information` has the shape (column, node, chain). At each node, `table` gets the J and each column's h of the later
    nodes. It must already hold those at the node before `stop`.
    """
    table[-1] = 0.0
    p, j = ss.parameters_of(process, chain), ss.load_matrix(table, stop - 1)
    log_determinant, product, result = spread(0.0), spread(1.0), np.empty(WIDTH)
    for node in range(stop - 1, start - 1, -1):
        j, shrinkage = backward_step(j, p, process, precision, information, table, node, chain)
        product *= shrinkage
        if node % _LOG_EVERY == 0:
            log_determinant, product = log_determinant - log(product), spread(1.0)
    store(result, (0,), log_determinant)
    return result


@inlined
def log_later(state: Normal, p: Parameters, later: Floats, node: int) -> Lanes:
    """The log-likelihood of the nodes after this one, up to a constant, from `backward_filter`'s table."""
    j, h = ss.load_matrix(later, node), ss.load_vector(later, node, FIRST_COLUMN)
    pull, shocks = ss.add(h, spread(-1.0), ss.apply(j, state.mean)), ss.integrate_shocks(j, state.covariance, p)[1]
    pulls, variances = ss.before_shocks(pull, shocks)[1], ss.variances(shocks)
    fit = ss.dot(state.mean, ss.add(h, spread(1.0), pull)) + ss.dot(ss.times(pulls, variances), pulls)
    return 0.5 * (fit + log(variances[0] * variances[1] * variances[2]))


@inlined
def conditioned_step(
    process: Process, p: Parameters, precision: Floats, table: Floats, node: int, chain: int
) -> tuple[Matrix, tuple[Shock, Shock, Shock], Vector]:
    """The transition to a node, its shocks given that node and the later ones, and its observation vector."""
    observed = ss.observation_vector(p, process.orders[node])
    f, stationary = ss.transition(p, process.gaps[node], ss.activity(process, node, chain))
    j = ss.add_outer(ss.load_matrix(table, node), load(precision, (node, chain)), observed)
    return f, ss.integrate_shocks(j, ss.added_noise(f, stationary), p)[1], observed


@inlined
def mean_sizes(later: Vector, own: Lanes, observed: Vector, shocks: tuple[Shock, Shock, Shock]) -> Vector:
    """The `sizes` of `after_shocks` at their means, from the later nodes' information vector and this node's own."""
    return ss.times(ss.before_shocks(ss.add(later, own, observed), shocks)[1], ss.variances(shocks))


@inlined
def _normal(needed: Lanes, rng: Any, scratch: Floats) -> Lanes:
    """Standard normal numbers, or zeros if no lane has `needed` one."""
    if not any_lane(needed):
        return spread(0.0)
    for lane in range(WIDTH):
        scratch[lane] = rng.standard_normal()
    return load(scratch, (0,))


@inlined
def _noisy_sizes(sizes: Vector, shocks: tuple[Shock, Shock, Shock], rng: Any, scratch: Floats) -> Vector:
    """A draw of the sizes about these means."""
    first = sizes[0] + math.sqrt(shocks[0].variance) * _normal(shocks[0].direction[2], rng, scratch)
    second = sizes[1] + math.sqrt(shocks[1].variance) * _normal(shocks[1].direction[1], rng, scratch)
    return (first, second, sizes[2] + math.sqrt(shocks[2].variance) * _normal(shocks[2].direction[0], rng, scratch))


@compiled
def smooth(process: Process, precision: Floats, information: Floats, rng: Any, draw: bool, table: Floats) -> Floats:
    """Replace each column of `information` by its posterior mean or, with `draw`, by a draw from its posterior.

    Returns log det(I + K · P) for each chain.
    """
    columns, nodes, chains = information.shape
    log_determinant, scratch = np.empty(chains), np.empty(WIDTH)
    for chain in range(0, chains, WIDTH):
        log_determinant[chain : chain + WIDTH] = backward_filter(
            process, precision, information, chain, table, 0, nodes
        )
        p, states = ss.parameters_of(process, chain), np.zeros((1, columns, 3, WIDTH))
        for node in range(nodes):
            f, shocks, observed = conditioned_step(process, p, precision, table, node, chain)
            for column in range(columns):
                later = ss.load_vector(table, node, FIRST_COLUMN + column)
                sizes = mean_sizes(later, load(information, (column, node, chain)), observed, shocks)
                if draw:
                    sizes = _noisy_sizes(sizes, shocks, rng, scratch)
                state = ss.after_shocks(ss.apply(f, ss.load_vector(states, 0, column)), shocks, sizes)
                ss.store_vector(states, 0, column, state)
                store(information, (column, node, chain), ss.dot(observed, state))
    return log_determinant


@compiled
def draw_at(
    process: Process, precision: Floats, information: Floats, wanted: Ints, count: int, rng: Any, table: Floats
) -> Floats:
    """(draw, node, chain): `count` draws at the `wanted` nodes alone, which rise. `information` has one column.

    From one wanted node to the next, the posterior's state goes to A · s + b + noise. A, b and the noise's covariance
    are built once, so the nodes between cost the same however many draws there are.
    """
    nodes, chains = precision.shape
    draws, scratch = np.empty((count, len(wanted), chains)), np.empty(WIDTH)
    for chain in range(0, chains, WIDTH):
        backward_filter(process, precision, information, chain, table, 0, nodes)
        p, states, start = ss.parameters_of(process, chain), np.zeros((1, count, 3, WIDTH)), 0
        zero, one, observed = spread(0.0), spread(1.0), ss.zero_vector()
        for place, last in enumerate(wanted):
            a, b, noise = ((one, zero, zero), (zero, one, zero), (zero, zero, one)), ss.zero_vector(), ss.zero_matrix()
            for node in range(start, last + 1):
                f, shocks, observed = conditioned_step(process, p, precision, table, node, chain)
                later = ss.load_vector(table, node, FIRST_COLUMN)
                sizes = mean_sizes(later, load(information, (0, node, chain)), observed, shocks)
                b = ss.after_shocks(ss.apply(f, b), shocks, sizes)
                f, added = ss.conditioned_transition(f, shocks)
                a, noise = ss.product(f, a), ss.add_matrix(ss.sandwich(f, noise), 1.0, added)
            roots, start = ss.roots(noise, p), last + 1
            for draw in range(count):
                state = ss.add(b, one, ss.apply(a, ss.load_vector(states, 0, draw)))
                state = ss.add(state, _normal(roots[0][2], rng, scratch), roots[0])
                state = ss.add(state, _normal(roots[1][1], rng, scratch), roots[1])
                state = ss.add(state, _normal(roots[2][0], rng, scratch), roots[2])
                ss.store_vector(states, 0, draw, state)
                store(draws, (draw, place, chain), ss.dot(observed, state))
    return draws
