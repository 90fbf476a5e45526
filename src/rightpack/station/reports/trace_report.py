"""A recall's trace as a page to print, and as CSV."""

import io
from collections.abc import Sequence
from dataclasses import astuple, fields

from rightpack.orders.model import Direction
from rightpack.station.checks.ledger import local_now
from rightpack.station.orders.recalls import ListedRecall
from rightpack.station.orders.trace import PastCheck
from rightpack.station.reports.export import write_rows
from rightpack.station.reports.templates import page_template


def trace_page(recall: ListedRecall, checks: Sequence[PastCheck]) -> str:
    return page_template("recall_trace.html").render(
        recall=recall,
        checks=checks,
        whereabouts=whereabouts,
        printed_at=local_now(),
    )


def trace_csv(checks: Sequence[PastCheck]) -> bytes:
    """The trace as CSV, with a byte order mark, so that Excel knows its encoding."""
    text = io.StringIO(newline="")
    write_rows([field.name for field in fields(PastCheck)], map(astuple, checks), text)
    return text.getvalue().encode("utf-8-sig")


def whereabouts(check: PastCheck) -> str:
    """What became of the check, in words such as "order, finished, then reopened"."""
    done = "received" if check.direction is Direction.IN else "finished"
    state = f"{done}, then reopened" if check.reopened else done if check.finished else "not finished"
    return f"{check.direction.noun}, {state}"
