"""Redraw each row's component and each gap's event in turn, with the curve integrated out.

This is the collapsed Gibbs sampler of Gerlach, Carter & Kohn (2000). A backward filter and a forward one together
predict each row from all the others, so a whole sweep takes linear time. An event may also step to the next gap, which
it could otherwise reach only through a state with two events or none.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from paleogp.arrays import Floats, Ints
from paleogp.curve.inference.gibbs.mixtures import OUTLIER, Mixtures
from paleogp.curve.inference.gibbs.observations import Observations
from paleogp.curve.inference.gibbs.target import State, Target
from paleogp.gp import kalman
from paleogp.gp import state_space as ss
from paleogp.gp.compiled import compiled
from paleogp.gp.lanes import WIDTH, Lanes, any_lane, exp, inlined, larger, load, log, spread, store, uniform, where


@inlined
def _new_scratch(table: Mixtures) -> Floats:
    return np.empty((np.diff(table.first).max() + 1, 2, WIDTH))


@inlined
def _variance(table: Mixtures, row: int, k: int, scatter: Lanes) -> Lanes:
    return larger(table.variances[k] + table.scatter_factors[k] * (scatter * scatter), table.least_variance[row])


@inlined
def _weigh(
    table: Mixtures, row: int, mean: Lanes, variance: Lanes, scatter: Lanes, scratch: Floats
) -> tuple[Lanes, Lanes]:
    """The row's likelihood where its quantity is N(mean, variance), as total · exp(scale).

    The running total after component k goes to `scratch[k + 1, 0]`. The floor comes last.
    """
    first, count = table.first[row], table.first[row + 1] - table.first[row]
    scale, total = spread(0.0 if table.floor[row] else -1e300), spread(0.0)
    for k in range(count):
        inverse, misfit = 1.0 / (_variance(table, row, first + k, scatter) + variance), mean - table.means[first + k]
        exponent = table.log_weights[first + k] + table.log_inlier[row] - 0.5 * misfit * misfit * inverse
        store(scratch, (k + 1, 0, 0), exponent)
        store(scratch, (k + 1, 1, 0), inverse)
        scale = scale if table.floor[row] else larger(scale, exponent)
    for k in range(1, count + 1):
        total += exp(load(scratch, (k, 0, 0)) - scale) * math.sqrt(load(scratch, (k, 1, 0)) * (0.5 / math.pi))
        store(scratch, (k, 0, 0), total)
    return total + table.floor[row], scale


@inlined
def _draw_component(
    table: Mixtures, row: int, mean: Lanes, variance: Lanes, scatter: Lanes, rng: Any, scratch: Floats
) -> tuple[Lanes, Lanes, Lanes]:
    """A component given that the row's quantity is N(mean, variance), with that component's value and precision."""
    mark = _weigh(table, row, mean, variance, scatter, scratch)[0] * uniform(rng)
    component, value, own = spread(OUTLIER), spread(0.0), spread(1.0)
    for k in range(table.first[row + 1] - 1, table.first[row] - 1, -1):
        within = mark < load(scratch, (k - table.first[row] + 1, 0, 0))
        component, value = where(within, k, component), where(within, table.means[k], value)
        own = where(within, _variance(table, row, k, scatter), own)
    return component, value, (component > OUTLIER) / own


class _Plan(NamedTuple):
    """What a sweep redraws. `rows[first[n] : first[n + 1]]` are the rows that may lie at node n."""

    first: Ints
    rows: Ints
    event_odds: Floats
    """For each node."""
    eventful: Floats
    """For each chain, 1 if its kernel has events."""
    stretches: Ints
    """The first node of each stretch of the record, the one past its last, and how many times it is swept."""
    most: int
    """One more than the most components of a row."""


class _Prediction(NamedTuple):
    """A node's value given every other node: N(`mean` + `response` · e, `variance`), if the rough part jumps by e.

    The later nodes' likelihood of e is exp(`pull` · e − `stiffness` · e² / 2).
    """

    mean: Lanes
    variance: Lanes
    response: Lanes
    pull: Lanes
    stiffness: Lanes


@inlined
def _from_both_sides(
    state: kalman.Normal, p: ss.Parameters, observed: ss.Vector, later: Floats, node: int
) -> _Prediction:
    j = ss.load_matrix(later, node)
    h = ss.add(ss.load_vector(later, node, kalman.FIRST_COLUMN), spread(-1.0), ss.apply(j, state.mean))
    j, shocks = ss.integrate_shocks(j, state.covariance, p)
    h, cross = ss.before_shocks(h, shocks)[0], ss.apply(state.covariance, observed)
    pulled = ss.apply(j, cross)
    variance = larger(ss.dot(observed, cross) - ss.dot(cross, pulled), 0.0)
    return _Prediction(
        ss.dot(observed, state.mean) + ss.dot(cross, h), variance, 1.0 - pulled[2], h[2], larger(j[2][2], 0.0)
    )


@inlined
def _event_factor(given: _Prediction, size: Lanes, precision: Lanes, information: Lanes) -> Lanes:
    """The Bayes factor of a jump with the variance `size`, once the node's own observations are added."""
    shrinkage = given.response / (1.0 + precision * given.variance)
    inflation = 1.0 + size * (given.stiffness + precision * shrinkage * given.response)
    pull = given.pull + (information - precision * given.mean) * shrinkage
    return exp(0.5 * size * pull * pull / inflation) / math.sqrt(inflation)


@inlined
def _swap_events(
    before: kalman.Normal,
    p: ss.Parameters,
    process: ss.Process,
    seen: Observations,
    plan: _Plan,
    later: Floats,
    place: tuple[int, int],
    rng: Any,
) -> None:
    """Where just one of the gaps beside a node holds an event, redraw which. `place` is the node and the chain."""
    node, chain = place
    first, second = load(process.events, place), load(process.events, (node + 1, chain))
    if not any_lane(second - first):
        return
    gain, sums = spread(0.0), (seen.node_precision, seen.node_information)
    for swapped in range(2):
        state, total = before, spread(0.0)
        for step in range(2):
            happens = load(process.events, (node + (step ^ swapped), chain))
            state, fit = kalman.step(state, p, process, happens, sums, node + step, chain)
            total += fit + happens * math.log(plan.event_odds[node + step])
        gain = total + kalman.log_later(state, p, later, node + 1) - gain
    taken = uniform(rng) * (1.0 + exp(-gain)) < 1.0
    store(process.events, place, where(taken, second, first))
    store(process.events, (node + 1, chain), where(taken, first, second))
    information = seen.node_information.reshape((1, *seen.node_information.shape))
    kalman.backward_filter(process, seen.node_precision, information, chain, later, node, node + 2)


@compiled
def _sweep_stretch(
    process: ss.Process,
    seen: Observations,
    table: Mixtures,
    now: State,
    plan: _Plan,
    later: Floats,
    stretch: Ints,
    chain: int,
    filtered: Floats,
    rng: Any,
) -> None:
    """Redraw the events and components in place, with what is `seen`. `filtered` holds the forward filter before the
    stretch, and gets the one after it as its second entry."""
    p, scatter, scratch = ss.parameters_of(process, chain), load(now.scatter, (chain,)), np.empty((plan.most, 2, WIDTH))
    state, eventful = (
        kalman.Normal(ss.load_vector(filtered, 0, 2), ss.load_matrix(filtered, 0)),
        load(plan.eventful, (chain,)),
    )
    for node in range(stretch[0], stretch[1]):
        if node + 1 < stretch[1] and plan.event_odds[node] * plan.event_odds[node + 1] > 0:
            _swap_events(state, p, process, seen, plan, later, (node, chain), rng)
        at, observed = (node, chain), ss.observation_vector(p, process.orders[node])
        precision, information = load(seen.node_precision, at), load(seen.node_information, at)
        state = kalman.predict(state, p, process.gaps[node], spread(0.0))
        jumps = plan.event_odds[node] > 0 and any_lane(eventful)
        if jumps or plan.first[node + 1] > plan.first[node]:
            given = _from_both_sides(state, p, observed, later, node)
            mean, variance = given.mean, given.variance
            if jumps:
                size = ss.event_variance(p, process.gaps[node])
                odds = eventful * plan.event_odds[node] * _event_factor(given, size, precision, information)
                happens = uniform(rng) * (1.0 + odds) < odds
                store(process.events, at, happens)
                rough = (spread(0.0), spread(0.0), spread(1.0))
                state = kalman.Normal(state.mean, ss.add_outer(state.covariance, happens * size, rough))
                size = happens * size * given.response / (1.0 + size * given.stiffness)
                mean, variance = mean + size * given.pull, variance + size * given.response
            for place in range(plan.first[node], plan.first[node + 1]):
                row = plan.rows[place]
                here, cell = load(seen.node, (row, chain)) == node, (row, chain)
                if any_lane(here):
                    old, value, known = load(seen.precision, cell), load(seen.value, cell), load(now.known, cell)
                    precision, information = larger(precision - here * old, 0.0), information - here * old * value
                    left_out = variance / (1.0 + variance * precision)
                    gain = load(now.gain, (min(row, len(now.gain) - 1), chain))
                    centre = known + gain * (mean + left_out * (information - precision * mean))
                    drawn, new_value, new = _draw_component(
                        table, row, centre, gain * gain * left_out, scatter, rng, scratch
                    )
                    new_value, new = (new_value - known) / gain, new * gain * gain
                    precision, information = precision + here * new, information + here * new * new_value
                    store(now.component, cell, where(here, drawn, load(now.component, cell)))
                    store(seen.precision, cell, where(here, new, old))
                    store(seen.value, cell, where(here, new_value, value))
            store(seen.node_precision, at, precision)
            store(seen.node_information, at, information)
        state = kalman.update(state, observed, precision, information)[0]
    ss.store_matrix(filtered, 1, state.covariance)
    ss.store_vector(filtered, 1, 2, state.mean)


@compiled
def _sweep(
    process: ss.Process, seen: Observations, table: Mixtures, now: State, plan: _Plan, later: Floats, rng: Any
) -> None:
    information = seen.node_information.reshape((1, *seen.node_information.shape))
    for chain in range(0, len(now.kernel), WIDTH):
        kalman.backward_filter(process, seen.node_precision, information, chain, later, 0, len(later))
        filtered = np.zeros((2, 3, 3, WIDTH))
        for stretch in plan.stretches:
            for again in range(stretch[2]):
                if again:
                    kalman.backward_filter(
                        process, seen.node_precision, information, chain, later, stretch[0], stretch[1]
                    )
                _sweep_stretch(process, seen, table, now, plan, later, stretch, chain, filtered, rng)
            for slot in range(3):
                ss.store_vector(filtered, 0, slot, ss.load_vector(filtered, 1, slot))


def sweep(target: Target, state: State, stretches: Ints, rng: np.random.Generator, rows: bool = True) -> State:
    """Sweep the events and, with `rows`, the components, in these `_Plan.stretches`. It needs a sequential problem."""
    state = state._replace(events=state.events.copy(), component=state.component.copy())
    gaussian, (first, order), chances = (
        target.gaussian(state, by_row=True),
        target.mixed_placements,
        target.event_chances,
    )
    most = np.diff(target.mixtures.first).max() + 1
    plan = _Plan(first * rows, order, chances / (1 - chances), 1.0 * target.eventful[state.kernel], stretches, most)
    _sweep(gaussian.process, gaussian.seen, target.mixtures, state, plan, kalman.table_for(gaussian.process), rng)
    return state


@compiled
def components_given(table: Mixtures, x: Floats, scatter: Floats, rng: Any) -> Ints:
    """Each row's component given its quantity `x`: data augmentation, for problems that are not sequential."""
    component, scratch = np.empty(x.shape, np.int32), _new_scratch(table)
    for row in range(len(x)):
        for chain in range(0, x.shape[1], WIDTH):
            given = load(x, (row, chain)), spread(0.0), load(scatter, (chain,))
            store(component, (row, chain), _draw_component(table, row, *given, rng, scratch)[0])
    return component


@compiled
def log_densities(table: Mixtures, rows: Ints, x: Floats, scatter: Floats) -> Floats:
    """The logarithm of these rows' mixtures, at their quantities `x` (row, chain)."""
    result, scratch = np.empty(x.shape), _new_scratch(table)
    for place, row in enumerate(rows):
        for chain in range(0, x.shape[1], WIDTH):
            total, scale = _weigh(table, row, load(x, (place, chain)), spread(0.0), load(scatter, (chain,)), scratch)
            store(result, (place, chain), log(total) + scale)
    return result
