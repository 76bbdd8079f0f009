"""The two readings of Cenozoic seawater δ11B that ship with the package: their constraints, settings and draws."""

from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

import paleogp
from paleogp.curve.draws import Draws
from paleogp.workflows.folders import relative_run

FOLDER = Path(__file__).parent.parent / "data" / "seawater"
_SHARED = {"kernel": "rbf", "amplitude": 2.0, "length_scale": 10.0, "grid": "0:100:0.1", "age_unit": "Ma"}
SETTINGS: dict[str, dict[str, Any]] = {
    "published": _SHARED | {"mean": 38.95, "max_rate": "0:0.2,100:1"},
    "strict": _SHARED | {"mean": 39.0, "max_rate": "0:0.1,100:1"},
}
"""The options of `fit_curve` for each reading."""

DENSITIES = "seawater_densities.csv"
QUANTITY = "Seawater d11B (‰)"
_ERROR = 0.001  # ‰, about what packing adds to a draw


def table_name(reading: str) -> str:
    """The file of a reading's constraints."""
    return f"seawater_{reading}.csv"


def fit_reading(reading: str, folder: Path = FOLDER, **options: Any) -> Any:
    """The curve of one reading, from its table in `folder`. The options are those of `fit_curve`."""
    curve = paleogp.fit_curve(folder / table_name(reading), **SETTINGS[reading] | options)
    curve.run = relative_run(curve.run, folder)
    curve.record = replace(curve.record, quantity=QUANTITY, run=curve.run)
    return curve


def pack(curve: Draws) -> dict[str, Any]:
    """Smooth draws as whole-number scores on their few principal components."""
    mean = curve.values.mean(axis=0)
    variances, components = np.linalg.eigh(np.cov(curve.values.T))
    step = 8 * _ERROR
    basis = components[:, variances > step**2 / 12].T
    return {
        "age": curve.age,
        "mean": mean,
        "basis": (step * basis).astype("f4"),
        "scores": np.rint(basis @ (curve.values - mean).T / step).astype("i2"),
    }


def unpack(path: Path) -> Draws:
    """The draws in a file of `pack`'s arrays."""
    with np.load(path) as packed:
        return Draws(packed["age"], packed["scores"].T.astype(float) @ packed["basis"] + packed["mean"])


@cache
def shipped_seawater(reading: str) -> Draws:
    """10,000 draws of seawater δ11B (‰) from 0 to 100 Ma, under the `published` or the `strict` reading."""
    return unpack(FOLDER / f"{reading}.npz")
