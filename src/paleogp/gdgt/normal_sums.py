"""Sums of hundreds of normal densities on the grid, at the cost of one matrix product.

Each normal is shared between the two nearest of a fixed family of bumps of about its width, which keeps its mean.
"""

from functools import cached_property

import numpy as np

from paleogp.arrays import Floats, Ints
from paleogp.gdgt import grid

_RATIO = 1.3
_SDS = 0.5 * _RATIO ** np.arange(12)


class NormalSums:
    """For normals whose means lie between `low` and `high`; others are moved there.

    The sums cover `cells`, and are multiplied there by `window`.
    """

    def __init__(self, low: float, high: float, cells: slice, window: float | Floats = 1.0) -> None:
        self.low, self.high, self.cells, self.window = low, high, cells, window
        self._counts = ((high - low) / _SDS).astype(int) + 2
        self._starts = self._counts.cumsum() - self._counts

    @cached_property
    def _bumps(self) -> Floats:
        sds = np.repeat(_SDS, self._counts)
        means = self.low + sds * (np.arange(len(sds)) - np.repeat(self._starts, self._counts))
        # Sharing between bumps one sd apart adds a sixth to the variance, on average.
        bumps = grid.normal(means, sds * (5 / 6) ** 0.5)[:, self.cells]
        return np.where(bumps > 1e-30, bumps, 0) * self.window

    def bin(self, weights: Floats, means: Floats, sds: Floats) -> Floats:
        """The weight of each bump. One row is one sum; `sds` may be one row for all."""
        width: Ints = np.clip(np.rint(np.log(sds / _SDS[0]) / np.log(_RATIO)), 0, len(_SDS) - 1).astype(int)
        position = np.clip(means, self.low, self.high, order="C")
        position *= 1 / _SDS[width]
        position += self._starts[width] - self.low / _SDS[width] + 1e-9
        return grid.shared(weights, position, len(self._bumps)).toarray()

    def spread(self, binned: Floats) -> Floats:
        """The probability of each of the cells."""
        return binned @ self._bumps

    def totals(self, values: Floats) -> Floats:
        """The table that takes binned weights to `spread(binned) @ values` without visiting the cells."""
        return self._bumps @ values
