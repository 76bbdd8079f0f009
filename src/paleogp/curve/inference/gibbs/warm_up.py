"""Start the chains near the posterior of each kernel, and learn the proposals from where they go."""

import numpy as np

from paleogp.arrays import Floats, Ints
from paleogp.curve.inference.gibbs import hyperparameters
from paleogp.curve.inference.gibbs.archive import Archive
from paleogp.curve.inference.gibbs.chains import Population, Tuning, weighted_curves
from paleogp.curve.inference.gibbs.conditionals import draw_effects
from paleogp.curve.inference.gibbs.effort import TRIES, more_effort, more_tries, once
from paleogp.curve.inference.gibbs.hyperparameters import Proposals
from paleogp.curve.inference.gibbs.mixtures import OUTLIER
from paleogp.curve.inference.gibbs.slope_sites import Correction
from paleogp.curve.inference.gibbs.sweep import sweep
from paleogp.curve.inference.gibbs.target import BATCH_NODES, State, Target
from paleogp.curve.posterior import Request
from paleogp.curve.robust import lone_values
from paleogp.curve.terms import IMPOSSIBLE
from paleogp.gp.lanes import WIDTH
from paleogp.parallel import chunks, thread_map
from paleogp.progress import task

_ROUND = 10  # iterations between fits of the proposals. A long record has half as many, each with twice the moves.
_ROUNDS = (3, 8, 11)  # with neither hyperparameters nor a rate limit to learn, with one, and with both
_ROUNDS_IF_PLAIN = 5  # The later ones are for the patterns of events and outliers to settle.
_PINNED_ROUNDS = 2  # Each kernel first finds its own outliers and events, so that it is then proposed at its best.
_MEMORY = 0.6  # the share of what was learnt before a round that still counts after it
_MOST_CHAINS, _ESS_PER_CHAIN = 64, 12  # the former in each of the two populations
_MOST_POINTS = 1500
_SWEEPS_BY_CHANCE = 4  # A lone doubtful outlier can seem to need so many. A cluster soon needs far more.
_ARCHIVED_EVERY, _MOST_ARCHIVED = 3, 8  # states of each chain. Those that are closer have much the same pattern.
_SITE_DRAWS, _SITE_STEPS = 192, 8  # A step of expectation propagation then knows each variance to a tenth.
_CORRECTION_STATES = 512
_AGREEMENT = 0.76  # the effective share of four curves from one state, at which there are enough particles
_MOST_PARTICLE_NODES = 400_000  # Sixteen curves then take about a hundredth of a second.


def batch_size(target: Target, most: int) -> int:
    """How many chains to move together."""
    work = target.fine.size * (1 + len(target.model.loadings) // 4) + len(target.mixtures.means) // 4
    return WIDTH * int(np.clip(BATCH_NODES // work // WIDTH, 1, max(most // WIDTH, 1)))


def _first_state(target: Target, rng: np.random.Generator) -> State:
    """One chain, with each row as one normal unless it stands alone, and with the effects fitted to those."""
    model, rows = target.model, np.arange(len(target.model.rows))
    measured = model.terms.takes_scatter | (model.terms.floor > 0) & ~model.open
    apart = np.zeros(len(rows), dtype=bool)
    apart[measured] = lone_values(model.ages[measured], model.terms.centres[measured], model.terms.spreads[measured])
    component = np.where(apart & (model.terms.floor > 0), OUTLIER, target.mixtures.first[-1] + rows)
    z, effects = np.zeros((len(target.prior.free), 1)), np.zeros((len(model.loadings), 1))
    state = State(
        kernel=np.zeros(1, np.int64),
        z=z,
        events=np.zeros((target.coarse.size, 1), dtype=bool),
        component=component.astype(np.int32)[:, None],
        placement=model.placements.nominal.astype(np.int32)[:, None],
        effects=effects,
        known=model.baseline[:, None],
        parameters=z,
        scatter=z,
        gain=z,
    )
    state = target.with_scales(state, state.kernel, z).chains(np.zeros(WIDTH, np.int64))
    return (draw_effects(target, state, rng) if len(model.loadings) > model.mean_effects else state).chains(
        np.zeros(1, np.int64)
    )


def _explore(target: Target, start: State, kernel: int, request: Request, rng: np.random.Generator) -> Floats:
    """Points near one kernel's posterior, given the starting state."""
    size, used = batch_size(target, 256), target.used[kernel]
    batch = start._replace(kernel=np.array([kernel])).chains(np.zeros(size, np.int64))

    def log_likelihood(z: Floats) -> Floats:
        request.check_time("looking for the hyperparameters")
        full = np.zeros((len(batch.z), len(z)))
        full[target.moved[:used]] = z.T
        return np.concatenate(
            [
                target.log_likelihood(target.with_scales(batch, batch.kernel, full[:, part]))
                for part in chunks(len(z), size)
            ]
        )

    count = size * -(-(256 if size > WIDTH else 32 * used or 1) // size)
    z = hyperparameters.explore(log_likelihood, used, count, rng)[0]
    return np.hstack([z, rng.standard_normal((count, len(target.moved) - used))])


class WarmUp:
    """The populations, and what has been learnt from them."""

    def __init__(self, target: Target, request: Request, rng: np.random.Generator) -> None:
        self.request, self.rng, kernels = request, rng, len(target.kernels)
        start, jobs = _first_state(target, rng), enumerate(rng.spawn(kernels))
        with task("Looking for the hyperparameters"):
            self.points = thread_map(lambda job: _explore(target, start, job[0], request, job[1]), jobs)
        proposals = Proposals.fit(target, self.points, np.ones(kernels, int), rng)
        # Chains that never mix count as one draw each, so there are far fewer than the effective size that is asked
        # for.
        size = batch_size(
            target, WIDTH if target.is_long else int(min(request.min_ess / _ESS_PER_CHAIN / 2, _MOST_CHAINS))
        )
        self.tuning = Tuning(
            target, proposals, Archive.empty(target), once(target), TRIES if target.is_long else 1, pinned=True
        )
        self.populations = [self._population(start, np.arange(size) % kernels, own) for own in rng.spawn(2)]

    def _population(self, start: State, kernel: Ints, rng: np.random.Generator) -> Population:
        target, state = self.tuning.target, start.chains(0 * kernel)._replace(kernel=kernel)
        state.z[target.moved] = np.transpose([rng.choice(self.points[own]) for own in kernel])
        state = target.with_scales(state, kernel, state.z)
        if target.event_chances.any():  # The events get the first hearing, or their rows could all pass for outliers.
            state = sweep(target, state, self.tuning.stretches, self.tuning.archive.doubtful, rng, rows=False)
        return Population(self.tuning, state, rng)

    def run(self) -> None:
        target = self.tuning.target
        limited = target.model.limit is not None
        rounds = 0 if target.is_exact else _ROUNDS[bool(len(target.moved)) + limited]
        with task("Warming up") as update:
            if limited:
                self._fit_sites(3 * _SITE_STEPS)
            for done in range(rounds):
                self.request.check_time("warming up")
                thread_map(lambda population: population.advance(_ROUND // (1 + target.is_long)), self.populations)
                if limited and done < rounds - 1:
                    self._fit_sites(_SITE_STEPS)
                self.learn(pinned=done + 1 < _PINNED_ROUNDS)
                if limited and done in (rounds // 3, rounds - 1):
                    self._choose_particles(_MOST_PARTICLE_NODES // (1 if done == rounds - 1 else 8))
                if done + 1 >= _ROUNDS_IF_PLAIN and not (limited or self.tuning.tangled):
                    break
                update((done + 1) / rounds)

    def learn(self, shortfall: float = 1.0, pinned: bool = False) -> None:
        """Refit the proposals to the chains' recent states. The run must be `shortfall` times as long as it is."""
        target, states = self.tuning.target, [state for one in self.populations for state in one.recent]
        if not states or target.is_exact:
            return
        z, kernel = np.hstack([state.z[target.moved] for state in states]).T, np.hstack([one.kernel for one in states])
        for index, old in enumerate(self.points):
            new = z[kernel == index]
            kept = max(len(old) - len(new), int(_MEMORY * len(old)))
            self.points[index] = self.rng.permutation(np.vstack([old[:kept], new]))[:_MOST_POINTS]
        spread_out = [state for one in self.populations for state in [*one.recent][::-_ARCHIVED_EVERY][:_MOST_ARCHIVED]]
        archive = self.tuning.archive.with_states(spread_out, self.rng)
        histories = [] if self.tuning.pinned else [population.recent for population in self.populations]
        stretches = more_effort(target, self.tuning.stretches, histories, shortfall)
        proposals = Proposals.fit(target, self.points, np.bincount(kernel, minlength=len(self.points)), self.rng)
        self._adopt(
            self.tuning._replace(
                proposals=proposals,
                archive=archive,
                stretches=stretches,
                tries=more_tries(target, self.tuning.tries, histories, shortfall),
                tangled=stretches[:, 2].max() > _SWEEPS_BY_CHANCE or any(state.events.any() for state in states),
                pinned=pinned,
            )
        )
        for population in self.populations:
            population.recent.clear()

    def _adopt(self, tuning: Tuning) -> None:
        self.tuning = tuning
        for population in self.populations:
            population.tuning = tuning

    def _fit_sites(self, steps: int) -> None:
        """Move the sites towards the chains' present states, and then fit their correction on the recent ones."""
        target, sites = self.tuning.target, self.tuning.target.slope_sites
        assert target.model.limit is not None

        def slopes(population: Population) -> Floats:
            count = -(-_SITE_DRAWS // len(self.populations) // len(population.state.kernel))
            curves = (
                target.with_sites(sites.at_full_strength()).gaussian(population.state).curves(count, population.rng)
            )
            return np.hstack(list(curves[:, target.fine.slope_nodes]))

        for _ in range(steps):
            sites = sites.propagated(np.hstack(thread_map(slopes, self.populations)), target.model.limit)
        tuning = self.tuning._replace(target=target.with_sites(sites))

        def weighed(population: Population) -> list[tuple[Ints, Floats, Floats]]:
            count = -(-_CORRECTION_STATES // len(self.populations) // len(population.state.kernel))
            states = [*population.recent][::-2][:count] or [population.state]
            return [
                (one.kernel, one.z[target.moved], weighted_curves(tuning, one, 1, population.rng)[0][1])
                for one in states
            ]

        if len(target.moved):
            found = zip(*(one for own in thread_map(weighed, self.populations) for one in own), strict=True)
            sites = sites._replace(correction=Correction(*map(np.hstack, found)))
        self._adopt(tuning._replace(target=target.with_sites(sites)))

    def trial(self, count: int) -> tuple[Floats, Floats]:
        """`count` curves from each chain's present state: their log-weights (curve, chain) for the rate limit, and
        those (curve, row, chain) for the inexact rows."""

        def run(population: Population) -> list[tuple[Floats, Floats]]:
            return [one[1:] for one in weighted_curves(self.tuning, population.state, count, population.rng)]

        found = thread_map(run, self.populations)
        return tuple(np.concatenate([[one[part] for one in own] for own in found], axis=-1) for part in (0, 1))  # type: ignore[return-value]

    def _choose_particles(self, most: int) -> None:
        """Double the particles until the weights of curves from one state agree, or they hold the `most` nodes."""
        self._adopt(self.tuning._replace(particles=Tuning._field_defaults["particles"]))
        while 2 * self.tuning.particles * self.tuning.target.fine.size <= most:
            self.request.check_time("looking for curves within the rate limit")
            log_weights = self.trial(4)[0]
            weights = np.exp(log_weights - log_weights.max()) * (log_weights > IMPOSSIBLE / 2)
            agreement = weights.mean(axis=0) ** 2 / ((weights**2).mean(axis=0) + 1e-300)
            if weights.any() and np.average(agreement, weights=np.sqrt(weights.mean(axis=0))) > _AGREEMENT:
                return
            self._adopt(self.tuning._replace(particles=2 * self.tuning.particles))
