"""Figures of held-out predictions. Each takes a table with a row for each model and core top."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from paleogp.report import style

_DASHES = ("-", "-", "-", "-", "--", "-.", ":")


def predictions_figure(predictions: pd.DataFrame) -> Figure:
    models = list(predictions.groupby("model", sort=False))
    columns = min(len(models), 4)
    rows = -(-len(models) // columns)
    width = style.FULL_WIDTH if columns > 1 else style.COLUMN_WIDTH
    figure, panels = style.new_figure(rows, columns, rows * width / columns + 0.5, width, sharex=True, sharey=True)
    ends = predictions.temperature.min() - 8, predictions.temperature.max() + 10
    for axes, (name, found), colour in zip(panels, models, style.PALETTE, strict=False):
        axes.plot(ends, ends, color=style.GREY, linewidth=0.7)
        axes.plot(found.temperature, found.sst, ".", color=colour, markersize=2.5, alpha=0.5, mew=0, rasterized=True)
        axes.set(title=f"{name}\nRMSE {np.sqrt(np.mean(found.error**2)):.2f} °C", xlim=ends, ylim=ends)
    for axes in panels[len(models) :]:
        axes.set_visible(False)
    figure.supxlabel("Known temperature (°C)", fontsize="medium")
    figure.supylabel("Predicted (°C)", fontsize="medium")
    return figure


def calibration_figure(predictions: pd.DataFrame) -> Figure:
    figure, (bias, coverage) = style.new_figure(1, 2)
    levels = np.linspace(0.05, 0.99, 48)
    for (name, found), colour, dashes in zip(
        predictions.groupby("model", sort=False), style.PALETTE, _DASHES, strict=False
    ):
        bands = found.groupby(found.temperature // 5)[["temperature", "error"]].mean()
        bias.plot(bands.temperature, bands.error, color=colour, linestyle=dashes, marker="o", label=name)
        covered = np.mean(2 * np.abs(found["rank"].to_numpy()[:, None] - 0.5) <= levels, axis=0)
        coverage.plot(100 * levels, 100 * (covered - levels), color=colour, linestyle=dashes)
    bias.set(xlabel="Known temperature (°C)", ylabel="Bias (°C)")
    coverage.set(xlabel="Nominal level (%)", ylabel="Coverage less nominal (points)")
    for axes in (bias, coverage):
        axes.axhline(0, color=style.GREY, linewidth=0.7, zorder=0)
    figure.legend(loc="outside upper center", ncols=7, columnspacing=1)
    return figure
