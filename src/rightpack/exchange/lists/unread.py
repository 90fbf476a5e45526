"""What a pick list says outside the columns that are read. It must be known to be harmless, or the list is refused."""

import re
import unicodedata
from collections.abc import Iterable

from rightpack.domain.errors import InputError
from rightpack.exchange.notes import is_harmless
from rightpack.orders.import_rules import HOW_TO_IGNORE, ImportRules
from rightpack.orders.quantities import Unit, known_unit
from rightpack.orders.units import unit_name
from rightpack.tabular import Row, Table, header_key

# Headers as `header_key` gives them.
_DESCRIPTIONS = re.compile(
    r"(product|item|article|drug|medicine|medication)?(name|description|desc|strength)?|(artikel)?bezeichnung|artikel"
)
_OF_PEOPLE = re.compile(
    r"(customer|client|patient|pharmacy|ward|department|supplier|vendor|prescriber|doctor)(name|no|nr|number|id|ref)?"
    r"|(delivery)?address|city|postcode|phone|email|picker|(picked|ordered|created|requested)by|dateofbirth|dob"
)
_HARMLESS = re.compile(
    r"(no|nr|pos|position|(order)?(line|row)(no|nr|number|id)?)"
    r"|(pick|stock|storage|bin|shelf)?(location|bin|shelf|aisle|rack|zone|warehouse|tote|route)"
    r"|(unit|line|net|total|list)?(price|cost|value)(eur|usd|gbp)?|(einzel|gesamt)?preis|currency|vat|tax|discount"
    r"|(account|invoice|po)(no|nr|number)?"
    r"|(order|delivery|due|pick|created|invoice)?(date|time)|datum|created(at|on)|priority|category|manufacturer"
)
_NOTES = re.compile(r"(note|comment|remark)s?")
_HALTING = re.compile(
    r"\b(cancel\w*|void\w*|draft|hold|stopped|superseded|obsolete|deleted|do not|don['\u2019]t|storn\w*|entwurf)\b"
)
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
    return tuple(text for header, text in row.unread.items() if _is_description(header))


def refuse_unread_cells(row: Row, rules: ImportRules) -> None:
    for header, text in row.unread.items():
        key = header_key(header)
        if _OF_PEOPLE.fullmatch(key) or rules.ignores(header) or (_NOTES.fullmatch(key) and is_harmless(text)):
            continue
        if not (_is_description(header) or _HARMLESS.fullmatch(key) or header == "#"):
            raise InputError(f"the column {header[:40]!r} is not read, and could change the order: {HOW_TO_IGNORE}")
        if found := _HALTING.search(_folded(text)):
            raise InputError(f"the column {header[:40]!r} says {found[0][:20]}: give that as the row's status")


def refuse_unread_surroundings(table: Table, name: str, rules: ImportRules) -> None:
    """A title or a sheet of notes is harmless, unless it stops the order, names a unit or holds more lines."""
    for aside in table.asides:
        if not rules.ignores(aside):
            raise InputError(f'{name} has {aside}, which could change the order: {HOW_TO_IGNORE} "{aside}"')
    for caption in table.captions:
        if word := _telling_word(caption):
            raise InputError(
                f"{name} says {word!r} above its header, or in its sheet's name, page header or number formats. "
                "That could change the order: use a column"
            )
    for sheet, rows in table.other_sheets.items():
        has_figures = any(len(cells) > 1 and any(re.fullmatch(r"[\d.,]+", each) for each in cells) for cells in rows)
        if not rules.ignores(sheet) and (has_figures or any(_telling_word(" ".join(cells)) for cells in rows)):
            raise InputError(f"{name}: the sheet {sheet!r} is not read, and could change the order: {HOW_TO_IGNORE}")


def rows_above_header(table: Table, product_columns: Iterable[str], column: str, form: str) -> list[int]:
    """Those with a product's code, and text of that form in the other column. Sorting a sheet can move its header."""
    return [
        row.number
        for row in table.above_header
        if any(_CODE.fullmatch(str(row.cells.get(each, "")).strip()[:100]) for each in product_columns)
        and re.fullmatch(form, str(row.cells[column]).strip()[:100])
    ]


def _telling_word(text: str) -> str | None:
    text = _folded(text)
    if found := _HALTING.search(text) or _QUALIFYING.search(text):
        return found[0][:20]
    return next(filter(_is_part_of_a_pack, _UNIT_WORD.findall(text)), None)


def _is_part_of_a_pack(unit: str) -> bool:
    return known_unit(unit) in (Unit.DOSE, Unit.SHEET) or unit_name(unit) in ("ml", "g", "st\xfcck")


def _is_description(header: str) -> bool:
    return bool(header_key(header) and _DESCRIPTIONS.fullmatch(header_key(header)))


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()
