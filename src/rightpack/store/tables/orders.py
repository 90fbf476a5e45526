"""The tables of orders and recalls. The steps of a check have none: they are entries of the audit chain."""

import sqlalchemy as sa

from rightpack.store.tables.columns import PlainText, UtcTime, metadata

orders = sa.Table(
    "orders",
    metadata,
    sa.Column("id", PlainText, primary_key=True),
    sa.Column("json", PlainText, nullable=False),
    sa.Column("state", PlainText, nullable=False),  # as its last change left it
    sa.Column("valid_until", UtcTime),
    sa.Column("packs", sa.Integer, nullable=False),
    sa.Column("imported_at", UtcTime, nullable=False),
    sa.Column("changed_at", UtcTime, nullable=False),
    sa.Column("direction", PlainText, nullable=False, server_default="out"),
    # With this, a list need not read the orders themselves.
    sa.Index("ix_orders_listed", "changed_at", "id", "state", "valid_until", "direction"),
)

order_requests = sa.Table(
    "order_requests",  # a later message, or a person, may call an order by a request's number or an SSCC
    metadata,
    sa.Column("number", PlainText, primary_key=True),
    sa.Column("order_id", PlainText, sa.ForeignKey("orders.id"), nullable=False),
)

serial_uses = sa.Table(
    "serial_uses",  # the delivery that received each serial, and the orders that its pack serves
    metadata,
    sa.Column("serial", PlainText, primary_key=True),
    sa.Column("order_id", PlainText, sa.ForeignKey("orders.id"), primary_key=True, index=True),
    sa.Column("direction", PlainText, nullable=False),
    sa.Column("units", sa.Integer),  # null: the whole pack
)

serial_marks = sa.Table(
    "serial_marks",  # packs that a check found damaged, or that left their delivery again
    metadata,
    sa.Column("serial", PlainText, primary_key=True),
    sa.Column("order_id", PlainText, sa.ForeignKey("orders.id"), primary_key=True, index=True),
    sa.Column("fault", PlainText, nullable=False),
)

request_keys = sa.Table(
    "request_keys",  # so that a request that is sent again is not done again
    metadata,
    sa.Column("key", PlainText, primary_key=True),
    sa.Column("request_sha256", PlainText, nullable=False),
    sa.Column("sequence", sa.BigInteger, nullable=False),  # of the audit entry that it made
)

verdicts = sa.Table(
    "verdicts",  # a row for each pack that the camera judged, for the day's counts
    metadata,
    sa.Column("sequence", sa.BigInteger, primary_key=True),
    sa.Column("place", sa.Integer, primary_key=True),
    sa.Column("at", UtcTime, nullable=False, index=True),
    sa.Column("verdict", PlainText, nullable=False),
    sa.Column("cause", PlainText),
)

recalls = sa.Table(
    "recalls",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("product_id", PlainText, nullable=False, index=True),
    sa.Column("lot", PlainText, nullable=False),
    sa.Column("reason", PlainText, nullable=False),
    sa.Column("state", PlainText, nullable=False),
)

recall_rows = sa.Table(
    "recall_rows",  # every row of a recall list, for the products that are enrolled later
    metadata,
    sa.Column("sha256", PlainText, primary_key=True),
    sa.Column("json", PlainText, nullable=False),
)

recall_row_keys = sa.Table(
    "recall_row_keys",  # the ids, numbers and words by which a row may name a product
    metadata,
    sa.Column("key", PlainText, primary_key=True),
    sa.Column("row_sha256", PlainText, sa.ForeignKey("recall_rows.sha256"), primary_key=True),
)

traced_checks = sa.Table(
    "traced_checks",  # with traced_lots, what a recall's trace needs of each check that is not in progress
    metadata,
    sa.Column("order_id", PlainText, primary_key=True),
    sa.Column("direction", PlainText, nullable=False),
    sa.Column("finished", sa.Boolean, nullable=False),
    sa.Column("reopened", sa.Boolean, nullable=False),
    sa.Column("first_step_at", UtcTime),
    sa.Column("last_step_at", UtcTime),
)

traced_lots = sa.Table(
    "traced_lots",
    metadata,
    sa.Column("order_id", PlainText, primary_key=True),
    sa.Column("place", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("product_id", PlainText, nullable=False),
    sa.Column("reading", PlainText, nullable=False),
    sa.Column("packs", sa.BigInteger, nullable=False),
    sa.Column("returned", sa.BigInteger, nullable=False),
    sa.Column("taken_out", sa.BigInteger, nullable=False),
    sa.Index(None, "product_id", "reading"),
)

check_settings = sa.Table(
    "check_settings",
    metadata,
    sa.Column("name", PlainText, primary_key=True),
    sa.Column("value", sa.Integer, nullable=False),
)

scanners = sa.Table(
    "scanners",
    metadata,
    sa.Column("name", PlainText, primary_key=True),
    sa.Column("json", PlainText, nullable=False),
)

watches = sa.Table(
    "watches",
    metadata,
    sa.Column("order_id", PlainText, sa.ForeignKey("orders.id"), primary_key=True),
    sa.Column("run", PlainText, primary_key=True),
)

import_rules = sa.Table(
    "import_rules",
    metadata,
    sa.Column("kind", PlainText, primary_key=True),
    sa.Column("value", PlainText, primary_key=True),
)
