"""Writing to the terminal. Whatever a user typed stays text: no markup, and no escape codes."""

import json
import re
import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

if TYPE_CHECKING:
    from rightpack.domain.results import Pack

BAD_INPUT = 2  # exit status
VERDICT_STYLES = {"confirmed": "bold green", "review": "bold yellow", "unknown": "bold red"}

_UNPRINTABLE = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_WIDTH_OF_A_PIPE = 1000


def plain(text: object, style: str = "") -> Text:
    if isinstance(text, Text):
        return text
    return Text(_UNPRINTABLE.sub(lambda found: ascii(found.group())[1:-1], str(text)), style)


def say(text: object = "", style: str = "") -> None:
    Console().print(plain(text, style), soft_wrap=True)


def warn(text: object, style: str = "yellow") -> None:
    Console(stderr=True).print(plain(text, style), soft_wrap=True)


def show_table(headers: Sequence[str], rows: Iterable[Sequence[object]], title: str | None = None) -> None:
    columns = [Column(header, overflow="fold") for header in headers]
    table = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for row in rows:
        table.add_row(*(plain("" if cell is None else cell) for cell in row))
    if title:
        say(title, "bold")
    Console(width=None if sys.stdout.isatty() else _WIDTH_OF_A_PIPE).print(table)


def print_json(value: object) -> None:
    print(json.dumps(value, default=_as_json), flush=True)


def _as_json(value: object) -> object:
    return sorted(value) if isinstance(value, frozenset) else str(value)


def sheet_remark(pack: "Pack") -> str:
    """What is known of a confirmed blister's tablets. Empty for any other pack, and for a whole sheet."""
    if pack.product_id is None or pack.whole is not False:
        return ""
    if pack.units:
        return f"a cut piece with {counted(pack.units, 'tablet')}"
    if pack.stacked:
        return "more sheets may lie under it"
    return "its tablets must be counted" + (f" ({pack.units_seen} seen)" if pack.units_seen else "")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
