"""The five signals beside seawater δ11B: borate δ11B and pH, and the isotopes of Sr, Li and Os."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

import paleogp
from paleogp.arrays import Floats
from paleogp.curve.draws import Draws
from paleogp.io.workbook import Sheet
from paleogp.workflows.cenozoic.constraints import RAE_OPTIONS, read_sheet
from paleogp.workflows.curve.result import LEVELS


class Smoothing(NamedTuple):
    """The prior of one signal. Its kernel is Matérn-3/2, and its ages are in Ma."""

    title: str
    length_scale: float
    amplitude: float
    mean: float
    scatter: float
    oldest: float
    digits: int


SMOOTHINGS = {
    "d11b4": Smoothing("Borate δ11B", 5.0, 1.5, 16.5, 0.6, 67, 5),
    "ph": Smoothing("pH", 5.0, 0.15, 7.9, 0.06, 67, 5),
    "strontium": Smoothing("87Sr/86Sr", 5.0, 0.0005, 0.7082, 0.0, 66, 7),
    "lithium": Smoothing("δ7Li", 2.0, 2.5, 25.5, 0.5, 69, 5),
    "osmium": Smoothing("187Os/188Os", 1.0, 0.15, 0.6, 0.04, 74, 4),
}
OSMIUM_OUTLIER = {"outlier": 0.02, "outlier_width": 3.0}
SHARED_WIDTH = 1.0
"""The sd in Myr of the window that averages the boron samples' joint errors."""
# The value's header, the error's header, and the number of sds that the error is.
_ISOTOPES = {
    "strontium": ("87Sr/86Sr", "2s", 2),
    "lithium": ("d7Li", "2s", 2),
    "osmium": ("187Os/188Os", "187Os/188Os error", 1),
}


@dataclass(frozen=True)
class Signal:
    """One smoothed record. `points` are its samples' ages and values, and `data` the table that they came from."""

    name: str
    curve: Draws
    summary: pd.DataFrame
    points: tuple[Floats, Floats]
    data: pd.DataFrame
    account: str

    def sheets(self) -> tuple[Sheet, Sheet, Sheet]:
        """The data, the summary and the draws."""
        title, digits = SMOOTHINGS[self.name].title, SMOOTHINGS[self.name].digits
        about = f"{title}: one whole curve in each row, under its ages in Ma."
        return (
            Sheet(f"{self.name} data", self.data, about=f"{title}: every row of the source."),
            Sheet(f"{self.name} summary", self.summary, about=f"{title} at each age in Ma."),
            Sheet(f"{self.name} draws", self.curve.values, self.curve.age, about, digits),
        )


def _smooth(name: str, rows: pd.DataFrame, **options: Any) -> Any:
    chosen = SMOOTHINGS[name]
    prior = {key: getattr(chosen, key) for key in ("length_scale", "amplitude", "mean", "scatter")}
    grid = (0, chosen.oldest, 0.1)
    return paleogp.fit_curve(rows, kernel="matern32", grid=grid, age_unit="Ma", missing_sd="median", **prior | options)


def isotope_signal(name: str, workbook: Path, draws: int, seed: int) -> Signal:
    """The curve through one sheet's values. A missing or zero error becomes the sheet's median."""
    value, error, sds = _ISOTOPES[name]
    cells = read_sheet(workbook, name)
    cells = cells.loc[:, cells.iloc[0].notna()]
    headers = cells.iloc[0].where(~cells.iloc[0].duplicated(), cells.iloc[0] + " as reported")
    data = cells.iloc[2:].set_axis(headers.tolist(), axis="columns").infer_objects()  # The second row holds units.
    age = data[next(header for header in data.columns if header.startswith("Age"))]
    rows = pd.DataFrame({"age": age, "value": data[value], "sd": data[error] / sds}).dropna(subset="value")
    account = f"{SMOOTHINGS[name].title}: all {len(rows):,} values were fitted."
    if len(data) > len(rows):
        account += f" Skipped {len(data) - len(rows):,} rows with no value."
    if lacking := (~(rows["sd"] > 0)).sum():
        account += f" Gave the sheet's median error to {lacking:,} without one."
    if name == "osmium":
        fitted = _smooth(name, rows.assign(**OSMIUM_OUTLIER), draws=draws, min_ess=0.3 * draws, seed=seed)
        data.loc[rows.index, "outlier_probability"] = fitted.constraints["outlier_probability"].to_numpy()
        account += (
            f" {(data['outlier_probability'] > 0.5).sum()} are probably outliers. The effective sample size is at "
            f"least {fitted.ess.min():,.0f}."
        )
    else:
        fitted = _smooth(name, rows, draws=draws, seed=seed)
    points = rows["age"].to_numpy(), rows["value"].to_numpy()
    return Signal(name, fitted.curve, fitted.table, points, data, account)


def shared_errors(age: Floats, draws: Floats, grid: Floats) -> Floats:
    """Each joint draw's departure from the samples' medians, averaged about each age of the grid.

    What samples share, such as seawater and their calibration, survives the average. Impossible draws are NaN, and
    take no part. The window has heavy tails, so that it passes smoothly across a gap in the record.
    """
    weights = (1 + ((age[:, None] - grid) / SHARED_WIDTH) ** 2 / 5) ** -4
    departures = draws - np.nanmedian(draws, axis=0)
    return np.nan_to_num(departures) @ weights / (~np.isnan(departures) @ weights)


def boron_signals(boron: Path, seawater: Any, draws: int, seed: int) -> tuple[Any, dict[str, Signal]]:
    """The samples' pH on this seawater, and the curves of borate and pH. Draw i of each goes with seawater's draw i."""
    samples = paleogp.estimate_ph(boron, seawater=seawater, draws=draws, seed=seed, **RAE_OPTIONS)
    usable = (samples.added["status"] == "ok").to_numpy()
    age, signals = samples.age[usable] / 1000, {}
    for name, quantity in (("d11b4", "d11b_borate"), ("ph", "ph")):
        drawn = getattr(samples.draws, quantity)[:, usable]
        central = samples.added[quantity].to_numpy()[usable]
        # The samples' own errors enter through their joint draws, so here they differ only by the scatter.
        rows = pd.DataFrame({"age": age, "value": central, "sd": SMOOTHINGS[name].scatter})
        smooth = _smooth(name, rows, scatter=0, draws=draws, seed=seed + 1).curve
        curve = replace(smooth, values=smooth.values + shared_errors(age, drawn, smooth.age))
        summary = pd.DataFrame(dict(zip(("age", "mean", "sd"), (curve.age, *curve.moments()), strict=True)))
        summary[list(LEVELS)] = curve.quantiles(list(LEVELS.values())).T
        account = (
            f"{SMOOTHINGS[name].title}: fitted {usable.sum():,} of {len(usable):,} samples; "
            f"{np.isnan(drawn).sum():,} of their {drawn.size:,} draws were impossible."
        )
        signals[name] = Signal(name, curve, summary, (age, central), samples.table, account)
    return samples, signals
