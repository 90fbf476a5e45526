"""Reading the catalogue."""

import zlib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

import sqlalchemy as sa

from rightpack.domain.catalogue import Area, Fact, Kind, Reference, Retirement, Standing, Survey
from rightpack.domain.errors import NotFoundError
from rightpack.domain.picture import Quad
from rightpack.store.engine.database import Database, upsert
from rightpack.store.engine.serialise import from_json
from rightpack.store.engine.text_search import is_among
from rightpack.store.record import learnt_views, photos
from rightpack.store.tables import record as record_tables
from rightpack.store.tables.catalogue import derived, pack_sizes, products, references, surveys
from rightpack.store.tables.record import state

NOT_JUDGED = "the photo has not yet been held against the name"  # as the migrations write it
_NOTHING = frozenset[Fact]()
_KEYS_PER_QUERY = 500
_LARGEST_ID = 2**31 - 1
_KINDS = {kind.value: kind for kind in Kind}
# Built once: building a statement takes longer than running it, and these run for every picture.
_IDENTITY = sa.select(state.c.identity)
_SURVEY = sa.select(surveys.c.json).join(references).where(references.c.id == sa.bindparam("id"))
_DERIVED = sa.select(derived).where(derived.c.key.in_(sa.bindparam("keys", expanding=True)))
_REVISION = sa.select(state.c.catalogue_revision)
_REFERENCES = (
    sa.select(
        *references.c["id", "product_id"],
        products.c.name,
        sa.func.coalesce(references.c.kind, pack_sizes.c.kind),
        *references.c["photo_sha256", "survey_sha256"],
        *pack_sizes.c["gtin", "codes", "added_codes", "units_per_pack"],
        *references.c["problem", "active", "revision", "printed_name", "in_error", "replaced", "retirement_json"],
        *references.c["standing", "contradicting_text", "approved_by", "pack_counts"],
        references.c.photo_sha256.is_not(None)
        & ~sa.exists().where(record_tables.photos.c.sha256 == references.c.photo_sha256),
        pack_sizes.c.unit,
        products.c.controlled,
        *references.c["pack_size_id", "lacks"],
        pack_sizes.c.count_disputed,
        *references.c["replaces_id", "pockets_json", "views_revision"],
    )
    .join_from(references, products)
    .join(pack_sizes, pack_sizes.c.id == references.c.pack_size_id)
    .order_by(references.c.id)
)
_OF_PRODUCT = _REFERENCES.where(references.c.product_id == sa.bindparam("product_id"))


class StoredCatalogue:
    """The domain's Catalogue, in a database."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def identity(self) -> str:
        with self._database.connect() as connection:
            return str(connection.scalar(_IDENTITY))

    def revision(self) -> int:
        with self._database.connect() as connection:
            return read_revision(connection)

    def references(self, changed_after: int = 0) -> Sequence[Reference]:
        with self._database.connect() as connection:
            changed = (references.c.revision > changed_after) | (references.c.views_revision > changed_after)
            return read_references(connection, changed)

    def facts_revision(self) -> int:
        """The revision of the last change other than to learnt views."""
        with self._database.connect() as connection:
            return connection.scalar(sa.select(sa.func.max(references.c.revision))) or 0

    def references_of(self, product_id: str) -> Sequence[Reference]:
        """The product's references, retired ones included."""
        with self._database.connect() as connection:
            return read_product(connection, product_id)

    def awaiting_approval(self) -> Sequence[Reference]:
        with self._database.connect() as connection:
            is_waiting = references.c.problem.is_not(None) & references.c.standing.is_not(None)
            return read_references(connection, references.c.active, is_waiting)

    def names(self, id_prefix: str) -> Sequence[tuple[str, str]]:
        """The id and name of each product whose id starts so."""
        with self._database.connect() as connection:
            starts_so = products.c.id.startswith(id_prefix, autoescape=True)
            found = connection.execute(sa.select(products.c.id, products.c.name).where(starts_so))
            return [(product_id, name) for product_id, name in found]

    def reference(self, reference_id: int) -> Reference:
        with self._database.connect() as connection:
            found = read_references(connection, _has_id(reference_id))
        if not found:
            raise NotFoundError(f"there is no reference {reference_id}")
        return found[0]

    def marks(self, reference_id: int) -> tuple[Area, ...]:
        """The areas that a person marked on its photo."""
        with self._database.connect() as connection:
            text = connection.scalar(sa.select(references.c.marks_json).where(_has_id(reference_id)))
        return from_json(tuple[Area, ...], text or "[]")

    def survey(self, reference_id: int) -> Survey:
        with self._database.connect() as connection:
            return read_survey(connection, reference_id)

    def photo(self, sha256: str) -> bytes:
        with self._database.connect() as connection:
            return photos.load(connection, sha256)

    def derived(self, keys: Sequence[str]) -> Mapping[str, bytes]:
        sound = {}
        with self._database.connect() as connection:
            for start in range(0, len(keys), _KEYS_PER_QUERY):
                for key, crc32, data in connection.execute(_DERIVED, {"keys": keys[start : start + _KEYS_PER_QUERY]}):
                    if zlib.crc32(data) == crc32:
                        sound[key] = data
        return sound

    def save_derived(self, key: str, data: bytes) -> None:
        with self._database.write() as connection:
            write_derived(connection, key, data)


def write_derived(connection: sa.Connection, key: str, data: bytes) -> None:
    upsert(connection, derived, {"key": key, "crc32": zlib.crc32(data), "data": data})


def read_revision(connection: sa.Connection) -> int:
    return int(connection.execute(_REVISION).scalar_one())


def read_references(connection: sa.Connection, *conditions: sa.ColumnElement[bool]) -> list[Reference]:
    return _references(connection, connection.execute(_REFERENCES.where(*conditions)).all())


def read_changed(connection: sa.Connection, after_revision: int) -> list[Reference]:
    """The references that changed after that revision, but not those of which only the learnt views did."""
    return read_references(connection, references.c.revision > after_revision)


def read_product(connection: sa.Connection, product_id: str) -> list[Reference]:
    return _references(connection, connection.execute(_OF_PRODUCT, {"product_id": product_id}).all())


def read_products(connection: sa.Connection, product_ids: Collection[str]) -> list[Reference]:
    return read_references(connection, is_among(connection, references.c.product_id, product_ids))


def read_survey(connection: sa.Connection, reference_id: int) -> Survey:
    text = connection.scalar(_SURVEY, {"id": reference_id}) if _fits_column(reference_id) else None
    if text is None:
        raise NotFoundError(f"there is no reference {reference_id} with a photo")
    return from_json(Survey, text)


def read_unjudged_products(connection: sa.Connection, limit: int) -> list[str]:
    unjudged = sa.select(references.c.product_id).filter_by(active=True, problem=NOT_JUDGED).distinct()
    return list(connection.scalars(unjudged.order_by(references.c.product_id).limit(limit)))


def split(text: str | None) -> tuple[str, ...]:
    """The entries of a column that separates them by "|"."""
    return tuple(text.split("|")) if text else ()


def _fits_column(reference_id: int) -> bool:
    return 0 <= reference_id <= _LARGEST_ID


def _has_id(reference_id: int) -> sa.ColumnElement[bool]:
    return references.c.id == reference_id if _fits_column(reference_id) else sa.false()


def _references(connection: sa.Connection, rows: Sequence[Sequence[Any]]) -> list[Reference]:
    views = learnt_views.of_references(connection, [row[0] for row in rows if row[-1]])
    found = (_reference(row[:-1]) for row in rows)
    return [replace(each, learnt_views=tuple(views[each.id])) if each.id in views else each for each in found]


def _reference(row: Sequence[Any]) -> Reference:
    number, product_id, name, kind, photo, survey, gtin, codes, added_codes, *rest, pockets = row
    *rest, retirement, standing, text, approver, counts, erased, unit, controlled, size, lacks, disputed, older = rest
    codes = tuple(each for each in split(codes) + split(added_codes) if each != gtin) if added_codes else split(codes)
    rest += [retirement and from_json(Retirement, retirement), standing and Standing(standing), text, approver]
    rest += [tuple(map(int, split(counts))), bool(erased), unit, controlled, size]
    rest += [frozenset(map(Fact, split(lacks))) if lacks else _NOTHING, disputed, older]
    rest += [from_json(tuple[Quad, ...], pockets) if pockets else ()]
    return Reference(number, product_id, name, _KINDS.get(kind), photo, survey, gtin, codes, *rest)
