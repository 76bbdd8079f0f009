"""Metropolis–Hastings moves of the kernel and its hyperparameters, with the curve integrated out.

Every kernel shares one vector z of standard normal coordinates, and those that a kernel does not use keep their prior.
A change of kernel is then an ordinary move in one space (Carlin & Chib 1995).
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from paleogp.arrays import Floats, Ints
from paleogp.curve.inference.gibbs.archive import Archive
from paleogp.curve.inference.gibbs.patterns import Offers
from paleogp.curve.inference.gibbs.target import BATCH_NODES, State, Target, accepted
from paleogp.curve.inference.proposal import StudentMixture
from paleogp.curve.inference.weights import effective_size, next_power, resample
from paleogp.curve.terms import log_sum_exp
from paleogp.parallel import chunks

_RANDOM_WALK = 2.38  # over √dimensions: the best step for a normal target (Gelman, Roberts & Gilks 1996)
_SHORTEST_STEP = 0.2  # of that. Given the outliers and events, the posterior may be much narrower than it is overall.
_RAREST_KERNEL = 0.04  # Every kernel is proposed at least this often, however seldom the chains have had it.
_POINTS_PER_COMPONENT = 60  # for each dimension of the proposal
_MOST_STAGES = 40


class Proposals(NamedTuple):
    """One `mixture` like the posterior of z, each of whose components belongs to one of the `kernels`.

    For each kernel, `chances` is how often it is proposed, and `steps` is the Cholesky factor of its random walk.
    """

    mixture: StudentMixture
    kernels: Ints
    chances: Floats
    steps: Floats

    @classmethod
    def fit(cls, target: Target, points: list[Floats], visits: Ints, rng: np.random.Generator) -> "Proposals":
        """`points` holds, for each kernel, draws of the `Target.moved` coordinates."""
        size, chances = len(target.moved), visits / visits.sum() + _RAREST_KERNEL
        parts = [_like(z[:, :used], rng).padded(size) for z, used in zip(points, target.used, strict=True)]
        steps = [
            one.roots[-2] * _RANDOM_WALK / np.sqrt(used or 1) for one, used in zip(parts, target.used, strict=True)
        ]
        kernels = np.repeat(np.arange(len(parts)), [len(one.weights) for one in parts])
        return cls(StudentMixture.joined(parts, np.ones(len(parts))), kernels, chances / chances.sum(), np.array(steps))

    def draw(self, kernel: Ints, rng: np.random.Generator) -> Floats:
        """The kernels have equal shares of the mixture."""
        marks = (kernel + rng.random(len(kernel))) / len(self.chances)
        return self.mixture.draw_from(np.searchsorted(np.cumsum(self.mixture.weights)[:-1], marks), rng)

    def log_ratio(self, kernel: Ints, z: Floats) -> Floats:
        """The logarithm of the prior of z over its proposal, up to a constant."""
        return self.mixture.log_ratio(z, self.kernels[:, None] == kernel)


def _like(z: Floats, rng: np.random.Generator) -> StudentMixture:
    """A mixture for these points, a little wider than they are, with defensive components."""
    z = z + (0.2 * z.std(axis=0) + 1e-4) * rng.standard_normal(z.shape)
    count = int(np.clip(len(z) // (_POINTS_PER_COMPONENT * z.shape[1] or len(z)), 1, 4))
    return StudentMixture.fit(z, np.ones(len(z)), count, rng).defensive([], share=0.12)


class Moves:
    """Moves of the chains' `state`, one after another."""

    def __init__(
        self,
        target: Target,
        proposals: Proposals,
        log_likelihood: Callable[[State], Floats],
        state: State,
        rng: np.random.Generator,
    ) -> None:
        self.target, self.proposals, self.log_likelihood, self.rng = target, proposals, log_likelihood, rng
        self.state, self._present = state, log_likelihood(state)

    def _with_z(self, state: State, kernel: Ints, z: Floats) -> State:
        full = state.z.copy()
        full[self.target.moved] = z.T
        return self.target.with_scales(state, kernel, full)

    def _offer(self, offered: State, log_ratios: Floats, present: Floats) -> None:
        """Each chain's offers lie one set after another, and are tested in turn. `log_ratios` (offer, chain) are those
        of their priors over their proposals, and `present` is that of the state itself."""
        likelihoods, chains = self.log_likelihood(offered).reshape(log_ratios.shape), np.arange(len(present))
        chosen, present = np.full(len(chains), -1), present + self._present
        for index, log_weight in enumerate(likelihoods + log_ratios):
            taken = accepted(log_weight - present, self.rng)
            chosen[taken], present[taken] = index, log_weight[taken]
        self._present = np.where(chosen < 0, self._present, likelihoods[chosen, chains])
        if len(log_ratios) > 1:
            offered = offered.chains(chosen * len(chains) + chains)
        self.state = self.state.where(chosen >= 0, offered)

    def random_walk(self) -> None:
        state, rng = self.state, self.rng
        z = state.z[self.target.moved].T
        step = np.einsum("cij,cj->ci", self.proposals.steps[state.kernel], rng.standard_normal(z.shape))
        offered = z + _SHORTEST_STEP ** rng.random((len(z), 1)) * step
        log_priors = -0.5 * np.sum(np.square([offered, z]), axis=2)
        self._offer(self._with_z(state, state.kernel, offered), log_priors[:1], log_priors[1])

    def independence(self, tries: int, pinned: bool, archive: Archive | None = None) -> None:
        """Offer fresh hyperparameters so many times, under any kernel or, if `pinned`, under the chain's own.

        With an `archive`, the outliers and events are fresh too, as other hyperparameters may need others.
        """
        for batch in chunks(tries, max(BATCH_NODES // self.state.events.size, 1)):
            self._offer(*self._fresh(len(range(tries)[batch]), pinned, archive))

    def _fresh(self, tries: int, pinned: bool, archive: Archive | None) -> tuple[State, Floats, Floats]:
        """The arguments of `_offer`. A chain that keeps an event chooses among the kernels that have events, which come
        last."""
        target, proposals, state, rng = self.target, self.proposals, self.state, self.rng
        copies = state.chains(np.tile(np.arange(len(state.kernel)), tries)) if tries > 1 else state
        kept = state.events.sum(axis=0) > (state.events[archive.for_record.gaps].sum(axis=0) if archive else 0)
        marks = rng.uniform(np.tile(kept, tries) * proposals.chances[~target.eventful].sum(), 1)
        kernel = copies.kernel if pinned else np.searchsorted(np.cumsum(proposals.chances)[:-1], marks)
        z, kernels = proposals.draw(kernel, rng), np.append(state.kernel, kernel)
        log_ratios = proposals.log_ratio(kernels, np.vstack([state.z[target.moved].T, z]))
        log_ratios += (target.log_kernel_chances - np.log(proposals.chances))[kernels]
        offered = self._with_z(copies, kernel, z)
        if archive:
            offers = Offers(archive.for_record, state, archive.for_record.clusters, rng)
            near = archive.log_weights(state), archive.log_weights(offered)
            offered = offers.draw(offered, near[1])
            log_ratios += np.hstack([*map(offers.log_ratio, (state, offered), near)]).sum(axis=0)
        log_ratios = log_ratios.reshape(1 + tries, -1)
        return offered, log_ratios[1:], log_ratios[0]


def explore(
    log_likelihood: Callable[[Floats], Floats], size: int, count: int, rng: np.random.Generator
) -> tuple[Floats, float]:
    """`count` points near the posterior of `size` standard normal coordinates, and the log evidence.

    It is adaptive importance sampling, from a proposal that follows the likelihood as its power rises to 1.
    """
    z: Floats = rng.standard_normal((count, size))
    log_ratio: Floats = np.zeros(count)
    power, settled = 0.0, 0
    for stage in range(_MOST_STAGES + 1):
        likelihood, settled = np.maximum(log_likelihood(z), -1e25), settled + (power == 1)
        # Each stage's proposal is wider than its target, which lets the power rise by much at a time.
        power = next_power(likelihood, power, 0.3, log_ratio) if power < 1 else power
        log_weights = log_ratio + power * likelihood
        flattened = next_power(log_weights, 0.0, 0.2) * (log_weights - log_weights.max())
        if not size or stage == _MOST_STAGES or settled >= (1 if effective_size(log_weights) > 0.2 * count else 4):
            break
        fitted = StudentMixture.fit(z, np.exp(flattened), 1, rng)
        proposal = StudentMixture(fitted.weights, fitted.means, 1.3 * fitted.covariances, np.array([5.0]))
        z = proposal.draw(count, size, rng)
        log_ratio = proposal.log_ratio(z)
    return z[resample(flattened, count, rng)], float(log_sum_exp(log_ratio + likelihood) - np.log(count))
