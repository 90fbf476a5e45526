"""The catalogue list: a row for each reference photo."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

from rightpack.codes.numbers import normalise_gtin, refuse_rounded_number
from rightpack.domain.catalogue import Kind
from rightpack.domain.errors import InputError
from rightpack.tabular import Row, read_table

MAX_ID_LENGTH = 200
MAX_NAME_LENGTH = 500
MAX_UNITS_PER_PACK = 1_000_000

_COLUMNS = {
    "product_id": ("id", "sku"),
    "name": ("product name",),
    "image": ("photo", "picture", "image file", "image path"),
    "kind": (),
    "gtin": ("ean", "jan", "upc"),
    "codes": ("code",),
    "units_per_pack": (),
}


@dataclass(frozen=True, slots=True)
class Listing:
    """What a user says about one reference. Made by `listing`, which checks it."""

    product_id: str
    name: str
    image: Path | bytes | None  # None for an enrolment by code alone
    kind: Kind | None = None
    gtin: str | None = None
    codes: tuple[str, ...] = ()
    units_per_pack: int | None = None
    row: int | None = None


@dataclass(frozen=True, slots=True)
class RowFault:
    row: int | None
    product_id: str | None
    cause: str
    reference_id: int | None = None  # set if the row was enrolled, but confirms nothing

    def __str__(self) -> str:
        where = f"row {self.row}" if self.row else f"reference {self.reference_id}"
        return f"{where} ({self.product_id}): {self.cause}" if self.product_id else f"{where}: {self.cause}"


@dataclass(frozen=True, slots=True)
class CatalogueList:
    products: Sequence[Sequence[Listing]]  # the good rows of each
    faults: Sequence[RowFault]


def listing(
    product_id: str,
    name: str,
    image: Path | bytes | None,
    kind: str | None = None,
    gtin: str | None = None,
    codes: Sequence[str] = (),
    units_per_pack: int | None = None,
    row: int | None = None,
) -> Listing:
    product_id, name = product_id.strip(), " ".join(name.split())
    for column, text, limit in (("product_id", product_id, MAX_ID_LENGTH), ("name", name, MAX_NAME_LENGTH)):
        if not text:
            raise InputError(f"{column} is empty")
        if len(text) > limit:
            raise InputError(f"{column} is longer than {limit} characters")
    if re.search(r"[\x00-\x1f]", product_id):
        raise InputError(f"product_id {product_id!r} holds a line break or a control character")
    if units_per_pack is not None and not 0 < units_per_pack <= MAX_UNITS_PER_PACK:
        raise InputError(f"units_per_pack is {units_per_pack}: it must be from 1 to {MAX_UNITS_PER_PACK:,}")
    gtin = normalise_gtin(gtin) if gtin and gtin.strip() else None
    codes = _codes([codes] if isinstance(codes, str) else codes)
    if image is None and not (gtin or codes):
        raise InputError("image is empty, and there is no gtin or code to know the product by")
    return Listing(product_id, name, image, _kind(kind), gtin, codes, units_per_pack, row)


def _codes(texts: Sequence[str]) -> tuple[str, ...]:
    codes = [code.strip() for text in texts for code in re.split(r"[|\n]", text) if code.strip()]
    for code in codes:
        refuse_rounded_number(code)
    return tuple(dict.fromkeys(codes))


def _kind(text: str | None) -> Kind | None:
    try:
        return Kind(unicodedata.normalize("NFKC", text).strip().lower()) if text and text.strip() else None
    except ValueError:
        raise InputError(f"kind is {text!r}: write carton or blister, or leave it empty") from None


def read_catalogue_list(path: Path, confined: bool = False) -> CatalogueList:
    """With `confined`, as for a list from the network, an image outside the list's folder is refused."""
    rows = read_table(path, _COLUMNS, required=("product_id", "name", "image"))
    if not rows:
        raise InputError(f"{path} has no rows under its header")
    images = _ImageFinder(path.parent, confined)
    products: defaultdict[str, list[Listing]] = defaultdict(list)
    faults = []
    for row in rows:
        product_id = None
        try:
            product_id = row.text("product_id")
            listed = _read_row(row, images)
            if (earlier := products[product_id]) and _folded(earlier[0].name) != _folded(listed.name):
                raise InputError(f"its name is {listed.name!r} here, but {earlier[0].name!r} in row {earlier[0].row}")
            earlier.append(listed)
        except InputError as error:
            faults.append(RowFault(row.number, product_id or None, str(error)))
    return CatalogueList(list(products.values()), faults)


def _read_row(row: Row, images: "_ImageFinder") -> Listing:
    return listing(
        row.text("product_id"),
        row.text("name"),
        images.find(row.text("image")) if row.text("image") else None,
        row.text("kind"),
        row.text("gtin"),
        [row.text("codes")],
        row.whole_number("units_per_pack"),
        row.number,
    )


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()


class _ImageFinder:
    """A list written on Windows or macOS may differ from the files' names in slashes, case and Unicode form."""

    def __init__(self, folder: Path, confined: bool) -> None:
        self._folder = folder
        self._confined = confined
        self._contents: dict[Path, dict[str, list[Path]]] = {}

    def find(self, text: str) -> Path:
        written = Path(text.replace("\\", "/"))
        if self._confined and (written.anchor or PureWindowsPath(text).anchor or ".." in written.parts):
            raise InputError(f"the image {text} is outside the list's folder")
        path = self._folder
        try:
            for part in written.parts:
                matches = [path / part] if (path / part).exists() else self._named_like(path, part)
                if len(matches) != 1:
                    cause = "fits several files that differ only in letter case" if matches else "does not exist"
                    raise InputError(f"the image {text} {cause} (paths start from {self._folder.absolute()})")
                path = matches[0]
        except OSError as error:
            raise InputError(f"the image {text} cannot be read: {error.strerror}") from None
        return path

    def _named_like(self, folder: Path, name: str) -> list[Path]:
        if folder not in self._contents:
            contents = defaultdict(list)
            for child in folder.iterdir():
                contents[_folded(child.name)].append(child)
            self._contents[folder] = contents
        return self._contents[folder].get(_folded(name), [])
