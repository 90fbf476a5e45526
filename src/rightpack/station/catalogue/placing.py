"""Which pack size each row of a list is about. A row changes only what it says."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from rightpack.domain.catalogue import Kind
from rightpack.domain.errors import InputError
from rightpack.station.catalogue.catalogue_list import Listing
from rightpack.station.catalogue.contradictions import fits_printed_count, is_misfiled
from rightpack.store.catalogue.drafts import PackSize, ProductDraft, ReferenceDraft

_UNCLEAR = "it is not clear which of the product's packs this row is about: give its image or gtin"


@dataclass(frozen=True, slots=True, eq=False)
class _Claim:
    """What one row says of its pack size."""

    listed: Listing
    photo: ReferenceDraft | None
    kind: Kind | None
    gtin: str | None
    units_per_pack: int | None
    unit: str | None

    @property
    def printed_counts(self) -> frozenset[int]:
        return _printed_counts([self.photo] if self.photo else [])

    def differs_from(self, other: "_Claim") -> bool:
        """Whether the two rows may well be about two pack sizes."""
        if _conflict(self, other):
            return True
        if self.gtin or other.gtin:
            return False
        codes = _digits(self.listed.codes), _digits(other.listed.codes)
        return _disjoint(*codes) or _disjoint(self.printed_counts, other.printed_counts)


class Placer:
    """Places the rows of one product, whose photos have been examined."""

    def __init__(self, product: ProductDraft, rows: Mapping[Listing, ReferenceDraft | None], add_only: bool) -> None:
        self._product, self._add_only = product, add_only
        self._sizes = [size for size in product.pack_sizes if size.id]
        self._claims = {
            each: _Claim(each, photo, photo.kind if photo else each.kind, each.gtin, each.units_per_pack, each.unit)
            for each, photo in rows.items()
        }
        self._said: dict[PackSize, list[_Claim]] = {}
        self._earlier_codes = {size: size.codes for size in self._sizes}

    def in_order(self) -> list[Listing]:
        """Rows that agree with what is stored come before corrections, and those that say much before the others."""

        def rank(claim: _Claim) -> tuple[int, ...]:
            own = claim.photo.pack_size if claim.photo and claim.photo.id else None
            corrects = own is not None and _conflict(claim, own)
            is_bare = not (claim.photo or claim.gtin or claim.listed.codes)
            return is_bare, not claim.photo, not own, corrects, _facts(claim).count(None) - bool(claim.listed.codes)

        return [claim.listed for claim in sorted(self._claims.values(), key=rank)]

    def place(self, listed: Listing) -> list[ReferenceDraft]:
        """Gives the references that the row is about. Raises InputError, having changed nothing, if that is unclear."""
        claim = self._claims[listed]
        if claim.photo:
            size = self._size_of_photo(claim, claim.photo)
            self._apply(claim, size)
            self._move(claim.photo, size)
            return [claim.photo]
        sizes = self._sizes_of_code(claim) if listed.gtin or listed.codes else self._sizes_of_bare_row(claim)
        for size in sizes:
            self._apply(claim, size)
            if size not in self._product.pack_sizes:
                draft = ReferenceDraft(size, from_list=listed.row is not None, printed_name=listed.printed_name)
                self._product.references.append(draft)
        return [each for each in self._product.active if each.pack_size in sizes]

    def _size_of_photo(self, claim: _Claim, photo: ReferenceDraft) -> PackSize:
        own = photo.pack_size if photo.id else None
        numbered = [size for size in self._sizes if claim.gtin in size.all_codes and size.kind in (None, claim.kind)]
        if own and own not in numbered:  # where the units differ, the GTIN was the slip
            units = claim.units_per_pack or own.units_per_pack
            numbered = [size for size in numbered if not _differ(size.units_per_pack, units)]
        if numbered:
            return own if own and own in numbered else numbered[0]
        if own:
            others = [each for each in self._product.photos_of(own) if each is not photo]
            if not self._was_said_otherwise(claim, own) and all(each.kind is claim.kind for each in others):
                return own
        return self._only_fitting(claim, [size for size in self._sizes if size is not own]) or PackSize()

    def _sizes_of_code(self, claim: _Claim) -> list[PackSize]:
        listed = claim.listed
        of_kind = [size for size in self._sizes if not _differ(size.kind, claim.kind)]
        if known := [size for size in of_kind if has_code(size, listed)]:
            return self._among_known(claim, known)
        whatever_gtin = [size for size in of_kind if not _conflict(replace(claim, gtin=None), size)]
        if listed.row is None:  # a person has said which pack the code was seen on
            same = [size for size in whatever_gtin if _facts(size)[::2] == _facts(claim)[::2] != (None, None)]
            if len(same) == 1:
                return same
        if size := self._only_fitting(claim, of_kind):
            return [size]
        corrects_gtin = claim.gtin and len(self._claims) == 1 and not self._add_only and len(whatever_gtin) == 1
        return whatever_gtin if corrects_gtin else [PackSize()]

    def _among_known(self, claim: _Claim, known: list[PackSize]) -> list[PackSize]:
        """The pack sizes that the row means, of those that have its code.

        Several may share a clinical or in-house one.
        """
        known = [size for size in known if claim.gtin and claim.gtin in size.all_codes] or known
        fitting = [size for size in known if not _differ(size.units_per_pack, claim.units_per_pack)]
        if len(fitting) > 1 and (claim.gtin or claim.units_per_pack or claim.unit):
            return self._with_its_units(claim, fitting)
        if fitting:
            return fitting
        size, given = known[0], {claim.gtin or "", *claim.listed.codes}
        if len(known) == 1 and claim.gtin and claim.gtin == size.gtin:
            return known
        if len(known) == 1 and size not in self._said:
            if given.isdisjoint(size.added_codes) or given.issuperset(size.all_codes):
                return known
            size.drop_codes(given.intersection(size.added_codes))  # it was taken for this pack's, and is another's
        return [PackSize()]

    def _sizes_of_bare_row(self, claim: _Claim) -> list[PackSize]:
        if not self._sizes:
            raise InputError("image is empty, and there is no gtin or code to know the product by")
        sizes = [size for size in self._sizes if not _differ(size.kind, claim.kind)]
        if len(sizes) != 1 and (claim.units_per_pack or claim.unit or not sizes):
            return self._with_its_units(claim, sizes)
        return sizes

    @staticmethod
    def _with_its_units(claim: _Claim, sizes: Sequence[PackSize]) -> list[PackSize]:
        if same := [size for size in sizes if size.units_per_pack == claim.units_per_pack]:
            return same
        raise InputError(_UNCLEAR)

    def _only_fitting(self, claim: _Claim, sizes: Iterable[PackSize]) -> PackSize | None:
        """The pack size that the row must be about. None if it may be about two, or two rows may be about it."""
        fitting = [size for size in sizes if self._fits(claim, size)]
        if same := [size for size in fitting if claim.units_per_pack and size.units_per_pack == claim.units_per_pack]:
            return same[0] if len(same) == 1 else None
        if len(fitting) > 1:
            fitting = [size for size in fitting if _facts(size) == _facts(claim)]
        rivals = [other for other in self._claims.values() if claim.differs_from(other)]
        is_contested = any(self._fits(other, size) for other in rivals for size in fitting)
        return fitting[0] if len(fitting) == 1 and not is_contested else None

    def _fits(self, claim: _Claim, size: PackSize) -> bool:
        def counts(units: int | None, printed: frozenset[int]) -> frozenset[int]:
            return frozenset([units]) if units else printed

        placed = (each for each in self._product.photos_of(size) if each is not claim.photo)
        ours = counts(claim.units_per_pack, claim.printed_counts)
        return not _conflict(claim, size) and not _disjoint(ours, counts(size.units_per_pack, _printed_counts(placed)))

    def _was_said_otherwise(self, claim: _Claim, size: PackSize) -> _Claim | None:
        return next((earlier for earlier in self._said.get(size, ()) if _conflict(earlier, claim)), None)

    def _apply(self, claim: _Claim, size: PackSize) -> None:
        by_hand = claim.listed.row is None
        is_further_gtin = claim.gtin in (*size.codes, *size.added_codes) or (by_hand and not claim.photo and size.id)
        stated = replace(claim, gtin=None) if is_further_gtin else claim
        if earlier := self._was_said_otherwise(stated, size):
            raise InputError(f"it is the pack of row {earlier.listed.row}, but with another kind, GTIN, size or unit")
        if by_hand and not (claim.photo and claim.photo.id) and _differ(size.units_per_pack, claim.units_per_pack):
            raise InputError(f"the pack with that code holds {size.units_per_pack}: correct that first, if it is wrong")
        self._apply_codes(claim, size)
        if is_further_gtin and claim.gtin and claim.gtin not in size.all_codes:
            size.added_codes += (claim.gtin,)
        size.gtin = stated.gtin or size.gtin or claim.gtin
        size.kind = claim.kind or size.kind
        size.units_per_pack = claim.units_per_pack or size.units_per_pack
        size.unit = claim.unit or size.unit
        self._said.setdefault(size, []).append(stated)
        if size not in self._sizes:
            self._sizes.append(size)

    def _apply_codes(self, claim: _Claim, size: PackSize) -> None:
        """Adds the row's codes.

        They replace the listed ones only if it surely names the pack, or no more is known of it.
        """
        listed, added = claim.listed, _digits(size.added_codes)
        codes = [code for code in listed.codes if code.lstrip("0") not in added]
        if claim.photo:
            names_it = bool(claim.photo.id or not size.id or not _disjoint(_digits(codes), _digits(size.codes)))
        else:
            is_codes_only = not (size.gtin or claim.gtin or self._product.photos_of(size))
            names_it = is_codes_only or claim.gtin in size.all_codes or not size.id
        is_adding = size.id and (listed.row is None or (self._add_only and not has_code(size, listed)))
        if codes and names_it and not is_adding:
            earlier = self._earlier_codes.get(size, ())
            said = (code for each in self._said.get(size, ()) for code in each.listed.codes)
            bare = (code for each in self._claims if not (each.image or each.gtin) for code in each.codes)
            kept = _digits([*codes, *said, *bare])  # a code that is enrolled with its leading zeros keeps them
            known = [code for code in earlier if code.lstrip("0") in kept]
            others = [code for code in (*size.codes, *codes) if code.lstrip("0") in kept and code not in _digits(known)]
            size.codes = tuple(dict.fromkeys(known + others))
        else:
            size.added_codes += tuple(code for code in codes if code.lstrip("0") not in _digits(size.codes))

    def _move(self, photo: ReferenceDraft, size: PackSize) -> None:
        """Moves a photo to that pack size.

        The last one to leave a size takes its codes, units and retired references along.
        """
        former, photo.pack_size = photo.pack_size, size
        if photo not in self._product.references:
            self._product.references.append(photo)
        if former is size or not former.id or self._product.photos_of(former) or former in self._said:
            return
        size.added_codes += tuple(code for code in (*former.codes, *former.added_codes) if code not in size.all_codes)
        size.units_per_pack, size.unit = size.units_per_pack or former.units_per_pack, size.unit or former.unit
        for each in self._product.references:
            each.pack_size = size if each.pack_size is former else each.pack_size
        self._sizes.remove(former)


def has_code(size: PackSize, listed: Listing) -> bool:
    if listed.gtin and (size.gtin or listed.gtin in size.all_codes):
        return listed.gtin in size.all_codes
    return not _digits(size.all_codes).isdisjoint(_digits(listed.codes))


def _facts(about: _Claim | PackSize) -> tuple[Kind | None, str | None, int | None, str | None]:
    return about.kind, about.gtin, about.units_per_pack, about.unit


def _conflict(first: _Claim, second: _Claim | PackSize) -> bool:
    return any(map(_differ, _facts(first), _facts(second)))


def _differ(first: object, second: object) -> bool:
    return first is not None and second is not None and first != second


def _disjoint(first: frozenset[object], second: frozenset[object]) -> bool:
    return bool(first and second) and first.isdisjoint(second)


def _printed_counts(photos: Iterable[ReferenceDraft]) -> frozenset[int]:
    """What their print may give as the whole pack's count: 28 for "2 x 14 tablets"."""
    printed = (each.survey.pack_counts for each in photos if each.survey and not is_misfiled(each))
    return frozenset(count for counts in printed for count in counts if fits_printed_count(count, None, counts))


def _digits(codes: Iterable[str]) -> frozenset[str]:
    """The codes without the leading zeros that a spreadsheet may have dropped."""
    return frozenset(code.lstrip("0") for code in codes)
