"""rightpack evaluate"""

import sys
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated

import typer

from rightpack.cli.measure.sets import EnrolledStoreOption, LimitOption, SetArgument, end_if_unreadable, store_for
from rightpack.cli.options import JsonOption
from rightpack.cli.output import print_json, say, show_table
from rightpack.domain.errors import InputError
from rightpack.evaluation.methods import METHODS, OURS, require_known

if TYPE_CHECKING:
    from rightpack.evaluation.answers import QueryResult
    from rightpack.evaluation.queries import Query
    from rightpack.store.store import Store

_MOST_WRONG_LISTED = 20


def register(app: typer.Typer) -> None:
    app.command()(evaluate)


def evaluate(
    folder: SetArgument,
    method: Annotated[str, typer.Option(help=f"One of {', '.join(METHODS)}.")] = OURS,
    withhold: Annotated[
        bool, typer.Option("--withhold", help="Try each query with its own product withheld: nothing may be confirmed.")
    ] = False,
    alter: Annotated[
        bool, typer.Option("--alter", help="Make look-alikes from the set's photos: none may be confirmed.")
    ] = False,
    keep: Annotated[Path | None, typer.Option(help="With --alter: save the altered photos in this folder.")] = None,
    order_size: Annotated[
        int | None, typer.Option(min=1, help="For pujol: look only among an order of this many products.")
    ] = None,
    store: EnrolledStoreOption = None,
    limit: LimitOption = None,
    json: JsonOption = False,
) -> None:
    """Enrol a test set in a scratch store, and report its figures by case."""
    from rich.console import Console
    from rich.progress import track

    from rightpack.evaluation import trials
    from rightpack.evaluation.queries import read_queries

    require_known(method)
    if order_size and (withhold or not method.startswith("pujol")):
        raise InputError("--order-size needs --method pujol or pujol-384, and does not go with --withhold")
    if (alter and (withhold or order_size)) or (keep and not alter):
        raise InputError("--alter does not go with --withhold or --order-size, and --keep needs --alter")
    queries = read_queries(folder, limit)
    if withhold and not (queries := [query for query in queries if query.product_ids]):
        raise InputError("no query shows an enrolled product, so there is nothing to withhold")
    with store_for(folder, queries, store) as (opened, _, _), TemporaryDirectory(prefix="rightpack-") as scratch:
        if alter:
            queries = _altered(opened, queries, keep or Path(scratch))
        if withhold:
            trial = trials.own_product_withheld(method, opened.catalogue, queries)
        elif order_size:
            trial = trials.within_an_order(method, opened.catalogue, opened.cache_dir, queries, order_size)
        else:
            trial = trials.as_enrolled(method, opened.catalogue, opened.cache_dir, queries)
        console = Console(stderr=True)
        answers = list(
            track(trial, "Recognising", len(queries), console=console, transient=True, disable=not sys.stderr.isatty())
        )
    if json:
        _print_figures(answers)
    else:
        _show_figures(answers, folder)
    end_if_unreadable(answers)


def _altered(store: "Store", queries: Sequence["Query"], folder: Path) -> list["Query"]:
    from rightpack.evaluation.altered import altered_queries

    try:
        folder.mkdir(parents=True, exist_ok=True)
        altered = list(altered_queries(store.catalogue, store.cache_dir, queries, folder))
    except OSError as error:
        raise InputError(f"cannot save the altered photos in {folder}: {error.strerror}") from None
    if not altered:
        raise InputError("no query shows one pack that its print confirms, so there is nothing to alter")
    return altered


def _print_figures(answers: Sequence["QueryResult"]) -> None:
    from rightpack.evaluation.figures import tally, tally_by_case

    for case, figures in [("all", tally(answers)), *tally_by_case(answers).items()]:
        print_json({"case": case, **asdict(figures), "wrong_bound": figures.wrong_bound})


def _show_figures(answers: Sequence["QueryResult"], folder: Path) -> None:
    from rightpack.evaluation.figures import TOTAL, tally, tally_by_case, timings, wrongly_confirmed
    from rightpack.evaluation.tables import FIGURE_HEADERS, figure_cells

    cases = [("all", tally(answers)), *tally_by_case(answers).items()]
    show_table(("Case", *FIGURE_HEADERS), ([case, *figure_cells(figures)] for case, figures in cases), str(folder))
    if total := timings(answers).get(TOTAL):
        say(f"\nFile to verdict: median {total.median_ms:.0f} ms, 99th percentile {total.p99_ms:.0f} ms")
    wrong = [(answer.query, product_id) for answer in answers for product_id in wrongly_confirmed(answer)]
    for query, product_id in wrong[:_MOST_WRONG_LISTED]:
        say(f"Wrong: {query.image} ({query.case}) was confirmed as {product_id}", "red")
    if len(wrong) > _MOST_WRONG_LISTED:
        say(f"and {len(wrong) - _MOST_WRONG_LISTED} more", "red")
