"""A joint mixture of the pivot coordinates and temperature, conditioned on the composition."""

import warnings
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from paleogp.arrays import Floats
from paleogp.gdgt import grid
from paleogp.gdgt.composition import mahalanobis_coefficients, quadratic_terms
from paleogp.gdgt.response import Response

_FITS = 16
_DEGREES = 5  # With five coordinates, the Student-t density is then a whole power: see `densities`.


@dataclass(frozen=True)
class Clusters:
    """The pooled components of several bootstrap fits. Temperature is the last of their six dimensions."""

    weights: Floats
    means: Floats
    covariances: Floats

    @classmethod
    def fit(cls, coordinates: Floats, temperatures: Floats, weights: Floats, random: np.random.Generator) -> "Clusters":
        from sklearn.mixture import GaussianMixture

        points = np.c_[coordinates, temperatures]
        centre, scale = points.mean(axis=0), points.std(axis=0) + 1e-6
        fits = []
        for _ in range(_FITS):
            resampled = (random.choice(points, len(points), p=weights) - centre) / scale
            count = min(20, len(np.unique(resampled, axis=0)) // 30 + 1)
            seed = int(random.integers(2**31))
            with warnings.catch_warnings(action="ignore"):  # A fit that stops early is still one of the ensemble.
                fits.append(GaussianMixture(count, reg_covar=0.01, tol=0.01, random_state=seed).fit(resampled))
        return cls(
            np.concatenate([fit.weights_ for fit in fits]) / _FITS,
            np.concatenate([fit.means_ for fit in fits]) * scale + centre,
            np.concatenate([fit.covariances_ for fit in fits]) * np.outer(scale, scale),
        )

    @cached_property
    def _bases(self) -> Floats:
        """Takes `quadratic_terms` to the number whose −5th power is each component's weighted density."""
        coefficients = mahalanobis_coefficients(self.means[:, :5], self.covariances[:, :5, :5]) / _DEGREES
        coefficients[0] += 1
        return coefficients * (self.weights / np.sqrt(np.linalg.det(self.covariances[:, :5, :5]))) ** -0.2

    def densities(self, coordinates: Floats) -> Floats:
        """Each component's part of the density, up to one constant. Student-t tails keep far components in play."""
        bases = quadratic_terms(coordinates) @ self._bases
        power = bases * bases
        power *= power
        power *= bases
        return np.reciprocal(power, out=power)

    @cached_property
    def regressions(self) -> tuple[Floats, Floats]:
        """Of temperature within each component: the slopes with the intercept as their last row, and the sd."""
        cross = self.covariances[:, :5, 5]
        slopes = np.linalg.solve(self.covariances[:, :5, :5], cross[..., None])[..., 0]
        intercepts = self.means[:, 5] - np.vecdot(slopes, self.means[:, :5])
        return np.vstack([slopes.T, intercepts]), np.sqrt(self.covariances[:, 5, 5] - np.vecdot(slopes, cross))

    def response(self, temperatures: Floats) -> Response:
        """The mean and covariance of the coordinates given each temperature."""
        variances = self.covariances[:, 5, 5]
        offsets = temperatures[:, None] - self.means[:, 5]
        shares = grid.softmax(np.log(self.weights) - 0.5 * (np.log(variances) + offsets**2 / variances))
        slopes = self.covariances[:, :5, 5] / variances[:, None]
        centres = self.means[:, :5] + offsets[..., None] * slopes
        means = np.einsum("tk,tki->ti", shares, centres)
        within = self.covariances[:, :5, :5] - np.einsum("k,ki,kj->kij", variances, slopes, slopes)
        apart = centres - means[:, None]
        return Response(means, np.tensordot(shares, within, 1) + (apart * shares[..., None]).mT @ apart)
