"""Run Markov chains until they agree, and their draws reach an effective sample size at every age."""

import math
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from paleogp.arrays import Floats, Ints
from paleogp.caller import spelt
from paleogp.curve.draws import row_quantiles
from paleogp.curve.inference.weights import effective_size, resample, truncated
from paleogp.curve.posterior import SAVED_CHAINS, Request
from paleogp.errors import ConvergenceError
from paleogp.parallel import chunks, thread_map
from paleogp.progress import task

LARGEST_R_HAT = 1.05
_HYPERPARAMETER_ESS = 0.1  # as a share of the curve's. Their intervals are reported to fewer digits.
_FEWEST_DRAWS = 2000  # Below this, the estimate of the effective size is itself too noisy to steer by.
_BURN_IN = 3.0  # autocorrelation times that are discarded, warm-up included
_EVEN_WEIGHTS = 0.75  # Where a smaller share of the draws counts, a curve is drawn at every iteration.
_TAIL, _FOR_TAILS = 0.02, 1000  # the share of the draws that is drawn in on each side, and how many find that point
_MARGIN = 1.15  # A run is planned this much longer than its estimate asks, to save a further round.
_MOST_GROWTH = 3.0  # A short run misjudges the effective size, so a longer one is planned in stages.
_WATCHED = 48  # quantities, the slowest, by which the burn-in is judged
_BETWEEN_CHECKS = 1.0  # seconds. At each check of the time, the quicker population waits for the other.
_RETUNED_AT = (0.25, 0.6)  # shares of each stage, as the chains may find places that warm-up did not


class Weighted(NamedTuple):
    """For each chain, a row of `values` and its log-weight."""

    values: Floats
    log_weight: Floats


class Population(Protocol):
    rng: np.random.Generator
    turn: int
    """How many iterations there have been."""

    @property
    def draws_per_state(self) -> int:
        """How many draws are worth taking from one state."""

    def advance(self, iterations: int) -> None: ...
    def draws(self, count: int) -> list[Weighted]: ...


class Run(NamedTuple):
    """The `draws`, chain after chain; their effective size and R-hat at each age; and those two for the `others`."""

    draws: Floats
    ess: Floats
    r_hat: Floats
    others: dict[str, tuple[float, float]]


def _autocorrelation_time(series: Floats) -> Floats:
    """Geyer's (1992) initial monotone estimate, for centred series of shape (chain, step, quantity).

    Deviations are from the mean of all chains, so chains that disagree count as correlated at every lag.
    """
    steps, variance = series.shape[1], np.einsum("csq,csq->q", series, series) + 1e-30
    total, last, live = np.zeros(len(variance)), np.full(len(variance), np.inf), np.arange(len(variance))
    for lag in range(0, steps - 1, 2):
        pair = np.einsum("csq,csq->q", series[:, : steps - lag - 1], series[:, lag + 1 :])
        pair += np.einsum("csq,csq->q", series[:, : steps - lag], series[:, lag:]) if lag else variance
        last[live] = np.clip(pair / variance[live], 0, last[live])
        total[live] += last[live]
        if not (going := last[live] > 0).any():
            break
        if going.mean() < 0.5:
            series, live = series[:, :, going], live[going]
    return np.maximum(2 * total - 1, 1.0)


def _split_r_hat(series: Floats) -> Floats:
    """Of the chains as they are saved: joined end to end into a few, and each of those halved (Gelman et al. 2013)."""
    flat = series.reshape(-1, series.shape[2])
    halves = flat[: len(flat) - len(flat) % (2 * SAVED_CHAINS)].reshape(2 * SAVED_CHAINS, -1, flat.shape[1])
    means = halves.mean(axis=1)
    within = np.einsum("csq,csq->q", halves, halves) / halves[:, :, 0].size - (means**2).mean(axis=0)
    return np.sqrt(1 + means.var(axis=0, ddof=1) / np.maximum(within, 1e-12))


def mixing(draws: Floats) -> Floats:
    """The autocorrelation time and R-hat of each quantity in draws of shape (chain, step, quantity).

    Each is the worse of the quantity's own and that of its distance from the mean (Vehtari et al. 2021). The draws
    beyond the widest interval that is reported are first drawn in to its ends, which no reported quantile notices.
    """

    def part(quantities: slice) -> Floats:
        series = (draws[:, :, quantities] - draws[0, 0, quantities]).astype(np.float32)
        flat = series.reshape(-1, series.shape[2])
        low, high = row_quantiles(flat[:: 1 + len(flat) // _FOR_TAILS].T, [_TAIL, 1 - _TAIL]).T.astype(np.float32)
        series = (series.clip(low, high) - low) / np.maximum(high - low, 1e-30)
        found = []
        for _ in range(2):
            series -= series.mean(axis=(0, 1))
            found.append([_autocorrelation_time(series), _split_r_hat(series)])
            np.abs(series, out=series)
        return np.max(found, axis=0)

    return np.hstack(thread_map(part, chunks(draws.shape[2], 48))).astype(float)


def _merged(draws: Sequence[Weighted], rng: np.random.Generator) -> Weighted:
    """For each chain, one of these draws, chosen by its weight, with their mean weight. That thins without bias."""
    log_weights = np.array([one.log_weight for one in draws])
    if (log_weights == log_weights[0]).all():
        return draws[-1]
    chosen = np.argmax(log_weights + rng.gumbel(size=log_weights.shape), axis=0)
    values = np.array([draws[index].values[chain] for chain, index in enumerate(chosen)])
    return Weighted(values, np.logaddexp.reduce(log_weights, axis=0) - np.log(len(draws)))


class _Record:
    """Each population's draws so far, each in place of `thin` of those that they started with."""

    def __init__(self, populations: Sequence[Population]) -> None:
        self.populations, self.thin, self.uneven = populations, 1, False
        self.discarded = populations[0].turn // 2 * populations[0].draws_per_state
        """The draws before the first. The later half of warm-up counts, as the proposals had by then been learnt."""
        self.kept: list[list[Weighted]] = [[] for _ in populations]
        self.extend(1)
        self.chains = sum(len(own[0].log_weight) for own in self.kept)

    def __len__(self) -> int:
        return len(self.kept[0])

    def extend(self, steps: int) -> None:
        """By at least so many draws."""

        def run(population: Population, kept: list[Weighted]) -> None:
            each, length = population.draws_per_state, len(kept) + steps
            while len(kept) < length:
                if self.uneven:
                    draws = []
                    for _ in range(self.thin):
                        population.advance(1)
                        draws += population.draws(1)
                    kept.append(_merged(draws, population.rng))
                else:
                    population.advance(-(-self.thin // each))
                    kept += population.draws(max(each // self.thin, 1))

        thread_map(lambda job: run(*job), zip(self.populations, self.kept, strict=True))

    def thin_by(self, factor: int, burn_in: float) -> None:
        """Discard what lies within `burn_in` iterations of the start, and merge each `factor` draws of the rest."""
        first = math.ceil(np.clip((burn_in - self.discarded) / self.thin, 0, len(self) // 2))
        first += (len(self) - first) % factor
        for population, own in zip(self.populations, self.kept, strict=True):
            own[:] = [_merged(own[start : start + factor], population.rng) for start in range(first, len(own), factor)]
        self.discarded, self.thin = self.discarded + first * self.thin, self.thin * factor

    def resampled(self, count: int, goal: float) -> Floats:
        """`count` equally weighted draws, chain after chain, for an effective size of `goal`."""
        log_weights = np.vstack([np.transpose([one.log_weight for one in own]) for own in self.kept])
        self.uneven |= effective_size(log_weights.ravel()) < _EVEN_WEIGHTS * log_weights.size
        chain, step = np.divmod(
            resample(truncated(log_weights.ravel(), count, goal), count, self.populations[0].rng), len(self)
        )
        population, chain = np.divmod(chain, self.chains // len(self.kept))
        draws, entry = np.empty((count, self.kept[0][0].values.shape[1])), population * len(self) + step
        order = np.argsort(entry, kind="stable")
        for rows in np.split(order, np.flatnonzero(np.diff(entry[order])) + 1):
            draws[rows] = self.kept[population[rows[0]]][step[rows[0]]].values[chain[rows]]
        return draws


def _too_slow(request: Request, needed: float, reached: float | None, where: str) -> ConvergenceError:
    """The error for a run that needs so many more seconds. `reached` is the effective size that the time would
    allow."""
    longer = spelt("max_time", int(float(f"{2 * (request.max_time - request.time_left + needed) + 5:.1g}")))
    lower = (
        f", or {spelt('min_ess', size)} with {spelt('draws', 2 * size)}"
        if (size := int(float(f"{(reached or 0) / 2:.1g}"))) >= 50
        else ""
    )
    return ConvergenceError(
        f"{where}reaching an effective size of {request.min_ess:,.0f} would take about {needed:,.0f} s more, which "
        f"is past "
        f"{spelt('max_time')} ({request.max_time:g} s); give {longer}{lower}"
    )


def _fill(
    record: _Record, steps: int, retune: Callable[[float], None], request: Request, left: float, where: str
) -> None:
    """Extend the record to `steps`, unless the time will not last for that and `left` times as much in all."""
    began, start, pace = time.monotonic(), len(record), _BETWEEN_CHECKS
    with task("Drawing curves" if record.thin == 1 else f"Drawing curves, thinned by {record.thin}") as update:
        for share in (*_RETUNED_AT, 1):
            while len(record) < (stop := start + int(share * (steps - start))):
                record.extend(min(stop - len(record), 1 + int(_BETWEEN_CHECKS / pace)))
                pace = (time.monotonic() - began) / (len(record) - start)
                needed = pace * (left * steps - len(record))
                if (time.monotonic() - began > 1 or request.time_left < 0) and needed > max(request.time_left, 0):
                    raise _too_slow(request, needed, request.min_ess * request.max_time / (pace * left * steps), where)
                update((len(record) - start) / (steps - start))
            if share < 1:
                retune(1.0)


def run_chains(
    populations: Sequence[Population],
    grid: Floats,
    names: Sequence[str],
    request: Request,
    retune: Callable[[float], None],
    independent: bool,
) -> Run:
    """A draw holds the curve on the `grid`, and then the quantities with these `names`.

    While the effective size falls short, the draws are thinned and the chains run on. Each time, they may `retune`,
    given the factor by which it does.
    """
    wanted, record = max(request.draws, 0 if independent else math.ceil(request.min_ess / 0.8)), _Record(populations)
    steps = length = -(-max(wanted, 0 if independent else _FEWEST_DRAWS) // record.chains)
    count, left, where, ages = steps * record.chains, 1.0, "", len(grid)
    goals = np.append(np.full(ages, request.min_ess), np.full(len(names), _HYPERPARAMETER_ESS * request.min_ess))

    def judged(series: Floats, which: Ints | slice = slice(None)) -> tuple[Floats, Floats, Floats, Floats]:
        """The autocorrelation time, R-hat and effective size, and how much longer the chains must be."""
        times, r_hat = np.ones((2, len(goals))) if independent else mixing(series[:, :, which])
        ess = 1 / (1 / wanted + (times - 1) / count)
        # Part of each variance is that of `wanted` independent draws, and stays.
        shortfall = (1 / ess - 0.8 / wanted) / (1 / goals[which] - 0.8 / wanted)
        return times, r_hat, ess, np.maximum(shortfall, (r_hat - 1) / (LARGEST_R_HAT - 1))

    while True:
        _fill(record, length, retune, request, left, where)
        draws = record.resampled(count, request.min_ess)
        times, r_hat, ess, shortfall = judged(draws.reshape(record.chains, steps, -1))
        burn_in = _BURN_IN * (times.max() - 1) * len(record) / steps * record.thin
        if shortfall.max() <= 1 + 1e-9 and record.discarded >= min(burn_in, len(record) * record.thin / 4):
            others = {name: (float(ess[at]), float(r_hat[at])) for at, name in enumerate(names, ages)}
            kept = draws[:wanted] if count < 1.05 * wanted else draws[np.arange(wanted) * count // wanted]
            return Run(kept, ess[:ages], r_hat[:ages], others)
        worst, growth = int(shortfall.argmax()), shortfall.max()
        place = f"at age {grid[worst]:g}" if worst < ages else f"in {names[worst - ages]}"
        where = f"the chains mix slowly {place}, where the effective size is {ess[worst]:,.0f}: "
        # If the later half alone is worth more than the whole, the earlier half was still warm-up (Chodera 2016).
        later = judged(draws.reshape(record.chains, steps, -1)[:, steps // 2 :], shortfall.argsort()[-_WATCHED:])[3]
        if 2 * later.max() < growth:
            growth, burn_in = later.max(), np.inf
        del draws
        retune(growth)
        growth *= _MARGIN
        iterations, left = len(record) * record.thin * np.clip(growth, 1, _MOST_GROWTH), max(growth / _MOST_GROWTH, 1)
        record.thin_by(math.ceil(iterations / (2 * steps * record.thin)), _MARGIN * burn_in)
        length = max(math.ceil(iterations / record.thin), steps)
