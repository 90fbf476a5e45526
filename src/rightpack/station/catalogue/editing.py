"""Correcting a product: its names and numbers, its photos, and the marks on them."""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from rightpack.domain.catalogue import Area, Calibration, Reference, Standing
from rightpack.domain.errors import ConflictError, InputError
from rightpack.domain.people import Person
from rightpack.station.catalogue.catalogue_list import Listing, listing
from rightpack.station.catalogue.examine import Examiner, PhotoJob, job_for_stored, jobs_after_renaming
from rightpack.station.catalogue.overlaps import refuse_retired_codes
from rightpack.station.catalogue.products import chosen_in_use, draft_to_change, listed_ids, the_only
from rightpack.station.catalogue.saving import save
from rightpack.station.catalogue.standing import assess_product
from rightpack.store.catalogue.drafts import PackSize, ReferenceDraft
from rightpack.store.store import Store

MAX_MARKS = 50


@dataclass(frozen=True, slots=True)
class Correction:
    """New values for a product's fields. None leaves a field as it is. An empty text, an empty list or 0 erases it."""

    name: str | None = None
    printed_name: str | None = None
    gtin: str | None = None
    codes: Sequence[str] | None = None
    units_per_pack: int | None = None
    unit: str | None = None
    controlled: bool | None = None


class Editor:
    """One change to one product, which must be in use."""

    def __init__(
        self,
        store: Store,
        product_id: str,
        by: Person,
        calibration: Calibration | None,
        examine: Examiner,
        revision: int | None = None,
    ) -> None:
        self._store, self._by, self._calibration, self._examine = store, by, calibration, examine
        self._product = draft_to_change(store, product_id, by, revision)
        chosen_in_use(self._product, None)

    def correct(self, correction: Correction, reference_id: int | None, reason: str) -> None:
        """The numbers are those of one pack size. Where there are several, the reference says which."""
        product = self._product
        checked = listing(
            product.id,
            product.name if correction.name is None else correction.name,
            None,
            gtin=correction.gtin,
            codes=correction.codes or (),
            units_per_pack=correction.units_per_pack or None,
            printed_name=correction.printed_name,
            unit=correction.unit,
        )
        meant = chosen_in_use(product, reference_id)
        product.name = checked.name
        product.controlled = product.controlled if correction.controlled is None else correction.controlled
        if (correction.gtin, correction.codes, correction.units_per_pack, correction.unit) != (None,) * 4:
            size, *others = {each.pack_size for each in meant}
            if others:
                raise InputError(
                    f"{product.id} comes in several packs: choose one of the references {listed_ids(meant)}"
                )
            _correct_numbers(size, correction, checked)
            if not (size.all_codes or product.photos_of(size)):
                raise InputError("that pack has no photo, and would be left with no code: retire it instead")
            refuse_retired_codes(self._store, product)
        for each in meant if correction.printed_name is not None else ():
            each.printed_name = checked.printed_name
        for photo, job in jobs_after_renaming(self._store, product, self._calibration).items():
            photo.take_photo(self._examine(job))
        save(self._store, product, "product_edited", self._by, reason)

    def replace_photo(self, reference_id: int | None, data: bytes, file_name: str, reason: str) -> Reference:
        """Gives the new photo's reference.

        A photo that works stays in use until the new one confirms. One that is plainly no good is refused.
        """
        product, old = self._product, self._photo(reference_id)
        job = PhotoJob(data, file_name, product.name, old.kind, self._calibration, printed_name=old.printed_name)
        surveyed = self._examine(job)
        if same := next((each for each in product.photos if each.photo_sha256 == surveyed.photo.sha256), None):
            if same is not old:
                raise ConflictError(f"that is another of the photos of {product.id} already")
            return next(each for each in product.before if each.id == old.id)
        new = ReferenceDraft(old.pack_size, hashlib.sha256(data).hexdigest(), old.listed_kind)
        new.printed_name, new.replaces_id = old.printed_name, old.id
        new.take_photo(surveyed)
        product.references.append(new)
        if old.assessment.problem and old.replaces_id:  # it was itself waiting to replace one, and now gives way
            old.retire(self._by.name, reason, in_error=old.awaits_approval, replaced=True)
            new.replaces_id = old.replaces_id
        worked = not old.assessment.problem
        assess_product(product, self._by.name, reason)
        if worked and new.assessment.problem and new.assessment.standing is not Standing.UNSETTLED:
            raise ConflictError(
                f"it keeps its photo, since the new one would confirm nothing: {new.assessment.problem}"
            )
        return save(self._store, product, "photo_replaced", self._by, reason).of(new)

    def mark(self, reference_id: int, areas: Sequence[Area]) -> Reference:
        """The areas replace any earlier marks. With none, the areas found automatically apply again."""
        if len(areas) > MAX_MARKS:
            raise InputError(f"at most {MAX_MARKS} areas can be marked")
        if not all(math.isfinite(value) for area in areas for corner in area.corners for value in corner):
            raise InputError("a marked area's corners must be numbers")
        photo = self._photo(reference_id)
        job = job_for_stored(self._store, self._product, photo, self._calibration)
        photo.take_photo(self._examine(replace(job, marks=tuple(areas), marked_by=self._by.name)))
        return save(self._store, self._product, "reference_marked", self._by).of(photo)

    def _photo(self, reference_id: int | None) -> ReferenceDraft:
        photos = [each for each in chosen_in_use(self._product, reference_id) if each.survey]
        if not photos:
            raise ConflictError("that was enrolled by code alone, and has no photo")
        return the_only(photos, f"{self._product.id} has several photos")


def _correct_numbers(size: PackSize, correction: Correction, checked: Listing) -> None:
    """Applies the correction to a pack size.

    A new GTIN takes the place of a listed one. A code that was remembered goes only when it is erased.
    """
    if correction.codes is not None:
        size.added_codes = tuple(code for code in size.added_codes if code in (size.gtin, *checked.codes))
        size.codes = tuple(code for code in checked.codes if code not in size.added_codes)
    if checked.gtin:
        size.gtin = checked.gtin
    elif correction.gtin is not None and size.gtin:
        size.drop_codes([size.gtin])
    if correction.units_per_pack is not None:
        size.units_per_pack = checked.units_per_pack
    if correction.unit is not None:
        size.unit = checked.unit
