"""How many times each stretch of a record is swept in one iteration, and how many hyperparameters are tried.

A lone doubtful event or outlier mixes in one sweep. Several together may need hundreds, but only over a few nodes. So
wherever one persists from iteration to iteration, its neighbourhood is swept more often: an adaptive scan (Łatuszyński,
Roberts & Rosenthal 2013).
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from paleogp.arrays import Bools, Floats, Ints
from paleogp.curve.inference.gibbs.patterns import indicators
from paleogp.curve.inference.gibbs.target import State, Target

_PERSISTENT = 0.012  # the least autocovariance that counts: about that of one chain in 64 that stays apart
_LEAST_CORRELATION, _MOST_GROWTH = 0.25, 8.0  # Below the first the mixing is good. A few states cannot measure more.
_REACH = 8  # nodes to each side
_MOST_SWEEPS = 600  # A stretch that so many cannot mix would take the whole budget from those that it would help.
_CHEAP_NODES = 80_000  # chains × nodes. In a shorter record, the rest of an iteration still costs about such a sweep.
_BUDGET, _MOST_BUDGET = 0.5, 2.5  # whole sweeps that the extra ones may cost: at first, and as the run proves too short
_MEMORY = 5.0  # iterations for which a chain may keep its hyperparameters: the draws over the effective size
TRIES, _MOST_TRIES = 3, 16  # The first cost a fifth of an iteration, and the second as much as all the rest.


def _growth(before: Bools, after: Bools) -> Floats:
    """For indicators (which, pair) one iteration apart: the factor by which each needs more sweeps."""
    growth, some = np.ones(len(before)), np.flatnonzero((before & after).any(axis=1))
    share, stayed = (
        (before[some].mean(axis=1) + after[some].mean(axis=1)) / 2,
        (before[some] & after[some]).mean(axis=1),
    )
    correlation = (stayed - share**2) / np.maximum(share * (1 - share), 1e-9)
    slow = (stayed - share**2 > _PERSISTENT) & (correlation > _LEAST_CORRELATION)
    growth[some[slow]] = 1 / np.maximum(1 - correlation[slow], 1 / _MOST_GROWTH)
    return growth


def more_effort(target: Target, stretches: Ints, histories: Sequence[Sequence[State]], shortfall: float) -> Ints:
    """New `stretches`, from each population's recent states. Only the commonest kernel's are compared."""
    pairs = [pair for history in histories for pair in pairwise(history)]
    if not pairs:
        return stretches
    size, kernel = target.coarse.size, np.bincount(np.hstack([old.kernel for old, _ in pairs])).argmax()
    same = [(old.kernel == kernel) & (new.kernel == kernel) for old, new in pairs]

    def side_of(side: int) -> Bools:
        parts = (indicators(pair[side]) for pair in pairs)
        return np.hstack([part[:, own] for part, own in zip(parts, same, strict=True)])

    growth, effort = _growth(side_of(0), side_of(1)), np.ones(size + 1)
    np.maximum.at(effort, np.append(np.arange(size), target.coarse.node[target.model.placements.nominal]), growth)
    sweeps = np.repeat(stretches[:, 2], stretches[:, 1] - stretches[:, 0])
    grown = np.where(effort[:size] > 1, effort[:size] * sweeps, 1.0)
    wanted = np.maximum(
        sweeps, np.lib.stride_tricks.sliding_window_view(np.pad(grown, _REACH), 2 * _REACH + 1).max(axis=1)
    )
    starts = np.flatnonzero(np.diff(wanted > 1, prepend=wanted[0] <= 1))
    stops, extra = np.append(starts[1:], size), np.minimum(np.maximum.reduceat(wanted, starts), _MOST_SWEEPS) - 1
    whole = max(size, _CHEAP_NODES // len(pairs[0][0].kernel))
    budget = max(whole * min(_BUDGET * max(shortfall, 1) ** 2, _MOST_BUDGET), (sweeps - 1).sum())
    while extra @ (stops - starts) > budget:  # The stretches that want most give way.
        extra = np.minimum(extra, 0.95 * extra.max())
    return np.column_stack([starts, stops, 1 + np.round(extra).astype(np.int64)])


def more_tries(target: Target, tries: int, histories: Sequence[Sequence[State]], shortfall: float) -> int:
    """How many fresh hyperparameters to offer in an iteration, if the chains had these `histories` with so many.

    The curve may hardly depend on them, so more than `TRIES` are allowed only as the run proves too short.
    """
    if not histories or len(histories[0]) < 2 or not len(target.moved):
        return tries
    series = [[[*state.z[target.moved], target.eventful[state.kernel]] for state in history] for history in histories]
    z = np.concatenate(series, axis=2)
    memory = 2 * z.var(axis=(0, 2)) / (np.mean(np.diff(z, axis=0) ** 2, axis=(0, 2)) + 1e-12)
    most = np.clip(TRIES * shortfall, max(tries, TRIES), _MOST_TRIES)
    return int(np.clip(np.ceil(tries * memory.max() / _MEMORY), 1, most))


def once(target: Target) -> Ints:
    """The whole record as one stretch, swept once."""
    return np.array([[0, target.coarse.size, 1]])
