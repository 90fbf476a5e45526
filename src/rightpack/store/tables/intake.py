"""The tables of orders that arrive by themselves, and of the results that leave."""

import sqlalchemy as sa

from rightpack.store.tables.columns import PlainText, metadata

refusals = sa.Table(
    "intake_refusals",  # what each says is in its audit entry
    metadata,
    sa.Column("sequence", sa.BigInteger, primary_key=True, autoincrement=False),
    sa.Column("arrival", PlainText, nullable=False, index=True),
    sa.Column("content_sha256", PlainText, nullable=False, index=True),
    sa.Column("is_open", sa.Boolean, nullable=False, index=True),
)

results = sa.Table(
    "outgoing_results",  # a row for each finish of a check, from when an outgoing folder was first used
    metadata,
    sa.Column("sequence", sa.BigInteger, primary_key=True, autoincrement=False),  # of the finish
    sa.Column("draft", PlainText, index=True),  # the one file that may become its result; null while there is none
)
