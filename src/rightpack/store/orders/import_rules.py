"""The rules for imports, which hold on every station of the store."""

import sqlalchemy as sa

from rightpack.orders.import_rules import ImportRules, RuleKind
from rightpack.store.tables.orders import import_rules


def load_rules(connection: sa.Connection) -> ImportRules:
    rows = connection.execute(sa.select(import_rules)).all()
    ignored, own_systems = (frozenset(row.value for row in rows if row.kind == kind) for kind in RuleKind)
    return ImportRules(ignored, own_systems)


def save_rule(connection: sa.Connection, kind: RuleKind, value: str, holds: bool) -> None:
    connection.execute(import_rules.delete().filter_by(kind=kind.value, value=value))
    if holds:
        connection.execute(import_rules.insert(), {"kind": kind.value, "value": value})
