"""The patterns of events and outliers that the chains have had, as an independence proposal for many at once.

Each block of the record copies one stored pattern, with a little noise. The probability of a block's proposal is that
of the mixture over all the patterns.
"""

from functools import cached_property

import numpy as np

from paleogp.arrays import Bools, Floats, Ints
from paleogp.curve.inference.gibbs.mixtures import OUTLIER, prior_components
from paleogp.curve.inference.gibbs.target import State, Target
from paleogp.gp.compiled import compiled
from paleogp.gp.lanes import WIDTH, exp, larger, load, spread, store

STORED = 16 * WIDTH  # patterns for each kernel
_COPIED = 0.8  # the chance that an indicator follows its pattern. Otherwise it follows its share among them all.
_CLUSTER_GAP = 5  # nodes. Indicators that lie further apart hardly depend on each other.


def indicators(state: State) -> Bools:
    """(indicator, chain): whether each gap holds an event, and then whether each row is an outlier."""
    return np.vstack([state.events, state.component == OUTLIER])


@compiled
def _by_block(terms: Floats, block: Ints, count: int) -> Floats:
    """The sums over each block of `terms` (kernel, indicator, pattern)."""
    totals = np.zeros((len(terms), count, terms.shape[2]))
    for kernel in range(len(terms)):
        for indicator in range(len(block)):
            for pattern in range(terms.shape[2]):
                totals[kernel, block[indicator], pattern] += terms[kernel, indicator, pattern]
    return totals


@compiled
def _log_proposal(
    log_odds: Floats, log_none: Floats, log_weights: Floats, now: Bools, kernel: Ints, block: Ints
) -> Floats:
    """(block, chain): the logarithm of the weighted sum over the patterns of each one's probability of what is `now`.

    `log_none` (kernel, block, pattern) is that of a block with nothing in it.
    """
    count, patterns = log_none.shape[1:]
    result, totals, scratch = np.empty((count, len(kernel))), np.empty((count, patterns)), np.empty(WIDTH)
    for chain in range(len(kernel)):
        for one in range(count):
            for pattern in range(patterns):
                totals[one, pattern] = log_none[kernel[chain], one, pattern] + log_weights[chain, pattern]
        for indicator in range(len(block)):
            for pattern in range(patterns if now[indicator, chain] else 0):
                totals[block[indicator], pattern] += log_odds[kernel[chain], indicator, pattern]
        for one in range(count):
            top, total = load(totals, (one, 0)), spread(0.0)
            for pattern in range(WIDTH, patterns, WIDTH):
                top = larger(top, load(totals, (one, pattern)))
            store(scratch, (0,), top)
            most = scratch.max()
            for pattern in range(0, patterns, WIDTH):
                total += exp(load(totals, (one, pattern)) - most)
            store(scratch, (0,), total)
            result[one, chain] = most + np.log(scratch.sum())
    return result


@compiled
def _copied(chances: Floats, shares: Floats, kernel: Ints, block: Ints, marks: Floats, noise: Floats) -> Bools:
    """(indicator, chain): in each block, the pattern that its mark picks among the cumulative `shares`."""
    now, chosen = np.empty(noise.shape, np.bool_), np.empty(len(marks), np.int64)
    for chain in range(len(kernel)):
        for one in range(len(marks)):
            chosen[one] = np.searchsorted(shares[chain, :-1], marks[one, chain])
        for indicator in range(len(block)):
            now[indicator, chain] = (
                noise[indicator, chain] < chances[kernel[chain], indicator, chosen[block[indicator]]]
            )
    return now


class Patterns:
    """The `stored` indicators (kernel, indicator, pattern) of some `gaps` and then of some `rows`."""

    def __init__(self, target: Target, gaps: Ints, rows: Ints, stored: Bools, least_chance: float) -> None:
        self.target, self.gaps, self.rows = target, gaps, rows
        self.nodes = np.append(gaps, target.coarse.node[target.model.placements.nominal[rows]])
        """Those of the gaps and the rows, at their stated ages."""
        self.chances = _COPIED * stored + (1 - _COPIED) * stored.mean(axis=2, keepdims=True)
        self.chances = np.ascontiguousarray(self.chances.clip(least_chance, 1 - least_chance))
        self.chances[~target.eventful, : len(gaps)] = 1e-300
        self.log_off = np.log1p(-self.chances)
        self.log_odds = np.log(self.chances) - self.log_off

    @cached_property
    def clusters(self) -> Ints:
        """For each of the `nodes`, a block that holds those close to it."""
        nodes, place = np.unique(self.nodes, return_inverse=True)
        return np.cumsum(1 * (np.diff(nodes, prepend=nodes[:1]) > _CLUSTER_GAP))[place]


class Offers:
    """Fresh patterns for a `state`, where each `block` of the `Patterns.nodes` copies one of its own.

    The patterns are equally likely, or have some `log_weights` (chain, pattern).
    """

    def __init__(self, patterns: Patterns, state: State, block: Ints, rng: np.random.Generator) -> None:
        self.patterns, self.block, self.rng, rows = patterns, block, rng, patterns.rows
        self._log_none = _by_block(patterns.log_off, block, block.max(initial=0) + 1)
        self._even = np.full((len(state.kernel), STORED), -np.log(STORED))
        fresh = prior_components(patterns.target.mixtures, rows, len(state.kernel), rng)
        self._inlying = np.where(state.component[rows] == OUTLIER, fresh, state.component[rows])

    def draw(self, state: State, log_weights: Floats | None = None) -> State:
        """The state, or several copies of it, with a pattern of each chain's kernel."""
        patterns, gaps = self.patterns, self.patterns.gaps
        shares = np.exp(self._even if log_weights is None else log_weights).cumsum(axis=1)
        marks, noise = (self.rng.random((size, len(shares))) for size in (self._log_none.shape[1], len(self.block)))
        now = _copied(patterns.chances, shares, state.kernel, self.block, marks, noise)
        events, component = state.events.copy(), state.component.copy()
        inlying = np.tile(self._inlying, len(state.kernel) // self._inlying.shape[1])
        events[gaps], component[patterns.rows] = now[: len(gaps)], np.where(now[len(gaps) :], OUTLIER, inlying)
        return state._replace(component=component, events=events)

    def log_ratio(self, state: State, log_weights: Floats | None = None) -> Floats:
        """(block, chain): the logarithm of the prior of the state's events over the proposal of its pattern."""
        patterns, events = self.patterns, state.events[self.patterns.gaps]
        now = np.vstack([events, state.component[patterns.rows] == OUTLIER])
        weights = self._even if log_weights is None else log_weights
        ratio = -_log_proposal(patterns.log_odds, self._log_none, weights, now, state.kernel, self.block)
        gap, chain = np.nonzero(events)
        np.add.at(ratio, (self.block[gap], chain), np.log(patterns.target.event_odds[patterns.gaps[gap]]))
        return ratio
