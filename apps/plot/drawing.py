"""Lays panels out in a picture."""

import math
from pathlib import Path

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from panels import Bars, Chart, Panel

MOST_LABELS = 10
STYLE = {
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "axes.titlelocation": "left",
    "legend.frameon": False,
    "legend.fontsize": "small",
    "svg.fonttype": "none",
    "text.parse_math": False,  # names are the user's, and may hold a $
}


def draw_chart(axes: Axes, chart: Chart) -> None:
    for k, curve in enumerate(chart.curves):
        colour = f"C{k if curve.label else 0}"
        form = "|" if chart.is_raster else "-" if len(curve.x) > 1 else "."
        axes.plot(curve.x, curve.y, form, color=colour, label=curve.label, linewidth=1)
        if curve.band:
            start, mean, error = curve.band
            span = [start, curve.x[-1]]
            axes.fill_between(span, mean - error, mean + error, color="k", alpha=0.3, zorder=3)
            axes.plot(span, [mean, mean], color="k", linewidth=0.8, zorder=4)
    if chart.is_logarithmic:
        axes.set_yscale("log")
        axes.yaxis.set_major_formatter("{x:.0e}")
        axes.yaxis.set_minor_formatter("")
    if chart.is_raster:
        axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    if chart.is_raster < len(chart.curves) <= MOST_LABELS and chart.curves[0].label:
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
    axes.set(xlabel=chart.x_label, ylabel=chart.y_label)


def draw_bars(axes: Axes, bars: Bars) -> None:
    names = sorted(bars.seconds, key=bars.seconds.__getitem__)
    axes.bar_label(axes.barh(names, [bars.seconds[name] for name in names]), fmt=" %.2g")
    axes.margins(x=0.15)
    axes.set(xlabel="seconds")


def draw(panels: list[Panel], picture: Path) -> None:
    columns = 2 if len(panels) == 4 else min(len(panels), 3)
    rows = math.ceil(len(panels) / columns)
    with mpl.rc_context(STYLE):
        figure = Figure(figsize=(6 * columns, 3.5 * rows), dpi=90, layout="constrained")
        for k, panel in enumerate(panels):
            axes = figure.add_subplot(rows, columns, k + 1, title=panel.title)
            if isinstance(panel, Bars):
                draw_bars(axes, panel)
            else:
                draw_chart(axes, panel)
        figure.savefig(picture)
