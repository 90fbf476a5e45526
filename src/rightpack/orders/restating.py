"""An order's lines, held against the catalogue as it is now."""

from dataclasses import replace

from rightpack.domain.catalogue import Kind
from rightpack.domain.errors import InputError
from rightpack.orders.lines import find_line
from rightpack.orders.model import Identifier, Naming, Order, OrderFormat, OrderLine, Request
from rightpack.orders.products import Products
from rightpack.orders.revise import versioned

_UNIT_WORDS: dict[Kind | None, str] = {Kind.CARTON: "carton", Kind.BLISTER: "sheet"}


def restated(order: Order, products: Products) -> Order:
    """Each line follows a correction that its own codes and words allow, and otherwise gets a fault.

    It is the same object if nothing has changed.
    """
    lines = tuple(_restated_line(line, order.source, products) for line in order.lines)
    is_same = all(new is old for new, old in zip(lines, order.lines, strict=True))
    return order if is_same else versioned(replace(order, lines=lines), order)


def _restated_line(line: OrderLine, source: OrderFormat, products: Products) -> OrderLine:
    try:
        if all(each.level and products.is_retired(each.product_id, each.level) for each in line.choices):
            raise InputError(f"the {line.unit} that it asks for has been retired")
        first, *others = (_found_again(each, line, source, products) for each in _requests(line, products))
        if any(each.choices != first.choices for each in others):
            raise InputError("its rows now name different packs")
        if (first.measure, first.in_units) != (line.measure, line.in_units):
            raise InputError(f"it was counted by the {line.unit}, and would now be counted by the {first.unit}")
    except InputError as error:
        new = replace(line, fault=f"the catalogue has changed: {error}")
    else:
        validity = first.validity if line.requests else line.validity
        new = replace(line, choices=first.choices, name=first.name, validity=validity, fault=None)
    # Two levels are equal although a case holds other packs.
    return line if new == line and repr(new.choices) == repr(line.choices) else new


def _found_again(request: Request, line: OrderLine, source: OrderFormat, products: Products) -> OrderLine:
    """The request's line in today's catalogue. A pack size that was enrolled since does not put it in doubt."""
    try:
        return find_line(request, source, products)
    except InputError:
        return find_line(request, source, products, line.choices)


def _requests(line: OrderLine, products: Products) -> tuple[Request, ...]:
    """The line's requests. For one stored without them, a request that holds it to the name it was stored with."""
    if line.requests:
        return line.requests
    product_id, level = line.choices[0].product_id, line.choices[0].level
    if level:
        unit = "case" if level.inner else _UNIT_WORDS.get(level.kind, "pack")
    else:
        counted = (each.unit for each in products.levels(products.references_of(product_id)) if not each.measure)
        unit = line.measure or next(filter(None, counted), "tablet")
    identifiers = line.identifiers or (Identifier(Naming.PRODUCT_ID, product_id),)
    is_renamed = bool(products.references_of(product_id)) and not line.name.startswith(products.name(product_id))
    return (Request("", identifiers=identifiers, quantity=1, unit=unit, descriptions=(line.name,) * is_renamed),)
