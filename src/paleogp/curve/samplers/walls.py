"""Hard constraints, as flat walls in the space of standard-normal coordinates."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from paleogp.arrays import Bools, Floats, Ints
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

    def interior(self) -> Floats:
        """A point just inside all the walls, near the prior's centre. If there is none, raise the conflict."""
        everything = np.arange(len(self))
        nearest, blamed = self._nearest(everything)
        if nearest is None:
            # Drop each name in turn, so that only those that the conflict needs are left.
            names = np.array(self.names)
            for name in dict.fromkeys(names[blamed][:60]):
                found, fewer = self._nearest(blamed[names[blamed] != name])
                blamed = fewer if found is None else blamed
            raise conflict(names[blamed].tolist())
        reach = np.linalg.norm(nearest)
        for inset in 0.3 / (1 + reach) * 0.2 ** np.arange(8):
            point = self._nearest(everything, np.minimum(inset, inset * (self.high - self.low)))[0]
            if point is not None and np.linalg.norm(point) < reach + 3 and self.hold(point[None])[0]:
                return point
        raise conflict([self.names[index] for index in blamed])

    def _nearest(self, chosen: Ints, inset: Floats | float = 0.0) -> tuple[Floats | None, Ints]:
        """The nearest point inside these walls, unless it is too far, and the walls that push it out.

        This is Lawson and Hanson's least-distance programming.
        """
        from scipy.optimize import nnls

        offsets = np.concatenate([self.low[chosen] + inset, inset - self.high[chosen]])
        real = np.flatnonzero(offsets > -_FARTHEST)
        if not len(real):
            return np.zeros(self.normals.shape[1]), chosen[:0]
        normals = np.concatenate([self.normals[chosen], -self.normals[chosen]])[real]
        system = np.column_stack([normals, np.minimum(offsets[real] / _FARTHEST, 2)]).T
        goal = np.append(np.zeros(len(system) - 1), 1.0)
        multipliers = nnls(system, goal, maxiter=50 * len(real))[0]
        residual = goal - system @ multipliers  # its last entry is 1 / (1 + (distance / _FARTHEST)²)
        point = -_FARTHEST * residual[:-1] / residual[-1] if residual[-1] > 0.5 else None
        return point, np.unique(np.tile(chosen, 2)[real][multipliers > 0])

    def drawn_in(self, z: Floats, inside: Floats) -> Floats:
        """Each point moved towards one that is `inside`, until it is halfway from there to the first wall."""
        start, step = self.normals @ inside, (z - inside) @ self.normals.T
        with np.errstate(divide="ignore"):
            room = np.abs((np.where(step > 0, self.high, self.low) - start) / step).min(axis=1)
        return inside + np.minimum(room / 2, 1)[:, None] * (z - inside)
