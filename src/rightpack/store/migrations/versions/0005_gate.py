"""Tested scanners, running watches and rules for imports. Serials are held in upper case."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "scanners",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("json", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("name", name=op.f("pk_scanners")),
    )
    op.create_table(
        "watches",
        sa.Column("order_id", sa.Text(), nullable=False),
        sa.Column("run", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["order_id"], ["orders.id"], name=op.f("fk_watches_order_id")),
        sa.PrimaryKeyConstraint("order_id", "run", name=op.f("pk_watches")),
    )
    op.create_table(
        "import_rules",
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("value", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("kind", "value", name=op.f("pk_import_rules")),
    )
    op.execute(
        "INSERT INTO serials (serial, order_id) SELECT upper(serial), min(order_id) FROM serials "
        "WHERE upper(serial) NOT IN (SELECT serial FROM serials) GROUP BY upper(serial)"
    )
    op.execute("DELETE FROM serials WHERE serial <> upper(serial)")
