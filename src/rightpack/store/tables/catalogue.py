"""The tables of the catalogue."""

import sqlalchemy as sa

from rightpack.store.tables.columns import PlainText, UtcTime, metadata

_UNINDEXED = sa.text("search_text IS NULL")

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
    sa.Column("search_text", PlainText),  # its id, names and codes as a search compares them; NULL until indexed
    sa.Index("ix_products_unindexed", "id", sqlite_where=_UNINDEXED, postgresql_where=_UNINDEXED),
)

product_numbers = sa.Table(
    "product_numbers",  # an index of the pack sizes' codes, in the form that a barcode gives
    metadata,
    sa.Column("scheme", PlainText, primary_key=True),
    sa.Column("value", PlainText, primary_key=True),
    sa.Column("product_id", PlainText, sa.ForeignKey("products.id"), primary_key=True, index=True),
)

pack_sizes = sa.Table(
    "pack_sizes",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("product_id", PlainText, sa.ForeignKey("products.id"), nullable=False, index=True),
    sa.Column("kind", PlainText),
    sa.Column("gtin", PlainText),
    sa.Column("codes", PlainText, nullable=False),  # separated by "|", as in a list
    sa.Column("added_codes", PlainText, nullable=False),  # likewise
    sa.Column("units_per_pack", sa.Integer),
    sa.Column("unit", PlainText),
    sa.Column("count_disputed", sa.Boolean, nullable=False),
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
    sa.Column("pack_size_id", sa.Integer, sa.ForeignKey("pack_sizes.id"), nullable=False),
    sa.Column("approval_json", PlainText),
    sa.Column("lacks", PlainText),  # separated by "|"
    sa.Column("replaces_id", sa.Integer),
    sa.Column("pockets_json", PlainText),
    sa.Column("views_revision", sa.Integer, index=True),  # of the catalogue, when its learnt views last changed
)

learnt_views = sa.Table(
    "learnt_views",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),  # the revision that added it, so never reused
    sa.Column("reference_id", sa.Integer, sa.ForeignKey("product_references.id"), nullable=False, index=True),
    sa.Column("photo_sha256", PlainText, sa.ForeignKey("photos.sha256"), nullable=False, index=True),
    sa.Column("outline_json", PlainText, nullable=False),
    sa.Column("learnt_at", UtcTime, nullable=False),
    sa.Column("vouched_by", PlainText),
    sa.Column("order_id", PlainText, index=True),
    sa.Column("pack_number", sa.Integer),
    sa.Column("derived_key", PlainText, nullable=False),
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
