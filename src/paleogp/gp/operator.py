"""Linear quantities of a curve, as weighted sums of its values and slopes."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from paleogp.arrays import Floats, Ints


@dataclass(frozen=True)
class Operator:
    """Each row of `weights` is one quantity. Its columns are the nodes: distinct (age, order) pairs, sorted by age."""

    ages: Floats
    orders: Ints  # 0 for the curve's value, 1 for its slope
    weights: csr_array

    @classmethod
    def build(cls, count: int, rows: Ints, ages: Floats, orders: Ints, weights: Floats) -> "Operator":
        """`count` quantities from their terms: term i adds `weights[i]` times a value or a slope to `rows[i]`."""
        nodes, columns = np.unique(ages + 1j * orders, return_inverse=True)
        matrix = csr_array((weights, (rows, columns)), shape=(count, len(nodes)))
        return cls(np.ascontiguousarray(nodes.real), nodes.imag.astype(np.int64), matrix)

    @classmethod
    def points(cls, ages: Floats, order: int = 0) -> "Operator":
        """The curve's value, or slope, at each age."""
        count = len(ages)
        return cls.build(count, np.arange(count), ages, np.full(count, order), np.ones(count))

    def __len__(self) -> int:
        return int(self.weights.shape[0])

    def __getitem__(self, rows: Ints | slice) -> "Operator":
        chosen = self.weights[rows]
        used = np.unique(chosen.indices)
        return Operator(self.ages[used], self.orders[used], chosen[:, used])

    def __add__(self, other: "Operator") -> "Operator":
        """These quantities followed by `other`'s."""
        first, second = self.weights.tocoo(), other.weights.tocoo()
        return Operator.build(
            len(self) + len(other),
            np.concatenate([first.row, second.row + len(self)]),
            np.concatenate([self.ages[first.col], other.ages[second.col]]),
            np.concatenate([self.orders[first.col], other.orders[second.col]]),
            np.concatenate([first.data, second.data]),
        )

    @property
    def level(self) -> Floats:
        """How far each quantity moves when the whole curve rises by 1."""
        return self.weights @ (self.orders == 0).astype(float)
