"""The open checks that a change of the catalogue has touched."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from rightpack.checking.outdated import referred_packs
from rightpack.domain.catalogue import Reference
from rightpack.orders.products import Products
from rightpack.orders.restating import restated
from rightpack.store.orders import orders
from rightpack.store.orders.steps import CheckCache

if TYPE_CHECKING:
    from sqlalchemy import Connection


def touched_checks(connection: "Connection", references: Sequence[Reference]) -> Iterator[str]:
    """A warning for each open check whose packs or lines of this product are no longer what its references say."""
    product_id, products = references[0].product_id, Products(references)
    for order in orders.open_orders(connection, product_id):
        held = CheckCache().load(connection, order.order_id).present
        own = (item for item in held if item.identity and item.identity.product_id == product_id)
        lines = tuple(line for line in order.lines if [each.product_id for each in line.choices] == [product_id])
        lines_now = list(zip(lines, restated(replace(order, lines=lines), products).lines, strict=True))
        if any(new.fault for _, new in lines_now):
            yield f"a line of the open {order.title} no longer fits it, and cannot be filled"
        elif referred_packs(own, products):
            yield f"the open {order.title} holds packs from before its last change, which must be judged again"
        elif any(old.choices != new.choices for old, new in lines_now):
            yield f"the open {order.title} follows its last change"
