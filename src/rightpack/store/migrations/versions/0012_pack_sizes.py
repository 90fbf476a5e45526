"""Pack sizes, which take over the numbers that each reference held, and an index of the products."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"

_FACTS = ("kind", "gtin", "units_per_pack", "unit")
_MOVED = ("gtin", "codes", "units_per_pack", "unit")
_references = sa.table(
    "product_references",
    *map(sa.column, ("id", "product_id", "kind", "photo_sha256", "problem", "retirement_json", *_MOVED)),
    *map(sa.column, ("approved_by", "contradicting_text", "approval_json", "pack_size_id")),
    *(sa.column(name, sa.Boolean) for name in ("active", "from_list")),
)


@dataclass
class _Size:
    facts: dict[str, Any]
    codes: list[str] = field(default_factory=list)
    added_codes: list[str] = field(default_factory=list)
    rows: list[Any] = field(default_factory=list)

    def numbers(self) -> tuple[object, ...]:
        return self.facts, {*self.codes, *self.added_codes}


def upgrade() -> None:
    unindexed = sa.text("search_text IS NULL")
    op.add_column("products", sa.Column("search_text", sa.Text()))
    op.create_index("ix_products_unindexed", "products", ["id"], sqlite_where=unindexed, postgresql_where=unindexed)
    op.create_table(
        "product_numbers",
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("scheme", "value", "product_id")),
        sa.ForeignKeyConstraint(["product_id"], ["products.id"], name=op.f("fk_product_numbers_product_id")),
        sa.PrimaryKeyConstraint("scheme", "value", "product_id", name=op.f("pk_product_numbers")),
    )
    op.create_index(op.f("ix_product_numbers_product_id"), "product_numbers", ["product_id"])
    pack_sizes = op.create_table(
        "pack_sizes",
        sa.Column("id", sa.Integer(), nullable=False),
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("product_id", "codes", "added_codes")),
        *(sa.Column(name, sa.Text()) for name in ("kind", "gtin", "unit")),
        sa.Column("units_per_pack", sa.Integer()),
        sa.Column("count_disputed", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["product_id"], ["products.id"], name=op.f("fk_pack_sizes_product_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_pack_sizes")),
    )
    op.create_index(op.f("ix_pack_sizes_product_id"), "pack_sizes", ["product_id"])
    for name in ("pack_size_id", "replaces_id"):
        op.add_column("product_references", sa.Column(name, sa.Integer()))
    for name in ("approval_json", "lacks"):
        op.add_column("product_references", sa.Column(name, sa.Text()))
    _fill(op.get_bind(), pack_sizes)
    # A barcode could settle a name, and no face lacked anything. A station judges them again when it opens the store.
    with_photo = _references.update().where(_references.c.active, _references.c.photo_sha256.is_not(None))
    op.execute(with_photo.values(problem="the photo has not yet been held against the name"))
    op.execute(_references.update().where(_references.c.photo_sha256.is_(None)).values(kind=None))
    with op.batch_alter_table("product_references") as table:
        for name in _MOVED:
            table.drop_column(name)
        table.alter_column("pack_size_id", existing_type=sa.Integer(), nullable=False)
        table.create_foreign_key(op.f("fk_product_references_pack_size_id"), "pack_sizes", ["pack_size_id"], ["id"])


def _fill(connection: sa.Connection, pack_sizes: sa.Table) -> None:
    rows = connection.execute(sa.select(_references).order_by(_references.c.product_id, _references.c.id)).all()
    sizes = [size for _, own in groupby(rows, lambda row: row.product_id) for size in _sizes_of_product(own)]
    if not sizes:
        return
    new_rows = [
        size.facts
        | {name: "|".join(dict.fromkeys(getattr(size, name))) for name in ("codes", "added_codes")}
        | {"id": number, "product_id": size.rows[0].product_id, "count_disputed": False}
        for number, size in enumerate(sizes, start=1)
    ]
    connection.execute(pack_sizes.insert(), new_rows)
    if connection.dialect.name == "postgresql":
        connection.execute(sa.select(sa.func.setval(sa.func.pg_get_serial_sequence("pack_sizes", "id"), len(sizes))))
    links = [
        {"number": row.id, "pack_size_id": number, "approval_json": _approval(row)}
        for number, size in enumerate(sizes, start=1)
        for row in size.rows
    ]
    values: dict[str, Any] = {name: sa.bindparam(name) for name in ("pack_size_id", "approval_json")}
    connection.execute(_references.update().where(_references.c.id == sa.bindparam("number")).values(values), links)


def _approval(row: Any) -> str | None:
    overruled = [row.contradicting_text] if row.contradicting_text else []
    return json.dumps({"by": row.approved_by, "overruled": overruled}) if row.approved_by else None


def _sizes_of_product(rows: Iterable[Any]) -> list[_Size]:
    """Retired references are grouped apart, so that their numbers do not come back into use."""
    retired_together: dict[str | None, list[Any]] = {None: []}
    for row in rows:
        retired_together.setdefault(None if row.active else row.retirement_json or "", []).append(row)
    sizes: list[_Size] = []
    for together in retired_together.values():
        earlier = list(sizes)
        for size in _grouped(together):
            if same := next((each for each in earlier if each.numbers() == size.numbers()), None):
                same.rows += size.rows
            else:
                sizes.append(size)
    return sizes


def _grouped(rows: list[Any]) -> list[_Size]:
    """A reference joins a pack size only if it fits no other, so those that say most come first."""
    sizes: list[_Size] = []
    for row in sorted(rows, key=lambda row: (_is_remembered(row), -sum(bool(getattr(row, name)) for name in _FACTS))):
        codes = row.codes.split("|") if row.codes else []
        fitting = [size for size in sizes if _fits(row, codes, size)]
        fitting = [size for size in fitting if row.gtin and size.facts["gtin"] == row.gtin] or fitting
        if len(fitting) != 1:
            sizes.append(_Size({name: getattr(row, name) for name in _FACTS}, codes, [], [row]))
            continue
        (size,) = fitting
        size.facts = {name: size.facts[name] or getattr(row, name) for name in _FACTS}
        size.rows.append(row)
        if row.photo_sha256:
            size.codes += codes
        else:
            size.added_codes += [row.gtin, *codes] if row.gtin and _is_remembered(row) else codes
    return sizes


def _is_remembered(row: Any) -> bool:
    return not row.photo_sha256 and not row.from_list


def _fits(row: Any, codes: list[str], size: _Size) -> bool:
    differing = {name for name in _FACTS if len({getattr(row, name), size.facts[name]} - {None}) > 1}
    same = {name for name in _FACTS if size.facts[name] and size.facts[name] == getattr(row, name)}
    if _is_remembered(row):
        has_same_content = (row.kind, row.units_per_pack) == (size.facts["kind"], size.facts["units_per_pack"])
        return not differing or (differing == {"gtin"} and has_same_content and bool(same))
    has_other_codes = bool(codes and size.codes) and not set(codes).intersection(size.codes)
    return not differing and (not has_other_codes or bool(same & {"gtin", "units_per_pack"}))
