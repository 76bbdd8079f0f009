"""Metropolis–Hastings moves of several events, outliers and ages at once, with the curve integrated out.

One at a time, a pair of events cannot come or go, nor can two outliers become an event: the states between are too
improbable. So the record is cut into windows, and each window's proposal is accepted or refused as a whole. As in
`sweep`, a backward filter stands for all the later windows, so one pass judges them all.
"""

import numpy as np

from paleogp.arrays import Bools, Floats, Ints
from paleogp.curve.inference.gibbs.observations import Observations, to_nodes
from paleogp.curve.inference.gibbs.patterns import Offers, Patterns
from paleogp.curve.inference.gibbs.target import State, Target, accepted
from paleogp.curve.terms import IMPOSSIBLE
from paleogp.gp import kalman
from paleogp.gp import state_space as ss
from paleogp.gp.compiled import compiled
from paleogp.gp.lanes import WIDTH, Lanes, inlined, load, log, store, where

# Each move draws these two, log-uniformly. Small windows are accepted more often, but a cluster must fit in one.
_ROWS_IN_WINDOW = (4, 64)  # their mean size
_CLOSE = (1, 32)  # the distance, in rows, within which proposed nodes are kept in one window
_APART = 9  # rows. Proposed nodes that are neither close nor within so many always part.


@inlined
def _step(
    state: kalman.Normal, p: ss.Parameters, process: ss.Process, seen: Observations, node: int, chain: int
) -> tuple[kalman.Normal, Lanes]:
    """The filter after a node, and the node's log-likelihood."""
    state = kalman.predict(state, p, process.gaps[node], ss.activity(process, node, chain))
    sums = load(seen.node_precision, (node, chain)), load(seen.node_information, (node, chain))
    state, shrinkage, fit = kalman.update(state, ss.observation_vector(p, process.orders[node]), *sums)
    return state, fit + 0.5 * log(shrinkage)


@inlined
def _chosen(taken: Lanes, new: ss.Vector, old: ss.Vector) -> ss.Vector:
    return (where(taken, new[0], old[0]), where(taken, new[1], old[1]), where(taken, new[2], old[2]))


@compiled
def _judge(
    process: ss.Process,
    seen: Observations,
    new_process: ss.Process,
    new_seen: Observations,
    ends: Ints,
    changed: Bools,
    margins: Floats,
    later: Floats,
) -> Bools:
    """(window, chain): whether the new log-likelihood plus its `margins` beats the old, given the earlier verdicts.

    Window w holds the nodes before `ends[w]`. One that no chain has `changed` is passed over.
    """
    taken = np.zeros(margins.shape, np.bool_)
    information = seen.node_information.reshape((1, *seen.node_information.shape))
    for chain in range(0, margins.shape[1], WIDTH):
        kalman.backward_filter(process, seen.node_precision, information, chain, later, 0, len(later))
        p, old, start = ss.parameters_of(process, chain), kalman.Normal(ss.zero_vector(), ss.zero_matrix()), 0
        for window, end in enumerate(ends):
            new, gain = old, load(margins, (window, chain))
            for node in range(start, end):
                old, before = _step(old, p, process, seen, node, chain)
                if changed[window]:
                    new, after = _step(new, p, new_process, new_seen, node, chain)
                    gain += after - before
            if changed[window]:
                better = gain + kalman.log_later(new, p, later, end - 1) > kalman.log_later(old, p, later, end - 1)
                store(taken, (window, chain), better)
                a, b = new.covariance, old.covariance
                covariance = _chosen(better, a[0], b[0]), _chosen(better, a[1], b[1]), _chosen(better, a[2], b[2])
                old = kalman.Normal(_chosen(better, new.mean, old.mean), covariance)
            start = end
    return taken


def _cut(target: Target, together: Ints, rng: np.random.Generator) -> Ints:
    """Each node's window. The cuts are random, and seldom part the nodes that are proposed `together` and lie close."""
    layout, rows = target.coarse, len(target.model.rows)
    unit = max(layout.size / rows, 1.0)
    starts = rng.random(layout.size) * unit * np.exp(rng.uniform(*np.log(_ROWS_IN_WINDOW))) < 1
    if len(together := np.unique(together[together < layout.size])):
        following = np.searchsorted(together, np.arange(layout.size))
        apart = np.diff(together, prepend=-np.inf, append=np.inf)[following] / unit
        close = np.exp(rng.uniform(*np.log(_CLOSE)))
        starts &= apart > close
        starts[together[apart[together] > max(close, _APART)]] = True
    starts[0] = True
    # The rows that span two ages have a window of their own, past the last.
    return np.cumsum(np.append(starts, True), dtype=np.int32) - 1


def _new_ages(target: Target, state: State, window_of: Ints, rng: np.random.Generator) -> State:
    """About one row in each window gets an age from its prior, unless that lies in another window."""
    placements, rows = (
        target.model.placements,
        np.flatnonzero(target.model.placements.moved),
    )
    placement, drawn = state.placement.copy(), placements.draw(rows, len(state.kernel), rng)
    window, moved = (window_of[target.coarse.node[one]] for one in (placement[rows], drawn))
    chosen = rng.random(drawn.shape) * len(rows) < window_of[-1]
    placement[rows] = np.where(chosen & (window == moved), drawn, placement[rows])
    return state._replace(placement=placement)


def move_windows(target: Target, state: State, patterns: Patterns | None, rng: np.random.Generator) -> State:
    """Propose events and outliers like the `patterns`, or without those new ages."""
    layout, chains, none = target.coarse, len(state.kernel), np.zeros(0, np.int64)
    window_of = _cut(target, patterns.nodes if patterns else none, rng)
    margins = np.zeros((window_of[-1] + 1, chains))
    if patterns:
        rows, gaps, (used, block) = (
            patterns.rows,
            patterns.gaps,
            np.unique(window_of[patterns.nodes], return_inverse=True),
        )
        offered = (offers := Offers(patterns, state, block, rng)).draw(state)
        margins[used] = offers.log_ratio(offered) - offers.log_ratio(state)
    else:
        offered, rows, gaps = _new_ages(target, state, window_of, rng), np.arange(len(state.placement)), none
    row_window = window_of[layout.node[state.placement[rows]]]
    if patterns:  # A row whose age has taken it out of its block's window spoils both windows' proposals.
        home = window_of[patterns.nodes[len(gaps) :], None] + 0 * row_window
        row, chain = np.nonzero(row_window != home)
        margins[home[row, chain], chain] = margins[row_window[row, chain], chain] = IMPOSSIBLE

    def mixed(taken: Bools) -> State:
        """The offer in the windows that are `taken`."""
        events, component, placement = state.events.copy(), state.component.copy(), state.placement.copy()
        events[gaps] = np.where(taken[window_of[gaps]], offered.events[gaps], events[gaps])
        own = np.take_along_axis(taken, row_window, axis=0)
        for old, new in ((component, offered.component), (placement, offered.placement)):
            old[rows] = np.where(own, new[rows], old[rows])
        return state._replace(events=events, component=component, placement=placement)

    old = target.gaussian(state, by_row=True)
    if not layout.is_sequential:  # Each window would need a whole solution, so each chain tries one.
        one = np.arange(len(margins))[:, None] == rng.integers(len(margins), size=chains)
        gain = target.gaussian(offered := mixed(one)).log_likelihood() - old.log_likelihood()
        return state.where(accepted(gain + margins.sum(axis=0, where=one), rng), offered)
    new = target.gaussian(offered, by_row=True)
    margins += to_nodes(new.seen.log_height[rows] - old.seen.log_height[rows], row_window, len(margins))
    changed = np.zeros(len(margins), dtype=bool)
    changed[row_window], changed[window_of[gaps]] = True, True
    margins += rng.standard_exponential(margins.shape)
    ends = np.flatnonzero(np.diff(window_of)) + 1
    return mixed(
        _judge(old.process, old.seen, new.process, new.seen, ends, changed, margins, kalman.table_for(old.process))
    )
