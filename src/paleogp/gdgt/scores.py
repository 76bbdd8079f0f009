"""How well distributions of temperature predict known temperatures."""

from typing import NamedTuple

import numpy as np

from paleogp.arrays import Floats
from paleogp.gdgt import grid
from paleogp.gdgt.core_tops import kilometres
from paleogp.parallel import chunks

NEIGHBOUR_KM = 50.0
_FEWEST_NEIGHBOURED = 20


class Outcomes(NamedTuple):
    """One value for each sample."""

    error: Floats
    """The posterior mean less the truth."""
    crps: Floats
    rank: Floats
    """The posterior probability below the truth: uniform, if the distributions are honest."""


def outcomes(probabilities: Floats, truth: Floats) -> Outcomes:
    cumulative = probabilities.cumsum(axis=1) - probabilities / 2
    below = np.clip((truth[:, None] - grid.TEMPERATURES) / grid.STEP + 0.5, 0, 1)
    crps = grid.STEP * np.sum(below * cumulative**2 + (1 - below) * (1 - cumulative) ** 2, axis=1)
    return Outcomes(probabilities @ grid.TEMPERATURES - truth, crps, np.vecdot(probabilities, below))


def scores(found: Outcomes) -> dict[str, float]:
    """RMSE, bias and CRPS in °C, and the share of truths inside the central 68% and 95% intervals."""
    off_centre = 2 * np.abs(found.rank - 0.5)
    return {
        "rmse": float(np.sqrt(np.mean(found.error**2))),
        "bias": float(found.error.mean()),
        "crps": float(found.crps.mean()),
        "coverage_68": float(np.mean(off_centre <= 0.68)),
        "coverage_95": float(np.mean(off_centre <= 0.95)),
    }


def shared_share(errors: Floats, places: Floats) -> float | None:
    """The share of the error variance that near neighbours have in common; None if too few have a neighbour.

    Each core top with neighbours counts once, so that one dense survey does not decide.
    """
    apart, together = [], []
    for rows in chunks(len(errors), 512):
        near = kilometres(places[rows], places) < NEIGHBOUR_KM
        np.fill_diagonal(near[:, rows], False)
        has = near.any(axis=1)
        shares, own = grid.normalise(near[has].astype(float)), errors[rows][has, None]
        apart += np.vecdot(shares, (own - errors) ** 2).tolist()
        together += np.vecdot(shares, own**2 + errors**2).tolist()
    return float(np.clip(1 - sum(apart) / sum(together), 0, 0.99)) if len(apart) >= _FEWEST_NEIGHBOURED else None
