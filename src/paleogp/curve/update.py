"""The sequential update of the supplement's section 3.3: draws from one posterior, weighed by new rows."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from paleogp.curve.constraint import Constraint
from paleogp.curve.draws import Draws
from paleogp.curve.model import Model
from paleogp.curve.placements import Placements
from paleogp.curve.posterior import Posterior, Request
from paleogp.curve.samplers.tempering import resample
from paleogp.curve.terms import IMPOSSIBLE, Terms, log_sum_exp
from paleogp.gp.operator import Operator


def reweigh(
    old: Posterior, new: Sequence[Constraint], model: Model, request: Request, rng: np.random.Generator
) -> Posterior | None:
    """The posterior of `model`, which holds the old rows and the `new`. None if the old draws cannot give it.

    They cannot when too few would count, or when a row needs what the grid does not hold: an offset, a slope, an
    uncertain age, or a value between two ages across which the curves bend.
    """
    rows, curve = (*new, *old.model.rows), old.curve
    count = len(curve.values)
    if request.draws != count or any(row.group or row.age_sd or row.on == "rate" for row in rows if not row.is_plain):
        return None
    if any(row.group or row.on == "rate" for row in new) or count * len(rows) > 2e7:
        return None

    def read(operator: Operator, draws: Draws) -> np.ndarray:
        return (operator.weights @ draws.at(operator.ages).T).T

    added = Placements(new, model.prior.scales["length_scale"].centre).operator
    x, terms, ages = read(added, curve), Terms(new), added.ages
    if np.isnan(x).any():
        return None
    if not np.isin(ages, curve.age).all():
        # Every second age of the grid shows how much is lost between ages. Hard edges allow no loss at all.
        lost = np.std(
            curve.values[:200, 1:-1:2] - Draws(curve.age[::2], curve.values[:200, ::2]).at(curve.age[1:-1:2]), axis=0
        )
        finest = np.minimum(np.subtract(*terms.bulk[::-1]) / 6, x.std(axis=0)).min()
        if (
            np.isfinite(terms.support).any()
            or not lost.size
            or np.interp(ages, curve.age[1:-1:2], lost).max() > finest / 20
        ):
            return None
    scatter = old.scales.get("scatter", np.full(count, model.prior.scales["scatter"].centre))[:, None]
    log_weights = terms.log_density(x, scatter).sum(axis=1)
    if log_weights.max() <= IMPOSSIBLE:
        return None
    chosen = resample(log_weights, count, rng)
    ess = old.ess * count / np.sum(np.bincount(chosen) ** 2)
    if ess.min() < request.min_ess:
        return None
    curve, some = Draws(curve.age, curve.values[chosen]), chosen[:: 1 + count // 2000]
    evidence = log_sum_exp(log_weights) - np.log(count)
    return replace(
        old,
        model=model,
        curve=curve,
        ess=ess,
        method="reweighting of the saved draws",
        effects=old.effects[chosen],
        scales={name: drawn[chosen] for name, drawn in old.scales.items()},
        row_values=np.nan_to_num(read(model.placements.operator, Draws(curve.age, old.curve.values[some]))),
        row_scatter=scatter[some],
        log_evidence=None if old.log_evidence is None else float(old.log_evidence + evidence),
        moments=None,
        acceptance=None,
        kernel_evidence={},
    )
