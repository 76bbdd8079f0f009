"""A population of Markov chains, which move in step: one iteration of theirs, and a weighted draw of the curve."""

from collections import deque
from typing import NamedTuple

import numpy as np

from paleogp.arrays import Floats, Ints
from paleogp.curve.inference.convergence import Weighted
from paleogp.curve.inference.gibbs.archive import Archive
from paleogp.curve.inference.gibbs.components import log_densities
from paleogp.curve.inference.gibbs.conditionals import draw_age_groups, draw_effects, draw_given_curve
from paleogp.curve.inference.gibbs.effort import once
from paleogp.curve.inference.gibbs.hyperparameters import Moves, Proposals
from paleogp.curve.inference.gibbs.particle_filter import limited_curves
from paleogp.curve.inference.gibbs.sweep import sweep
from paleogp.curve.inference.gibbs.target import State, Target
from paleogp.curve.inference.gibbs.windows import move_windows

# Draws from one state share the filters' work: a few in a long record, and many where the state has nothing to move.
_DRAWS_WHEN_TANGLED, _DRAWS_WHEN_LONG, _DRAWS_WHEN_SETTLED = 4, 8, 32
_FEWEST_PARTICLES, _PARTICLES_PER_ITERATION, _MOST_PER_CURVE = 8, 24, 4
# A steep stretch and its rows' ages move each other only by small steps, so short records take several at a time.
_AGE_DRAWS, _FEW_ROWS = 3, 500
_SELDOM = 8  # iterations between offers of events, while no chain has one
_MANY_EFFECTS = 24  # They cost more than all the other moves, and so are redrawn less often.
_MEAN_WHEN_LONG = 4  # iterations between draws of the mean, on which the curve of a long record hardly depends
_ROW_VALUES_KEPT = 1_000_000  # numbers, for the rows' diagnostics
# The share of the states that give those, at first, and once they only replace the earliest. Where a state has several
# draws, that costs a filter more.
_EARLY_SHARE, _SEEN_SHARE = 0.25, 0.05


class Tuning(NamedTuple):
    """What warm-up has learnt. While the chains are `pinned`, each keeps its kernel."""

    target: Target
    proposals: Proposals
    archive: Archive
    stretches: Ints
    """For `sweep`."""
    tries: int
    """Of fresh hyperparameters, in an iteration."""
    tangled: bool = True
    """Whether the chains have events, or outliers that persist. Only then are many worth proposing at once."""
    pinned: bool = False
    particles: int = _FEWEST_PARTICLES


class Seen(NamedTuple):
    """What one draw says of the rows: their quantities (chain, row), and each chain's scatter and log-weight."""

    row_values: Floats
    scatter: Floats
    log_weight: Floats


def iterate(tuning: Tuning, state: State, turn: int, rng: np.random.Generator) -> State:
    """One iteration. Moves that cost much and matter little take turns."""
    target, archive = tuning.target, tuning.archive
    model, sequential, aged = target.model, target.is_sequential, target.model.placements.moved.any()
    if model.placements.grouped.any():  # The events must first find the rows again, or those could pass for outliers.
        state = draw_age_groups(target, state, rng)
        state = (
            sweep(target, state, once(target), archive.doubtful, rng, rows=False)
            if sequential and state.events.any()
            else state
        )
    if aged or (target.has_mixtures and not sequential):
        for _ in range(_AGE_DRAWS if sequential and len(model.rows) <= _FEW_ROWS else 1):
            state = draw_given_curve(target, state, rng)
    if sequential and (target.has_mixtures or target.event_chances.any()):
        state = sweep(target, state, tuning.stretches, archive.doubtful, rng)
    if tuning.tangled and turn % 2 and len(archive.for_windows.nodes):
        state = move_windows(target, state, archive.for_windows, rng)
    elif aged:
        state = move_windows(target, state, None, rng)
    if len(target.moved) or len(target.kernels) > 1:
        # A record's wander and its sensitivity can each stand for the other, so given one the other hardly moves.
        collapsed = bool(model.shared.records and turn % 2)
        log_likelihood = target.collapsed_log_likelihood if collapsed else target.log_likelihood
        moves = Moves(target, tuning.proposals, log_likelihood, state, rng)
        if turn % (2 if tuning.tangled else _SELDOM) or not archive.suits_record:
            moves.independence(1 if collapsed else tuning.tries, tuning.pinned)
            moves.random_walk()
        else:
            moves.independence(1, tuning.pinned)
            moves.independence(tuning.tries, tuning.pinned, archive)
        state = moves.state
        if collapsed:
            return draw_effects(target, state, rng)
    every = _MEAN_WHEN_LONG if target.is_long else 1 + (len(model.loadings) > _MANY_EFFECTS and not target.is_exact)
    if len(model.loadings) and (turn - 1) % every == 0:
        state = draw_effects(target, state, rng)
    return state


def weighted_curves(
    tuning: Tuning, state: State, count: int, rng: np.random.Generator
) -> list[tuple[Floats, Floats, Floats]]:
    """`count` times: each chain's curve on the fine nodes, its log-weight for the rate limit, and that for each inexact
    row."""
    target = tuning.target
    gaussian, rows = target.gaussian(state, target.fine), target.inexact
    drawn: list[tuple[Floats, Floats]]
    if target.model.limit is None:
        drawn = [(curve, np.zeros(len(state.kernel))) for curve in gaussian.curves(count, rng)]
    else:
        drawn = [limited_curves(gaussian, target.slope_sites.used, tuning.particles, rng) for _ in range(count)]

    def by_row(curve: Floats) -> Floats:
        if not len(rows):
            return np.zeros((0, len(state.kernel)))
        x = target.quantities(state, curve, target.fine)[rows]
        return target.inexact_terms.log_density(x.T).T - log_densities(target.mixtures, rows, x, state.scatter)

    return [(curve, log_weight - target.log_correction(state), by_row(curve)) for curve, log_weight in drawn]


class Population:
    """Chains with their own random numbers, and their latest states."""

    def __init__(self, tuning: Tuning, state: State, rng: np.random.Generator) -> None:
        self.tuning, self.state, self.rng, self.turn = tuning, state, rng, 0
        self.events, self.drawn = np.zeros(len(state.events)), 0
        """How many of the states that were drawn from had an event in each gap, and how many there were."""
        self._kept = max(_ROW_VALUES_KEPT // state.component.size, 1)
        self.recent: deque[State] = deque(maxlen=min(self._kept + 11, 64))
        self.seen: deque[Seen] = deque(maxlen=min(self._kept, 1 + 2000 // len(state.kernel)))

    @property
    def draws_per_state(self) -> int:
        target = self.tuning.target
        if target.is_exact and target.is_sequential and not len(target.model.loadings):
            return _DRAWS_WHEN_SETTLED
        return (_DRAWS_WHEN_TANGLED if self.tuning.tangled else _DRAWS_WHEN_LONG) if target.is_long else 1

    def advance(self, iterations: int) -> None:
        """Where a curve needs many particles, iterations are cheap beside it, and there are more of them."""
        for _ in range(iterations * min(1 + self.tuning.particles // _PARTICLES_PER_ITERATION, _MOST_PER_CURVE)):
            self.turn += 1
            self.state = iterate(self.tuning, self.state, self.turn, self.rng)
            self.recent.append(self.state)

    def draws(self, count: int) -> list[Weighted]:
        """`count` times, for each chain: the curve on the grid, the effects, z and the kernel."""
        target, state = self.tuning.target, self.state
        np.add.at(self.events, np.flatnonzero(state.events) // len(state.kernel), 1)
        self.drawn += len(state.kernel)
        share = _SEEN_SHARE if len(self.seen) == self.seen.maxlen else max(1 / count, _EARLY_SHARE)
        noted = self.rng.random() < share or not self.seen
        drawn = []
        for curve, by_limit, by_row in weighted_curves(self.tuning, state, 1, self.rng) if noted or count == 1 else ():
            drawn.append((curve[target.fine.grid_nodes], by_limit + by_row.sum(axis=0)))
            if noted:
                x = target.quantities(state, curve, target.fine)
                self.seen.append(Seen(x.T, state.scatter, drawn[0][1]))
        if len(drawn) < count:
            curves = target.gaussian(state, target.fine).on_grid(count - len(drawn), self.rng)
            drawn += [(curve, np.zeros(len(state.kernel))) for curve in curves]
        level = target.prior.mean.centre + state.effects[: target.model.mean_effects].sum(axis=0)
        rest = np.vstack([state.effects, state.z, state.kernel]).T
        return [Weighted(np.hstack([curve.T + level[:, None], rest]), log_weight) for curve, log_weight in drawn]
