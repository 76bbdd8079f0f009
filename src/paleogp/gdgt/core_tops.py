"""The samples of known temperature that a thermometer is fitted to, and how they lie on the globe."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from paleogp.arrays import Bools, Floats
from paleogp.parallel import chunks

FEWEST = 40
_EARTH_RADIUS = 6371.0
_CLUSTER_KM = 300.0


@dataclass(frozen=True)
class CoreTops:
    """Fractions, in which a zero is below `detection_limit`; °C; and latitude and longitude, if they are known."""

    fractions: Floats
    temperatures: Floats
    places: Floats | None = None
    detection_limit: float = 0.001

    def __len__(self) -> int:
        return len(self.temperatures)

    def __getitem__(self, rows: Bools) -> "CoreTops":
        places = None if self.places is None else self.places[rows]
        return CoreTops(self.fractions[rows], self.temperatures[rows], places, self.detection_limit)

    @cached_property
    def crowding(self) -> Floats:
        """How many core tops lie within a few hundred kilometres of each, itself included."""
        if self.places is None:
            return np.ones(len(self))
        blocks = (kilometres(self.places[rows], self.places) for rows in chunks(len(self), 512))
        return np.concatenate([np.exp(-0.5 * (block / _CLUSTER_KM) ** 2).sum(axis=1) for block in blocks])

    @cached_property
    def weights(self) -> Floats:
        """Weights that sum to 1, and keep one densely sampled sea from standing for the ocean."""
        weights = self.crowding**-0.7
        return weights / weights.sum()


def kilometres(places: Floats, others: Floats) -> Floats:
    """The great-circle distance from each of `places` to each of `others`."""

    def directions(degrees: Floats) -> Floats:
        latitude, longitude = np.radians(degrees).T
        return np.c_[np.cos(latitude) * np.cos(longitude), np.cos(latitude) * np.sin(longitude), np.sin(latitude)]

    return _EARTH_RADIUS * np.arccos(np.clip(directions(places) @ directions(others).T, -1, 1))
