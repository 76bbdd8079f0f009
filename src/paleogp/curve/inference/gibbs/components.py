"""Weigh and draw the components of a row's mixture, given its quantity or a normal distribution of that."""

import math
from typing import Any

import numpy as np

from paleogp.arrays import Floats, Ints
from paleogp.curve.inference.gibbs.mixtures import OUTLIER, Mixtures
from paleogp.gp.compiled import compiled
from paleogp.gp.lanes import WIDTH, Lanes, exp, inlined, larger, load, log, spread, store, uniform, where


@compiled
def new_scratch(table: Mixtures) -> Floats:
    return np.empty((np.diff(table.first).max() + 1, 2, WIDTH))


@inlined
def _variance(table: Mixtures, row: int, k: int, scatter: Lanes) -> Lanes:
    return larger(table.variances[k] + table.scatter_factors[k] * (scatter * scatter), table.least_variance[row])


@inlined
def weigh(
    table: Mixtures, row: int, mean: Lanes, variance: Lanes, scatter: Lanes, scratch: Floats
) -> tuple[Lanes, Lanes]:
    """The row's likelihood where its quantity is N(mean, variance), as total · exp(scale).

    The running total after component k goes to `scratch[k + 1, 0]`. The floor comes last.
    """
    first, count = table.first[row], table.first[row + 1] - table.first[row]
    scale, total = spread(0.0 if table.floor[row] else -1e300), spread(0.0)
    for k in range(count):
        inverse, misfit = 1.0 / (_variance(table, row, first + k, scatter) + variance), mean - table.means[first + k]
        exponent = table.log_weights[first + k] + table.log_inlier[row] - 0.5 * misfit * misfit * inverse
        store(scratch, (k + 1, 0, 0), exponent)
        store(scratch, (k + 1, 1, 0), inverse)
        scale = scale if table.floor[row] else larger(scale, exponent)
    for k in range(1, count + 1):
        total += exp(load(scratch, (k, 0, 0)) - scale) * math.sqrt(load(scratch, (k, 1, 0)) * (0.5 / math.pi))
        store(scratch, (k, 0, 0), total)
    return total + table.floor[row], scale


@inlined
def draw_component(
    table: Mixtures, row: int, mean: Lanes, variance: Lanes, scatter: Lanes, rng: Any, scratch: Floats
) -> tuple[Lanes, Lanes, Lanes]:
    """A component given that the row's quantity is N(mean, variance), with that component's value and precision."""
    mark = weigh(table, row, mean, variance, scatter, scratch)[0] * uniform(rng)
    component, value, own = spread(OUTLIER), spread(0.0), spread(1.0)
    for k in range(table.first[row + 1] - 1, table.first[row] - 1, -1):
        within = mark < load(scratch, (k - table.first[row] + 1, 0, 0))
        component, value = where(within, k, component), where(within, table.means[k], value)
        own = where(within, _variance(table, row, k, scatter), own)
    return component, value, (component > OUTLIER) / own


@compiled
def components_given(table: Mixtures, x: Floats, scatter: Floats, rng: Any) -> Ints:
    """Each row's component given its quantity `x`: data augmentation, for problems that are not sequential."""
    component, scratch = np.empty(x.shape, np.int32), new_scratch(table)
    for row in range(len(x)):
        for chain in range(0, x.shape[1], WIDTH):
            given = load(x, (row, chain)), spread(0.0), load(scatter, (chain,))
            store(component, (row, chain), draw_component(table, row, *given, rng, scratch)[0])
    return component


@compiled
def log_densities(table: Mixtures, rows: Ints, x: Floats, scatter: Floats) -> Floats:
    """The logarithm of these rows' mixtures, at their quantities `x` (row, chain)."""
    result, scratch = np.empty(x.shape), new_scratch(table)
    for place, row in enumerate(rows):
        for chain in range(0, x.shape[1], WIDTH):
            total, scale = weigh(table, row, load(x, (place, chain)), spread(0.0), load(scatter, (chain,)), scratch)
            store(result, (place, chain), log(total) + scale)
    return result
