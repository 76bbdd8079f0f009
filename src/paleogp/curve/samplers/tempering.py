"""Sequential Monte Carlo: carry a cloud of points from the prior to the posterior, finding every mode on the way.

First the walls close in, then the likelihood's power rises to 1.
"""

from dataclasses import dataclass
from itertools import permutations

import numpy as np

from paleogp import progress
from paleogp.arrays import Floats, Ints
from paleogp.curve.posterior import Request
from paleogp.curve.samplers.envelope import Envelope
from paleogp.curve.samplers.moves import Cloud, Moves, Target
from paleogp.curve.terms import IMPOSSIBLE, log_sum_exp
from paleogp.errors import InputError
from paleogp.parallel import chunks, thread_map

_KEPT_BY_WALLS = 0.2
_KEPT_BY_POWER = 0.5


@dataclass
class Tempered:
    """The posterior's points, the moves tuned to it, the logarithm of the target's mass and each stage's envelope."""

    cloud: Cloud
    moves: Moves
    log_evidence: float
    envelopes: list[Envelope]


def effective_size(log_weights: Floats) -> float:
    weights = np.exp(log_weights - log_weights.max())
    return float(weights.sum() ** 2 / (weights @ weights))


def resample(log_weights: Floats, count: int, rng: np.random.Generator) -> Ints:
    """Systematic resampling. Copies of a point stay side by side, so that an autocorrelation estimate sees them."""
    total = np.cumsum(np.exp(log_weights - log_weights.max()))
    return np.searchsorted(total, (np.arange(count) + rng.random()) * (total[-1] / count), side="right")


def next_power(likelihood: Floats, power: float, kept: float, log_weights: Floats | None = None) -> float:
    """The highest power of the likelihood, from `power` to 1, at which the effective size is still the share `kept`.

    The points follow the target at `power`, unless `log_weights` gives their weights against the prior.
    """
    base = np.zeros(len(likelihood)) if log_weights is None else log_weights + power * likelihood
    wanted = kept * effective_size(base)
    low, high = 1e-18, 1.0 - power
    if effective_size(base + high * likelihood) >= wanted:
        return 1.0
    for _ in range(16):
        middle = np.sqrt(low * high)
        low, high = (middle, high) if effective_size(base + middle * likelihood) >= wanted else (low, middle)
    return float(power + low)


def apply(moves: Moves, name: str, cloud: Cloud, rng: np.random.Generator) -> float:
    """One move of every point, on all cores, after which its step is tuned. Returns the acceptance rate."""
    parts = chunks(len(cloud.z), min(750, -(-len(cloud.z) // 2)))
    if name in ("glide", "hop"):
        moves.geometry()
    jobs = zip(parts, rng.spawn(len(parts)), strict=True)
    acceptance = float(np.mean(thread_map(lambda job: getattr(moves, name)(cloud[job[0]], job[1]), jobs)))
    moves.adapt(name, acceptance)
    return acceptance


def _mix(moves: Moves, cloud: Cloud, rng: np.random.Generator) -> None:
    """Move the points until they have nearly forgotten where they were. The costly moves come in only when needed."""
    start = moves.whiten(cloud.z)[:, : moves.target.head]
    jumped = 1.0
    for _ in range(8):
        if jumped > 0.01:
            jumped = apply(moves, "jump", cloud, rng)
        if jumped < 0.3:
            apply(moves, "glide" if jumped < 0.08 else "creep", cloud, rng)
        if np.mean(start * moves.whiten(cloud.z)[:, : moves.target.head]) < 0.45:
            return


def temper(target: Target, count: int, request: Request, rng: np.random.Generator) -> Tempered:
    """`count` points from the target. They are not independent: they shape the proposals of an exact sampler."""
    moves, walls, log_evidence = Moves(target), target.walls, 0.0
    cloud = Cloud(rng.standard_normal((count, target.dimension)), np.zeros(count))
    envelopes = []
    moves.slack = np.inf if len(walls) else 0.0
    if not walls.hold(cloud.z).any():
        walls.check_feasible()
    with progress.task("Tempering") as update:
        while moves.power < 1:
            request.check_time("on its way from the prior to the posterior")
            if moves.slack > 0:
                excess = walls.excess(cloud.z)
                moves.slack = max(float(np.quantile(excess, _KEPT_BY_WALLS)), 0.0)
                log_weights = np.where(excess <= moves.slack, 0.0, -np.inf)
            else:
                if not moves.power:
                    cloud.soft = np.concatenate(thread_map(target.log_soft, np.array_split(cloud.z, 4)))
                possible = cloud.soft[cloud.soft > IMPOSSIBLE / 2]
                if not len(possible):
                    raise InputError("no curve fits every density at once; give some an outlier probability")
                power = next_power(possible, moves.power, _KEPT_BY_POWER)
                log_weights, moves.power = (power - moves.power) * cloud.soft, power
            log_evidence += float(log_sum_exp(log_weights) - np.log(count))
            cloud = cloud[resample(log_weights, count, rng)]
            # Each half moves by proposals fitted to the other. Fitted to itself, a cloud shrinks at each stage.
            for own, other in permutations(chunks(count, count // 2)):
                envelope = moves.fit(cloud.z[other], rng)
                _mix(moves, cloud[own], rng)
            envelopes.append(envelope)
            update(0.95 * moves.power**0.3)
    return Tempered(cloud, moves, log_evidence, envelopes)
