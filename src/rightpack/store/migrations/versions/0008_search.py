"""The record can be searched by person and by serial, also in the entries that it already holds."""

import sqlalchemy as sa
from alembic import op

from rightpack.store.search_tables import serial_rows

revision = "0008"
down_revision = "0007"

_ENTRIES_AT_ONCE = 500


def upgrade() -> None:
    op.create_index(op.f("ix_audit_entries_actor"), "audit_entries", ["actor"])
    serials = op.create_table(
        "audit_serials",
        sa.Column("folded", sa.Text(), nullable=False),
        sa.Column("sequence", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("folded", "sequence", name=op.f("pk_audit_serials")),
    )
    connection, last = op.get_bind(), 0
    following = sa.text("SELECT sequence, details FROM audit_entries WHERE sequence > :last ORDER BY 1 LIMIT :most")
    while entries := connection.execute(following, {"last": last, "most": _ENTRIES_AT_ONCE}).all():
        if rows := [row for sequence, details in entries for row in serial_rows(sequence, details)]:
            connection.execute(serials.insert(), rows)
        last = entries[-1].sequence
