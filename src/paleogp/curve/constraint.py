"""One row of knowledge about a curve."""

import math
from dataclasses import dataclass
from typing import Any

from paleogp.curve.functionals import FUNCTIONALS
from paleogp.curve.likelihoods import Likelihood, Normal
from paleogp.errors import InputError


@dataclass(frozen=True, eq=False)
class Constraint:
    """A `likelihood` for one quantity of the curve. The other fields are the constraint table's columns."""

    age: float
    likelihood: Likelihood
    on: str = "value"
    age_end: float | None = None
    age_sd: float = 0.0
    outlier: float = 0.0
    outlier_width: float | None = None
    group: str | None = None
    group_sd: float | None = None
    scatter: bool = True
    label: str = ""

    def __post_init__(self) -> None:
        self.likelihood.check()
        if self.on not in FUNCTIONALS:
            raise InputError(f"on is '{self.on}'; use one of {', '.join(FUNCTIONALS)}")
        if not math.isfinite(self.age):
            raise InputError(f"age is {self.age}; give a finite number")
        if self.spans and (self.age_end is None or not math.isfinite(self.age_end) or self.age_end == self.age):
            raise InputError(f"a {self.on} needs an age_end that differs from its age")
        for name in ("age_sd", "group_sd"):
            if not 0 <= (getattr(self, name) or 0) < math.inf:
                raise InputError(f"{name} is {getattr(self, name):g}; it cannot be negative or infinite")
        if self.group_sd and self.group is None:
            raise InputError("group_sd is given without a group; name the group, or clear group_sd")
        if not 0 <= self.outlier < 1:
            raise InputError(f"outlier is {self.outlier:g}; it is a probability, at least 0 and below 1")
        if self.outlier and not self.is_open and not 0 < (self.outlier_width or 0) < math.inf:
            raise InputError("outlier needs an outlier_width above zero: the span over which an outlier could fall")

    @property
    def spans(self) -> bool:
        """Whether it reads the curve between two ages."""
        return FUNCTIONALS[self.on].rule is not None

    @property
    def is_open(self) -> bool:
        low, high = self.likelihood.bulk()
        return math.isinf(high - low)

    @property
    def floor(self) -> float:
        """The constant that the chance of being an outlier adds to the likelihood."""
        return self.outlier and self.outlier / (1.0 if self.is_open else self.outlier_width or 1.0)

    @property
    def is_plain(self) -> bool:
        """Whether the curve can be conditioned on it in closed form."""
        return type(self.likelihood) is Normal and not self.outlier and not self.age_sd

    @property
    def takes_scatter(self) -> bool:
        return bool(self.scatter) and self.on == "value" and self.likelihood.is_mixture

    def sort_key(self) -> tuple[Any, ...]:
        """An order that keeps like rows together, and makes the result independent of the table's order."""
        what = (self.likelihood.kind, self.outlier > 0, self.on, self.age, self.age_end or 0.0, *self.likelihood.bulk())
        return (*what, self.age_sd, self.outlier, self.group or "", self.scatter)
