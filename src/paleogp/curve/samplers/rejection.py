"""The rejection sampler of Whiteford et al. (2024), supplement sections 2 to 4.

Proposals come from the process conditioned on the normal rows. Each other row's likelihood is scaled to peak at 1,
and their product is the chance of acceptance.
"""

import time

import numpy as np

from paleogp import progress
from paleogp.arrays import Floats
from paleogp.curve.posterior import Posterior, Request
from paleogp.curve.samplers.reduced import Reduced
from paleogp.curve.samplers.tempering import temper
from paleogp.errors import ConvergenceError
from paleogp.parallel import thread_map

_BATCH = 2048
_BATCHES = 16


def sample_by_rejection(target: Reduced, request: Request, rng: np.random.Generator) -> Posterior:
    peak = target.log_peak()

    def propose(rng: np.random.Generator) -> tuple[Floats, float]:
        z = rng.standard_normal((_BATCH, target.dimension))
        z = z[target.walls.hold(z)]
        chance = np.exp(target.log_soft(z) - peak)
        return z[rng.random(len(z)) < chance], float(chance.sum())

    accepted: list[Floats] = []
    began, proposed, expected, count = time.monotonic(), 0, 0.0, 0
    with progress.task("Drawing curves by rejection") as update:
        while count < request.draws:
            for z, chance in thread_map(propose, rng.spawn(_BATCHES)):
                accepted.append(z)
                proposed, expected, count = proposed + _BATCH, expected + chance, count + len(z)
            update(min(count / request.draws, 1.0))
            elapsed = time.monotonic() - began
            if elapsed > 1 and (request.draws - count) * elapsed > expected * request.time_left:
                # Too rare a rate cannot be counted, but tempering measures it.
                log_rate = (
                    np.log(count / proposed) if count > 20 else temper(target, 1000, request, rng).log_evidence - peak
                )
                digits = -log_rate / np.log(10)
                raise ConvergenceError(
                    f"rejection sampling accepts about 1 proposal in 10^{digits:.1f} here, so {request.draws:,} draws "
                    f"would take about 10^{digits + np.log10(request.draws * elapsed / proposed):.1f} s and would not "
                    f"finish within --max-time; use --sampler auto"
                )
    z = np.concatenate(accepted)[: request.draws]
    ess = np.full(len(target.model.grid), float(request.draws))
    posterior = target.posterior(target.complete_all(z, rng), z, ess, "rejection sampling", rng)
    posterior.acceptance = count / proposed
    posterior.log_evidence = target.normal.log_evidence + peak + float(np.log(expected / proposed))
    return posterior
