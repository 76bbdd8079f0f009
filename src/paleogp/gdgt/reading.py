"""From measured amounts to temperatures, with a status for every sample."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from paleogp.arrays import Floats, Ints
from paleogp.gdgt import grid
from paleogp.gdgt.assessment import Assessment, assess
from paleogp.gdgt.calibration import Calibration
from paleogp.gdgt.composition import close
from paleogp.gdgt.imputation import impute

FEWEST_MEASURED = 4
_LEAST_FRACTION = 1e-12  # Anything less is rounding, and counts as a zero.


class Status(IntEnum):
    ok = 0
    warm_limit = 1
    no_analogue = 2
    missing = 3
    invalid = 4


def check(amounts: Floats) -> Ints:
    """`invalid`, `missing` or, where a row can be read, `ok`."""
    measured = ~np.isnan(amounts)
    wrong = ((amounts < 0) | np.isinf(amounts)).any(axis=1) | (measured.any(axis=1) & ~(amounts > 0).any(axis=1))
    return np.select([wrong, measured.sum(axis=1) < FEWEST_MEASURED], [Status.invalid, Status.missing], Status.ok)


def as_fractions(amounts: Floats) -> Floats:
    """The fractions of rows that passed `check`, whatever their magnitude."""
    fractions = close(amounts / np.nanmax(amounts, axis=1, keepdims=True))
    return np.where(fractions < _LEAST_FRACTION, 0, fractions)


@dataclass(frozen=True)
class Reading:
    """One row or value for each sample, NaN where there is no answer."""

    status: Ints
    distance: Floats
    values: Floats


@dataclass(frozen=True)
class Reader:
    """A calibration and the user's choices."""

    calibration: Calibration
    prior: tuple[float, float] | None = None
    extrapolate: bool = False
    impute_zeros: bool = False
    detection_limit: float = 0.001

    def summaries(self, amounts: Floats) -> Reading:
        """The posterior's mean, sd and quantiles."""
        return self._read(amounts, lambda part: grid.summarise(self._posterior(part)), 2 + len(grid.QUANTILES))

    def densities(self, amounts: Floats) -> Reading:
        """The posterior's density per °C on the grid."""
        return self._read(amounts, lambda part: self._posterior(part) / grid.STEP)

    def likelihoods(self, amounts: Floats) -> Reading:
        """The likelihood on the grid, peaking at 1."""
        return self._read(amounts, lambda part: self.calibration.thermometer.likelihood(part.probabilities, part.tex86))

    def _posterior(self, part: Assessment) -> Floats:
        if self.prior is None:
            return part.probabilities
        return self.calibration.thermometer.with_prior(part.probabilities, part.tex86, *self.prior)

    def _read(
        self, amounts: Floats, describe: Callable[[Assessment], Floats], width: int = len(grid.TEMPERATURES)
    ) -> Reading:
        thermometer = self.calibration.thermometer
        status = check(amounts)
        usable = np.flatnonzero(status == Status.ok)
        fractions = as_fractions(amounts[usable])
        if self.impute_zeros:
            fractions = impute(fractions)
        distance, values = np.full(len(amounts), np.nan), np.full((len(amounts), width), np.nan)

        def take(part: Assessment) -> None:
            rows, scope = usable[part.rows], thermometer.scope
            distance[rows], values[rows] = part.distance, describe(part)
            warm = (part.tex86 > scope.warm_tex86) | (part.probabilities[:, scope.cells.stop :].sum(axis=1) > 0.5)
            status[rows[warm]] = Status.warm_limit

        assess(thermometer, fractions, self.detection_limit, take)
        # With none of the four compounds of TEX86 detected, any answer would come from the prior alone.
        strange = usable[
            ~self.calibration.has_analogue(distance[usable]) | ~(amounts[usable][:, [1, 2, 3, 5]] > 0).any(axis=1)
        ]
        status[strange] = Status.no_analogue
        if not self.extrapolate:
            values[strange] = np.nan
        return Reading(status, distance, values)
