"""A serial may be received in a delivery, and its pack may be split among several orders."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.create_table(
        "serial_uses",
        sa.Column("serial", sa.Text(), nullable=False),
        sa.Column("order_id", sa.Text(), nullable=False),
        sa.Column("direction", sa.Text(), nullable=False),
        sa.Column("units", sa.Integer(), nullable=True),
        sa.ForeignKeyConstraint(["order_id"], ["orders.id"], name=op.f("fk_serial_uses_order_id")),
        sa.PrimaryKeyConstraint("serial", "order_id", name=op.f("pk_serial_uses")),
    )
    op.create_index(op.f("ix_serial_uses_order_id"), "serial_uses", ["order_id"], unique=False)
    op.execute("INSERT INTO serial_uses (serial, order_id, direction) SELECT serial, order_id, 'out' FROM serials")
    op.drop_table("serials")
