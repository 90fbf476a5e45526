"""The rows of recall lists, and a trace that tells unlisted substitutes apart."""

import sqlalchemy as sa
from alembic import op

revision = "0017"
down_revision = "0016"


def upgrade() -> None:
    op.create_table(
        "recall_rows",
        sa.Column("sha256", sa.Text(), nullable=False),
        sa.Column("json", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("sha256", name=op.f("pk_recall_rows")),
    )
    op.create_table(
        "recall_row_keys",
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("row_sha256", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["row_sha256"], ["recall_rows.sha256"], name=op.f("fk_recall_row_keys_row_sha256")),
        sa.PrimaryKeyConstraint("key", "row_sha256", name=op.f("pk_recall_row_keys")),
    )
    # A check without these rows is read from the chain again.
    for table in ("traced_checks", "traced_lots"):
        op.execute(
            f"DELETE FROM {table} WHERE order_id IN (SELECT order_id FROM traced_lots WHERE product_id = 'unlisted')"
        )
