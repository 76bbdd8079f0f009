"""What every thermometer is: a fit to core tops that gives a distribution of temperature for a composition."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from paleogp.arrays import Floats
from paleogp.gdgt import grid, indices
from paleogp.gdgt.censoring import Spread, pooling
from paleogp.gdgt.core_tops import CoreTops


class Evaluation(NamedTuple):
    """A thermometer's view of some compositions, one row or value for each."""

    probabilities: Floats
    """The posterior on the grid, under the thermometer's own prior."""
    log_density: Floats
    """Of the composition in pivot coordinates, up to a constant. It weighs the completions of an incomplete sample."""
    distance: Floats
    """From the calibration, on any scale that grows with strangeness."""


@dataclass(frozen=True)
class Scope:
    """What a calibration covers."""

    count: int
    coldest: float
    warmest: float
    warm_tex86: float
    """The upper quartile of TEX86 among the core tops within 3 °C of the warmest."""
    spread: Spread

    @classmethod
    def of(cls, core_tops: CoreTops) -> "Scope":
        temperatures, spread = core_tops.temperatures, Spread.fit(core_tops)
        warm_end = temperatures >= min(temperatures.max() - 3, np.sort(temperatures)[-10])
        warm_tex86 = np.quantile(
            indices.tex86(spread.fill(core_tops.fractions[warm_end], core_tops.detection_limit)), 0.75
        )
        return cls(len(core_tops), float(temperatures.min()), float(temperatures.max()), float(warm_tex86), spread)

    @property
    def cells(self) -> slice:
        """The cells of the grid from the coldest core top to the warmest."""
        first, last = np.searchsorted(grid.TEMPERATURES, [self.coldest, self.warmest])
        return slice(first, last)


@dataclass(frozen=True)
class Thermometer(ABC):
    """A subclass is a frozen dataclass of arrays, numbers and other such dataclasses, so that it can be stored."""

    name: ClassVar[str]
    extrapolates: ClassVar[bool] = False
    """Whether the answer means anything past the warm end."""
    takes_zeros: ClassVar[bool] = False
    """Whether `evaluate` takes a zero as it is."""
    greatest_distance: ClassVar[float | None] = None
    """A fixed limit of analogy. Without one, the limit comes from held-out core tops."""
    most_core_tops: ClassVar[int] = 50_000

    scope: Scope

    @classmethod
    @abstractmethod
    def fit(cls, core_tops: CoreTops, seed: int = 0) -> Self:
        """Calibrate."""

    @abstractmethod
    def evaluate(self, fractions: Floats) -> Evaluation:
        """Read a few hundred complete compositions. No row's result may depend on another row."""

    def integrate(self, nodes: Floats, log_weights: Floats) -> tuple[csr_array, Floats, Floats]:
        """For samples that are completed at `nodes`: the `pooling` of the nodes, the posteriors and the distances."""
        found = self.evaluate(nodes)
        pool = pooling(log_weights, found.log_density)
        return pool, pool @ found.probabilities, pool @ found.distance

    @property
    @abstractmethod
    def prior(self) -> Floats:
        """The prior, stated or implicit, of `evaluate`. It is positive on the whole grid."""

    def likelihood(self, probabilities: Floats, tex86: Floats) -> Floats:
        """The posterior with the prior divided out, peaking at 1. Outside the calibration that ratio is noise."""
        cells = self.scope.cells
        ratio = probabilities / self.prior + 1e-200
        ratio[:, : cells.start] = ratio[:, cells.start, None]
        ratio[:, cells.stop - 1 :] = self.past_warm_end(ratio[:, cells.stop - 1 :], tex86)
        return ratio / ratio.max(axis=1, keepdims=True)

    def past_warm_end(self, ratio: Floats, tex86: Floats) -> Floats:
        """The likelihood from the last cell of the calibration on, given the ratio there. By default, constant."""
        return ratio[:, :1].copy()

    def with_prior(self, probabilities: Floats, tex86: Floats, mean: float, sd: float) -> Floats:
        """The posterior under a normal prior in place of the thermometer's own."""
        return grid.normalise(self.likelihood(probabilities, tex86) * grid.liquid_normal(mean, sd))
