"""An index of what each check mentions, filled from the entries that the record already holds."""

import re
import unicodedata
from functools import lru_cache

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects import postgresql, sqlite

revision = "0015"
down_revision = "0014"

_ENTRIES_AT_ONCE = 5000
_ENTRIES = sa.text(
    "SELECT e.sequence, e.at, e.actor, COALESCE(o.value, '') AS order_id FROM audit_entries e"
    " LEFT JOIN audit_subjects o ON o.sequence = e.sequence AND o.kind = 'order'"
    " WHERE e.sequence > :last ORDER BY e.sequence LIMIT :most"
).columns(at=sa.DateTime)
_LOTS = sa.text(
    "SELECT sequence, value FROM audit_subjects WHERE sequence BETWEEN :first AND :last AND kind || '' = 'lot'"
)
# Without the CROSS JOIN, SQLite goes through all serials for each entry.
_PRODUCTS_AND_SERIALS = """
    INSERT INTO search_terms (kind, folded, order_id, value)
    SELECT 'product', p.value, o.value, '' FROM audit_subjects p
        JOIN audit_subjects o ON o.sequence = p.sequence AND o.kind = 'order' WHERE p.kind = 'product'
    UNION SELECT 'serial', s.folded, o.value, '' FROM audit_serials s
        CROSS JOIN audit_subjects o WHERE o.sequence = s.sequence AND o.kind = 'order'
"""


def upgrade() -> None:
    terms = op.create_table(
        "search_terms",
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("folded", sa.Text(), nullable=False),
        sa.Column("order_id", sa.Text(), nullable=False),
        sa.Column("value", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("kind", "folded", "order_id", "value", name=op.f("pk_search_terms")),
        sqlite_with_rowid=False,
    )
    op.drop_index(op.f("ix_orders_changed_at"), table_name="orders")
    op.add_column("orders", sa.Column("direction", sa.Text(), server_default="out", nullable=False))
    op.execute(
        sa.text("UPDATE orders SET direction = 'in' WHERE json LIKE :said").bindparams(said='%"direction":"in"%')
    )
    op.create_index("ix_orders_listed", "orders", ["changed_at", "id", "state", "valid_until", "direction"])
    op.execute(_PRODUCTS_AND_SERIALS)
    connection, last = op.get_bind(), 0
    insert = sqlite.insert(terms) if connection.dialect.name == "sqlite" else postgresql.insert(terms)
    while entries := connection.execute(_ENTRIES, {"last": last, "most": _ENTRIES_AT_ONCE}).all():
        rows, order_of = set(), {}
        for sequence, at, actor, order_id in entries:
            order_of[sequence] = order_id
            rows.add(("person", _folded(actor), order_id, actor))
            if order_id:
                rows.add(("order", _folded(order_id), order_id, ""))
                rows.add(("time", f"{at:%Y%m%d%H}{at.minute // 15 * 15:02}", order_id, ""))
        last = entries[-1].sequence
        for sequence, lot in connection.execute(_LOTS, {"first": entries[0].sequence, "last": last}):
            rows.add(("lot", re.sub(r"[\W_]", "", _folded(lot)), order_of.get(sequence, ""), lot))
        connection.execute(
            insert.on_conflict_do_nothing(), [dict(zip(terms.c.keys(), row, strict=True)) for row in rows]
        )


@lru_cache(maxsize=1000)
def _folded(text: str) -> str:
    text = unicodedata.normalize("NFKD", text).replace("\u0131", "i")
    return re.sub("[\u0300-\u036f\\s]", "", text.casefold())
