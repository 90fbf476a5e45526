"""What a person types into a search, as conditions on the entries of the record or on the checks that have them."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa

from rightpack.orders.recalls import lot_key
from rightpack.store.catalogue.index import products_mentioning
from rightpack.store.engine.text_search import folded, is_among, unpunctuated, without_index
from rightpack.store.orders.orders import find_order
from rightpack.store.search_tables import audit_serials, quarter_hour, search_terms
from rightpack.store.tables.catalogue import pack_sizes, products, references
from rightpack.store.tables.orders import orders
from rightpack.store.tables.record import audit_entries, audit_subjects

Condition = sa.ColumnElement[bool]
_term = search_terms.c


@dataclass(frozen=True, slots=True)
class Terms:
    """The texts to search for.

    Each is found in part and in any case, but an order's whole number or a product's whole id finds only that.
    """

    text: str = ""  # any of the five below
    order_id: str = ""
    product_id: str = ""  # or its name, or one of its codes
    lot: str = ""
    serial: str = ""
    person: str = ""
    exact: bool = False  # only whole values match, still in any case


@dataclass(frozen=True, slots=True)
class _Match:
    """What one text finds among the orders, the products, the lots, the serials or the people."""

    entries: sa.Select[int]  # their numbers
    checks: sa.Select[str]  # the ids of their orders


def entry_conditions(connection: sa.Connection, terms: Terms) -> list[Condition]:
    """A condition on audit_entries for each text that is given."""
    return [audit_entries.c.sequence.in_(_entries(matches)) for matches in _matches(connection, terms)]


def count_entries(connection: sa.Connection, terms: Terms, since: datetime | None, until: datetime | None) -> int:
    wanted = _matches(connection, terms)
    found = (
        _common_entries(connection, wanted, since, until).distinct().subquery()
        if wanted or since or until
        else audit_entries
    )
    return connection.execute(sa.select(sa.func.count()).select_from(found)).scalar_one()


def check_conditions(
    connection: sa.Connection, terms: Terms, since: datetime | None, until: datetime | None
) -> list[Condition]:
    """Conditions on orders, met by those with one entry that fits all terms. The times must be starts of days."""
    wanted = _matches(connection, terms)
    check = without_index(connection, orders.c.id)  # reading the list's own index beats looking up many matches
    if len(wanted) + bool(since or until) > 1:
        about = audit_subjects.alias().c
        of_all = about.sequence.in_(_common_entries(connection, wanted, since, until))
        return [check.in_(sa.select(about.value).where(of_all, without_index(connection, about.kind) == "order"))]
    if wanted:
        return [check.in_(sa.union_all(*(match.checks for match in wanted[0])))]
    times = [_term.folded >= quarter_hour(since)] if since else []
    times += [_term.folded < quarter_hour(until)] if until else []
    return [check.in_(sa.select(_term.order_id).where(_term.kind == "time", *times))] if times else []


def _entries(matches: Iterable[_Match]) -> sa.CompoundSelect[int]:
    """The entries of any of the matches. It is a union, because PostgreSQL answers an OR of subqueries row by row."""
    return sa.union_all(*(match.entries for match in matches))


def _common_entries(
    connection: sa.Connection, wanted: list[list[_Match]], since: datetime | None, until: datetime | None
) -> sa.Select[int]:
    """The numbers of the entries that fit all terms, from the indexes alone. A number may come more than once."""
    lists = [_entries(matches).subquery() for matches in wanted]
    if since or until:
        entry = audit_entries.alias().c
        bounds = [*([entry.at >= since] if since else []), *([entry.at < until] if until else [])]
        lists.insert(0, sa.select(entry.sequence).where(*bounds).subquery())
    if connection.dialect.name == "postgresql" and len(lists) > 1:
        # It takes each list for a short one, and would compare every number of one with every number of the other.
        lists = [sa.intersect(*(each.select() for each in lists)).subquery()]
    number = lists[0].c.sequence
    return sa.select(number).where(*(without_index(connection, number).in_(each.select()) for each in lists[1:]))


def _matches(connection: sa.Connection, terms: Terms) -> list[list[_Match]]:
    """For each text that is given, the matches of which any one will do."""
    finder = _Finder(connection, terms.exact)
    given = [
        (terms.text, (finder.order, finder.product, finder.lot, finder.serial, finder.person)),
        (terms.order_id, (finder.named_order,)),
        (terms.product_id, (finder.named_product,)),
        (terms.lot, (finder.lot,)),
        (terms.serial, (finder.serial,)),
        (terms.person, (finder.person,)),
    ]
    return [[find(text.strip()) for find in ways] for text, ways in given if text.strip()]


class _Finder:
    def __init__(self, connection: sa.Connection, exact: bool) -> None:
        self._connection, self._exact = connection, exact

    def named_order(self, text: str) -> _Match:
        order = find_order(self._connection, text)
        return (
            self._orders(_term.folded == folded(order.order_id), _term.order_id == order.order_id)
            if order
            else self.order(text)
        )

    def order(self, text: str) -> _Match:
        by_request = find_order(self._connection, text)
        return self._orders(
            self._fits(text) | (_term.order_id == by_request.order_id) if by_request else self._fits(text)
        )

    def named_product(self, text: str) -> _Match:
        is_an_id = self._connection.scalar(sa.select(products.c.id).filter_by(id=text)) is not None
        return self._products([text]) if is_an_id else self.product(text)

    def product(self, text: str) -> _Match:
        """The products that have the text in any of their names and codes, retired ones too."""
        found = products_mentioning(self._connection, text)
        return self._products(self._called_exactly(found, text) if self._exact else found)

    def lot(self, text: str) -> _Match:
        """The lots that fit the text, whatever their punctuation and leading zeros."""
        fits = self._fits(unpunctuated(text)) | (_term.folded == unpunctuated(lot_key(text)))
        lots = _terms("lot", fits if unpunctuated(text) else sa.false())
        return _Match(_about("lot", lots.with_only_columns(_term.value)), lots)

    def serial(self, text: str) -> _Match:
        whole = folded(text)
        entries = sa.select(audit_serials.c.sequence).where(self._fits(whole, audit_serials.c.folded))
        return _Match(entries, _terms("serial", self._fits(whole)))

    def person(self, text: str) -> _Match:
        people, entry = _terms("person", self._fits(text)), audit_entries.alias().c
        return _Match(sa.select(entry.sequence).where(entry.actor.in_(people.with_only_columns(_term.value))), people)

    def _orders(self, *conditions: Condition) -> _Match:
        checks = _terms("order", *conditions)
        return _Match(_about("order", checks), checks)

    def _products(self, ids: Collection[str]) -> _Match:
        about = audit_subjects.alias().c
        entries = sa.select(about.sequence).where(about.kind == "product", is_among(self._connection, about.value, ids))
        return _Match(entries, _terms("product", is_among(self._connection, _term.folded, ids)))

    def _called_exactly(self, ids: Collection[str], text: str) -> set[str]:
        codes = pack_sizes.c.codes + "|" + pack_sizes.c.added_codes
        listed = sa.select(codes, products.c.id, products.c.name, references.c.printed_name, pack_sizes.c.gtin)
        joined = listed.join_from(references, products).join(pack_sizes, pack_sizes.c.id == references.c.pack_size_id)
        return {
            names[0]
            for others, *names in self._connection.execute(joined.where(is_among(self._connection, products.c.id, ids)))
            if folded(text) in map(folded, filter(None, (*names, *others.split("|"))))
        }

    def _fits(self, text: str, column: sa.ColumnElement[str] = _term.folded) -> Condition:
        if self._exact:
            return column == folded(text)
        return sa.and_(sa.true(), *(column.contains(folded(word), autoescape=True) for word in text.split()))


def _terms(kind: str, *conditions: Condition) -> sa.Select[str]:
    return sa.select(_term.order_id).where(_term.kind == kind, *conditions)


def _about(kind: str, values: sa.Select[str]) -> sa.Select[int]:
    about = audit_subjects.alias().c
    return sa.select(about.sequence).where(about.kind == kind, about.value.in_(values))
