"""The columns of a catalogue list, and matching a pharmacy's own headers to them."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from rightpack.domain.errors import InputError
from rightpack.domain.people import Person
from rightpack.files import read_file
from rightpack.store.catalogue.list_columns import load_matches, save_matches
from rightpack.store.store import Store
from rightpack.tabular import header_key, layout_of, likely_header, load_table
from rightpack.tabular.table import MAX_FILE_MB, Matches, Table

COLUMNS = {
    "product_id": ("id", "sku"),
    "name": ("product name",),
    "printed_name": (),
    "image": ("photo", "picture", "image file", "image path"),
    "kind": (),
    "gtin": ("ean", "ean13", "jan", "upc", "barcode"),
    "codes": ("code",),
    "units_per_pack": (),
    "unit": (),
    "controlled": ("controlled drug", "controlled substance"),
}
REQUIRED = ("product_id", "name")


@dataclass(frozen=True, slots=True)
class Header:
    text: str
    column: str | None  # None if it is ignored


def remembered_matches(store: Store) -> Matches:
    with store.read() as connection:
        return load_matches(connection)


def load_list(path: Path, matches: Matches | None) -> Table:
    data = read_file(path, MAX_FILE_MB)
    try:
        return load_table(data, str(path), COLUMNS, REQUIRED, matches)
    except InputError as error:
        headers = likely_header(data, str(path), COLUMNS, matches or {})
        missing = [column for column in REQUIRED if column not in (meant for _, meant in headers)]
        unknown = ", ".join(text for text, meant in headers if meant is None)
        if not (missing and unknown):
            raise
        advice = f"If it is one of {unknown}, say so with --column HEADER={missing[0]}"
        raise InputError(f"{error}. {advice}") from None


def headers_of(path: Path, matches: Matches) -> list[Header]:
    data = read_file(path, MAX_FILE_MB)
    try:
        headers = load_table(data, str(path), COLUMNS, REQUIRED, matches).headers
    except InputError:
        headers = likely_header(data, str(path), COLUMNS, matches)
    return [Header(*each) for each in headers]


def with_columns(path: Path, matches: Matches, columns: Mapping[str, str]) -> tuple[str, dict[str, str]]:
    """The list's layout, and its matches with these added. Each header is given a column, or "" to be ignored."""
    headers = [header.text for header in headers_of(path, matches)]
    for header, column in columns.items():
        if header_key(header) not in map(header_key, headers):
            raise InputError(f"{path} has no column {header!r}, but {', '.join(headers)}")
        if column and column not in COLUMNS:
            raise InputError(f"{column!r} is no column of a catalogue list: choose from {', '.join(COLUMNS)}")
    if doubled := [column for column, times in Counter(columns.values()).items() if column and times > 1]:
        raise InputError(f"only one column can be {doubled[0]}")
    layout = layout_of(headers)
    earlier = {
        key: column for key, column in matches.get(layout, {}).items() if not column or column not in columns.values()
    }
    return layout, earlier | {header_key(header): column for header, column in columns.items()}


def remember_columns(store: Store, path: Path, columns: Mapping[str, str], by: Person) -> None:
    """Saves what the headers mean, for every list that has the same ones."""
    matches = remembered_matches(store)
    layout, chosen = with_columns(path, matches, columns)
    if chosen != matches.get(layout, {}):
        with store.write() as connection:
            save_matches(connection, layout, chosen, by)
