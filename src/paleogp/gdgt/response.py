"""The forward direction: the distribution of compositions at each temperature."""

from dataclasses import dataclass

import numpy as np

from paleogp.arrays import Floats
from paleogp.gdgt import grid
from paleogp.gdgt.composition import from_pivot


@dataclass(frozen=True)
class Response:
    """A normal distribution of the pivot coordinates for each cell of the temperature grid."""

    means: Floats
    covariances: Floats

    def at(self, temperatures: Floats) -> tuple[Floats, Floats]:
        """The mean and the covariance at any temperatures."""
        return grid.interpolate(self.means, temperatures), grid.interpolate(self.covariances, temperatures)

    def compositions(self, temperatures: Floats, errors: Floats) -> Floats:
        """The fractions that standard normal `errors`, of shape (..., temperature, 5), give."""
        means, covariances = self.at(temperatures)
        values, vectors = np.linalg.eigh(covariances)
        # The symmetric root moves smoothly with temperature and favours no coordinate.
        roots = vectors * np.sqrt(values)[:, None] @ vectors.mT
        return from_pivot(means + np.einsum("tij,...tj->...ti", roots, errors))
