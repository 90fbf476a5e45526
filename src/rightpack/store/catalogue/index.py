"""Finding products by their words and numbers, without reading the whole catalogue."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

import sqlalchemy as sa

from rightpack.codes.numbers import product_codes
from rightpack.domain.catalogue import Reference
from rightpack.domain.codes import ProductCode
from rightpack.store.catalogue.reading import read_references
from rightpack.store.engine.text_search import is_among
from rightpack.store.tables.catalogue import product_numbers, products, references

_UNINDEXED = products.c.search_text.is_(None)
_SET_TEXT = products.update().where(products.c.id == sa.bindparam("product_id"))
_DROP_NUMBERS = product_numbers.delete().where(product_numbers.c.product_id == sa.bindparam("product_id"))
_SCHEMES = ("gtin", "pzn", "ppn", "aic", "ndc")  # of numbers that name one pack size of one medicine


def index_products(connection: sa.Connection, of_products: Iterable[Reference]) -> None:
    """Renews the words and numbers by which products are found. Give all the references of each."""
    by_product = defaultdict[str, list[Reference]](list)
    for reference in of_products:
        by_product[reference.product_id].append(reference)
    connection.execute(_DROP_NUMBERS, [{"product_id": product_id} for product_id in by_product])
    connection.execute(_SET_TEXT, [{"product_id": key, "search_text": _text(each)} for key, each in by_product.items()])
    numbers = [
        {"scheme": number.scheme, "value": number.value, "product_id": product_id}
        for product_id, known in by_product.items()
        for number in {number for each in known if not each.in_error for number in product_codes(each)}
    ]
    if numbers:
        connection.execute(product_numbers.insert(), numbers)


def has_unindexed_products(connection: sa.Connection) -> bool:
    return connection.scalar(sa.select(products.c.id).where(_UNINDEXED).limit(1)) is not None


def index_stored_products(connection: sa.Connection) -> None:
    """Indexes those that an earlier format stored."""
    if unindexed := read_references(connection, _UNINDEXED):
        index_products(connection, unindexed)


def products_mentioning(connection: sa.Connection, search: str) -> set[str]:
    """The ids of those whose id, names and codes hold each word of `search`."""
    fits = (products.c.search_text.contains(word, autoescape=True) for word in set(_searchable(search).split()))
    return set(connection.scalars(sa.select(products.c.id).where(*fits)).all())


def products_numbered(connection: sa.Connection, numbers: Collection[ProductCode]) -> set[str]:
    """The ids of the products that have one of these numbers, retired ones too, unless they were entered in error."""
    found: set[str] = set()
    for scheme in {number.scheme for number in numbers}:
        values = [number.value for number in numbers if number.scheme == scheme]
        owners = sa.select(product_numbers.c.product_id).filter_by(scheme=scheme)
        found.update(connection.scalars(owners.where(is_among(connection, product_numbers.c.value, values))))
    return found


def products_sharing_with(connection: sa.Connection, given: Collection[Reference]) -> set[str]:
    """Those that have a photo or a barcode number of one of these references."""
    hashes = [each.photo_sha256 for each in given if each.photo_sha256]
    with_photo = sa.select(references.c.product_id).where(is_among(connection, references.c.photo_sha256, hashes))
    numbers = {number for each in given for number in product_codes(each) if number.scheme in _SCHEMES}
    return products_numbered(connection, numbers).union(connection.scalars(with_photo))


def products_to_look_at(connection: sa.Connection) -> set[str]:
    """All that may need attention: a photo in use falls short, or a photo or number belongs to two products."""
    number, photo = product_numbers.c, references.c.photo_sha256
    shared_numbers = sa.select(number.scheme, number.value).where(number.scheme.in_(_SCHEMES))
    shared_numbers = shared_numbers.group_by(number.scheme, number.value).having(sa.func.count() > 1)
    shared_photos = sa.select(photo).where(photo.is_not(None)).group_by(photo).having(sa.func.count() > 1)
    falls_short = references.c.problem.is_not(None) | (references.c.lacks != "")
    found = sa.union(
        sa.select(number.product_id).where(sa.tuple_(number.scheme, number.value).in_(shared_numbers)),
        sa.select(references.c.product_id).where(references.c.active, falls_short | photo.in_(shared_photos)),
    )
    return set(connection.scalars(found))


def retired_products(connection: sa.Connection) -> set[str]:
    in_use = references.alias().c
    others = sa.exists().where(in_use.product_id == references.c.product_id, in_use.active)
    return set(connection.scalars(sa.select(references.c.product_id).where(~references.c.active, ~others)))


def _text(of_product: Sequence[Reference]) -> str:
    others = (text for each in of_product for text in (each.printed_name or "", each.gtin or "", *each.codes))
    return _searchable(" ".join(dict.fromkeys((of_product[0].product_id, of_product[0].product_name, *others))))


def _searchable(text: str) -> str:
    """The text as searches compare it: without case or accents, and with "75mg" made into "75 mg"."""
    if not text.isascii():
        text = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
    return re.sub(r"(?<=\d)(?=[^\W\d])", " ", re.sub(r"(?<=\d),(?=\d)", ".", text.casefold()))
