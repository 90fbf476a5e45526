"""The catalogue as orders see it, kept up to date for each open store."""

from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from rightpack.orders.products import Products
from rightpack.store.catalogue.reading import read_changed, read_revision
from rightpack.store.store import Store

if TYPE_CHECKING:
    from sqlalchemy import Connection

_kept: WeakKeyDictionary[Store, dict[bool, tuple[int, Products]]] = WeakKeyDictionary()


def current_products(store: Store, connection: "Connection | None" = None, with_retired: bool = False) -> Products:
    """The index as that transaction sees it. After a change, only the references that changed are read again."""
    if connection is None:
        with store.read() as own:
            return current_products(store, own, with_retired)
    revision, indexes = read_revision(connection), _kept.setdefault(store, {})
    kept = indexes.get(with_retired)
    if kept is None or kept[0] > revision:  # a transaction may be older than the index
        kept = 0, Products((), with_retired)
    if kept[0] != revision:
        changed = read_changed(connection, kept[0])
        kept = indexes[with_retired] = revision, kept[1].updated(changed) if changed else kept[1]
    return kept[1]
