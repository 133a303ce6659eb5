"""The report's plots, each as the address of an image that holds its own data."""

import io
import warnings
from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.image import imsave
from matplotlib.ticker import MaxNLocator, PercentFormatter
from numpy.typing import NDArray

from harken.audio import SAMPLE_RATE
from harken.evaluation.figures import Figures
from harken.evaluation.filters import Filters
from harken.frontend.definition import band_edges
from harken.frontend.settings import FrontEndSettings
from harken.report.html import data_address

Arguments = ParamSpec("Arguments")

BLUE, ORANGE, GREY = "#1f6fb2", "#d9660a", "#66707a"
_LONGEST_LABEL = 18
_STYLE = {
    "svg.fonttype": "none",  # the browser draws the text, in any script
    "svg.hashsalt": "harken",
    "text.parse_math": False,
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "grid.color": "#e4e8ec",
    "axes.axisbelow": True,
    "legend.frameon": False,
    "figure.constrained_layout.use": True,
}


def _plot(draw: Callable[Arguments, Figure]) -> Callable[Arguments, str]:
    @wraps(draw)
    def as_image(*arguments: Arguments.args, **options: Arguments.kwargs) -> str:
        file = io.BytesIO()
        with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
            draw(*arguments, **options).savefig(file, format="svg", metadata={"Date": None})
        return data_address("image/svg+xml", file.getvalue())

    return as_image


def _axes(across: str, up: str, size: tuple[float, float] = (4.8, 3.2)) -> tuple[Figure, Axes]:
    figure = Figure(size)
    axes = figure.add_subplot(xlabel=across, ylabel=up)
    return figure, axes


def _share_axis(axes: Axes, top: float = 1.03) -> None:
    axes.set_ylim(0, top)
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=None if top < 0.1 else 0))
    axes.grid(axis="y")


@_plot
def confusion(labels: list[str], matrix: list[list[int]]) -> Figure:
    counts = np.array(matrix)
    shares = counts / counts.sum(axis=1, keepdims=True).clip(1)
    side = float(np.clip(1.6 + 0.22 * len(labels), 4.8, 14))
    figure, axes = _axes("named", "said", (side, side * (0.9 if len(labels) > 4 else 0.66)))
    # The root makes a rare confusion visible beside a full diagonal.
    axes.imshow(np.sqrt(shares), cmap="Blues", vmin=0, vmax=1, aspect="auto", interpolation="none")
    names = [
        each if len(each) <= _LONGEST_LABEL else each[:_LONGEST_LABEL] + "…" for each in labels
    ]
    size = min(10, 560 / len(labels))
    axes.set_xticks(range(len(labels)), names, rotation=45, ha="right", rotation_mode="anchor")
    axes.set_yticks(range(len(labels)), names)
    axes.tick_params(length=0, labelsize=size)
    axes.spines[:].set_visible(False)
    crowded = len(labels) > 14
    for row, column in np.argwhere(shares > (0.03 if crowded else 0)):
        colour = "white" if shares[row, column] > 0.35 else "black"
        axes.text(
            column,
            row,
            str(counts[row, column]),
            ha="center",
            va="center",
            color=colour,
            size=size * (0.6 if crowded else 0.9),
            in_layout=False,
        )
    return figure


def _column(figures: Figures, key: str) -> NDArray[np.float64]:
    return np.array([point[key] for point in figures["curve"]], float)


def _miss_lines(axes: Axes, across: NDArray[np.float64], figures: Figures) -> None:
    lines = {"missed": ("clean", BLUE), "missed_in_noise": ("in noise", ORANGE)}
    for key, (name, colour) in lines.items():
        if figures[key] is not None:
            axes.plot(
                across,
                _column(figures, key),
                ".-",
                color=colour,
                label=name,
                clip_on=False,
                zorder=3,
            )
    _share_axis(axes, min(1.03, max(axes.get_ylim()[1], 1.2 * figures["missed"], 0.02)))


@_plot
def trade_off(figures: Figures) -> Figure:
    figure, axes = _axes("false accepts an hour", "missed")
    rates, missed = _column(figures, "false_accepts_per_hour"), _column(figures, "missed")
    # Linear up to the least rate that these hours can show, so that zero has a place.
    least = 10 ** np.ceil(np.log10(1 / figures["hours"]))
    axes.set_xscale("symlog", linthresh=least, linscale=0.6)
    axes.xaxis.set_major_formatter("{x:g}")
    low, high = _column(figures, "false_accepts_interval").T
    axes.hlines(missed, low, high, color=BLUE, alpha=0.2, linewidth=3, label="95 % interval")
    _miss_lines(axes, rates, figures)
    chosen = figures["false_accepts_per_hour"], figures["missed"]
    axes.plot(*chosen, "o", ms=10, mfc="none", mec="black", mew=1.5, label="as set", clip_on=False)
    axes.set_xlim(0, max(axes.get_xlim()[1], least))
    axes.legend()
    return figure


@_plot
def misses_by_threshold(figures: Figures) -> Figure:
    figure, axes = _axes("threshold", "missed")
    _miss_lines(axes, _column(figures, "threshold"), figures)
    axes.legend()
    return figure


@_plot
def false_accepts_by_threshold(figures: Figures) -> Figure:
    figure, axes = _axes("threshold", "false accepts an hour")
    thresholds, intervals = (
        _column(figures, "threshold"),
        _column(figures, "false_accepts_interval"),
    )
    axes.fill_between(thresholds, *intervals.T, color=BLUE, alpha=0.15, label="95 % interval")
    axes.plot(thresholds, _column(figures, "false_accepts_per_hour"), ".-", color=BLUE)
    axes.set_ylim(bottom=0)
    axes.grid(axis="y")
    axes.legend()
    return figure


@_plot
def speakers(rows: list[Figures]) -> Figure:
    figure, axes = _axes("speakers, the worst served first", "heard")
    recalls, tenth = [row["recall"] for row in rows], -(-len(rows) // 10)
    edges = np.arange(len(rows) + 1) + 0.5
    axes.stairs(recalls, edges, fill=True, color=BLUE)
    axes.axvspan(0.5, edges[tenth], color=ORANGE, alpha=0.3, linewidth=0, label="worst tenth")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.margins(x=0)
    _share_axis(axes)
    axes.legend(loc="lower right", frameon=True, framealpha=1)
    return figure


@_plot
def delays(figures: Figures) -> Figure:
    figure, axes = _axes("ms after the end of the word", "clips")
    spread, median = figures["delays"], 1000 * figures["median_delay"]
    starts, width = 1000 * np.array(spread["bin_starts"]), 1000 * spread["bin_seconds"]
    axes.bar(starts, spread["counts"], 0.9 * width, align="edge", color=BLUE)
    axes.axvline(median, color=ORANGE, label="median")
    early, late = 1000 * spread["tenth_percentile"], 1000 * spread["ninetieth_percentile"]
    axes.set_xlim(early - 300, late + 300)
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    axes.grid(axis="y")
    axes.legend()
    return figure


@_plot
def robustness(accuracies: dict[str, float], across: str) -> Figure:
    figure, axes = _axes(across, "named right", (3.6, 2.7))
    axes.plot(list(accuracies), list(accuracies.values()), "o-", color=BLUE)
    for place, share in enumerate(accuracies.values()):
        text = f"{100 * share:.0f}"
        axes.annotate(text, (place, share), (0, 6), textcoords="offset points", ha="center", size=9)
    axes.margins(x=0.07)
    _share_axis(axes, 1.12)
    axes.set_yticks(np.linspace(0, 1, 5))
    axes.tick_params(axis="x", labelsize=9)
    return figure


@_plot
def saliency(
    window: NDArray[np.int8], heat: NDArray[np.float32], settings: FrontEndSettings
) -> Figure:
    figure, axes = _axes("seconds from the highest score", "kHz", (3.6, 2.5))
    extent = (-len(window) * settings.step / SAMPLE_RATE, 0, 0.5, settings.bands + 0.5)
    shown: dict[str, Any] = {"origin": "lower", "aspect": "auto", "extent": extent}
    axes.imshow(window.T, cmap="Greys", alpha=0.75, interpolation="none", **shown)
    glow = np.empty((*heat.T.shape, 4))
    glow[..., :3] = matplotlib.colors.to_rgb("#ff4d00")
    glow[..., 3] = 0.9 * (heat.T / max(float(np.quantile(heat, 0.99)), 1e-9)).clip(0, 1) ** 2
    axes.imshow(glow, interpolation="bilinear", **shown)
    axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5]))
    edges = band_edges(settings) / 1000
    marks = [mark for mark in (0.5, 1, 2, 4) if edges[1] < mark < edges[-2]]
    axes.set_yticks(np.interp(marks, edges, np.arange(len(edges))), [f"{m:g}" for m in marks])
    return figure


def picture(values: NDArray[np.number], colours: str, limits: tuple[float, float]) -> str:
    """A pixel for each of [frames, bands], with time across and pitch up."""
    file = io.BytesIO()
    imsave(file, values.T, *limits, cmap=colours, origin="lower", format="png")
    return data_address("image/png", file.getvalue())


def filter_pictures(filters: Filters) -> list[list[str]]:
    return [[picture(each, "RdBu_r", (-1, 1)) for each in row] for row in filters.pictures()]
