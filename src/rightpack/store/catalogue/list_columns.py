"""What users have said that the columns of their catalogue lists mean."""

import json
from collections.abc import Mapping
from dataclasses import dataclass

import sqlalchemy as sa

from rightpack.domain.people import Person, Role
from rightpack.store.engine.database import upsert
from rightpack.store.engine.serialise import as_json
from rightpack.store.record import audit
from rightpack.store.tables.catalogue import list_columns


@dataclass(frozen=True, slots=True)
class _Matched:
    columns: Mapping[str, str]


def load_matches(connection: sa.Connection) -> dict[str, dict[str, str]]:
    """The column that each header means, by layout and then by header."""
    return {layout: json.loads(text) for layout, text in connection.execute(sa.select(list_columns))}


def save_matches(connection: sa.Connection, layout: str, columns: Mapping[str, str], by: Person) -> None:
    by.require(Role.PHARMACIST, "change the catalogue")
    upsert(connection, list_columns, {"layout_sha256": layout, "json": as_json(columns)})
    audit.append(connection, audit.Event("list_columns_matched", by, details=_Matched(columns)))
