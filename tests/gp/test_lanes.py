"""Arithmetic on lanes, against NumPy's."""

import numpy as np
import pytest
from numba import njit
from scipy import stats

from paleogp.gp.lanes import WIDTH, any_lane, exp, gather, load, log, store, uniform, where


@njit
def applied(x, places):
    found = np.zeros((4, len(x)))
    for first in range(0, len(x), WIDTH):
        lanes = load(x, (first,))
        store(found, (0, first), exp(lanes))
        store(found, (1, first), log(exp(lanes)))
        store(found, (2, first), where(lanes > 0, 2 - lanes / 3, gather(x, load(places, (first,)))))
        found[3, first] = any_lane(lanes > 690)
    return found


def test_lanes_agree_with_numpy():
    x = np.append(np.linspace(-700, 700, 50 * WIDTH), np.geomspace(1e-12, 1, WIDTH))
    places = np.arange(len(x), dtype=np.int32)[::-1].copy()
    found = applied(x, places)
    assert found[0] == pytest.approx(np.exp(x), rel=2e-13, abs=0)
    assert found[1] == pytest.approx(x, abs=3e-13)
    assert found[2] == pytest.approx(np.where(x > 0, 2 - x / 3, x[places]))
    assert np.flatnonzero(found[3]).tolist() == [49 * WIDTH]


@njit
def uniforms(count, rng):
    found = np.empty((count, WIDTH))
    for row in range(count):
        store(found, (row, 0), uniform(rng))
    return found


def test_every_two_lanes_have_independent_uniform_numbers():
    def least_p(numbers):
        cells = (8 * numbers).astype(int).T
        pairs = [8 * cells[a] + cells[b] for a, b in zip(*np.triu_indices(WIDTH, 1), strict=True)]
        return min(stats.chisquare(np.bincount(pair, minlength=64)).pvalue for pair in pairs) * len(pairs)

    found = uniforms(20_000, np.random.default_rng(0))
    assert least_p(found) > 0.01
    assert least_p((found[:, :1] + np.arange(WIDTH) * 0.618) % 1) < 1e-9
