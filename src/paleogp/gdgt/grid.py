"""The temperature grid on which every thermometer gives its distributions, as one probability for each cell."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.sparse import csr_array

from paleogp.arrays import Floats

STEP = 0.25
TEMPERATURES = np.arange(-30, 70 + STEP / 2, STEP)
QUANTILES = {"q025": 0.025, "q16": 0.16, "q50": 0.5, "q84": 0.84, "q975": 0.975}
FREEZING = -2.8  # A little below that of seawater, so that the coldest core tops are not cut off.

_BLOCK = 16
_STARTS = np.r_[0 : len(TEMPERATURES) - _BLOCK : _BLOCK, len(TEMPERATURES) - _BLOCK, len(TEMPERATURES)]
_SUMS = np.c_[TEMPERATURES, TEMPERATURES**2, np.arange(len(TEMPERATURES))[:, None] < _STARTS]
_EARLIER = np.triu(np.ones((_BLOCK, _BLOCK)), 1)


def normalise(weights: Floats) -> Floats:
    """Each row scaled to sum to 1."""
    return weights * (1 / weights.sum(axis=-1, keepdims=True))


def softmax(logs: Floats) -> Floats:
    """Each row of exp(`logs`), scaled to sum to 1."""
    return normalise(np.exp(np.maximum(logs - logs.max(axis=-1, keepdims=True), -300)))


def sigmoid(log_odds: Floats) -> Floats:
    return 1 / (1 + np.exp(-np.clip(log_odds, -200, 200)))


def above(temperature: float, width: float) -> Floats:
    """A smooth step from 0 to 1 along the grid."""
    return sigmoid((TEMPERATURES - temperature) / width)


def normal(mean: float | Floats, sd: float | Floats) -> Floats:
    """A normal distribution, or one row for each mean and sd."""
    exponent = TEMPERATURES - np.asarray(mean)[..., None]
    exponent *= exponent
    exponent *= -0.5 / np.asarray(sd)[..., None] ** 2
    return normalise(np.exp(exponent.clip(-300.0, 0.0, out=exponent), out=exponent))


def liquid_normal(mean: float, sd: float) -> Floats:
    """A normal prior that stops where the sea freezes."""
    return normalise(normal(mean, sd) * above(FREEZING, 0.3))


def summarise(probabilities: Floats) -> Floats:
    """The mean, the sd and the `QUANTILES` of each row."""
    sums = probabilities @ _SUMS
    mean, square, before = sums[:, 0], sums[:, 1], sums[:, 2:]
    levels, rows = np.array(list(QUANTILES.values())), np.arange(len(sums))[:, None]
    # Finding each level's block first is much faster than a running sum along the whole grid.
    block = (before[:, None] >= levels[:, None]).argmax(axis=2) - 1
    cells = sliding_window_view(probabilities, _BLOCK, axis=1)[rows, _STARTS[block]]
    wanted = (levels - before[rows, block])[..., None] - cells @ _EARLIER
    passed = np.clip(wanted / (cells + 1e-300), 0, 1).sum(axis=2)
    quantiles = TEMPERATURES[_STARTS[block]] + STEP * (passed - 0.5)
    return np.column_stack([mean, np.sqrt(np.maximum(square - mean**2, 0)), quantiles])


def interpolate(table: Floats, temperatures: Floats) -> Floats:
    """A table whose first axis is the grid, linearly between cells and constant beyond them."""
    return between_rows(table, (temperatures - TEMPERATURES[0]) / STEP)


def between_rows(table: Floats, positions: Floats) -> Floats:
    """The rows of a table at fractional positions."""
    positions = np.clip(positions, 0, len(table) - 1)
    row = np.minimum(positions.astype(int), len(table) - 2)
    lower, rise = table[row], table[row + 1]
    rise -= lower
    rise *= (positions - row).reshape(-1, *[1] * (table.ndim - 1))
    return np.add(lower, rise, out=lower)


def shared(weights: Floats, positions: Floats, size: int) -> csr_array:
    """Rows of `size` places, with each weight shared between the two places on either side of its position.

    Positions lie from 0 to `size` − 1. A sparse matrix adds up the shares faster than `np.bincount` does.
    """
    rows, count = positions.shape
    places, shares = np.empty((rows, 2, count), np.int32), np.empty((rows, 2, count))
    # Sparse matrices do not check their indices, so even a NaN must be given a place in the row.
    lower = positions.astype(np.int32).clip(0, size - 2)
    places[:, 0] = lower
    np.add(lower, 1, out=places[:, 1])
    np.multiply(weights, positions - lower, out=shares[:, 1])
    np.subtract(weights, shares[:, 1], out=shares[:, 0])
    starts = np.arange(rows + 1, dtype=np.int32) * (2 * count)
    return csr_array((shares.ravel(), places.ravel(), starts), (rows, size))
