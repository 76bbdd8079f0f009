"""`impCoda` of robCompositions, which the paper uses to fill zeros from the other rows of the table."""

from collections.abc import Callable
from statistics import NormalDist

import numpy as np

from paleogp.arrays import Floats
from paleogp.errors import InputError
from paleogp.gdgt.composition import close, from_pivot, to_pivot

FEWEST_COMPLETE_ROWS = 12
_NEIGHBOURS = 5
_SWEEPS = 11
_MOST_ROWS = 20_000  # Donors and regressions are thinned to this many rows.


def nearest_donors(amounts: Floats) -> Floats:
    """The start: each NaN from the five rows whose observed parts are nearest in centred log-ratios."""
    observed = ~np.isnan(amounts)
    filled = amounts.copy()
    for pattern in np.unique(observed[~observed.all(axis=1)], axis=0):
        rows = np.flatnonzero((observed == pattern).all(axis=1))
        own = amounts[rows][:, pattern]
        donors = _thin(amounts[observed.all(axis=1)])
        places = _centred_logs(donors[:, pattern])
        for row, parts, place in zip(rows, own, _centred_logs(own), strict=True):
            nearest = donors[np.argsort(np.abs(places - place).sum(axis=1), kind="stable")[:_NEIGHBOURS]]
            scales = np.median(parts) / np.median(nearest[:, pattern], axis=1, keepdims=True)
            filled[row, ~pattern] = np.median(nearest[:, ~pattern] * scales, axis=0)
    return filled


def least_squares(design: Floats, response: Floats) -> Floats:
    return np.linalg.lstsq(design, response)[0]


def least_trimmed_squares(design: Floats, response: Floats) -> Floats:
    """The fit to the best half of the rows, refitted to every row that it does not mark as an outlier."""
    count, size = design.shape
    kept = (count + size + 1) // 2

    def concentrate(coefficients: Floats, steps: int) -> tuple[float, Floats]:
        for _ in range(steps):
            best = np.argpartition(np.abs(response - design @ coefficients), kept - 1)[:kept]
            coefficients = least_squares(design[best], response[best])
        return float(np.mean((response[best] - design[best] @ coefficients) ** 2)), coefficients

    random = np.random.default_rng(0)
    starts = (random.choice(count, size, replace=False) for _ in range(min(200, 400_000 // count)))
    rough = sorted((concentrate(least_squares(design[i], response[i]), 2) for i in starts), key=lambda fit: fit[0])
    variance, coefficients = min((concentrate(fit, 20) for _, fit in rough[:5]), key=lambda fit: fit[0])
    normal, share = NormalDist(), kept / count
    edge = normal.inv_cdf((1 + share) / 2)
    scale = np.sqrt(variance / (1 - 2 * edge * normal.pdf(edge) / share))
    inliers = np.abs(response - design @ coefficients) <= normal.inv_cdf(0.9875) * scale + 1e-12
    return least_squares(design[inliers], response[inliers])


def impute(amounts: Floats, regress: Callable[[Floats, Floats], Floats] = least_trimmed_squares) -> Floats:
    """Fractions in which every zero and NaN is filled in."""
    absent = ~(amounts > 0)
    if not absent.any():
        return close(amounts)
    if (complete := int(np.sum(~absent.any(axis=1)))) < FEWEST_COMPLETE_ROWS:
        raise InputError(
            f"imputing zeros needs at least {FEWEST_COMPLETE_ROWS} rows with all six GDGTs above zero, "
            f"and there are {complete}: censor the zeros instead, or add rows"
        )
    filled = nearest_donors(np.where(absent, np.nan, amounts))
    counts = absent.sum(axis=0)
    for _ in range(_SWEEPS):
        before = filled
        for column in np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]:
            order = np.arange(amounts.shape[1])
            order[[0, column]] = column, 0
            coordinates = to_pivot(filled[:, order])
            design = np.c_[np.ones(len(filled)), coordinates[:, 1:]]
            rows = absent[:, column]
            coordinates[rows, 0] = design[rows] @ regress(_thin(design), _thin(coordinates[:, 0]))
            filled = from_pivot(coordinates)[:, order]
        if np.sum(((before - filled) / filled) ** 2) < 0.5:
            break
    return filled


def _centred_logs(parts: Floats) -> Floats:
    logs = np.log(parts)
    return logs - logs.mean(axis=1, keepdims=True)


def _thin(rows: Floats) -> Floats:
    return rows[:: -(-len(rows) // _MOST_ROWS)]
