"""The interface that every kind of constraint gives: a log-density of one number."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from paleogp.arrays import Floats

KINDS: dict[str, type["Likelihood"]] = {}


class Mixture(NamedTuple):
    """For each row, a mixture of normal or Student-t densities: arrays of shape (component, row), and each row's df."""

    weights: Floats
    means: Floats
    variances: Floats
    df: Floats | None = None


@dataclass(frozen=True, eq=False)
class Likelihood(ABC):
    """A subclass is a frozen dataclass whose fields are the table's columns. It needs `log_density` and `bulk`.

    The samplers stack many rows into one object whose fields are arrays, so the methods must broadcast.
    """

    kind: ClassVar[str]
    # Whether `mixture` is the likelihood itself. Only then can extra scatter widen it.
    is_mixture: ClassVar[bool] = False
    # Whether each field is one number, which a table gives in a column of that name.
    in_tables: ClassVar[bool] = True

    def __init_subclass__(cls) -> None:
        KINDS.setdefault(cls.kind, cls)

    @abstractmethod
    def log_density(self, x: Floats) -> Floats:
        """The log-likelihood of x, with unit area; where there is no area, with a peak of 1."""

    @abstractmethod
    def bulk(self) -> tuple[Any, Any]:
        """An interval that holds nearly all the area. An open end is infinite."""

    def support(self) -> tuple[Any, Any]:
        """The interval outside which the likelihood is zero."""
        return -np.inf, np.inf

    def check(self) -> None:  # noqa: B027
        """Raise `InputError` if one row's parameters make no likelihood."""

    @classmethod
    def stack(cls, rows: Sequence[Self]) -> Self:
        """One likelihood that evaluates row i on `x[..., i]`."""
        return cls(*(np.array([getattr(row, field.name) for row in rows], dtype=float) for field in fields(cls)))

    def tabulate(self, count: int) -> tuple[Floats, Floats]:
        """Evenly spaced x across each stacked row's bulk, and the log-density there. An open row gets [0, 1]."""
        low, high = self.bulk()
        closed = np.isfinite(high - low)
        low, high = np.where(closed, low, 0.0), np.where(closed, high, 1.0)
        x = low + (high - low) * ((np.arange(count) + 0.5) / count)[:, None]
        return x, np.where(closed, self.log_density(x), 0.0)

    def log_peak(self) -> Floats:
        """The highest log-density of each stacked row."""
        return self.tabulate(4001)[1].max(axis=0)

    def mixture(self) -> Mixture:
        """Normal components that stand in for each stacked row. The samplers correct for the difference."""
        return self.fit_normals((0.012, 0.06, 0.22, 0.5, 0.78, 0.94, 0.988))

    def fit_normals(self, cuts: Sequence[float]) -> Mixture:
        """A normal mixture by expectation–maximisation, which starts from the areas between these quantiles."""
        x, log_density = self.tabulate(24 * (len(cuts) + 1))
        mass = np.exp(log_density - log_density.max(axis=0))
        mass /= mass.sum(axis=0)
        cell = (x[1] - x[0]) ** 2 / 12
        part = np.searchsorted(cuts, np.cumsum(mass, axis=0) - mass / 2)
        share = np.stack([(part == k) + 1e-4 for k in range(len(cuts) + 1)])
        for _ in range(25):
            share *= mass / share.sum(axis=0)
            weights = share.sum(axis=1) + 1e-12
            means = np.einsum("kij,ij->kj", share, x - x[0]) / weights + x[0]
            squares = (x - means[:, None]) ** 2
            variances = np.einsum("kij,kij->kj", share, squares) / weights + 2 * cell
            share = (weights / np.sqrt(variances / cell))[:, None] * np.exp(
                -0.5 * squares / variances[:, None]
            ) + 1e-100
        return Mixture(weights, means, variances)
