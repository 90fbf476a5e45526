"""The catalogue as orders see it: products, their packaging levels, and the numbers that name them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TypeVar

from rightpack.codes.numbers import (
    from_gtin,
    listed_numbers,
    normalise_gtin,
    other_number,
    product_codes,
    refuse_rounded_number,
)
from rightpack.domain.catalogue import Kind, Reference
from rightpack.domain.codes import ProductCode
from rightpack.domain.errors import InputError, NotFoundError
from rightpack.orders.coding_systems import system_label
from rightpack.orders.model import Identifier, Identity, Level, Naming
from rightpack.orders.units import unit_name
from rightpack.orders.wording import leading_word

_Key = TypeVar("_Key")


class Products:
    """An index of the active references, or of all that were ever right. It is never changed once built."""

    def __init__(self, references: Iterable[Reference], with_retired: bool = False) -> None:
        self._with_retired = with_retired
        self._by_id: dict[int, Reference] = {}
        self._by_product: dict[str, Sequence[Reference]] = {}
        self._by_number: dict[ProductCode, Sequence[Reference]] = {}
        self._retired: dict[str, Sequence[Reference]] = {}  # by product id
        self.controlled = frozenset[str]()
        self.newest_reference_id = 0
        self._take(list(references))

    def updated(self, changed: Sequence[Reference]) -> "Products":
        """A new index, in which these references stand in place of their earlier states."""
        new = Products((), self._with_retired)
        new._by_id, new._by_product, new._by_number = (
            self._by_id.copy(),
            self._by_product.copy(),
            self._by_number.copy(),
        )
        new.controlled, new._retired = self.controlled, self._retired.copy()
        new.newest_reference_id = self.newest_reference_id
        new._take(changed)
        return new

    def _take(self, changed: Sequence[Reference]) -> None:
        ids = {each.id for each in changed}
        self.newest_reference_id = max(ids | {self.newest_reference_id})
        earlier = [self._by_id.pop(number) for number in ids.intersection(self._by_id)]
        kept = [each for each in changed if each.active or (self._with_retired and not each.in_error)]
        self._by_id.update((each.id, each) for each in kept)
        _regroup(self._by_product, lambda each: [each.product_id], earlier, kept)
        _regroup(self._by_number, product_codes, earlier, kept)
        for each in changed:
            if each.product_id in self._retired or not each.active:
                fellows = [other for other in self._retired.get(each.product_id, ()) if other.id != each.id]
                self._retired[each.product_id] = fellows + [each] * (not (each.active or each.in_error))
        others = self.controlled.difference(each.product_id for each in changed)
        self.controlled = others.union(each.product_id for each in changed if each.controlled)

    @property
    def references(self) -> Iterable[Reference]:
        return self._by_id.values()

    def reference(self, reference_id: int | None) -> Reference | None:
        return None if reference_id is None else self._by_id.get(reference_id)

    def references_after(self, reference_id: int) -> list[Reference]:
        """Those that were enrolled later, oldest first."""
        later = range(reference_id + 1, self.newest_reference_id + 1)
        return [self._by_id[each] for each in later if each in self._by_id]

    def references_of(self, product_id: str) -> Sequence[Reference]:
        return self._by_product.get(product_id, ())

    def numbered(self, numbers: Iterable[ProductCode]) -> list[Reference]:
        return [reference for number in numbers for reference in self._by_number.get(number, ())]

    def name(self, product_id: str) -> str:
        return self.references_of(product_id)[0].product_name

    def names(self, product_id: str) -> list[str]:
        """Its name, those on its packs, and any of its codes that is words, such as an ingredient or another brand."""
        references = self.references_of(product_id)
        worded = (code for each in references for code in each.codes if not any(map(str.isdigit, code)))
        return list(
            dict.fromkeys([self.name(product_id), *filter(None, (r.printed_name for r in references)), *worded])
        )

    @cached_property
    def leading_words(self) -> set[str]:
        return set(filter(None, (leading_word(self.name(product_id)) for product_id in self._by_product)))

    def find(self, identifier: Identifier) -> Sequence[Reference]:
        """The references that an identifier names; none if the catalogue does not know it."""
        refuse_rounded_number(identifier.value)
        if identifier.naming is Naming.PRODUCT_ID:
            return self.references_of(identifier.value)
        if identifier.naming is Naming.GTIN:
            return self.numbered(from_gtin(normalise_gtin(identifier.value)))
        if identifier.naming in (Naming.CONCEPT, Naming.FOREIGN):
            labelled = f"{system_label(identifier.system or '')} {identifier.value}"
            return self.numbered([other_number(identifier.value), *listed_numbers(labelled)])
        numbers = listed_numbers(identifier.value)
        by_code, by_id = self.numbered(numbers), self.references_of(identifier.value)
        if by_code and by_id and not any(reference in by_id for reference in by_code):
            raise InputError(f"{identifier.value} is the id of one product and a code of {by_code[0].product_id}")
        return by_code or by_id or self._without_leading_zeros(identifier.value)

    def packs_numbered(self, identifier: Identifier) -> list[Reference]:
        """Those that it names as the number of one pack size. An in-house or clinical code is no such number."""
        if identifier.naming in (Naming.PRODUCT_ID, Naming.CONCEPT):
            return []
        text = identifier.value
        if identifier.naming is Naming.FOREIGN:
            text = f"{system_label(identifier.system or '')} {text}"
        numbers = from_gtin(normalise_gtin(text)) if identifier.naming is Naming.GTIN else listed_numbers(text)
        found = self.numbered(number for number in numbers if number.scheme != "other")
        # A GTIN may hold a national number that the product's other packs carry too.
        return self.numbered(n for n in numbers if n.scheme == "gtin") or found or self._without_leading_zeros(text)

    def _without_leading_zeros(self, text: str) -> list[Reference]:
        """The references whose GTIN this is, less its zeros.

        Only a check digit makes a shortened number safe to trust.
        """
        return self.numbered(from_gtin(text)) if len(text) >= 9 else []

    def level_of(self, reference: Reference) -> Level:
        level = _own_level(reference)
        inner = {
            _own_level(other)
            for other in self.references_of(reference.product_id)
            if _is_grouping_of(reference.gtin, other.gtin)
        }
        fitting = [each for each in inner if _may_hold(level, each)]
        return replace(level, inner=max(fitting, key=lambda each: each.units_per_pack or 0, default=None))

    def levels(self, references: Iterable[Reference]) -> list[Level]:
        return list(dict.fromkeys(map(self.level_of, references)))

    def is_retired(self, product_id: str, level: Level) -> bool:
        """Whether that pack size was retired, and not merely corrected."""
        retired = map(_own_level, self._retired.get(product_id, ()))
        return level in retired and level not in self.levels(self.references_of(product_id))

    def identity(self, product_id: str, kind: Kind | None = None, units_per_pack: int | None = None) -> Identity:
        """The product that a person names. Kind and size choose among several levels."""
        levels = self.levels(self.references_of(product_id))
        if not levels:
            raise NotFoundError(f"the catalogue has no product {product_id}")
        fitting = [
            level for level in levels if kind in (None, level.kind) and units_per_pack in (None, level.units_per_pack)
        ]
        fitting = [level for level in fitting if not level.inner] or fitting  # a case only where its size is given
        if len(fitting) != 1:
            raise InputError(f"say which pack of {product_id} it is: {' or '.join(map(str, levels))}")
        return Identity(product_id, self.name(product_id), fitting[0])


def _regroup(
    groups: dict[_Key, Sequence[Reference]],
    keys_of: Callable[[Reference], Iterable[_Key]],
    earlier: Sequence[Reference],
    later: Sequence[Reference],
) -> None:
    """Replaces the groups that change, by id, and alters none: an earlier index shares them."""
    gone = {each.id for each in earlier}
    added = defaultdict[_Key, list[Reference]](list, {key: [] for each in earlier for key in keys_of(each)})
    for reference in later:
        for key in keys_of(reference):
            added[key].append(reference)
    for key, group in added.items():
        if staying := [each for each in groups.pop(key, ()) if each.id not in gone]:
            group = sorted(staying + group, key=lambda each: each.id)
        if group:
            groups[key] = group


def _own_level(reference: Reference) -> Level:
    """The reference's level. A number of units that a photo contradicts is left out until a pharmacist settles it."""
    units_per_pack = None if reference.count_disputed else reference.units_per_pack
    return Level(reference.kind, units_per_pack, unit_name(reference.unit) if reference.unit else None)


def _is_grouping_of(outer: str | None, inner: str | None) -> bool:
    """Whether `outer` is the GTIN of a grouping of `inner`: its digits behind an indicator from 1 to 8."""
    return outer is not None and inner is not None and outer[0] in "12345678" and outer[1:13] == inner[1:13]


def _may_hold(case: Level, pack: Level) -> bool:
    """Whether one level may be a case of the other. A carton of sheets is none: it fills no order for sheets."""
    if case.kind in (Kind.BLISTER, Kind.BOTTLE) or pack.kind is Kind.BLISTER or case.measure != pack.measure:
        return False
    outer, inner = case.units_per_pack or 0, pack.units_per_pack or 0
    return 0 < inner < outer and outer % inner == 0
