"""Each rig's picture of itself with nothing on it."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.create_table(
        "empty_rigs",
        sa.Column("rig", sa.Text(), nullable=False),
        sa.Column("jpeg", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("rig", name=op.f("pk_empty_rigs")),
    )
