"""The catalogue list: a row for each reference photo."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from rightpack.codes.numbers import normalise_gtin, refuse_rounded_number
from rightpack.domain.catalogue import Kind
from rightpack.domain.errors import InputError
from rightpack.station.catalogue.list_columns import load_list
from rightpack.station.catalogue.list_images import ImageFinder, folded
from rightpack.station.catalogue.lost_zeros import mended_codes
from rightpack.tabular import Row
from rightpack.tabular.table import Matches

MAX_ID_LENGTH = 200
MAX_NAME_LENGTH = 500
MAX_UNIT_LENGTH = 60
MAX_UNITS_PER_PACK = 1_000_000


@dataclass(frozen=True, slots=True)
class Listing:
    """What a user says about one reference. What is left empty is not said. Made by `listing`, which checks it."""

    product_id: str
    name: str
    image: Path | bytes | None
    kind: Kind | None = None
    gtin: str | None = None
    codes: tuple[str, ...] = ()
    units_per_pack: int | None = None
    printed_name: str | None = None
    row: int | None = None
    unit: str | None = None
    controlled: bool | None = None  # of the whole product


@dataclass(frozen=True, slots=True)
class RowFault:
    row: int | None
    product_id: str | None
    cause: str
    reference_id: int | None = None  # set if the row is enrolled

    def __str__(self) -> str:
        where = f"row {self.row}" if self.row else f"reference {self.reference_id}"
        return f"{where} ({self.product_id}): {self.cause}" if self.product_id else f"{where}: {self.cause}"


@dataclass(frozen=True, slots=True)
class CatalogueList:
    products: Sequence[Sequence[Listing]]  # the good rows of each
    faults: Sequence[RowFault] = ()
    ignored_columns: Sequence[str] = ()


def listing(
    product_id: str,
    name: str,
    image: Path | bytes | None,
    kind: str | None = None,
    gtin: str | None = None,
    codes: Sequence[str] = (),
    units_per_pack: int | None = None,
    printed_name: str | None = None,
    row: int | None = None,
    unit: str | None = None,
) -> Listing:
    product_id, name, printed_name = product_id.strip(), " ".join(name.split()), " ".join((printed_name or "").split())
    for column, text in (("product_id", product_id), ("name", name)):
        if not text:
            raise InputError(f"{column} is empty")
    limits = (
        ("product_id", product_id, MAX_ID_LENGTH),
        ("name", name, MAX_NAME_LENGTH),
        ("printed_name", printed_name, MAX_NAME_LENGTH),
    )
    for column, text, limit in limits:
        if len(text) > limit:
            raise InputError(f"{column} is longer than {limit} characters")
    if re.search(r"[\x00-\x1f]", product_id):
        raise InputError(f"product_id {product_id!r} holds a line break or a control character")
    if units_per_pack is not None and not 0 < units_per_pack <= MAX_UNITS_PER_PACK:
        raise InputError(f"{units_per_pack} units per pack: it must be from 1 to {MAX_UNITS_PER_PACK:,}")
    gtin = normalise_gtin(gtin) if gtin and gtin.strip() else None
    codes = _codes([codes] if isinstance(codes, str) else codes)
    return Listing(
        product_id, name, image, _kind(kind), gtin, codes, units_per_pack, printed_name or None, row, _unit(unit)
    )


def _unit(text: str | None) -> str | None:
    unit = " ".join(unicodedata.normalize("NFKC", text or "").lower().split())
    if len(unit) > MAX_UNIT_LENGTH:
        raise InputError(f"unit is longer than {MAX_UNIT_LENGTH} characters")
    if re.search(r"\d", unit):
        raise InputError(f"unit is {text!r}: give the number as the units per pack, and here only a word such as ml")
    return unit or None


def _codes(texts: Sequence[str]) -> tuple[str, ...]:
    codes = [code.strip() for text in texts for code in re.split(r"[|\n]", text) if code.strip()]
    for code in codes:
        refuse_rounded_number(code)
    return tuple(dict.fromkeys(codes))


def _kind(text: str | None) -> Kind | None:
    try:
        return Kind(unicodedata.normalize("NFKC", text).strip().rstrip(".").lower()) if text and text.strip() else None
    except ValueError:
        raise InputError(f"kind is {text!r}: write carton, blister or bottle, or leave it empty") from None


def read_catalogue_list(path: Path, confined: bool = False, matches: Matches | None = None) -> CatalogueList:
    """The list's products and its faulty rows.

    With `confined`, as for a list from the network, an image outside the list's folder is refused.
    """
    table = load_list(path, matches)
    if not table.rows:
        raise InputError(f"{path} has no rows under its header")
    images = ImageFinder(path.parent, confined, _cells(table.rows, "image"))
    mended = mended_codes(code.strip() for cell in _cells(table.rows, "codes") for code in re.split(r"[|\n]", cell))
    products: defaultdict[str, list[Listing]] = defaultdict(list)
    controlled, unclear = _controlled(table.rows)
    faults = []
    for row in table.rows:
        product_id = None
        try:
            product_id = row.text("product_id")
            if product_id in unclear:
                raise InputError(unclear[product_id])
            listed = replace(_read_row(row, images, mended), controlled=controlled.get(product_id))
            if (earlier := products[product_id]) and folded(earlier[0].name) != folded(listed.name):
                raise InputError(f"its name is {listed.name!r} here, but {earlier[0].name!r} in row {earlier[0].row}")
            earlier.append(listed)
        except InputError as error:
            faults.append(RowFault(row.number, product_id or None, str(error)))
    return CatalogueList(list(products.values()), faults, table.ignored)


def _controlled(rows: Sequence[Row]) -> tuple[dict[str, bool], dict[str, str]]:
    """By product id, whether its rows call it controlled, and where that is unclear, why.

    No row may enrol a controlled drug as an ordinary one.
    """
    said: dict[str, bool] = {}
    unclear: dict[str, str] = {}
    for row in rows:
        with suppress(InputError):  # reported with its row
            product_id = row.text("product_id")
            try:
                answer = row.yes_or_no("controlled")
                if answer is not None and said.setdefault(product_id, answer) != answer:
                    raise InputError("controlled differs from an earlier row, but it holds for the whole product")
            except InputError as error:
                unclear.setdefault(product_id, f"in row {row.number}, {error}")
    return said, unclear


def _cells(rows: Sequence[Row], column: str) -> Iterator[str]:
    for row in rows:
        with suppress(InputError):  # reported with its row
            yield row.text(column)


def _read_row(row: Row, images: ImageFinder, mended: Mapping[str, str]) -> Listing:
    # The short form stays too: an order may have been through the same spreadsheet.
    codes = [form for code in _codes([row.text("codes")]) for form in (mended.get(code, code), code)]
    return listing(
        row.text("product_id"),
        row.text("name"),
        images.find(row.text("image")) if row.text("image") else None,
        row.text("kind"),
        row.text("gtin"),
        codes,
        row.whole_number("units_per_pack"),
        row.text("printed_name"),
        row.number,
        row.text("unit"),
    )
