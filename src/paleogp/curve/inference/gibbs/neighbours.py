"""What the other nodes say of one node, and of an event in the gap before it, from the two filters."""

import math
from typing import NamedTuple

from paleogp.arrays import Floats
from paleogp.gp import kalman
from paleogp.gp import state_space as ss
from paleogp.gp.lanes import Lanes, inlined, larger, spread


class Prediction(NamedTuple):
    """A node's value given every other node: N(`mean` + `response` · e, `variance`), if the rough part jumps by e.

    The later nodes' likelihood of e is exp(`pull` · e − `stiffness` · e² / 2).
    """

    mean: Lanes
    variance: Lanes
    response: Lanes
    pull: Lanes
    stiffness: Lanes


@inlined
def from_both_sides(
    state: kalman.Normal, p: ss.Parameters, observed: ss.Vector, later: Floats, node: int
) -> Prediction:
    j = ss.load_matrix(later, node)
    h = ss.add(ss.load_vector(later, node, kalman.FIRST_COLUMN), spread(-1.0), ss.apply(j, state.mean))
    j, shocks = ss.integrate_shocks(j, state.covariance, p)
    h, cross = ss.before_shocks(h, shocks)[0], ss.apply(state.covariance, observed)
    pulled = ss.apply(j, cross)
    variance = larger(ss.dot(observed, cross) - ss.dot(cross, pulled), 0.0)
    return Prediction(
        ss.dot(observed, state.mean) + ss.dot(cross, h), variance, 1.0 - pulled[2], h[2], larger(j[2][2], 0.0)
    )


@inlined
def event_factor(given: Prediction, size: Lanes, precision: Lanes, information: Lanes) -> tuple[Lanes, Lanes]:
    """The Bayes factor of a jump with the variance `size`, as exp(first) · second, with the node's own observations."""
    shrinkage = given.response / (1.0 + precision * given.variance)
    deflation = 1.0 / (1.0 + size * (given.stiffness + precision * shrinkage * given.response))
    pull = given.pull + (information - precision * given.mean) * shrinkage
    return 0.5 * size * pull * pull * deflation, math.sqrt(deflation)


@inlined
def with_jump(given: Prediction, size: Lanes) -> tuple[Lanes, Lanes]:
    """The mean and variance of the node's value, after a jump with the variance `size`."""
    moved = size * given.response / (1.0 + size * given.stiffness)
    return given.mean + moved * given.pull, given.variance + moved * given.response
