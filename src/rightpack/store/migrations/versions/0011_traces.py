"""The lots that each check has held. Older checks get their rows when a recall first traces them."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.create_table(
        "traced_checks",
        sa.Column("order_id", sa.Text(), nullable=False),
        sa.Column("direction", sa.Text(), nullable=False),
        sa.Column("finished", sa.Boolean(), nullable=False),
        sa.Column("reopened", sa.Boolean(), nullable=False),
        sa.Column("first_step_at", sa.DateTime(), nullable=True),
        sa.Column("last_step_at", sa.DateTime(), nullable=True),
        sa.PrimaryKeyConstraint("order_id", name=op.f("pk_traced_checks")),
    )
    op.create_table(
        "traced_lots",
        sa.Column("order_id", sa.Text(), nullable=False),
        sa.Column("place", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("product_id", sa.Text(), nullable=False),
        sa.Column("reading", sa.Text(), nullable=False),
        sa.Column("packs", sa.BigInteger(), nullable=False),
        sa.Column("returned", sa.BigInteger(), nullable=False),
        sa.Column("taken_out", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("order_id", "place", name=op.f("pk_traced_lots")),
    )
    op.create_index(op.f("ix_traced_lots_product_id_reading"), "traced_lots", ["product_id", "reading"], unique=False)
