"""Hard constraints, as flat walls in the space of standard-normal coordinates."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from paleogp.arrays import Bools, Floats
from paleogp.errors import InputError

RATE_LIMIT = "the rate limit"
# Curves that lie this many standard deviations from the prior count as impossible.
_FARTHEST = 300.0


def conflict(names: Sequence[str]) -> InputError:
    """The error for hard constraints that cannot all hold."""
    names = sorted(set(names), key=lambda name: (name == RATE_LIMIT, len(name), name))
    listed = names if len(names) <= 12 else [*names[:10], f"{len(names) - 11} more", names[-1]]
    return InputError(
        f"these hard constraints cannot all hold on any curve that the prior and the normal rows allow: "
        f"{'; '.join(listed)}. Widen one, or give it soft edges or an outlier probability"
    )


class Walls:
    """low ≤ normals · z ≤ high, with normals of unit length."""

    def __init__(self, normals: Floats, low: Floats, high: Floats, names: Sequence[str]) -> None:
        length = np.maximum(np.linalg.norm(normals, axis=1), 1e-150)
        self.normals, self.names = normals / length[:, None], names
        # The margin keeps rounding from carrying a curve past its bound.
        margin = np.minimum(1e-7, np.abs(high - low) / length / 100)
        self.low, self.high = low / length + margin, high / length - margin

    def __len__(self) -> int:
        return len(self.low)

    def excess(self, z: Floats) -> Floats:
        """How far each point lies beyond its worst wall; at most zero when it is inside."""
        position = z @ self.normals.T
        return np.maximum(self.low - position, position - self.high).max(axis=1, initial=-np.inf)

    def hold(self, z: Floats, slack: float = 0.0, every: int = 1) -> Bools:
        """Whether each point is inside, once the walls are moved out by `slack`. `every` thins the walls."""
        position = self.normals[::every] @ z.T
        inside = position >= (self.low[::every] - slack)[:, None]
        inside &= position <= (self.high[::every] + slack)[:, None]
        return inside.all(axis=0)

    @cached_property
    def stride(self) -> int:
        """Neighbouring rate limits are near copies, so a thinned set turns most points away at little cost."""
        return max(1, len(self) // 40)

    def check_feasible(self) -> None:
        """Raise the error that names the conflict, if there is one."""
        blamed = self._blame(np.arange(len(self)))
        if blamed is None:
            return
        # Drop each name in turn, so that only those that the conflict needs are left.
        names = np.array(self.names)
        for name in dict.fromkeys(names[blamed][:60]):
            fewer = self._blame(blamed[names[blamed] != name])
            blamed = blamed if fewer is None else fewer
        raise conflict(names[blamed].tolist())

    def _blame(self, chosen: np.ndarray) -> np.ndarray | None:
        """The walls that keep the nearest point inside them too far away, by Lawson and Hanson's least distance."""
        from scipy.optimize import nnls

        offsets = np.concatenate([self.low[chosen], -self.high[chosen]])
        real = np.flatnonzero(offsets > -_FARTHEST)
        if not len(real):
            return None
        normals = np.concatenate([self.normals[chosen], -self.normals[chosen]])[real]
        system = np.column_stack([normals, np.minimum(offsets[real] / _FARTHEST, 2)]).T
        goal = np.append(np.zeros(len(system) - 1), 1.0)
        multipliers, residual = nnls(system, goal, maxiter=50 * len(real))
        if residual**2 > 0.5:  # the squared residual is 1 / (1 + (distance / _FARTHEST)²)
            return None
        return np.unique(np.tile(chosen, 2)[real][multipliers > 0])
