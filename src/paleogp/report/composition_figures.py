"""Figures of the compositions themselves: against temperature, and on the diffusion map."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from paleogp.arrays import Floats
from paleogp.gdgt.composition import COMPOUNDS
from paleogp.gdgt.core_tops import CoreTops
from paleogp.report import style
from paleogp.report.sst_figures import SST_LABEL


def response_figure(temperatures: Floats, quantiles: Floats, core_tops: CoreTops | None) -> Figure:
    """`quantiles` has the shape (level, temperature, compound)."""
    figure, panels = style.new_figure(2, 3, height=4.4, sharex=True)
    order = np.argsort(temperatures)
    for compound, (axes, name) in enumerate(zip(panels, COMPOUNDS, strict=True)):
        if core_tops is not None:
            points = core_tops.temperatures, core_tops.fractions[:, compound]
            axes.plot(*points, ".", color=style.GREY, markersize=2.5, mew=0, label="Core tops", rasterized=True)
        if len(temperatures) < 5:
            style.intervals(axes, temperatures, quantiles[::2, :, compound], label="Median and 95% interval")
        else:
            style.band(axes, temperatures[order], quantiles[:, order, compound], label="Median, 68% and 95%")
        axes.set(title=name, ylim=(0, None))
    figure.supxlabel(SST_LABEL, fontsize="medium")
    figure.supylabel("Fraction of the six", fontsize="medium")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=2, markerscale=2)
    return figure


def map_figure(core_tops: pd.DataFrame, samples: pd.DataFrame) -> Figure:
    """The first two components and, if there is a third, the second and that."""
    pairs = [(x, y) for x, y in (("dc1", "dc2"), ("dc2", "dc3")) if y in core_tops]
    figure, panels = style.new_figure(1, len(pairs), height=3.6)
    size = 4.5 if len(samples) < 200 else 2.5
    for axes, (x, y) in zip(panels, pairs, strict=True):
        dots = axes.scatter(core_tops[x], core_tops[y], c=core_tops.temperature, s=9, linewidths=0, zorder=2)
        for status, label, marker, colour in (
            ("ok", "Samples", "o", style.INK),
            ("no_analogue", "Samples with no analogue", "x", style.VERMILION),
        ):
            if len(rows := samples[samples.status == status]):
                many = len(rows) > style.RASTER_ABOVE  # Then they go behind, or they would hide the core tops.
                (line,) = axes.plot(rows[x], rows[y], marker, color=colour, markersize=size, label=label)
                line.set(markerfacecolor="none", markeredgewidth=0.6, rasterized=many, zorder=1 if many else 3)
        axes.set(xlabel=f"Diffusion component {x[2]}", ylabel=f"Diffusion component {y[2]}")
    figure.colorbar(dots, ax=panels, label="Core-top temperature (°C)")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=2)
    return figure
