"""Each reference's standing, retirement and unit, controlled drugs, and the columns of users' lists."""

import json
from datetime import UTC

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

_references = sa.table(
    "product_references",
    *map(sa.column, ("id", "retirement_json", "photo_sha256", "problem")),
    *(sa.column(name, sa.Boolean) for name in ("active", "replaced")),
)
_entries = sa.table(
    "audit_entries", *map(sa.column, ("sequence", "actor", "action", "reason", "details")), sa.column("at", sa.DateTime)
)
_CATALOGUE_ACTIONS = ("product_enrolled", "product_updated", "product_retired", "reference_retired")


def upgrade() -> None:
    for name in ("printed_name", "retirement_json", "standing", "contradicting_text", "approved_by", "pack_counts"):
        op.add_column("product_references", sa.Column(name, sa.Text(), nullable=True))
    for name in ("in_error", "replaced"):
        op.add_column("product_references", sa.Column(name, sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("product_references", sa.Column("unit", sa.Text(), nullable=True))
    op.add_column("products", sa.Column("controlled", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.create_table(
        "list_columns",
        sa.Column("layout_sha256", sa.Text(), nullable=False),
        sa.Column("json", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("layout_sha256", name=op.f("pk_list_columns")),
    )
    _note_retirements(op.get_bind())
    # They were held against their names too loosely. A station judges them again when it opens the store.
    with_photo = _references.update().where(_references.c.active, _references.c.photo_sha256.is_not(None))
    op.execute(with_photo.values(problem="the photo has not yet been held against the name"))


def _note_retirements(connection: sa.Connection) -> None:
    """Who retired a reference, when and why was in the audit chain only."""
    retirements: dict[int, sa.Row[*tuple[object, ...]]] = {}
    changes = sa.select(_entries).where(_entries.c.action.in_(_CATALOGUE_ACTIONS)).order_by(_entries.c.sequence)
    for entry in connection.execute(changes):
        for reference in json.loads(entry.details).get("references", ()):
            if reference["active"]:
                retirements.pop(reference["id"], None)
            else:
                retirements.setdefault(reference["id"], entry)
    for number, entry in retirements.items():
        retirement = {
            "by": entry.actor,
            "at": entry.at.replace(tzinfo=UTC).isoformat(),
            "reason": entry.reason,
            "of_product": entry.action == "product_retired",
        }
        connection.execute(
            _references.update().where(_references.c.id == number, ~_references.c.active),
            {"retirement_json": json.dumps(retirement), "replaced": entry.action == "product_updated"},
        )
