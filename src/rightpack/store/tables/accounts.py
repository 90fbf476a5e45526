"""The tables of accounts. No secret is kept, only its hash."""

import sqlalchemy as sa

from rightpack.store.tables.columns import PlainText, UtcTime, metadata

accounts = sa.Table(
    "accounts",  # never deleted, so that a name on the record always means one person
    metadata,
    sa.Column("key", PlainText, primary_key=True),  # the name as it is compared
    sa.Column("name", PlainText, nullable=False),
    sa.Column("role", PlainText, nullable=False),
    sa.Column("password_hash", PlainText),  # none for an account that only has tokens
    sa.Column("active", sa.Boolean, nullable=False),
)

tokens = sa.Table(
    "tokens",  # API tokens, and the sessions of those who have logged in
    metadata,
    sa.Column("id", PlainText, primary_key=True),
    sa.Column("sha256", PlainText, nullable=False, unique=True),
    sa.Column("account_key", PlainText, sa.ForeignKey("accounts.key"), nullable=False, index=True),
    sa.Column("label", PlainText),  # none for a session
    sa.Column("created_at", UtcTime, nullable=False),
    sa.Column("expires_at", UtcTime),
)
