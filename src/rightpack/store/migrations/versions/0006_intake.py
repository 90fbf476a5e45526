"""Orders that were refused on arrival, and the results that were written to an outgoing folder."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.create_table(
        "intake_refusals",
        sa.Column("sequence", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("arrival", sa.Text(), nullable=False),
        sa.Column("content_sha256", sa.Text(), nullable=False),
        sa.Column("is_open", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("sequence", name=op.f("pk_intake_refusals")),
    )
    for column in ("arrival", "content_sha256", "is_open"):
        op.create_index(op.f(f"ix_intake_refusals_{column}"), "intake_refusals", [column])
    op.create_table(
        "outgoing_results",
        sa.Column("sequence", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("draft", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("sequence", name=op.f("pk_outgoing_results")),
    )
    op.create_index(op.f("ix_outgoing_results_draft"), "outgoing_results", ["draft"])
