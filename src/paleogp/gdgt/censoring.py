"""Integration over the compounds of a sample that were below detection (zero) or not measured (NaN)."""

from dataclasses import dataclass
from functools import cache, cached_property
from itertools import product

import numpy as np
from scipy.sparse import csr_array

from paleogp.arrays import Floats
from paleogp.gdgt.composition import close, pivot_basis, to_pivot
from paleogp.gdgt.core_tops import CoreTops
from paleogp.gdgt.grid import softmax

PIECE = 512
"""Compositions to read at a time. More overflow the cache, and fewer spend longer in the interpreter."""
_MOST_NODES = 384
_DEPTH = 5.0  # A censored value is sought down to exp(−5) of the limit.
_DEGREES = 5


@cache
def _rule(censored: tuple[bool, ...]) -> tuple[Floats, Floats]:
    """Nodes in the unit cube, with a dimension for each absent compound, and their weights."""
    if all(censored) and len(censored) <= 2:
        nodes, weights = np.polynomial.legendre.leggauss(13)
        levels, shares = (np.array(list(product(values, repeat=len(censored)))) for values in (nodes, weights))
        return (levels + 1) / 2, shares.prod(axis=1)
    count = 32 if len(censored) == 1 else _MOST_NODES
    steps = np.r_[1 / count, np.sqrt([2, 3, 5, 7])][: len(censored)]
    return (np.arange(count)[:, None] + 0.5) * steps % 1, np.ones(count)


def _rule_of(row: Floats) -> tuple[Floats, Floats]:
    return _rule(tuple(row[~(row > 0)] == 0))


def pooling(log_weights: Floats, log_density: Floats) -> csr_array:
    """The matrix that averages over each sample's nodes, given the rule's weights and every node's density."""
    weights = softmax(log_weights + log_density.reshape(-1, len(log_weights)))
    places = np.arange(weights.size + 1)
    return csr_array((weights.ravel(), places[:-1], places[:: weights.shape[1]].copy()), (len(weights), weights.size))


@dataclass(frozen=True)
class Spread:
    """One broad Student-t density of core tops in pivot coordinates. It says where to look for an absent value."""

    mean: Floats
    covariance: Floats

    @classmethod
    def fit(cls, core_tops: CoreTops) -> "Spread":
        fractions = core_tops.fractions
        coordinates = to_pivot(np.where(fractions > 0, fractions, core_tops.detection_limit / 2))
        return cls(coordinates.mean(axis=0), np.cov(coordinates.T) + 1e-4 * np.eye(5))

    @cached_property
    def _precision(self) -> Floats:
        return np.linalg.inv(self.covariance)

    def log_density(self, fractions: Floats) -> Floats:
        """Up to a constant. A zero counts as a trace."""
        offsets = to_pivot(np.maximum(fractions, 1e-300)) - self.mean
        return -(_DEGREES + 5) / 2 * np.log1p(np.vecdot(offsets @ self._precision, offsets) / _DEGREES)

    def completions(self, amounts: Floats, limit: float) -> tuple[Floats, Floats]:
        """Quadrature nodes (row, node, compound) as fractions, and the logarithm of each node's weight.

        All rows have their zeros and NaNs in the same columns. The weights are for a density in pivot coordinates.
        """
        known = amounts[0] > 0
        logs = np.log(close(amounts[:, known]))
        basis = pivot_basis(6)
        precision, centre = basis @ self._precision @ basis.T, basis @ self.mean
        covariance = np.linalg.inv(precision[~known][:, ~known])
        expected = centre[~known] - (logs - centre[known]) @ precision[known][:, ~known] @ covariance

        levels, weights = _rule_of(amounts[0])
        censored = amounts[0, ~known] == 0
        below = np.log(limit / (1 - limit)) - _DEPTH * levels**2
        anywhere = expected[:, None] + np.sqrt(np.diag(covariance)) * np.log(levels / (1 - levels))
        nodes = np.empty((len(amounts), len(levels), 6))
        nodes[..., known], nodes[..., ~known] = logs[:, None], np.where(censored, below, anywhere)
        stretch = np.where(censored, levels, 1 / (levels * (1 - levels))).prod(axis=1)
        return softmax(nodes), np.log(weights * stretch)

    def fill(self, amounts: Floats, limit: float, random: np.random.Generator | None = None) -> Floats:
        """Fractions with each absent value at its expected logarithm or, with `random`, drawn."""
        filled = close(amounts)
        for rows in incomplete_groups(amounts):
            nodes, log_weights = self.completions(amounts[rows], limit)
            log_weights = log_weights + self.log_density(nodes)
            if random is None:
                filled[rows] = softmax(np.einsum("rn,rnc->rc", softmax(log_weights), np.log(nodes)))
            else:
                filled[rows] = nodes[
                    np.arange(len(rows)), (log_weights + random.gumbel(size=log_weights.shape)).argmax(1)
                ]
        return filled


def incomplete_groups(amounts: Floats) -> list[np.ndarray]:
    """The rows that lack a compound, in groups that lack the same ones and have at most `PIECE` completions."""
    patterns = ((amounts == 0) + 2 * np.isnan(amounts)) @ 3 ** np.arange(6)
    groups = []
    for pattern in np.unique(patterns[patterns > 0]):
        rows = np.flatnonzero(patterns == pattern)
        size = PIECE // len(_rule_of(amounts[rows[0]])[0])
        groups += np.split(rows, range(size, len(rows), size))
    return groups
