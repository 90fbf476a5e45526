"""The tables of each rig's scale, and of its picture of itself with nothing on it."""

import sqlalchemy as sa

from rightpack.store.tables.columns import PlainText, metadata

empty_rigs = sa.Table(
    "empty_rigs",
    metadata,
    sa.Column("rig", PlainText, primary_key=True),
    sa.Column("jpeg", sa.LargeBinary, nullable=False),
)

calibrations = sa.Table(
    "calibrations",
    metadata,
    sa.Column("rig", PlainText, primary_key=True),
    sa.Column("px_per_mm", sa.Double, nullable=False),
    sa.Column("width_px", sa.Integer, nullable=False),
    sa.Column("height_px", sa.Integer, nullable=False),
)
