"""What a pick list says outside the columns that are read. It must be known to be harmless, or the list is refused."""

import re
import unicodedata

from rightpack.domain.errors import InputError
from rightpack.orders.import_rules import HOW_TO_IGNORE, ImportRules
from rightpack.orders.notes import is_harmless
from rightpack.orders.quantities import Unit, known_unit
from rightpack.tabular import Row, Table, header_key

# Headers as `header_key` gives them.
_DESCRIPTIONS = re.compile(r"(product|item|article|drug|medicine|medication)?(name|description|desc|strength)?")
_HARMLESS = re.compile(
    r"(no|nr|pos|position|(order)?(line|row)(no|nr|number|id)?)"
    r"|(pick|stock|storage|bin|shelf)?(location|bin|shelf|aisle|rack|zone|warehouse|tote|route)"
    r"|(unit|line|net|total|list)?(price|cost|value)(eur|usd|gbp)?|currency|vat|tax|discount"
    r"|(customer|client|patient|pharmacy|ward|department|supplier|vendor|prescriber|doctor)(name|no|nr|number|id|ref)?"
    r"|(delivery)?address|city|postcode|phone|email|picker|(picked|ordered|created|requested)by"
    r"|(order|delivery|due|pick|created)?(date|time)|created(at|on)|priority|category|manufacturer"
)
_NOTES = re.compile(r"(note|comment|remark)s?")
_HALTING = re.compile(r"\b(cancel\w*|void\w*|draft|hold|stopped|superseded|obsolete|returns?|do not|storn\w*)\b")


def descriptions(row: Row) -> tuple[str, ...]:
    """The row's words for its product."""
    return tuple(text for header, text in row.unread.items() if _is_description(header))


def refuse_unread_cells(row: Row, rules: ImportRules) -> None:
    for header, text in row.unread.items():
        key = header_key(header)
        if _is_description(header) or _HARMLESS.fullmatch(key) or header == "#" or rules.ignores(header):
            continue
        if _NOTES.fullmatch(key) and is_harmless(text):
            continue
        raise InputError(f"the column {header[:40]!r} is not read, and could change the order: {HOW_TO_IGNORE}")


def refuse_unread_surroundings(table: Table, name: str, rules: ImportRules) -> None:
    """A title or a sheet of notes is harmless, unless it stops the order, names a unit or holds more lines."""
    for cells in table.above_header:
        if word := _telling_word(" ".join(cells)):
            raise InputError(f"{name} says {word!r} above its header, which could change the order: use a column")
    for sheet, rows in table.other_sheets.items():
        has_figures = any(len(cells) > 1 and any(re.fullmatch(r"[\d.,]+", each) for each in cells) for cells in rows)
        if not rules.ignores(sheet) and (has_figures or any(_telling_word(" ".join(cells)) for cells in rows)):
            raise InputError(f"{name}: the sheet {sheet!r} is not read, and could change the order: {HOW_TO_IGNORE}")


def _telling_word(text: str) -> str | None:
    text = _folded(text)
    units = (
        word
        for word in re.findall(r"\b(?:in|unit|units|per)\W+(\w+)", text)
        if known_unit(word) in (Unit.DOSE, Unit.SHEET)
    )
    return next(iter(_HALTING.findall(text)), None) or next(units, None)


def _is_description(header: str) -> bool:
    return bool(header_key(header) and _DESCRIPTIONS.fullmatch(header_key(header)))


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()
