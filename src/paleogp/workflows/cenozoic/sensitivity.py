"""How the seawater curve moves when one of its settings does."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

import paleogp
from paleogp.curve.draws import Draws
from paleogp.report.cenozoic_text import OLDEST
from paleogp.workflows.seawater import SETTINGS

DRAWS, GRID = 1000, "0:70:0.5"
_MIOCENE = 16.0


class Variant(NamedTuple):
    """One reading with one setting changed."""

    setting: str
    value: str
    reading: str
    curve: Draws


def _changes(reading: str) -> Iterator[tuple[str, str, dict[str, Any]]]:
    settings = SETTINGS[reading]
    for factor in (0.5, 2):
        amplitude, length_scale = factor * settings["amplitude"], factor * settings["length_scale"]
        yield "amplitude", f"{amplitude:g}‰", {"amplitude": amplitude}
        yield "length scale", f"{length_scale:g} Myr", {"length_scale": length_scale}
        limits = [
            (age, factor * float(limit)) for age, limit in (x.split(":") for x in settings["max_rate"].split(","))
        ]
        yield "rate limit", f"× {factor:g}", {"max_rate": limits}


def variants(curves: Mapping[str, Any], reading: str, draws: int, seed: int) -> list[Variant]:
    """Short runs of `reading` with each setting halved and doubled. Only the strict reading has an outlier share."""

    def fit(name: str, rows: Any, **changed: Any) -> Draws:
        options = SETTINGS[name] | {"grid": GRID, "draws": min(draws, DRAWS), "seed": seed} | changed
        return paleogp.fit_curve(list(rows), **options).curve

    found = [
        Variant(setting, value, reading, fit(reading, curves[reading].record.rows, **changed))
        for setting, value, changed in _changes(reading)
    ]
    for share in (0.02, 0.3):
        rows = (replace(row, outlier=share) if row.outlier else row for row in curves["strict"].record.rows)
        found.append(Variant("outlier share", f"{share:g}", "strict", fit("strict", rows)))
    return sorted(found, key=lambda variant: [one.setting for one in found].index(variant.setting))


def sensitivity_table(baselines: Mapping[str, Draws], found: list[Variant]) -> pd.DataFrame:
    """For each variant: its median's largest shift and where that is, and its band against the reading's own."""
    ages, levels, rows = np.arange(0, OLDEST), (0.025, 0.5, 0.975), []
    usual = {name: np.quantile(curve.at(ages), levels, axis=0) for name, curve in baselines.items()}
    for variant in found:
        low, median, high = np.quantile(variant.curve.at(ages), levels, axis=0)
        shift, width = median - usual[variant.reading][1], np.ptp(usual[variant.reading], axis=0)
        most = np.argmax(np.abs(shift))
        numbers = shift[most], ages[most], np.interp(_MIOCENE, ages, shift), (high - low).mean() / width.mean()
        rows.append((*variant[:3], *np.round(numbers, 2)))
    columns = ["setting", "value", "reading", "largest_shift", "at_age_Ma", f"shift_at_{_MIOCENE:g}_Ma", "band_ratio"]
    return pd.DataFrame(rows, columns=columns)
