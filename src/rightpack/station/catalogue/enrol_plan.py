"""Comparing a product's rows with what is enrolled: which may be taken, and which photos must be examined."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from rightpack.domain.catalogue import Calibration
from rightpack.domain.errors import InputError
from rightpack.imaging.clean import clean_photo
from rightpack.imaging.read import read_image_file
from rightpack.recognition.text.names import is_same_medicine
from rightpack.station.catalogue.catalogue_list import Listing, RowFault
from rightpack.station.catalogue.examine import PhotoJob, job_for_stored, jobs_after_renaming
from rightpack.station.catalogue.placing import has_code
from rightpack.station.catalogue.retiring import retirement_note
from rightpack.store.catalogue.drafts import PackSize, ProductDraft, ReferenceDraft, load_draft
from rightpack.store.store import Store


@dataclass(slots=True)
class Plan:
    product: ProductDraft
    rows: dict[Listing, ReferenceDraft | None] = field(default_factory=dict)  # those that are taken, with their photos
    jobs: dict[ReferenceDraft, PhotoJob] = field(default_factory=dict)
    refused: list[RowFault] = field(default_factory=list)
    held: list[RowFault] = field(default_factory=list)
    warnings: list[RowFault] = field(default_factory=list)

    def faults(self, cause: str) -> list[RowFault]:
        """The same cause for each row that was taken."""
        return [RowFault(each.row, self.product.id, cause) for each in self.rows]


class _RetiredError(InputError):
    """The row gives a photo or code that has been retired."""


@dataclass(frozen=True)
class Planner:
    store: Store
    calibration: Calibration | None
    resurvey: bool = False

    def plan(self, listings: Sequence[Listing]) -> Plan:
        first = listings[0]
        with self.store.read() as connection:
            product = load_draft(connection, first.product_id) or ProductDraft(first.product_id, first.name)
        plan = Plan(product)
        for cause, rows in (
            (_why_left_out(product, first), plan.warnings),
            (self._why_held(product, first), plan.held),
        ):
            if cause:
                rows += [RowFault(each.row, product.id, cause) for each in listings]
                return plan
        product.name = first.name
        product.controlled = product.controlled if first.controlled is None else first.controlled
        for listed in sorted(listings, key=lambda each: each.image is None):
            try:
                plan.rows[listed] = self._take(listed, plan)
            except _RetiredError as error:
                plan.warnings.append(RowFault(listed.row, product.id, str(error)))
            except InputError as error:
                plan.refused.append(RowFault(listed.row, product.id, str(error)))
        for photo, job in plan.jobs.items():
            plan.jobs[photo] = replace(job, kind=photo.listed_kind, printed_name=photo.printed_name)
        if plan.rows:
            plan.jobs |= jobs_after_renaming(self.store, product, self.calibration)
            for photo in product.photos if self.resurvey else ():
                plan.jobs[photo] = job_for_stored(self.store, product, photo, self.calibration, measure_anew=True)
        return plan

    def _why_held(self, product: ProductDraft, listed: Listing) -> str:
        if not product.before:
            for product_id, name in self._ids_with_zeros.get(product.id, ()):
                if is_same_medicine(name, listed.name):
                    return f"this looks like {product_id} without its leading zeros: format the column as text"
            return ""
        if is_same_medicine(product.name, listed.name) or all(each.in_error for each in product.before):
            return ""
        return (
            f"{product.id} is enrolled as {product.name!r}, and {listed.name!r} may be another medicine or strength. "
            "Give a new product its own id, or edit this one's name if it was wrong"
        )

    @cached_property
    def _ids_with_zeros(self) -> dict[str, list[tuple[str, str]]]:
        found: dict[str, list[tuple[str, str]]] = {}
        for product_id, name in self.store.catalogue.names(id_prefix="0"):
            found.setdefault(product_id.lstrip("0"), []).append((product_id, name))
        return found

    def _take(self, listed: Listing, plan: Plan) -> ReferenceDraft | None:
        """Gives the row's photo, if it has one, with the kind and printed name that it is to be examined for."""
        product = plan.product
        if listed.image is None:
            coded = [each for each in product.references if has_code(each.pack_size, listed)]
            in_use = [each for each in coded if each.active]
            if not in_use:
                _refuse_retired([each for each in coded if not each.survey and not each.replaced], listed)
            for each in in_use or (() if listed.gtin or listed.codes else product.active):
                each.printed_name = listed.printed_name or each.printed_name
            return None
        photo = self._photo(listed, listed.image, plan)
        earlier = next((row for row, its_photo in plan.rows.items() if its_photo is photo), None)
        if earlier and replace(earlier, row=listed.row, image=listed.image, name=listed.name) != listed:
            raise InputError(f"it repeats row {earlier.row}, but says something else of that photo")
        photo.listed_kind = photo.listed_kind if listed.kind in (None, photo.kind) else listed.kind
        photo.printed_name = listed.printed_name or photo.printed_name
        return photo

    def _photo(self, listed: Listing, image: Path | bytes, plan: Plan) -> ReferenceDraft:
        product = plan.product
        data, file_name = (read_image_file(image), str(image)) if isinstance(image, Path) else (image, "the photo")
        file_sha256 = hashlib.sha256(data).hexdigest()
        matches = [each for each in product.references if each.file_sha256 == file_sha256]
        if product.before and not matches:  # perhaps only the file's metadata has changed
            photo_sha256 = clean_photo(data, file_name).sha256
            matches = [each for each in product.references if each.photo_sha256 == photo_sha256]
        if in_use := next((each for each in matches if each.active), None):
            return in_use
        _refuse_retired(matches, listed)
        printed_names = {each.printed_name for each in product.active if each.id}
        printed_name = printed_names.pop() if len(printed_names) == 1 else None  # what all its other packs go by
        photo = ReferenceDraft(PackSize(), file_sha256, from_list=listed.row is not None, printed_name=printed_name)
        product.references.append(photo)
        plan.jobs[photo] = PhotoJob(data, file_name, product.name, listed.kind, self.calibration)
        return photo


def _why_left_out(product: ProductDraft, listed: Listing) -> str:
    """Why a retired product may not be enrolled again, or "".

    A list may only bring a new photo where all earlier ones were wrong.
    """
    before = product.before
    if not before or any(each.active for each in before):
        return ""
    as_a_whole = [each for each in before if each.retirement and each.retirement.of_product]
    if listed.row is None and all(each.in_error for each in as_a_whole):
        return ""
    if not as_a_whole and all(each.in_error for each in before):
        return ""
    last = max(before, key=lambda each: each.revision)
    return f"the product was {retirement_note(last)}, and stays so until it is restored"


def _refuse_retired(matches: Sequence[ReferenceDraft], listed: Listing) -> None:
    """Refuses a list's row that gives a retired photo or code, as the list may only have been left as it was.

    A person who enrols it again by itself means to.
    """
    if matches and listed.row is not None:
        what = "photo" if listed.image else "code"
        raise _RetiredError(f"this {what} was {retirement_note(matches[-1])}, and stays so until it is restored")
