"""Rebuild src/paleogp/data/seawater_constants.json from kgen: python scripts/build_constants.py"""

import json
from pathlib import Path

import kgen
import numpy as np
from kgen.coefs import K_presscorr_coefs
from kgen.K_functions import calc_pressure_correction

from paleogp.boron.constants import BAR_PER_METRE, RANGES, Water, coordinates, monomials

NAMES = ("K0", "K1", "K2", "KB", "KW", "KspC")
TOLERANCE = 4e-4
DEPTH = len(RANGES) - 1


def exact_logs(water):
    """ln K from kgen, with one column for each constant.

    At depth kgen converts every constant between pH scales. The two solubilities have no scale, so here they are not.
    """
    bar = water.depth * BAR_PER_METRE
    given = {"temp_c": water.temperature, "sal": water.salinity, "magnesium": water.mg / 1e3, "calcium": water.ca / 1e3}
    found = kgen.calc_Ks(NAMES, p_bar=bar, **given) | kgen.calc_Ks(("K0", "KspC"), **given)
    found["KspC"] *= calc_pressure_correction(K_presscorr_coefs["KspC"], bar, water.temperature)
    return np.log([found[name] for name in NAMES]).T


def grow(variables, target, steps, allowed):
    """Add the term that explains most of what is left, until the fit is within the tolerance."""
    while True:
        terms = monomials(variables, np.array(steps, int).reshape(-1, 2))
        basis = np.linalg.qr(terms.T)[0]
        left = target - basis @ (basis.T @ target)
        if np.abs(left).max() < TOLERANCE:
            return np.linalg.lstsq(terms.T, target)[0]
        options = [(earlier, variable) for earlier in range(len(terms)) for variable in allowed]
        trials = np.array([terms[earlier] * variables[variable] for earlier, variable in options])
        trials -= trials @ basis @ basis.T
        gain = ((trials @ left) ** 2).sum(axis=1) / ((trials**2).sum(axis=1) + 1e-9)
        steps.append(options[np.argmax(gain > 0.999 * gain.max())])


def build(start=None):
    """The surface polynomial, then the terms in depth, which vanish at the surface.

    With an earlier fit as `start`, its terms are kept and only their weights are found again, which is quick.
    """
    shares = np.random.default_rng(0).beta(0.5, 0.5, (len(RANGES), 2500))
    deep = Water(*(low + (high - low) * share for share, (low, high) in zip(shares, RANGES.values(), strict=True)))
    surface = exact_logs(deep._replace(depth=0 * deep.depth))
    variables = coordinates(deep).astype(float)
    count = start["surface_steps"] if start else 0
    steps, later = (start["steps"][:count], start["steps"][count + 1 :]) if start else ([], [])
    pressure_steps = [(earlier - count - 1, variable) for earlier, variable in later]
    weights = grow(variables, surface, steps, range(DEPTH))
    per_depth = (exact_logs(deep) - surface) / variables[DEPTH][:, None]
    pressure_weights = grow(variables, per_depth, pressure_steps, (0, 1, DEPTH))
    shifted = [(0, DEPTH)] + [(earlier + len(steps) + 1, variable) for earlier, variable in pressure_steps]
    weights = np.vstack([weights, pressure_weights]).round(9).tolist()
    return {"kgen": kgen.__version__, "surface_steps": len(steps), "steps": steps + shifted, "weights": weights}


if __name__ == "__main__":
    target = Path(__file__).parents[1] / "src" / "paleogp" / "data" / "seawater_constants.json"
    target.write_text(json.dumps(build()) + "\n")
