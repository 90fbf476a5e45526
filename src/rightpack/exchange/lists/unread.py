"""What a pick list says outside the columns that are read. It must be known to be harmless, or the list is refused."""

import re
from collections.abc import Iterable, Iterator

from rightpack.domain.errors import InputError
from rightpack.exchange.lists.columns import ColumnKind, kind_of
from rightpack.exchange.notes import halting_word, is_harmless, without_harmless_phrases, wording_of
from rightpack.orders.import_rules import HOW_TO_IGNORE, ImportRules, UnreadPart
from rightpack.orders.quantities import QuantityUnit, known_unit
from rightpack.orders.units import unit_name
from rightpack.tabular import Row, Table, header_key

_MONEY = re.compile(r"[$\u20ac\xa3\xa5].*|.*[$\u20ac\xa3\xa5]|-?[\d.,' ]*\d[.,]\d\d?( ?[A-Z]{3})?")
# What only a title or a note would say: that the list is no order, or that its rows mean something else.
_QUALIFYING = re.compile(
    r"\b(returns?|quot(e|ation)|credit note|pro.?forma|test order|angebot|gutschrift"
    r"|half|halve|double|instead|replace|substitute|lot \w*\d\w*|x \d{1,4}"
    r"|tablets|capsules|tabletten|kapseln|blisters|strips|cases)\b"
)
_UNIT_WORD = re.compile(r"\b(?:in|units?|per|uom|einheit)\W+(?=(\w+))")
_CODE = re.compile(r"\S*\d\S*")


def descriptions(row: Row) -> tuple[str, ...]:
    """The row's words for its product."""
    return tuple(text for header, text in row.unread.items() if kind_of(header) is ColumnKind.DESCRIPTION)


def maybe_personal(row: Row) -> tuple[str, ...]:
    """Those of its descriptions that may be a patient's name."""
    return tuple(text for header, text in row.unread.items() if header_key(header) == "name")


def refuse_halting_words(row: Row, rules: ImportRules) -> None:
    for header, text in row.unread.items():
        is_checked = kind_of(header) in (ColumnKind.DESCRIPTION, ColumnKind.HARMLESS) and not text.isdecimal()
        if is_checked and (word := halting_word(text)) and not rules.ignores(header):
            raise InputError(f"the column {header[:40]!r} says {word}: give that as the row's status")


def unread_cells(row: Row, place: str, rules: ImportRules) -> Iterator[UnreadPart]:
    """The row's notes and unknown columns that no rule ignores.

    A note is named by its wording, so that ignoring it lets no other note pass.
    """
    for header, text in row.unread.items():
        kind = kind_of(header)
        is_unread_note = kind is ColumnKind.NOTE and not (is_harmless(text) or rules.ignores(header))
        if is_unread_note and not rules.ignores(wording := wording_of(text)):
            yield UnreadPart(wording, f"the note in {place} ({wording})")
        is_unknown = kind is ColumnKind.UNKNOWN or (kind is ColumnKind.MONEY and not _MONEY.fullmatch(text[:40]))
        if is_unknown and not rules.ignores(header):
            yield UnreadPart(" ".join(header.split()), f"the column {header[:40]!r}")


def unread_surroundings(table: Table, name: str, rules: ImportRules) -> list[UnreadPart]:
    """The unread comments, and sheets that may hold more lines.

    Words that stop the order, or name a unit, refuse the file.
    """
    for caption in table.captions:
        if word := _telling_word(caption):
            raise InputError(
                f"{name} says {word!r} above its header, or in its sheet's name, page header or number formats. "
                "That could change the order: use a column"
            )
    for row in table.rows:
        is_footnote = not any(row.as_written(column) for column in row.cells if column != "order_id")
        if is_footnote and (word := _telling_word(" ".join([row.as_written("order_id"), *row.unread.values()]))):
            raise InputError(f"{name}, row {row.number}: it says {word!r}. That could change the order: use a column")
    parts = [UnreadPart(aside, f"the {aside}") for aside in table.asides]
    for sheet, rows in table.other_sheets.items():
        if rules.ignores(sheet):
            continue
        if word := next(filter(None, (_telling_word(" ".join(cells)) for cells in rows)), None):
            raise InputError(f"{name}: the sheet {sheet!r} is not read, and says {word}: {HOW_TO_IGNORE}")
        if any(len(cells) > 1 and any(re.fullmatch(r"[\d.,]+", each) for each in cells) for cells in rows):
            parts.append(UnreadPart(sheet, f"the sheet {sheet!r}"))
    return [part for part in parts if not rules.ignores(part.name)]


def rows_above_header(table: Table, product_columns: Iterable[str], column: str, form: str) -> list[int]:
    """Those with a product's code, and text of that form in the other column. Sorting a sheet can move its header."""
    return [
        row.number
        for row in table.above_header
        if any(_CODE.fullmatch(str(row.cells.get(each, "")).strip()[:100]) for each in product_columns)
        and re.fullmatch(form, str(row.cells[column]).strip()[:100])
    ]


def _telling_word(text: str) -> str | None:
    if word := halting_word(text):
        return word
    text = without_harmless_phrases(text)
    if found := _QUALIFYING.search(text):
        return found[0][:20]
    return next(filter(_is_part_of_a_pack, _UNIT_WORD.findall(text)), None)


def _is_part_of_a_pack(unit: str) -> bool:
    return known_unit(unit) in (QuantityUnit.DOSE, QuantityUnit.SHEET) or unit_name(unit) in ("ml", "g", "st\xfcck")
