"""The recorded packs that references have learnt as further views."""

import sqlalchemy as sa
from alembic import op

revision = "0016"
down_revision = "0015"


def upgrade() -> None:
    op.add_column("product_references", sa.Column("views_revision", sa.Integer(), nullable=True))
    op.create_index(op.f("ix_product_references_views_revision"), "product_references", ["views_revision"])
    op.create_table(
        "learnt_views",
        sa.Column("id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("reference_id", sa.Integer(), nullable=False),
        sa.Column("photo_sha256", sa.Text(), nullable=False),
        sa.Column("outline_json", sa.Text(), nullable=False),
        sa.Column("learnt_at", sa.DateTime(), nullable=False),
        sa.Column("vouched_by", sa.Text(), nullable=True),
        sa.Column("order_id", sa.Text(), nullable=True),
        sa.Column("pack_number", sa.Integer(), nullable=True),
        sa.Column("derived_key", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["photo_sha256"], ["photos.sha256"], name=op.f("fk_learnt_views_photo_sha256")),
        sa.ForeignKeyConstraint(["reference_id"], ["product_references.id"], name=op.f("fk_learnt_views_reference_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_learnt_views")),
    )
    for column in ("reference_id", "photo_sha256", "order_id"):
        op.create_index(op.f(f"ix_learnt_views_{column}"), "learnt_views", [column])
