"""Substitutes that the catalogue lacks. For recalls, each has an id that holds its name and its barcode's number."""

import re
from collections.abc import Iterable

from rightpack.codes.numbers import product_codes
from rightpack.domain.catalogue import Reference
from rightpack.domain.codes import ProductCode
from rightpack.orders.products import Products

UNLISTED = "unlisted"  # in a check, in place of a product's id
_SCHEMES = ("gtin", "pzn", "ppn", "aic")
_ID = re.compile(rf"{UNLISTED}: (?P<name>.+?)(?: \[(?P<code>[A-Z]{{3,4}} \w+)\])?")


def unlisted_id(name: str, numbers: Iterable[ProductCode]) -> str:
    codes = (f" [{each.scheme.upper()} {each.value}]" for each in numbers if each.scheme in _SCHEMES)
    return f"{UNLISTED}: {name}{next(codes, '')}"


def is_unlisted(product_id: str) -> bool:
    return bool(_ID.fullmatch(product_id))


def as_references(product_ids: Iterable[str]) -> list[Reference]:
    """The unlisted ones among them, as if they were enrolled by their codes."""
    return [
        Reference(-place, found[0], found["name"], None, None, None, codes=tuple(filter(None, [found["code"]])))
        for place, found in enumerate(filter(None, map(_ID.fullmatch, product_ids)), start=1)
    ]


def enrolled_as(product_id: str, products: Products) -> set[str]:
    """The products that have since been enrolled with an unlisted one's number. Their recalls are its own too."""
    return {each.product_id for own in as_references([product_id]) for each in products.numbered(product_codes(own))}
