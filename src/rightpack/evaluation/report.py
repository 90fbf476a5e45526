"""The benchmark's tables and plots."""

import os
import platform
from collections.abc import Sequence
from pathlib import Path

import psutil
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import ScalarFormatter

from rightpack.evaluation.figures import TOTAL, tally, threshold_curve, timings
from rightpack.evaluation.measure import Measurement
from rightpack.evaluation.methods import METHODS, OURS
from rightpack.evaluation.tables import FIGURE_HEADERS, figure_cells, markdown_table

TABLES_FILE = "benchmark.md"
TRADE_OFF_FILE = "confirmed-against-wrong.png"
GROWTH_FILE = "time-against-size.png"

COST_HEADERS = ("Median ms", "99th pct ms", "Photos enrolled/s", "Memory MB")


def write_report(measurements: Sequence[Measurement], products: int, folder: Path) -> str:
    """Save the tables and the plots, and return the tables."""
    tables = _tables(measurements, products)
    (folder / TABLES_FILE).write_text(tables + "\n", encoding="utf-8")
    _plot_trade_off(measurements, folder / TRADE_OFF_FILE)
    if any(measurement.growth for measurement in measurements):
        _plot_growth(measurements, folder / GROWTH_FILE)
    return tables


def _tables(measurements: Sequence[Measurement], products: int) -> str:
    summary, stages, growth = [], [], []
    for measurement in measurements:
        method = measurement.method
        times = {
            stage: [f"{timing.median_ms:.1f}", f"{timing.p99_ms:.1f}"]
            for stage, timing in timings(measurement.answers).items()
        }
        costs = [*times.pop(TOTAL, ["-", "-"]), f"{measurement.photos_per_s:.1f}", f"{measurement.memory_mb:.0f}"]
        summary.append([method, *figure_cells(tally(measurement.answers)), *costs])
        stages += [[f"{method}: {stage}", *cells] for stage, cells in times.items()]
        growth += [[method, f"{size:,}", f"{median_ms:.1f}"] for size, median_ms in measurement.growth]
    parts = [
        f"{products:,} products. {os.cpu_count()} {platform.machine()} cores, "
        f"{psutil.virtual_memory().total / 1e9:.0f} GB, {platform.system()}, Python {platform.python_version()}.",
        markdown_table(("Method", *FIGURE_HEADERS, *COST_HEADERS), summary),
        markdown_table(("Stage", *COST_HEADERS[:2]), stages),
    ]
    if growth:
        parts.append(markdown_table(("Method", "Products", COST_HEADERS[0]), growth))
    return "\n\n".join(parts)


def _plot_trade_off(measurements: Sequence[Measurement], path: Path) -> None:
    figure, axes = _canvas("Dots: default settings. Lines: any threshold on the score")
    for measurement in measurements:
        figures, colour = tally(measurement.answers), _colour(measurement.method)
        percent = 100 / max(figures.packs, 1)
        if measurement.method != OURS:  # our score only ranks: no threshold on it confirms anything
            wrong, right = zip(*threshold_curve(measurement.answers), strict=True)
            axes.plot(wrong, [count * percent for count in right], color=colour, linewidth=1.2)
        axes.plot(figures.wrong, figures.confirmed * percent, "o", color=colour, label=measurement.method)
    axes.set_xscale("symlog", linthresh=1, linscale=0.4)
    axes.set(xlabel="Wrong confirmations", ylabel="Enrolled packs confirmed (%)", xlim=(-0.2, None), ylim=(-3, 103))
    _save(figure, axes, path)


def _plot_growth(measurements: Sequence[Measurement], path: Path) -> None:
    figure, axes = _canvas("The same pictures against a growing catalogue")
    for measurement in measurements:
        if measurement.growth:
            sizes, medians_ms = zip(*measurement.growth, strict=True)
            axes.plot(sizes, medians_ms, "o-", color=_colour(measurement.method), label=measurement.method)
    axes.set(xscale="log", xlabel="Products enrolled", ylabel="Median, file to verdict (ms)", ylim=(0, None))
    axes.minorticks_off()
    axes.set_xticks(sorted({size for measurement in measurements for size, _ in measurement.growth}))
    _save(figure, axes, path)


def _colour(method: str) -> str:
    return f"C{METHODS.index(method)}"


def _canvas(title: str) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(7, 4.2), layout="constrained")
    return figure, figure.add_subplot(title=title)


def _save(figure: Figure, axes: Axes, path: Path) -> None:
    axes.xaxis.set_major_formatter(ScalarFormatter())
    axes.grid(alpha=0.3)
    figure.legend(loc="outside right upper")
    figure.savefig(path, dpi=110)
