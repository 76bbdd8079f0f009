"""Redraw each gap's event and each row's component in turn, with the curve integrated out.

This is the collapsed Gibbs sampler of Gerlach, Carter & Kohn (2000). A backward filter and a forward one together
predict each row from all the others, so a whole sweep takes linear time.

A row that stands apart is an outlier, or else has an event beside it, and the states with both or neither are far less
probable. So at a doubtful node, a row and the gaps on its two sides are redrawn as one block.
"""

from typing import Any, NamedTuple

import numpy as np

from paleogp.arrays import Bools, Floats, Ints
from paleogp.curve.inference.gibbs.components import draw_component, new_scratch, weigh
from paleogp.curve.inference.gibbs.mixtures import Mixtures
from paleogp.curve.inference.gibbs.neighbours import event_factor, from_both_sides, with_jump
from paleogp.curve.inference.gibbs.observations import Observations
from paleogp.curve.inference.gibbs.target import State, Target
from paleogp.curve.terms import IMPOSSIBLE
from paleogp.gp import kalman
from paleogp.gp import state_space as ss
from paleogp.gp.compiled import compiled
from paleogp.gp.lanes import WIDTH, Lanes, any_lane, exp, inlined, larger, load, log, spread, store, uniform, where


class _Work(NamedTuple):
    """What a sweep reads, and changes in place: the `process`'s events, the components `now`, and what is `seen`."""

    process: ss.Process
    seen: Observations
    table: Mixtures
    now: State
    first: Ints
    rows: Ints
    """`rows[first[n] : first[n + 1]]` are those that are redrawn and may lie at node n."""
    event_odds: Floats
    doubtful: Bools
    """Those two are for each node."""
    eventful: Floats
    """For each chain, 1 if its kernel has events."""
    later: Floats
    """The backward filter's table."""
    information: Floats
    """That of `seen`, as the filter's one column."""


@inlined
def _others(work: _Work, row: int, at: tuple[int, int]) -> tuple[Lanes, Lanes, Lanes]:
    """Which chains have the row `at` this node, and the precision and information there without it. No row is −1."""
    seen, cell = work.seen, (max(row, 0), at[1])
    here = (load(seen.node, cell) == at[0]) * (row >= 0)
    own = here * load(seen.precision, cell)
    information = load(seen.node_information, at) - own * load(seen.value, cell)
    return here, larger(load(seen.node_precision, at) - own, 0.0), information


@inlined
def _quantity(
    now: State, row: int, chain: int, node: tuple[Lanes, Lanes], precision: Lanes, information: Lanes
) -> tuple[Lanes, Lanes, Lanes]:
    """The mean and variance of a row's quantity, from those of its `node` and the other rows there; and its gain."""
    mean, variance = node
    variance, gain = variance / (1.0 + variance * precision), load(now.gain, (min(row, len(now.gain) - 1), chain))
    centre = load(now.known, (row, chain)) + gain * (mean + variance * (information - precision * mean))
    return centre, gain * gain * variance, gain


@inlined
def _redraw_row(
    work: _Work, row: int, at: tuple[int, int], node: tuple[Lanes, Lanes], rng: Any, scratch: Floats
) -> None:
    """`node` is the mean and variance of the value `at` this one, given all the others."""
    seen, now, cell = work.seen, work.now, (row, at[1])
    here, precision, information = _others(work, row, at)
    if any_lane(here):
        mean, variance, gain = _quantity(now, row, at[1], node, precision, information)
        drawn, value, own = draw_component(work.table, row, mean, variance, load(now.scatter, at[1:]), rng, scratch)
        value, own = (value - load(now.known, cell)) / gain, own * gain * gain
        store(seen.node_precision, at, precision + here * own)
        store(seen.node_information, at, information + here * own * value)
        store(now.component, cell, where(here, drawn, load(now.component, cell)))
        store(seen.precision, cell, where(here, own, load(seen.precision, cell)))
        store(seen.value, cell, where(here, value, load(seen.value, cell)))


@inlined
def _set_event(work: _Work, p: ss.Parameters, node: int, chain: int, happens: Lanes) -> None:
    """Set the event before a node, and take the backward filter past it again."""
    store(work.process.events, (node, chain), happens)
    j = ss.load_matrix(work.later, node)
    kalman.backward_step(j, p, work.process, work.seen.node_precision, work.information, work.later, node, chain)


@inlined
def _log_odds(work: _Work, at: tuple[int, int], factor: tuple[Lanes, Lanes]) -> Lanes:
    """Of an event with this `event_factor`."""
    odds = load(work.eventful, at[1:]) * work.event_odds[at[0]] * factor[1]
    return where(odds > 0, factor[0] + log(odds), IMPOSSIBLE)


@compiled
def _redraw_gaps(work: _Work, filtered: Floats, node: int, chain: int, row: int, rng: Any, scratch: Floats) -> None:
    """Redraw the events on both sides of a node, with this row's component summed out. It must be redrawn next.

    The second entry of `filtered` holds the forward filter before the node.
    """
    process, seen, at, following = work.process, work.seen, (node, chain), (node + 1, chain)
    p, (here, precision, information) = ss.parameters_of(process, chain), _others(work, row, at)
    state = kalman.predict(kalman.load_normal(filtered, 1), p, process.gaps[node], spread(0.0))
    observed, size = ss.observation_vector(p, process.orders[node]), ss.event_variance(p, process.gaps[node])
    ahead = kalman.predict(
        kalman.update(state, observed, precision, information)[0], p, process.gaps[node + 1], spread(0.0)
    )
    given = from_both_sides(ahead, p, ss.observation_vector(p, process.orders[node + 1]), work.later, node + 1)
    sums = load(seen.node_precision, following), load(seen.node_information, following)
    second_odds = _log_odds(work, following, event_factor(given, ss.event_variance(p, process.gaps[node + 1]), *sums))
    total, firsts, seconds = spread(IMPOSSIBLE), spread(0.0), spread(0.0)
    for second in range(2):
        _set_event(work, p, node + 1, chain, spread(second))
        given = from_both_sides(state, p, observed, work.later, node)
        first_odds = _log_odds(work, at, event_factor(given, size, precision, information))
        for first in range(2):
            log_weight = first * first_odds + second * second_odds
            if any_lane(here):
                mean, variance, _ = _quantity(
                    work.now, row, chain, with_jump(given, first * size), precision, information
                )
                height, scale = weigh(work.table, row, mean, variance, load(work.now.scatter, (chain,)), scratch)
                log_weight += where(here, log(height) + scale, 0.0)
            top = larger(total, log_weight)  # Each choice replaces the earlier ones, by its share of the total so far.
            total = top + log(exp(total - top) + exp(log_weight - top))
            taken = log(1.0 - uniform(rng)) < log_weight - total + (first + second == 0)
            firsts, seconds = where(taken, first, firsts), where(taken, second, seconds)
    store(process.events, at, firsts)
    _set_event(work, p, node + 1, chain, seconds)


@compiled
def _scan(work: _Work, start: int, stop: int, chain: int, filtered: Floats, rng: Any, scratch: Floats) -> None:
    """`filtered` holds the forward filter before these nodes, and gets the one after them as its second entry."""
    process, seen, state = work.process, work.seen, kalman.load_normal(filtered, 0)
    p, eventful = ss.parameters_of(process, chain), load(work.eventful, (chain,))
    for node in range(start, stop):
        at, rows, lead = (node, chain), work.first[node + 1] - work.first[node], 0
        block, jumps = work.doubtful[node] and any_lane(eventful), work.event_odds[node] > 0 and any_lane(eventful)
        if block:
            lead = int(rng.random() * rows)
            kalman.store_normal(filtered, 1, state)
            _redraw_gaps(work, filtered, node, chain, work.rows[work.first[node] + lead] if rows else -1, rng, scratch)
        state, observed = (
            kalman.predict(state, p, process.gaps[node], spread(0.0)),
            ss.observation_vector(p, process.orders[node]),
        )
        if jumps or rows:
            given, size = from_both_sides(state, p, observed, work.later, node), spread(0.0)
            if jumps:
                size = ss.event_variance(p, process.gaps[node])
                if not block:
                    exponent, factor = event_factor(
                        given, size, load(seen.node_precision, at), load(seen.node_information, at)
                    )
                    odds = eventful * work.event_odds[node] * factor * exp(exponent)
                    store(process.events, at, uniform(rng) * (1.0 + odds) < odds)
                size *= load(process.events, at)
                rough = (spread(0.0), spread(0.0), spread(1.0))
                state = kalman.Normal(state.mean, ss.add_outer(state.covariance, size, rough))
            for turn in range(lead, lead + rows):
                row = work.rows[work.first[node] + (turn if turn < rows else turn - rows)]
                _redraw_row(work, row, at, with_jump(given, size), rng, scratch)
        state = kalman.update(state, observed, load(seen.node_precision, at), load(seen.node_information, at))[0]
    kalman.store_normal(filtered, 1, state)


@compiled
def _sweep(work: _Work, stretches: Ints, rng: Any) -> None:
    scratch, precision = new_scratch(work.table), work.seen.node_precision
    for chain in range(0, len(work.eventful), WIDTH):
        filtered = np.zeros((2, 3, 3, WIDTH))
        for stretch in stretches:
            for again in range(stretch[2]):
                if again or not stretch[0]:
                    stop = stretch[1] if again else len(work.later)
                    kalman.backward_filter(
                        work.process, precision, work.information, chain, work.later, stretch[0], stop
                    )
                _scan(work, stretch[0], stretch[1], chain, filtered, rng, scratch)
            kalman.store_normal(filtered, 0, kalman.load_normal(filtered, 1))


def sweep(
    target: Target, state: State, stretches: Ints, doubtful: Bools, rng: np.random.Generator, rows: bool = True
) -> State:
    """Redraw the events and, with `rows`, the components. It needs a sequential problem.

    Each of the `stretches` is its first node, the one past its last, and how many times it is swept.
    """
    state = state._replace(events=state.events.copy(), component=state.component.copy())
    _, process, seen, _ = target.gaussian(state, by_row=True)
    (first, order), eventful = target.mixed_placements, 1.0 * target.eventful[state.kernel]
    own = first * rows, order, target.event_odds, doubtful, eventful, kalman.table_for(process)
    _sweep(_Work(process, seen, target.mixtures, state, *own, seen.node_information[None]), stretches, rng)
    return state
