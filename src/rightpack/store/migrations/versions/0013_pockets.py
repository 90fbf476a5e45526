"""The pockets of a sheet, as a pharmacist has confirmed them."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    op.add_column("product_references", sa.Column("pockets_json", sa.Text(), nullable=True))
