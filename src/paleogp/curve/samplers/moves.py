"""Metropolis–Hastings moves for a cloud of points, each of which leaves the tempered target unchanged."""

from dataclasses import dataclass

import numpy as np

from paleogp.arrays import Bools, Floats
from paleogp.curve.samplers.envelope import Envelope
from paleogp.curve.samplers.reduced import Reduced

_LEAPS = 5
_MOST_CORRELATED = 160


@dataclass
class Cloud:
    """Points, and `log_soft` at each."""

    z: Floats
    soft: Floats

    def __getitem__(self, index: np.ndarray | slice) -> "Cloud":
        return Cloud(self.z[index], self.soft[index])


def _half_square(z: Floats) -> Floats:
    return 0.5 * np.einsum("ni,ni->n", z, z)


class Moves:
    """The likelihood is raised to `power`, and the walls stand back by `slack`. A move returns its acceptance rate."""

    def __init__(self, target: Reduced) -> None:
        self.target, self.power, self.slack = target, 0.0, 0.0
        self.steps = {"creep": 0.5, "glide": 0.25}
        self.envelope: Envelope | None = None

    def fit(self, z: Floats, rng: np.random.Generator) -> Envelope:
        """Shape the proposals like these points."""
        head = self.target.head
        count = int(np.clip(len(z) // (20 * head), 1, 6))
        self.envelope = Envelope.fit(z[:, :head], np.ones(len(z)), count, rng, self.envelope)
        self.centre = z.mean(axis=0)
        full = min(z.shape[1], _MOST_CORRELATED, len(z) // 6)
        covariance = np.atleast_2d(np.cov(z[:, :full].T))
        self.root = np.linalg.cholesky(covariance + np.diag(1e-9 * np.diag(covariance) + 1e-24))
        self.inverse_root, self.tail_sd = np.linalg.inv(self.root), z[:, full:].std(axis=0) + 1e-12
        self._geometry: tuple[Floats, Floats, Floats, Floats] | None = None
        return self.envelope

    def _times(self, vectors: Floats, matrix: Floats, tail: Floats) -> Floats:
        return np.hstack([vectors[:, : len(matrix)] @ matrix, vectors[:, len(matrix) :] * tail])

    def whiten(self, z: Floats) -> Floats:
        return self._times(z - self.centre, self.inverse_root.T, 1 / self.tail_sd)

    def _colour(self, white: Floats) -> Floats:
        return self._times(white, self.root.T, self.tail_sd)

    def geometry(self) -> tuple[Floats, Floats, Floats, Floats]:
        """In whitened coordinates: the walls' normals, their products, the rows' directions and the rows' spreads."""
        if self._geometry is None:
            normals = self._times(self.target.walls.normals, self.root, self.tail_sd)
            rows = self._times(self.target.design, self.root, self.tail_sd)
            spread = np.linalg.norm(rows, axis=1) + 1e-150
            self._geometry = normals, normals @ normals.T, rows / spread[:, None], spread
        return self._geometry

    def _settle(self, cloud: Cloud, offered: Floats, log_ratio: Floats, rng: np.random.Generator) -> float:
        """Accept or refuse each offer. `log_ratio` holds everything but the likelihood and the walls."""
        walls = self.target.walls
        live = np.flatnonzero(walls.hold(offered, self.slack, walls.stride) & (log_ratio > -np.inf))
        soft = self.target.log_soft(offered[live]) if self.power else np.zeros(len(live))
        taken = log_ratio[live] + self.power * (soft - cloud.soft[live]) > -rng.standard_exponential(len(live))
        if walls.stride > 1:
            taken[taken] = walls.hold(offered[live[taken]], self.slack)
        cloud.z[live[taken]], cloud.soft[live[taken]] = offered[live[taken]], soft[taken]
        return float(taken.sum() / len(offered))

    def jump(self, cloud: Cloud, rng: np.random.Generator) -> float:
        """A fresh draw from the envelope. This is what carries points between modes."""
        assert self.envelope
        offered = self.envelope.draw(len(cloud.z), self.target.dimension, rng)
        return self._settle(cloud, offered, self.envelope.log_ratio(offered) - self.envelope.log_ratio(cloud.z), rng)

    def creep(self, cloud: Cloud, rng: np.random.Generator) -> float:
        """A Crank–Nicolson step, which is reversible for the normal density fitted to the cloud."""
        white, step = self.whiten(cloud.z), self.steps["creep"]
        moved = np.sqrt(1 - step**2) * white + step * rng.standard_normal(white.shape)
        offered = self.centre + self._colour(moved)
        log_ratio = _half_square(cloud.z) - _half_square(offered) + _half_square(moved) - _half_square(white)
        return self._settle(cloud, offered, log_ratio, rng)

    def hop(self, cloud: Cloud, rng: np.random.Generator) -> float:
        """Redraw the quantity that one row sees, from a heavy-tailed density, so that the row can change its mode."""
        direction = self.geometry()[2][rng.choice(len(self.oddness), len(cloud.z), p=self.oddness)]
        old, new = np.einsum("ni,ni->n", self.whiten(cloud.z), direction), rng.standard_t(2, len(cloud.z))
        offered = cloud.z + (new - old)[:, None] * self._colour(direction)
        log_ratio = _half_square(cloud.z) - _half_square(offered) + 1.5 * np.log((2 + new**2) / (2 + old**2))
        return self._settle(cloud, offered, log_ratio, rng)

    def weigh_rows(self, z: Floats) -> None:
        """Let `hop` favour the rows whose quantities are least normal among these points."""
        x = (z - self.centre) @ self.target.design.T
        oddness = 0.05 + np.minimum(np.abs(np.mean(x**4, axis=0) / (np.mean(x**2, axis=0) ** 2 + 1e-300) - 3), 4) ** 2
        self.oddness = oddness / oddness.sum()

    def glide(self, cloud: Cloud, rng: np.random.Generator) -> float:
        """A Hamiltonian trajectory that bounces off the walls."""
        spread = self.geometry()[3]

        def force(z: Floats) -> Floats:
            pull = self.power * self.target.force(z, spread) - z if self.power and len(spread) else -z
            return self._times(pull, self.root, self.tail_sd)

        step = min(self.steps["glide"], 0.7) * rng.uniform(0.4, 1.3)
        leaps = int(np.clip(1.2 / self.steps["glide"], _LEAPS, 4 * _LEAPS))
        z, momentum = cloud.z.copy(), rng.standard_normal(cloud.z.shape)
        energy, lost = _half_square(z) + _half_square(momentum), np.zeros(len(z), dtype=bool)
        position = z @ self.target.walls.normals.T
        momentum += step / 2 * force(z)
        for leap in range(leaps):
            lost |= self._drift(z, momentum, position, step)
            momentum += (step if leap < leaps - 1 else step / 2) * force(z)
        log_ratio = np.where(lost, -np.inf, energy - _half_square(z) - _half_square(momentum))
        return self._settle(cloud, z, log_ratio, rng)

    def _drift(self, z: Floats, momentum: Floats, position: Floats, duration: float) -> Bools:
        """Move in place along straight lines between bounces. Returns the points that bounced too often to finish."""
        walls, (normals, products, _, _) = self.target.walls, self.geometry()
        path, lost = duration * momentum, np.zeros(len(z), dtype=bool)
        if len(walls):
            from paleogp.curve.samplers.billiards import bounce

            bounds = np.array([walls.low - self.slack, walls.high + self.slack])
            lost = bounce(path, momentum, position, momentum @ normals.T, bounds, normals, products, duration)
        z += self._colour(path)
        return lost

    def adapt(self, name: str, acceptance: float) -> None:
        """Scale a move's step towards its best acceptance rate."""
        if name in self.steps:
            wanted = 0.3 if name == "creep" else 0.65
            self.steps[name] = float(np.clip(self.steps[name] * np.exp(1.5 * (acceptance - wanted)), 1e-4, 1.0))
