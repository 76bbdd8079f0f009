"""Whole curves drawn from a posterior, and the questions that they answer."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from paleogp.arrays import Floats
from paleogp.errors import InputError
from paleogp.parallel import chunks, thread_map


@dataclass(frozen=True, eq=False)
class Draws:
    """Equally weighted curves: `values` has one row for each draw and one column for each of the rising ages."""

    age: Floats
    values: Floats

    def at(self, ages: Floats) -> Floats:
        """Each draw at ages of shape (n,) or (draws, n): linear between the grid's ages, and NaN outside them."""
        slack = 1e-9 * np.ptp(self.age)
        position = np.interp(ages, self.age, np.arange(len(self.age)))
        left = np.minimum(np.nan_to_num(position).astype(int), len(self.age) - 2)
        share = np.where((ages >= self.age[0] - slack) & (ages <= self.age[-1] + slack), position - left, np.nan)
        draw = slice(None) if np.ndim(ages) == 1 else np.arange(len(self.values))[:, None]
        return self.values[draw, left] * (1 - share) + self.values[draw, left + 1] * share

    def quantiles(self, levels: Sequence[float]) -> Floats:
        """One row for each level. Sorting is several times faster here than NumPy's selection."""
        position = np.array(levels) * (len(self.values) - 1)
        below, share = position.astype(int), position % 1

        def part(ages: slice) -> Floats:
            ordered = np.sort(self.values[:, ages].T.copy())
            return ordered[:, below] * (1 - share) + ordered[:, np.ceil(position).astype(int)] * share

        return np.concatenate(thread_map(part, chunks(len(self.age), 32))).T

    def moments(self) -> tuple[Floats, Floats]:
        """The mean and the standard deviation at each age."""
        spreads = thread_map(lambda ages: self.values[:, ages].std(axis=0, ddof=1), chunks(len(self.age), 64))
        return self.values.mean(axis=0), np.concatenate(spreads)

    def slopes(self) -> "Draws":
        """The first differences, at the middle of each step of the grid."""
        return Draws((self.age[1:] + self.age[:-1]) / 2, np.diff(self.values) / np.diff(self.age))

    def value(self, age: float) -> Floats:
        values = self.at(np.array([age], dtype=float))[:, 0]
        if np.isnan(values[0]):
            raise InputError(
                f"age {age:g} is outside the curve, which runs from {self.age[0]:g} to {self.age[-1]:g}; "
                "ask within that, or fit with a wider --grid"
            )
        return values

    def change(self, age: float, age_end: float) -> Floats:
        """f(age_end) − f(age), in each draw."""
        return self.value(age_end) - self.value(age)

    def rate(self, age: float) -> Floats:
        """df/d(age) across one step of the grid, centred on `age`."""
        self.value(age)
        half = np.interp(age, self.age[:-1], np.diff(self.age)) / 2
        start, end = max(age - half, self.age[0]), min(age + half, self.age[-1])
        return self.change(start, end) / (end - start)

    def window(self, start: float, end: float) -> "Draws":
        """The part of the curves between two ages."""
        start, end = sorted((start, end))
        if start == end:
            raise InputError(f"the window starts and ends at {start:g}; give two different ages")
        inside = (self.age > start) & (self.age < end)
        values = np.column_stack([self.value(start), self.values[:, inside], self.value(end)])
        return Draws(np.concatenate([[start], self.age[inside], [end]]), values)

    def mean(self, start: float, end: float) -> Floats:
        window = self.window(start, end)
        return np.asarray(np.trapezoid(window.values, window.age)) / np.ptp(window.age)

    def peak(self, start: float, end: float, sign: int = 1) -> Floats:
        """The age of each draw's highest point in the window, or with `sign` −1 its lowest."""
        window = self.window(start, end)
        return window.age[np.argmax(sign * window.values, axis=1)]

    def crossing(self, level: float, start: float, end: float) -> Floats:
        """The age at which each draw first crosses `level`, going from `start` to `end`. NaN where it never does."""
        window = self.window(start, end)
        direction = 1 if start < end else -1
        age, excess = window.age[::direction], window.values[:, ::direction] - level
        crosses = np.diff(excess > 0)
        step, draw = crosses.argmax(axis=1), np.arange(len(excess))
        before, after = excess[draw, step], excess[draw, step + 1]
        share = np.divide(before, before - after, out=np.full(len(excess), np.nan), where=crosses.any(axis=1))
        return age[step] + share * (age[step + 1] - age[step])
