"""Photos and codes that two products lay claim to."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import Self

from rightpack.codes.numbers import from_ndc, listed_numbers, product_codes, spelled_numbers
from rightpack.domain.catalogue import Reference
from rightpack.domain.errors import ConflictError
from rightpack.recognition.text.names import is_same_medicine
from rightpack.store.catalogue import index
from rightpack.store.catalogue.drafts import ProductDraft
from rightpack.store.catalogue.reading import read_products
from rightpack.store.store import Store

_MOST_NAMED = 3


class Overlaps:
    """The photos and barcode numbers of the references in use, by product."""

    def __init__(self, references: Iterable[Reference]) -> None:
        self._owners: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
        for reference in references:
            for key in _keys(reference) if reference.active else ():
                self._owners[key][reference.product_id] = reference.product_name

    @classmethod
    def around(cls, store: Store, references: Collection[Reference]) -> Self:
        """The overlaps among these references, as given, and the stored products that share something with them."""
        with store.read() as connection:
            others = index.products_sharing_with(connection, references) - {each.product_id for each in references}
            return cls([*read_products(connection, others), *references])

    def warnings(self, reference: Reference) -> Iterator[str]:
        for what, value in _keys(reference):
            owners = self._owners.get((what, value), {})
            others = (f"{name} ({key})" for key, name in owners.items() if key != reference.product_id)
            if named := " and ".join(name for name, _ in zip(others, range(_MOST_NAMED), strict=False)):
                if what == "photo":
                    yield f"the same photo belongs to {named}, so packs of both may be referred"
                else:
                    yield f"the {what.upper()} {value} belongs to {named} too, so that barcode confirms neither"


def refuse_retired_codes(store: Store, product: ProductDraft, was_scanned: bool = False) -> None:
    """Refuses a new code that was a retired product's.

    Packs of a retired medicine may still be on the shelf, so its barcode must not come to confirm another.

    A code of no known scheme counts only if it `was_scanned`: in a list it may be a clinical code, which many share.
    """
    known = {number for each in product.before if each.active for number in product_codes(each)}
    numbers = {number for size in product.pack_sizes for code in size.all_codes for number in listed_numbers(code)}
    new = {number for number in numbers - known if was_scanned or number.scheme != "other"}
    if not new:
        return
    with store.database.connect() as connection:
        owners = index.products_numbered(connection, new) - {product.id}
        theirs = read_products(connection, owners) if owners else []
    new.difference_update(number for each in theirs if each.active for number in product_codes(each))
    for other in theirs:
        shared = new.intersection(product_codes(other))
        if shared and not other.in_error and not is_same_medicine(other.product_name, product.name):
            raise ConflictError(
                f"the code {max(number.value for number in shared)} is that of a retired pack of {other.product_name} "
                f"({other.product_id}). If it never was that product's, mark that one as entered in error first"
            )


def _keys(reference: Reference) -> list[tuple[str, str]]:
    numbers = [(number.scheme, number.value) for code in reference.codes for number in spelled_numbers(code)[:1]]
    numbers += [("ndc", number.value) for code in reference.codes if not code.isdigit() for number in from_ndc(code)]
    keys = [("photo", reference.photo_sha256), ("gtin", reference.gtin), *numbers]
    return list(dict.fromkeys((what, value) for what, value in keys if value))
