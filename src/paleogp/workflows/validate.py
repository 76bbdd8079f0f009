"""`validate`: cross-validate the thermometers and the classic calibrations, side by side."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from paleogp.gdgt.calibration import THERMOMETERS
from paleogp.gdgt.core_tops import FEWEST, CoreTops
from paleogp.gdgt.held_out import HeldOut, Split, block_splits, group_splits, hold_out, hold_out_classics, random_splits
from paleogp.gdgt.scores import Outcomes, scores
from paleogp.io.datasets import fetch
from paleogp.io.read import TableSource
from paleogp.io.record import Run
from paleogp.io.table import Table
from paleogp.io.workbook import Sheet
from paleogp.options.gdgt import ValidateOptions
from paleogp.report.page import Section
from paleogp.report.thermometer_text import COLUMNS
from paleogp.workflows.gdgt_tables import GLOBAL_CORE_TOPS, SUMMARIES, check_enough, check_size, read_core_tops
from paleogp.workflows.result import Plot, Result

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_BANDS = ("bias_below_5", "bias_5_15", "bias_15_25", "bias_above_25")
_BAND_EDGES = (-np.inf, 5, 15, 25, np.inf)
_NOTES = {
    "n": "The number of core tops that were predicted.",
    "rmse": "Root mean square error of the posterior mean, °C.",
    "bias": "The mean of prediction less truth, °C.",
    "crps": "Continuous ranked probability score, °C. It rewards distributions that are both sharp and honest.",
    "coverage_68": "The share of core tops inside their central 68% interval.",
    "coverage_95": "The share of core tops inside their central 95% interval.",
    "row": "The core top's row in the table.",
    "temperature": "The core top's known temperature, °C.",
    "error": "Prediction less truth, °C.",
    "rank": "The predicted probability below the truth.",
} | dict.fromkeys(_BANDS, "The bias among the core tops in this band of temperature, °C.")


class Validation(Result):
    """`table` has one row of scores for each model, and `predictions` one row for each model and core top."""

    title = "Validation of the thermometers"

    def __init__(self, table: Table, core_tops: CoreTops, found: Mapping[str, HeldOut], design: str, run: Run) -> None:
        self.design, self.run = design, run
        frames = []
        for name, held_out in found.items():
            known = {
                "model": name,
                "row": table.rows[held_out.rows],
                "temperature": core_tops.temperatures[held_out.rows],
            }
            summaries = dict(zip(SUMMARIES, held_out.summary.T, strict=True))
            frames.append(pd.DataFrame(known | summaries | held_out.outcomes._asdict()))
        self.predictions = pd.concat(frames, ignore_index=True)
        self.table = pd.DataFrame([_score_row(frame) for frame in frames if len(frame)])

    def summary(self) -> list[str]:
        best = self.table.sort_values("crps").iloc[0]
        return [
            f"Predicted {self.table.n.max():,} core tops, {self.design}.",
            f"{best.model} has the lowest CRPS, {best.crps:.2f} °C, with an RMSE of {best.rmse:.2f} °C. "
            f"Its 68% and 95% intervals cover {best.coverage_68:.1%} and {best.coverage_95:.1%}.",
        ]

    def preview(self) -> pd.DataFrame:
        return self.table.drop(columns=list(_BANDS)).round(3)

    def column_notes(self) -> Mapping[str, str]:
        return COLUMNS | _NOTES

    def sheets(self) -> list[Sheet]:
        return [Sheet("scores", self.table), Sheet("predictions", self.predictions)]

    def plots(self) -> dict[str, Plot]:
        return {
            "predictions": Plot(
                "Held-out predictions against the known temperatures.", lambda: self._draw("predictions")
            ),
            "calibration": Plot(
                "Left: the bias in bands of 5 °C. Right: how far each interval's coverage is from its nominal level.",
                lambda: self._draw("calibration"),
            ),
        }

    def _draw(self, name: str) -> "Figure":
        from paleogp.report.validation_figures import calibration_figure, predictions_figure

        return (predictions_figure if name == "predictions" else calibration_figure)(self.predictions)

    def section(self) -> Section:
        return replace(
            super().section(),
            tables=[("Scores", self.table.round(3))],
            limits=["Every core top is scored, including those that a model would mark as having no analogue."],
            methods=f"Each thermometer was refitted and scored on core tops that it had not seen, {self.design}. The "
            "classic calibrations keep their published coefficients, and take a normal error with their RMSE on the "
            "training rows.",
        )


def _score_row(predictions: pd.DataFrame) -> dict[str, Any]:
    row = {"model": predictions.model.iloc[0], "n": len(predictions)}
    row |= scores(Outcomes(*(predictions[name].to_numpy() for name in Outcomes._fields)))
    for name, (low, high) in zip(_BANDS, pairwise(_BAND_EDGES), strict=True):
        row[name] = predictions.error[predictions.temperature.between(low, high, "left")].mean()
    return row


def _choose_splits(table: Table, core_tops: CoreTops, options: ValidateOptions) -> tuple[list[Split], str]:
    """The rows to fit and to predict, and that design in words."""
    if options.warm_test:
        below, above = options.warm_test
        splits = [(core_tops.temperatures < below, core_tops.temperatures > above)]
        design = f"above {above:g} °C from a fit to those below {below:g} °C"
        if not splits[0][1].any():
            raise table.error(f"--warm-test: no core top is above {above:g} °C")
    elif options.group:
        groups = table.with_column("group", options.group, "--group").text("group")
        splits = group_splits(np.unique(groups, return_inverse=True)[1], options.folds)
        design = f"in {len(splits)} folds of whole groups of {options.group}"
    elif options.split == "random":
        splits = random_splits(len(core_tops), options.folds, options.seed)
        design = f"in {len(splits)} random folds, which flatter a model where core tops lie close together"
    elif core_tops.places is None:
        raise table.error("spatial blocks need columns of latitude and longitude; add them, or give --split random")
    else:
        splits = block_splits(core_tops.places, options.folds, options.block_size)
        design = f"in {len(splits)} folds of {options.block_size:g}° blocks"
    return splits, design


def validate(table: TableSource | None = None, **options: Any) -> Validation:
    """Score the thermometers on held-out core tops: the table's, or the 1,905 global ones, which are fetched once.

    The options are those of `paleogp validate`.
    """
    chosen = ValidateOptions.parse(options)
    rows, core_tops = read_core_tops(
        fetch(GLOBAL_CORE_TOPS) if table is None else table, chosen, chosen.detection_limit
    )
    splits, design = _choose_splits(rows, core_tops, chosen)
    for train, _ in splits:
        check_enough(rows, core_tops[train], f"predicting {design} leaves a fit with", FEWEST // 2)
    for name in chosen.model:
        check_size(rows, core_tops, name)
    found: dict[str, HeldOut] = {
        name: hold_out(THERMOMETERS[name], core_tops, splits, chosen.seed) for name in chosen.model
    }
    found |= hold_out_classics(core_tops, splits)
    return Validation(rows, core_tops, found, design, Run.of("validate", chosen, rows))
