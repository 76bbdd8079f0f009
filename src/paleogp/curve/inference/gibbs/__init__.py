"""Collapsed Gibbs sampling, for inferred hyperparameters and long records, at a cost that is linear in the rows.

Given the kernel, its hyperparameters, the events, and each row's age and mixture component, the curve is Gaussian. The
chains move through those with the curve integrated out, and a curve is drawn for each state that is kept.

| Module | Step |
|---|---|
| `mixtures`, `observations`, `gaussian`, `target` | The model in that form |
| `sweep`, `components`, `neighbours`, `effort` | Each row's component, and each event |
| `archive`, `patterns`, `windows` | Several events, outliers or ages at once |
| `hyperparameters` | The kernel and its hyperparameters, alone or with fresh events and outliers |
| `conditionals` | The mean, the offsets and the ages |
| `slope_sites`, `particle_filter` | Curves within a limit on the rate |
| `chains`, `warm_up` | The order of the steps, and their tuning |
| `approximation` | Afterwards: the rows' diagnostics, and the evidence |
"""

import numpy as np

from paleogp.arrays import Floats, Ints
from paleogp.curve.draws import Draws
from paleogp.curve.inference.convergence import run_chains
from paleogp.curve.inference.gibbs.chains import Seen
from paleogp.curve.inference.gibbs.mixtures import SHARPEST
from paleogp.curve.inference.gibbs.target import Target
from paleogp.curve.inference.gibbs.warm_up import WarmUp
from paleogp.curve.inference.linear_constraints import RATE_LIMIT
from paleogp.curve.inference.reduced import check_hard_constraints
from paleogp.curve.inference.weights import effective_size, resample
from paleogp.curve.model import Model
from paleogp.curve.posterior import Method, Posterior, Request
from paleogp.curve.terms import IMPOSSIBLE
from paleogp.errors import ConvergenceError

_RAREST_EVENT = 0.005  # the least probability that is worth listing
_GOOD_WEIGHTS = 0.5  # the effective share of the draws, below which the rows that spoil it get sharper mixtures


def _strained_rows(warm: WarmUp, by_row: Floats) -> Ints:
    """The rows whose mixtures are too far from their likelihoods where the curves go."""
    total = by_row.sum(axis=1).ravel()
    if not by_row.size or (total.max() > IMPOSSIBLE / 2 and effective_size(total) > _GOOD_WEIGHTS * len(total)):
        return np.zeros(0, np.int64)
    strain = (by_row.clip(-3, 3) ** 2).mean(axis=(0, 2))
    return warm.tuning.target.inexact[strain > 0.1 * strain.max()]


def _warmed_up(model: Model, request: Request, rng: np.random.Generator) -> WarmUp:
    sharpness = np.zeros(len(model.rows), np.int64)
    while True:
        warm = WarmUp(Target(model, sharpness), request, rng)
        warm.run()
        if not warm.tuning.target.is_weighted:
            return warm
        by_limit, by_row = warm.trial(4)
        strained, failed = _strained_rows(warm, by_row), (by_limit + by_row.sum(axis=1)).max() < IMPOSSIBLE / 2
        if failed and not sharpness.any():
            check_hard_constraints(model)
        if (sharpness[strained] == SHARPEST).all():
            if failed:
                names = [*(model.names[row] for row in strained[:10]), *[RATE_LIMIT] * (model.limit is not None)]
                raise ConvergenceError(f"found no curve that meets {'; '.join(names)}; check that they can all hold")
            return warm
        sharpness[strained] = np.minimum(sharpness[strained] + 1, SHARPEST)


def sample(model: Model, request: Request, rng: np.random.Generator) -> Posterior:
    warm = _warmed_up(model, request, rng)
    target, prior = warm.tuning.target, model.prior
    names = [
        *model.effect_names,
        *["a record's wander"] * (len(model.loadings) - len(model.effect_names)),
        *prior.free,
        "kernel",
    ]
    run = run_chains(warm.populations, model.grid, names, request, warm.learn, independent=target.is_exact)
    curve, effects, z, kernel = np.split(
        run.draws, np.cumsum([len(model.grid), len(model.loadings), len(prior.free)]), axis=1
    )

    seen = Seen(*map(np.concatenate, zip(*(one for own in warm.populations for one in own.seen), strict=True)))
    some = resample(seen.log_weight, len(seen.log_weight), rng)
    chances, ages = np.mean([one.events / one.drawn for one in warm.populations], axis=0), target.coarse.ages
    return Posterior(
        model,
        Draws(model.grid, curve),
        run.ess,
        Method.CLOSED_FORM if target.is_exact else Method.GIBBS,
        effects,
        seen.row_values[some],
        seen.scatter[some, None],
        {name: drawn for name, drawn in prior.values(z).items() if name in prior.free},
        kernels=kernel[:, 0].astype(np.int64),
        events=[
            (float(ages[gap - 1]), float(ages[gap]), float(chances[gap]))
            for gap in np.flatnonzero(chances > _RAREST_EVENT)
        ],
        r_hat=run.r_hat,
        convergence=run.others,
    )
