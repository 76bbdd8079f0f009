"""The ages at which a curve is drawn."""

import numpy as np

from paleogp.arrays import Floats, Ints
from paleogp.curve.robust import running_median
from paleogp.curve.samples import Samples

_MOST_REGULAR = 1000
_MOST_REFINED = 2000
_SPLITS = np.array([1, 2, 5, 10, 20, 50, 100])  # the parts of a step, which keep the ages round


def _rounded(ages: Floats, step: float) -> Floats:
    """Without the noise of binary fractions, so that 0.1 · 3 is 0.3."""
    return np.round(ages, 9 - int(np.floor(np.log10(step))))


def regular_grid(start: float, stop: float, step: float) -> Floats:
    """Both ends are included, so the last step may be short."""
    count = max(int(np.ceil((stop - start) / step - 1e-6)), 1)
    return np.append(_rounded(start + step * np.arange(count), step), stop)


def _round_step(least: float) -> float:
    """The smallest step of 1, 2 or 5 times a power of ten that is at least `least`."""
    decade = 10.0 ** np.floor(np.log10(least))
    return float(next(size * decade for size in (1, 2, 5, 10) if size * decade >= least * (1 - 1e-9)))


def _swings(edges: Floats, measured: Samples) -> Floats:
    """For each step, how far the values stray from the line between its `edges`. A lone value does not count."""
    order, swings = np.argsort(measured.age), np.zeros(len(edges) - 1)
    ages, values = measured.age[order], running_median(measured.age, measured.value)[order]
    line = np.interp(ages, edges, np.interp(edges, ages, values))
    np.maximum.at(swings, np.searchsorted(edges[1:-1], ages, "right"), np.abs(values - line))
    return swings


def _parts(demand: Floats) -> Ints:
    return _SPLITS[np.searchsorted(_SPLITS, np.minimum(demand, _SPLITS[-1]))]


def resolving_grid(ages: Floats, length_scale: float | None, refine: bool, measured: Samples | None = None) -> Floats:
    """Round ages across these sorted, distinct ones. With `refine`, steps that hold several samples are subdivided.

    If there are too many for that, the steps across which the `measured` values swing most come first, so that
    a brief event in a long record does not fall between two ages.
    """
    span = float(ages[-1] - ages[0])
    wanted = min(span / 250, float(np.median(np.diff(ages))) / 4, (length_scale or np.inf) / 10)
    step = _round_step(max(wanted, span / _MOST_REGULAR))
    first, last = np.floor(ages[0] / step + 1e-9), np.ceil(ages[-1] / step - 1e-9)
    cells = int(last - first)
    samples = np.bincount(np.minimum(np.floor(ages / step + 1e-9) - first, cells - 1).astype(int), minlength=cells)
    demand = need = 1.5 * samples * (samples > 1) * refine
    if measured and len(measured.age) and _parts(demand).sum() > _MOST_REFINED:
        swings = _swings((first + np.arange(cells + 1)) * step, measured)
        need = _SPLITS[-1] * swings / np.median(swings[swings > 0]) if swings.any() else need
    while (parts := _parts(demand)).sum() > _MOST_REFINED:
        demand = np.minimum(demand, need := 0.8 * need)
    inner = np.concatenate([cell + np.arange(count) / count for cell, count in enumerate(parts)])
    return _rounded((first + np.append(inner, cells)) * step, step)
