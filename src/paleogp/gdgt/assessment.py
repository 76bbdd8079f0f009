"""A thermometer applied to samples of any completeness, in pieces that keep memory small."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from paleogp import progress
from paleogp.arrays import Floats, Ints
from paleogp.gdgt.censoring import PIECE, incomplete_groups
from paleogp.gdgt.indices import tex86
from paleogp.gdgt.thermometer import Thermometer
from paleogp.parallel import chunks, serial_blas, thread_map

_PIECES = 128  # Between two reports of progress.


class Assessment(NamedTuple):
    """For each of `rows`: the posterior, the distance from the calibration, and TEX86."""

    rows: Ints
    probabilities: Floats
    distance: Floats
    tex86: Floats


def assess(thermometer: Thermometer, fractions: Floats, limit: float, take: Callable[[Assessment], None]) -> None:
    """Pass every row to `take` once, from any thread. Zeros are integrated below `limit`, and NaNs over all values."""
    whole = (fractions >= 0 if thermometer.takes_zeros else fractions > 0).all(axis=1)
    complete, partial = np.flatnonzero(whole), np.flatnonzero(~whole)
    pieces = [complete[rows] for rows in chunks(len(complete), PIECE)]
    pieces += [partial[rows] for rows in incomplete_groups(fractions[partial])]

    def work(rows: Ints) -> None:
        if np.take(whole, rows[0]):
            found = thermometer.evaluate(fractions[rows])
            take(Assessment(rows, found.probabilities, found.distance, tex86(fractions[rows])))
            return
        nodes, log_weights = thermometer.scope.spread.completions(fractions[rows], limit)
        nodes = nodes.reshape(-1, 6)
        pool, probabilities, distance = thermometer.integrate(nodes, log_weights)
        take(Assessment(rows, probabilities, distance, pool @ tex86(nodes)))

    with progress.task("Reading temperatures") as update, serial_blas():
        for batch in chunks(len(pieces), _PIECES):
            thread_map(work, pieces[batch])
            update(batch.stop / len(pieces))
