"""Predictions for core tops by fits that did not see them."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from paleogp import progress
from paleogp.arrays import Bools, Floats, Ints
from paleogp.gdgt import grid
from paleogp.gdgt.assessment import Assessment, assess
from paleogp.gdgt.core_tops import CoreTops
from paleogp.gdgt.indices import classic_temperatures
from paleogp.gdgt.scores import Outcomes, outcomes
from paleogp.gdgt.thermometer import Thermometer
from paleogp.parallel import serial_blas

Split = tuple[Bools, Bools]
"""The rows to fit, and the rows to predict."""


def fold_splits(folds: Ints) -> list[Split]:
    return [(folds != fold, folds == fold) for fold in np.unique(folds)]


def block_splits(places: Floats, count: int = 5, degrees: float = 10.0) -> list[Split]:
    """Folds of whole blocks of latitude and longitude."""
    north, east = (places // degrees).astype(int).T
    # Multipliers that share no factor with the number of folds keep adjacent blocks apart.
    return fold_splits((north * (7 if count % 7 else 11) + east * (3 if count % 3 else 13)) % count)


def random_splits(size: int, count: int = 5, seed: int = 0) -> list[Split]:
    return fold_splits(np.random.default_rng(seed).permutation(size) % count)


def group_splits(groups: Ints, count: int = 5) -> list[Split]:
    """Folds of whole groups, as equal in size as can be had by dealing out the largest first."""
    sizes = np.bincount(groups)
    loads, folds = np.zeros(count), np.empty(len(sizes), int)
    for group in np.argsort(-sizes, kind="stable"):
        folds[group] = loads.argmin()
        loads[folds[group]] += sizes[group]
    return fold_splits(folds[groups])


def calibration_splits(core_tops: CoreTops, seed: int) -> tuple[list[Split], str]:
    """The largest blocks that leave every fit at least half of the core tops, or else random folds; and their name."""
    for degrees in (10, 3, 1) if core_tops.places is not None else ():
        splits = block_splits(core_tops.places, degrees=degrees)  # type: ignore[arg-type]
        if all(train.mean() >= 0.5 for train, _ in splits):
            return splits, f"in {len(splits)} folds of {degrees}° blocks"
    return random_splits(len(core_tops), seed=seed), "in 5 random folds, for want of widespread coordinates"


@dataclass(frozen=True)
class HeldOut:
    """`rows` marks the core tops that were predicted, and the rest have one row or value for each of those."""

    rows: Bools
    summary: Floats
    distance: Floats
    outcomes: Outcomes


class _Collector:
    """Gathers the predictions of several folds."""

    def __init__(self, truth: Floats) -> None:
        self.truth, self.found = truth, np.full((len(truth), 11), np.nan)

    def add(self, rows: Ints, probabilities: Floats, distance: Floats) -> None:
        scored = outcomes(probabilities, self.truth[rows])
        self.found[rows] = np.column_stack([grid.summarise(probabilities), distance, *scored])

    def take(self, tested: Ints, part: Assessment) -> None:
        self.add(tested[part.rows], part.probabilities, part.distance)

    def result(self) -> HeldOut:
        rows = ~np.isnan(self.found[:, 0])
        return HeldOut(rows, self.found[rows, :7], self.found[rows, 7], Outcomes(*self.found[rows, 8:].T))


def hold_out(kind: type[Thermometer], core_tops: CoreTops, splits: list[Split], seed: int = 0) -> HeldOut:
    """Refit a kind of thermometer for each split."""
    collector = _Collector(core_tops.temperatures)
    with progress.task(f"Cross-validating {kind.name}") as update, serial_blas():
        for done, (train, test) in enumerate(splits, 1):
            take = partial(collector.take, np.flatnonzero(test))
            assess(kind.fit(core_tops[train], seed), core_tops.fractions[test], core_tops.detection_limit, take)
            update(done / len(splits))
    return collector.result()


def hold_out_classics(core_tops: CoreTops, splits: list[Split]) -> dict[str, HeldOut]:
    """The classic calibrations as published, each with a normal error whose sd is its RMSE on the training rows."""
    found = {}
    for name, predicted in classic_temperatures(core_tops.fractions).items():
        collector = _Collector(core_tops.temperatures)
        for train, test in splits:
            rows = np.flatnonzero(test & ~np.isnan(predicted))
            sd = np.sqrt(np.nanmean((predicted - core_tops.temperatures)[train] ** 2))
            collector.add(rows, grid.normal(predicted[rows], np.maximum(sd, grid.STEP)), np.zeros(len(rows)))
        found[name] = collector.result()
    return found
