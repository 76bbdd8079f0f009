"""Which linear quantity of the curve a row constrains. A new one is one entry in `FUNCTIONALS`."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from paleogp.arrays import Floats


class Functional(NamedTuple):
    """A weighted sum of the curve's values (order 0) or slopes (order 1).

    Without a `rule` it reads one point, at `age`. A rule takes the distance from `age` to `age_end` in length scales,
    and gives the points as shares of that distance, and their weights.
    """

    order: int
    rule: Callable[[float], tuple[Floats, Floats]] | None = None


@cache
def _gauss_legendre(count: int) -> tuple[Floats, Floats]:
    points, weights = np.polynomial.legendre.leggauss(count)
    return (points + 1) / 2, weights / 2


FUNCTIONALS = {
    "value": Functional(0),
    "rate": Functional(1),
    "change": Functional(0, lambda _span: (np.array([0.0, 1.0]), np.array([-1.0, 1.0]))),
    "mean": Functional(0, lambda span: _gauss_legendre(int(min(12 + 8 * span, 400)))),
}
