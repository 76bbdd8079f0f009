"""A made-up ocean whose GDGTs follow a known law, for tests that need no published data."""

from functools import cache

import numpy as np
import pandas as pd

import paleogp
from paleogp.gdgt.core_tops import CoreTops

COLUMNS = ["GDGT-0", "GDGT-1", "GDGT-2", "GDGT-3", "Cren", "Cren'"]
MODELS = ["mixture", "forward", "optimal", "tex86"]
AT_15 = np.log([0.42, 0.06, 0.035, 0.01, 0.45, 0.015])
PER_DEGREE = np.array([-0.03, 0.0, 0.055, 0.05, 0.012, 0.07])
NOISE = 0.15


def fractions(temperatures, random, noise=NOISE):
    logs = AT_15 + np.outer(np.asarray(temperatures) - 15, PER_DEGREE)
    amounts = np.exp(logs + noise * random.standard_normal(logs.shape))
    return amounts / amounts.sum(axis=1, keepdims=True)


def best_estimate(amounts):
    """The true posterior mean and sd under a flat prior."""
    slope = PER_DEGREE - PER_DEGREE.mean()
    return 15 + (np.log(amounts) - AT_15) @ slope / (slope @ slope), NOISE / np.linalg.norm(slope)


def core_tops(count=400, seed=0, coldest=0, warmest=28):
    random = np.random.default_rng(seed)
    temperatures = random.uniform(coldest, warmest, count)
    places = random.uniform([-70, -180], [70, 180], (count, 2))
    return CoreTops(fractions(temperatures, random), temperatures, places)


def table(*arguments, **options):
    made = core_tops(*arguments, **options)
    return samples(made.fractions).assign(
        SST=made.temperatures, Latitude=made.places[:, 0], Longitude=made.places[:, 1]
    )


def samples(amounts):
    return pd.DataFrame(amounts, columns=COLUMNS)


@cache
def model(name):
    """A thermometer of this ocean, fitted once for all tests."""
    return paleogp.calibrate(table(300), model=name)
