"""A mixture of normals: the form in which a thermometer's likelihood enters a curve."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from paleogp.arrays import Floats
from paleogp.curve.likelihoods.base import Likelihood, Mixture
from paleogp.curve.likelihoods.measured import log_error_density


@dataclass(frozen=True, eq=False)
class Blend(Likelihood):
    """Normals with these `weights`, `means` and `variances`, each listed along the last axis."""

    kind = "blend"
    is_mixture = True
    in_tables = False
    weights: Any
    means: Any
    variances: Any

    def log_density(self, x: Floats) -> Floats:
        parts = log_error_density((np.expand_dims(x, -1) - self.means) ** 2, np.asarray(self.variances), None)
        return np.logaddexp.reduce(np.log(self.weights) + parts, axis=-1)

    def bulk(self) -> tuple[Any, Any]:
        centre = np.vecdot(self.weights, self.means)
        sd = np.sqrt(np.vecdot(self.weights, self.variances + (self.means - np.expand_dims(centre, -1)) ** 2))
        return centre - 3 * sd, centre + 3 * sd

    def mixture(self) -> Mixture:
        return Mixture(self.weights.T, self.means.T, self.variances.T)
