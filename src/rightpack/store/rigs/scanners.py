"""What the test of each barcode scanner showed."""

import sqlalchemy as sa
from pydantic import TypeAdapter

from rightpack.codes.scanner import Scanner
from rightpack.store.engine.database import upsert
from rightpack.store.engine.serialise import as_json
from rightpack.store.tables.orders import scanners

_READER = TypeAdapter(Scanner)


def find_scanner(connection: sa.Connection, name: str) -> Scanner | None:
    text = connection.scalar(sa.select(scanners.c.json).filter_by(name=name))
    return _READER.validate_json(text) if text else None


def save_scanner(connection: sa.Connection, name: str, scanner: Scanner) -> None:
    upsert(connection, scanners, {"name": name, "json": as_json(scanner)})
