"""Figures of held-out predictions. Each takes a table with a row for each model and core top."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from paleogp.report import style

_DASHES = ("-", "-", "-", "-", "--", "-.", ":")


def predictions_figure(predictions: pd.DataFrame) -> Figure:
    models = list(predictions.groupby("model", sort=False))
    rows = -(-len(models) // 4)
    columns = -(-len(models) // rows)
    figure, panels = style.new_figure(rows, columns, 4.4 if rows > 1 else 3.2, sharex=True, sharey=True)
    size = 2.5 if len(models[0][1]) > 500 else 5
    ends = predictions.temperature.min() - 8, predictions.temperature.max() + 10
    for axes, (name, found), colour in zip(panels, models, style.PALETTE, strict=False):
        axes.plot(ends, ends, color=style.GREY, linewidth=0.7)
        axes.plot(found.temperature, found.sst, ".", color=colour, markersize=size, alpha=0.6, mew=0, rasterized=True)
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
