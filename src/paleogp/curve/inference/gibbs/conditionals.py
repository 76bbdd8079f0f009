"""The Gibbs steps that draw the effects, and the rows' ages and components given a draw of the curve."""

import numpy as np

from paleogp.arrays import Floats, Ints
from paleogp.curve.inference.gibbs.components import components_given
from paleogp.curve.inference.gibbs.gaussian import Effects
from paleogp.curve.inference.gibbs.observations import Observations
from paleogp.curve.inference.gibbs.target import State, Target, accepted
from paleogp.gp.compiled import compiled
from paleogp.gp.lanes import WIDTH, exp, larger, load, spread, store

_GROUP_SD_STEP = 2.5  # over √groups, in the coordinate of group_sd: about 2.4 times its posterior sd


def draw_effects(target: Target, state: State, rng: np.random.Generator) -> State:
    """The mean and the offsets, and before them the offsets' sd, all with the curve integrated out."""
    model, gram = target.model, target.gaussian(state, by_row=True).gram(effects=True)[0]
    effects = Effects.of(gram, state.effects.T, model.effect_sds(target.prior.values(state.z.T)))
    if "group_sd" in target.prior.free:
        z, own = state.z.copy(), target.prior.free.index("group_sd")
        z[own] += _GROUP_SD_STEP / np.sqrt(len(model.loadings)) * rng.standard_normal(z.shape[1])
        other = Effects.of(gram, state.effects.T, model.effect_sds(target.prior.values(z.T)))
        taken = accepted(other.log_gain() - effects.log_gain() + 0.5 * (state.z[own] ** 2 - z[own] ** 2), rng)
        state, effects = state._replace(z=np.where(taken, z, state.z)), effects.where(taken, other)
    return target.with_effects(state, effects.draw(rng).T)


@compiled
def _draw_placements(
    x: Floats, seen: Observations, first: Ints, count: Ints, log_weight: Floats, marks: Floats
) -> Ints:
    """`x` (placement, chain) is the row's quantity at each placement, and `marks` (row, chain) are uniform numbers."""
    placement, terms = np.empty(marks.shape, np.int32), np.empty((count.max(), WIDTH))
    for row in range(len(count)):
        for chain in range(0, x.shape[1], WIDTH):
            value, precision = load(seen.value, (row, chain)), load(seen.precision, (row, chain))
            top, total, chosen = spread(-1e300), spread(0.0), spread(float(first[row]))
            for k in range(count[row]):
                misfit = load(x, (first[row] + k, chain)) - value
                exponent = log_weight[first[row] + k] - 0.5 * precision * misfit * misfit
                store(terms, (k, 0), exponent)
                top = larger(top, exponent)
            for k in range(count[row]):
                total += exp(load(terms, (k, 0)) - top)
                store(terms, (k, 0), total)
            for k in range(count[row] - 1):
                chosen += load(terms, (k, 0)) < total * load(marks, (row, chain))
            store(placement, (row, chain), chosen)
    return placement


def draw_age_groups(target: Target, state: State, rng: np.random.Generator) -> State:
    """Each age group's error, from its prior.

    The values do not move these ages, or they would tune the sites to one another: the feedback is cut (Plummer 2015).
    """
    placements, placement = target.model.placements, state.placement.copy()
    rows = np.flatnonzero(placements.grouped)
    leads = rows[np.unique(placements.age_group, return_index=True)[1]]
    level = placements.draw(leads, len(state.kernel), rng) - placements.first[leads, None]
    placement[rows] = placements.first[rows, None] + level[placements.age_group]
    return state._replace(placement=placement)


def draw_given_curve(target: Target, state: State, rng: np.random.Generator) -> State:
    """Draw the curve, and given it the ages. Then the components too, where `sweep` cannot reach them."""
    gaussian, placements, placement = target.gaussian(state, by_row=True), target.model.placements, state.placement
    curve = gaussian.curves(1, rng)[0]
    if placements.moved.any():
        x, marks = target.coarse.at_placements(curve), rng.random(placement.shape)
        drawn = _draw_placements(x, gaussian.seen, placements.first, placements.count, placements.log_weight, marks)
        placement = np.where(placements.moved[:, None], drawn, placement)
    if gaussian.layout.is_sequential:
        return state._replace(placement=placement)
    x = target.quantities(state._replace(placement=placement), curve, target.coarse)
    component = components_given(target.mixtures, x, state.scatter, rng)
    return state._replace(placement=placement, component=component)
