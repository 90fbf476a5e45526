"""The table of each rig's picture of itself with nothing on it."""

import sqlalchemy as sa

from rightpack.store.tables import PlainText, metadata

empty_rigs = sa.Table(
    "empty_rigs",
    metadata,
    sa.Column("rig", PlainText, primary_key=True),
    sa.Column("jpeg", sa.LargeBinary, nullable=False),
)
