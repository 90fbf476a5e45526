"""What is odd about a reference, though it does not stop it from confirming."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from rightpack.codes.numbers import from_ndc, spelled_numbers
from rightpack.domain.catalogue import Reference

_MOST_NAMED = 3


class Overlaps:
    """The photos and barcode numbers of the references in use, by product."""

    def __init__(self, references: Iterable[Reference]) -> None:
        self._owners: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
        for reference in references:
            for key in _keys(reference) if reference.active else ():
                self._owners[key][reference.product_id] = reference.product_name

    def warnings(self, reference: Reference) -> Iterator[str]:
        for what, value in _keys(reference):
            owners = self._owners.get((what, value), {})
            others = (f"{name} ({key})" for key, name in owners.items() if key != reference.product_id)
            if named := " and ".join(name for name, _ in zip(others, range(_MOST_NAMED), strict=False)):
                if what == "photo":
                    yield f"the same photo belongs to {named}, so packs of both may be referred"
                else:
                    yield f"the {what.upper()} {value} belongs to {named} too, so that barcode confirms neither"
        units, printed = reference.units_per_pack, reference.pack_counts
        if units and printed and units not in printed:
            yield f"units_per_pack is {units}, but the photo shows a pack of {max(printed)}"


def _keys(reference: Reference) -> list[tuple[str, str]]:
    numbers = [(number.scheme, number.value) for code in reference.codes for number in spelled_numbers(code)[:1]]
    numbers += [("ndc", number.value) for code in reference.codes if not code.isdigit() for number in from_ndc(code)]
    keys = [("photo", reference.photo_sha256), ("gtin", reference.gtin), *numbers]
    return list(dict.fromkeys((what, value) for what, value in keys if value))
