"""Answers from whole draws, each with its interval."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from paleogp.arrays import Floats
from paleogp.curve.draws import Draws
from paleogp.options.curve import AskOptions


def readable(value: float, spread: float) -> str:
    """A number with the digits that its uncertainty supports."""
    digits = 1 - int(np.floor(np.log10(spread))) if 0 < spread < np.inf else 6
    return f"{value:.{max(digits, 0)}f}"


@dataclass(frozen=True)
class Answer:
    """A posterior `mean` and `median`, with a 95% interval from `lower` to `upper`.

    For a probability the interval is its Monte Carlo error. `share` is the share of the draws that have an answer.
    """

    question: str
    mean: float
    sd: float
    lower: float
    median: float
    upper: float
    share: float
    draws: Floats = field(repr=False)

    @classmethod
    def of(cls, question: str, draws: Floats) -> "Answer":
        given = draws[~np.isnan(draws)]
        if not len(given):
            return cls(question, np.nan, np.nan, np.nan, np.nan, np.nan, 0.0, draws)
        lower, median, upper = np.quantile(given, [0.025, 0.5, 0.975]).tolist()
        return cls(
            question, float(given.mean()), float(given.std()), lower, median, upper, len(given) / len(draws), draws
        )

    def __str__(self) -> str:
        if not self.share:
            return f"{self.question}: in none of the draws."
        median, lower, upper = (readable(end, self.sd) for end in (self.median, self.lower, self.upper))
        some = f", in the {self.share:.1%} of draws that have one" if self.share < 1 else ""
        return f"{self.question}: {median} (95% interval {lower} to {upper}){some}."


class Questions:
    """What can be asked of a `CurveResult`. Each gives an `Answer`. Ages are in the curve's unit."""

    curve: Draws
    ess: Floats

    def change(self, age: float, age_end: float) -> Answer:
        """f(age_end) − f(age)."""
        return Answer.of(f"Change from {age:g} to {age_end:g}", self.curve.change(age, age_end))

    def mean_over(self, start: float, end: float) -> Answer:
        """The mean of the curve between two ages."""
        return Answer.of(f"Mean from {start:g} to {end:g}", self.curve.mean(start, end))

    def rate(self, age: float) -> Answer:
        """df/d(age), across one step of the grid. It is positive where the curve was higher further back."""
        return Answer.of(f"Rate at {age:g}", self.curve.rate(age))

    def exceeds(self, value: float, age: float, age_end: float | None = None) -> Answer:
        """The probability that the curve is above `value` at an age, or anywhere between two."""
        highest = self.curve.value(age) if age_end is None else self.curve.window(age, age_end).values.max(axis=1)
        place = f"at {age:g}" if age_end is None else f"between {age:g} and {age_end:g}"
        chance, size = float(np.mean(highest > value)), float(self.ess.min())
        sd = float(np.sqrt(chance * (1 - chance) / size + 1 / size**2))
        lower, upper = max(chance - 1.96 * sd, 0.0), min(chance + 1.96 * sd, 1.0)
        return Answer(
            f"Probability above {value:g} {place}", chance, sd, lower, chance, upper, 1.0, 1.0 * (highest > value)
        )

    def peak(self, start: float, end: float) -> Answer:
        """The age of the highest point between two ages."""
        return Answer.of(f"Age of the peak between {start:g} and {end:g}", self.curve.peak(start, end))

    def trough(self, start: float, end: float) -> Answer:
        """The age of the lowest point between two ages."""
        return Answer.of(f"Age of the trough between {start:g} and {end:g}", self.curve.peak(start, end, -1))

    def crossing(self, value: float, start: float, end: float) -> Answer:
        """The age at which the curve first crosses `value`, going from `start` to `end`."""
        return Answer.of(
            f"Age of crossing {value:g}, from {start:g} to {end:g}", self.curve.crossing(value, start, end)
        )

    def answer(self, options: AskOptions) -> list[Answer]:
        """The answer to each question in the options."""
        return [getattr(self, name)(*numbers) for name, numbers in options.questions()]


def answer_table(answers: list[Answer]) -> pd.DataFrame:
    rows = [(one.question, one.mean, one.sd, one.lower, one.median, one.upper, one.share) for one in answers]
    return pd.DataFrame(rows, columns=["question", "mean", "sd", "q025", "q50", "q975", "share"])
