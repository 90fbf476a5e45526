"""What a person types into a search, as conditions on the entries of the record."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass

import sqlalchemy as sa

from rightpack.orders.recalls import lot_key
from rightpack.store.engine.matching import folded, is_among
from rightpack.store.orders.orders import find_order
from rightpack.store.search_tables import audit_serials
from rightpack.store.tables.catalogue import pack_sizes, products, references
from rightpack.store.tables.record import audit_entries, audit_subjects

_Sequences = sa.Select[int] | sa.CompoundSelect[int]
"""Selects the numbers of entries."""


@dataclass(frozen=True, slots=True)
class Terms:
    """Each is found in part and in any case, but an order's whole number or a product's whole id finds only that."""

    text: str = ""  # any of the five below
    order_id: str = ""
    product_id: str = ""  # or its name, or one of its codes
    lot: str = ""
    serial: str = ""
    person: str = ""
    exact: bool = False  # only whole values match, still in any case


def conditions(connection: sa.Connection, terms: Terms) -> list[sa.ColumnElement[bool]]:
    finder = _Finder(connection, terms.exact)
    given = {
        finder.in_anything: terms.text,
        finder.in_named_order: terms.order_id,
        finder.in_named_product: terms.product_id,
        finder.in_lot: terms.lot,
        finder.in_serial: terms.serial,
        finder.in_person: terms.person,
    }
    return [audit_entries.c.sequence.in_(find(text.strip())) for find, text in given.items() if text.strip()]


class _Finder:
    def __init__(self, connection: sa.Connection, exact: bool) -> None:
        self._connection, self._exact = connection, exact

    def in_anything(self, text: str) -> _Sequences:
        """A union, because PostgreSQL answers an OR of large subqueries row by row."""
        kinds = (self._in_order, self._in_product, self.in_lot, self.in_serial, self.in_person)
        return sa.union_all(*(find(text) for find in kinds))

    def in_named_order(self, text: str) -> _Sequences:
        order = find_order(self._connection, text)
        return self._about("order", [order.order_id]) if order else self._in_order(text)

    def in_named_product(self, text: str) -> _Sequences:
        is_an_id = self._connection.scalar(sa.select(products.c.id).filter_by(id=text)) is not None
        return self._about("product", [text]) if is_an_id else self._in_product(text)

    def in_lot(self, text: str) -> _Sequences:
        """Notices and codes write one lot with other punctuation and leading zeros."""
        if not _unpunctuated(text):
            return self._about("lot", [])
        fits, key = self._test(_unpunctuated(text)), lot_key(text)
        lots = [lot for lot in self._subjects("lot") if fits(_unpunctuated(lot)) or lot_key(lot) == key]
        return self._about("lot", lots)

    def in_serial(self, text: str) -> _Sequences:
        serial, wanted = audit_serials.c.folded, folded(text)
        fits = serial == wanted if self._exact else serial.contains(wanted, autoescape=True)
        return sa.select(audit_serials.c.sequence).where(fits)

    def in_person(self, text: str) -> _Sequences:
        names = filter(self._test(text), self._connection.scalars(sa.select(audit_entries.c.actor).distinct()))
        entry = audit_entries.alias().c
        return sa.select(entry.sequence).where(is_among(self._connection, entry.actor, list(names)))

    def _in_order(self, text: str) -> _Sequences:
        numbers = list(filter(self._test(text), self._subjects("order")))
        by_request = find_order(self._connection, text)
        return self._about("order", [*numbers, by_request.order_id] if by_request else numbers)

    def _in_product(self, text: str) -> _Sequences:
        """Retired products too, and each by any of its names and codes."""
        fits, names = self._test(text), defaultdict[str, set[str]](set)
        codes = pack_sizes.c.codes + "|" + pack_sizes.c.added_codes
        listed = sa.select(products.c.id, products.c.name, references.c.printed_name, pack_sizes.c.gtin, codes)
        joined = listed.join_from(references, products).join(pack_sizes, pack_sizes.c.id == references.c.pack_size_id)
        for product_id, name, printed_name, gtin, others in self._connection.execute(joined):
            names[product_id].update(filter(None, (product_id, name, printed_name, gtin, *others.split("|"))))
        return self._about("product", [product_id for product_id, known in names.items() if any(map(fits, known))])

    def _test(self, text: str) -> Callable[[str], bool]:
        whole, words = folded(text), set(map(folded, text.split()))

        def fits(value: str) -> bool:
            value = folded(value)
            return value == whole if self._exact else all(word in value for word in words)

        return fits

    def _subjects(self, kind: str) -> sa.ScalarResult[str]:
        return self._connection.scalars(sa.select(audit_subjects.c.value).filter_by(kind=kind).distinct())

    def _about(self, kind: str, values: Collection[str]) -> _Sequences:
        about = audit_subjects.alias().c
        return sa.select(about.sequence).where(about.kind == kind, is_among(self._connection, about.value, values))


def _unpunctuated(text: str) -> str:
    return re.sub(r"[\W_]", "", folded(text))
