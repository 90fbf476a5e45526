"""rightpack benchmark"""

from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from rightpack.cli.measure.sets import (
    EnrolledStoreOption,
    LimitOption,
    SetArgument,
    end_if_unreadable,
    sample_rate,
    store_for,
)
from rightpack.cli.output import say, warn
from rightpack.domain.errors import RightpackError
from rightpack.evaluation.methods import METHODS, OURS, SIFT, require_known

_DEFAULT_METHODS = (OURS, "pujol", "saitoh", SIFT)


def register(app: typer.Typer) -> None:
    app.command()(benchmark)


def benchmark(
    folder: SetArgument,
    method: Annotated[
        list[str] | None,
        typer.Option(help=f"Repeat to choose among {', '.join(METHODS)}.", show_default=", ".join(_DEFAULT_METHODS)),
    ] = None,
    store: EnrolledStoreOption = None,
    limit: LimitOption = None,
    out: Annotated[Path, typer.Option(help="The folder for the tables and the plots.")] = Path("rightpack-benchmark"),
    growth: Annotated[bool, typer.Option(help="Also time a tenth and a third of the catalogue.")] = True,
    enrol_sample: Annotated[
        int, typer.Option(min=1, help="With --store: the photos to enrol afresh, to measure our enrolment rate.")
    ] = 100,
) -> None:
    """Run our method, the published ones and a SIFT peer on the same pictures, and print Markdown tables."""
    if not find_spec("matplotlib"):
        raise RightpackError("the benchmark needs matplotlib: install rightpack with its benchmark extra")
    from rightpack.evaluation.benchmark import run_benchmark
    from rightpack.evaluation.queries import read_queries
    from rightpack.evaluation.report import write_report
    from rightpack.evaluation.withheld import enrolled_products

    methods: Sequence[str] = list(dict.fromkeys(method or _DEFAULT_METHODS))
    for name in methods:
        require_known(name)
    queries = read_queries(folder, limit)
    out.mkdir(parents=True, exist_ok=True)
    with store_for(folder, queries, store) as (opened, location, photos_per_s):
        if photos_per_s is None:
            photos_per_s = sample_rate(folder, enrol_sample) if OURS in methods else 0.0
        products, measurements = len(enrolled_products(opened.catalogue)), []
        for measurement in run_benchmark(methods, location, queries, photos_per_s, growth):
            measurements.append(measurement)
            tables = write_report(
                measurements, products, out
            )  # each time, so that an interrupted run keeps its results
            warn(f"Measured {measurement.method}; tables and plots are in {out}", "")
    say(tables)
    end_if_unreadable(measurements[0].answers)
