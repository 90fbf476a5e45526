"""The tables of the catalogue, the photos and the audit chain, and the column types that all tables use."""

from datetime import UTC, datetime

import sqlalchemy as sa

from rightpack.domain.errors import InputError

metadata = sa.MetaData(
    naming_convention={
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "fk": "fk_%(table_name)s_%(column_0_N_name)s",
        "pk": "pk_%(table_name)s",
    }
)


class PlainText(sa.TypeDecorator[str]):
    """Text that both databases can hold, so that a store can always move from one to the other."""

    impl = sa.Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: sa.Dialect) -> str | None:
        if value is None:
            return None
        if "\0" in value or value.encode(errors="replace").decode() != value:
            raise InputError(f"{value[:60]!a} holds a character that is not text")
        return str(value)


class UtcTime(sa.TypeDecorator[datetime]):
    """A moment, kept in UTC whatever the time zone of the station or the server."""

    impl = sa.DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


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

surveys = sa.Table(
    "surveys",  # never changed or deleted, so that a record can name the one that it was checked against
    metadata,
    sa.Column("sha256", PlainText, primary_key=True),
    sa.Column("json", PlainText, nullable=False),
)

products = sa.Table(
    "products",
    metadata,
    sa.Column("id", PlainText, primary_key=True),
    sa.Column("name", PlainText, nullable=False),
    sa.Column("controlled", sa.Boolean, nullable=False, server_default=sa.false()),
)

references = sa.Table(
    "product_references",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("product_id", PlainText, sa.ForeignKey("products.id"), nullable=False, index=True),
    sa.Column("kind", PlainText),
    sa.Column("listed_kind", PlainText),
    sa.Column("photo_sha256", PlainText, index=True),
    sa.Column("file_sha256", PlainText),
    sa.Column("survey_sha256", PlainText, sa.ForeignKey("surveys.sha256")),
    sa.Column("marks_json", PlainText, nullable=False),
    sa.Column("gtin", PlainText),
    sa.Column("codes", PlainText, nullable=False),  # separated by "|", as in a list
    sa.Column("units_per_pack", sa.Integer),
    sa.Column("problem", PlainText),
    sa.Column("from_list", sa.Boolean, nullable=False),
    sa.Column("active", sa.Boolean, nullable=False),
    sa.Column("revision", sa.Integer, nullable=False, index=True),
    sa.Column("printed_name", PlainText),
    sa.Column("retirement_json", PlainText),
    sa.Column("in_error", sa.Boolean, nullable=False, server_default=sa.false()),
    sa.Column("replaced", sa.Boolean, nullable=False, server_default=sa.false()),
    sa.Column("standing", PlainText),
    sa.Column("contradicting_text", PlainText),
    sa.Column("approved_by", PlainText),
    sa.Column("pack_counts", PlainText),  # separated by "|"
    sa.Column("unit", PlainText),
)

list_columns = sa.Table(
    "list_columns",  # what a user has said that the columns of a kind of catalogue list mean
    metadata,
    sa.Column("layout_sha256", PlainText, primary_key=True),
    sa.Column("json", PlainText, nullable=False),
)

derived = sa.Table(
    "derived",  # a cache: any row may be deleted
    metadata,
    sa.Column("key", PlainText, primary_key=True),
    sa.Column("crc32", sa.BigInteger, nullable=False),
    sa.Column("data", sa.LargeBinary, nullable=False),
)

calibrations = sa.Table(
    "calibrations",
    metadata,
    sa.Column("rig", PlainText, primary_key=True),
    sa.Column("px_per_mm", sa.Double, nullable=False),
    sa.Column("width_px", sa.Integer, nullable=False),
    sa.Column("height_px", sa.Integer, nullable=False),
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
