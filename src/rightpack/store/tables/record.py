"""The tables of the record: its chain of entries, the chain's head, and the photos."""

import sqlalchemy as sa

from rightpack.store.tables.columns import PlainText, UtcTime, metadata

state = sa.Table(
    "store_state",  # exactly one row
    metadata,
    sa.Column("identity", PlainText, primary_key=True),
    sa.Column("catalogue_revision", sa.Integer, nullable=False),
    sa.Column("audit_length", sa.BigInteger, nullable=False),
    sa.Column("audit_head", PlainText, nullable=False),
)

photos = sa.Table(
    "photos",
    metadata,
    sa.Column("sha256", PlainText, primary_key=True),
    sa.Column("last_saved_at", UtcTime, nullable=False, index=True),
    sa.Column("data", sa.LargeBinary, nullable=False),
)

photo_words = sa.Table(
    "photo_words",  # the findings that quote a pack's print, which the chain holds only masked
    metadata,
    sa.Column("photo_sha256", PlainText, sa.ForeignKey("photos.sha256", ondelete="CASCADE"), primary_key=True),
    sa.Column("pack", PlainText, primary_key=True),  # where it lies in the photo
    sa.Column("json", PlainText, nullable=False),
)

secrets = sa.Table(
    "secrets",  # left out of backups
    metadata,
    sa.Column("name", PlainText, primary_key=True),
    sa.Column("value", PlainText, nullable=False),
)

audit_entries = sa.Table(
    "audit_entries",
    metadata,
    sa.Column("sequence", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True, autoincrement=False),
    sa.Column("at", UtcTime, nullable=False, index=True),
    sa.Column("actor", PlainText, nullable=False),
    sa.Column("role", PlainText, nullable=False),
    sa.Column("action", PlainText, nullable=False),
    sa.Column("reason", PlainText, nullable=False),
    sa.Column("software_version", PlainText, nullable=False),
    sa.Column("settings_version", PlainText, nullable=False),
    sa.Column("details", PlainText, nullable=False),
    sa.Column("previous_hash", PlainText, nullable=False),
    sa.Column("hash", PlainText, nullable=False),
)

audit_subjects = sa.Table(
    "audit_subjects",  # what an entry is about; covered by the entry's hash
    metadata,
    sa.Column("sequence", sa.BigInteger, sa.ForeignKey("audit_entries.sequence"), primary_key=True),
    sa.Column("kind", PlainText, primary_key=True),
    sa.Column("value", PlainText, primary_key=True),
    sa.Index(None, "kind", "value", "sequence"),
)
