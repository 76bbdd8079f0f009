"""Recent states of the chains under each kernel, from which `patterns` proposes events and outliers."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from paleogp.arrays import Bools, Floats, Ints
from paleogp.curve.inference.gibbs.patterns import STORED, Patterns, indicators
from paleogp.curve.inference.gibbs.target import State, Target
from paleogp.curve.terms import log_sum_exp

_OFTEN = 4  # patterns must have an event or an outlier for it to be proposed. `sweep` sees to the rarer ones.
_EVENT_REACH = 3  # nodes. An event that passed more rows would make outliers of them all.
_LEAST_CHANCE = 0.015  # Nothing is certain either way, so that a pattern that no chain has had can still be found.
_STRAYS = 0.1  # Over a whole record that chance is less, so that a proposal holds about this many at random.
# An outlier goes with the hyperparameters if it covaries with one, in sds, or its share differs between kernels, by:
_COVARIANCE, _DIFFERENCE = 0.17, 0.25
_MOST_CLUSTERS = 50  # Each lowers the chance that a proposal is accepted, to 1% with half as many.


@dataclass(frozen=True)
class Archive:
    target: Target
    stored: Sequence[sparse.csc_array]
    """For each kernel, the `indicators` (indicator, pattern)."""
    z: Floats
    """(kernel, scale, pattern)"""

    @classmethod
    def empty(cls, target: Target) -> "Archive":
        kernels, size = len(target.kernels), target.coarse.size + len(target.model.rows)
        none = sparse.csc_array((size, STORED), dtype=bool)
        return cls(target, [none] * kernels, np.zeros((kernels, len(target.prior.free), STORED)))

    def with_states(self, states: Sequence[State], rng: np.random.Generator) -> "Archive":
        """These states take the place of the oldest."""
        found, kernels = np.hstack([*map(indicators, states)]), np.hstack([one.kernel for one in states])
        stored, z, found_z = [], [], np.hstack([one.z for one in states])
        for kernel, old in enumerate(self.stored):
            new = rng.permutation(np.flatnonzero(kernels == kernel))[:STORED]
            stored.append(sparse.hstack([sparse.csc_array(found[:, new]), old], format="csc")[:, :STORED])
            z.append(np.hstack([found_z[:, new], self.z[kernel]])[:, :STORED])
        return Archive(self.target, stored, np.array(z))

    def _patterns(self, gaps: Ints, rows: Ints, least_chance: float) -> Patterns:
        chosen = np.append(gaps, self.target.coarse.size + rows)
        return Patterns(self.target, gaps, rows, np.array([own[chosen].toarray() for own in self.stored]), least_chance)

    @cached_property
    def _often(self) -> list[Bools]:
        """The gaps that often hold events, and the rows that are often outliers."""
        often = np.max([own.sum(axis=1) for own in self.stored], axis=0) >= _OFTEN
        return np.split(often, [self.target.coarse.size])

    def _near_events(self, reach: int) -> Bools:
        return np.convolve(np.pad(self._often[0], reach), np.ones(2 * reach + 1), "valid") > 0

    @cached_property
    def doubtful(self) -> Bools:
        """For `sweep`: the nodes of the frequent outliers, and those that a frequent event might move past."""
        target, nodes = self.target, np.append(self._near_events(_EVENT_REACH), False)
        nodes[target.coarse.node[target.model.placements.nominal[self._often[1]]]] = True
        return nodes[:-1] & np.append(target.event_chances[:-1] + target.event_chances[1:] > 0, False)

    @cached_property
    def for_windows(self) -> Patterns:
        """At the rows that are often outliers, the gaps that often hold events, and the gaps beside those.

        An open bound has no area, and so no probabilities to draw its components by.
        """
        gaps, rows = self._near_events(1) & (self.target.event_chances > 0), self._often[1] & ~self.target.model.open
        return self._patterns(np.flatnonzero(gaps), np.flatnonzero(rows), _LEAST_CHANCE)

    @cached_property
    def for_record(self) -> Patterns:
        """To propose along with the hyperparameters. Each row is a risk of refusal, so only those that go with them."""
        gaps, rows = self.for_windows.gaps, self.for_windows.rows
        chances = self.for_windows.chances[:, len(gaps) :]
        covariance = np.abs(chances @ self._standardised[0].mT / STORED).max(axis=(0, 2), initial=0)
        rows = rows[(covariance > _COVARIANCE) | (np.ptp(chances.mean(axis=2), axis=0) > _DIFFERENCE)]
        return self._patterns(gaps, rows, min(_LEAST_CHANCE, _STRAYS / max(len(gaps) + len(rows), 1)))

    @cached_property
    def suits_record(self) -> bool:
        """Whether a proposal `for_record` has any chance."""
        return bool(self.for_record.clusters.max(initial=0) < _MOST_CLUSTERS)

    @cached_property
    def _standardised(self) -> tuple[Floats, Floats, Floats]:
        centres, sds = self.z.mean(axis=2, keepdims=True), self.z.std(axis=2, keepdims=True) + 1e-3
        return (self.z - centres) / sds, centres, sds

    def log_weights(self, state: State) -> Floats:
        """(chain, pattern): the chance of copying each pattern, by a normal kernel about the chain's hyperparameters.

        So a mode that has its own hyperparameters and its own events is proposed with both.
        """
        stored, centres, sds = self._standardised
        near = np.empty((len(state.kernel), STORED))
        for kernel in np.unique(state.kernel):
            own, z = state.kernel == kernel, stored[kernel]
            near[own] = ((state.z[:, own] - centres[kernel]) / sds[kernel]).T @ z - 0.5 * (z**2).sum(axis=0)
        return near - log_sum_exp(near, axis=1)[:, None]
