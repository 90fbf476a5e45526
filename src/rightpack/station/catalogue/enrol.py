"""Enrolment. Each product is saved whole, in one transaction, so a run that is cut short is simply run again."""

import hashlib
from collections import Counter, deque
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import BrokenExecutor, Future
from dataclasses import dataclass, field, replace

from rightpack.domain.catalogue import Calibration, Reference, Survey
from rightpack.domain.errors import ConflictError, InputError, RightpackError
from rightpack.domain.people import Person, Role
from rightpack.station.catalogue.catalogue_list import CatalogueList, Listing, RowFault
from rightpack.station.catalogue.contradictions import is_misfiled
from rightpack.station.catalogue.enrol_plan import Plan, Planner
from rightpack.station.catalogue.enrol_report import Change, EnrolmentReport, describe_changes, describe_new
from rightpack.station.catalogue.examine import Examiner, PhotoJob, examine_photo, worker_count, worker_pool
from rightpack.station.catalogue.overlaps import Overlaps, refuse_retired_codes
from rightpack.station.catalogue.placing import Placer
from rightpack.station.catalogue.saving import Saved, save
from rightpack.store.catalogue.drafts import ProductDraft, ReferenceDraft, SurveyedPhoto
from rightpack.store.store import Store

__all__ = ["Enrolment", "EnrolmentReport", "Progress", "Surveys"]

Progress = Callable[[int, int], None]
"""Is told the rows done and the rows in all."""

Surveys = dict[PhotoJob, Survey]
"""What a dry run found on each photo, so that the real run need not read it again."""

_PHOTOS_AHEAD_PER_WORKER = 3
_Examinations = Mapping[ReferenceDraft, Future[SurveyedPhoto]]


@dataclass(slots=True)
class Enrolment:
    """One run of enrolling, for a list or a single photo."""

    store: Store
    by: Person
    calibration: Calibration | None = None
    keep_unlisted: bool = False
    resurvey: bool = False
    examine: Examiner = examine_photo
    dry_run: bool = False
    surveys: Surveys | None = None
    _counts: Counter[str] = field(default_factory=Counter, init=False)
    _changes: list[Change] = field(default_factory=list, init=False)
    _enrolled: list[tuple[int | None, Reference]] = field(default_factory=list, init=False)  # with its row
    _products: dict[str, Sequence[Reference]] = field(default_factory=dict, init=False)
    _retired: list[Reference] = field(default_factory=list, init=False)
    _refused: list[RowFault] = field(default_factory=list, init=False)
    _held: list[RowFault] = field(default_factory=list, init=False)
    _warnings: list[RowFault] = field(default_factory=list, init=False)

    def of_list(
        self, listed: CatalogueList, progress: Progress | None = None, workers: int | None = None
    ) -> EnrolmentReport:
        self._run(listed, progress, workers)
        return self._report(listed)

    def of_one(self, listed: Listing) -> Reference:
        """Adds to a product, and never renames it: a mistyped id must not put a photo under another product."""
        active = [each for each in self.store.catalogue.references_of(listed.product_id) if each.active]
        if active and active[0].product_name.casefold() != listed.name.casefold():
            raise ConflictError(f"{listed.product_id} is enrolled as {active[0].product_name!r}, not {listed.name!r}")
        if listed.image is None and not (listed.gtin or listed.codes):
            raise InputError("there is no photo, and no gtin or code to know the product by")
        self.keep_unlisted = True
        self._run(CatalogueList([[replace(listed, name=active[0].product_name) if active else listed]]))
        if self._refused:
            raise InputError(self._refused[0].cause)
        if not self._enrolled:
            raise ConflictError([*self._held, *self._warnings][0].cause)
        return self._enrolled[0][1]

    def _run(self, listed: CatalogueList, progress: Progress | None = None, workers: int | None = None) -> None:
        self.by.require(Role.PHARMACIST, "change the catalogue")
        self._refused += listed.faults
        with_bad_rows = {fault.product_id for fault in listed.faults}
        done, total = 0, sum(map(len, listed.products))
        if progress:
            progress(done, total)
        try:
            for rows, plan, examinations in self._examined(listed.products, worker_count(total, workers)):
                self._save(plan, examinations, keep=self.keep_unlisted or plan.product.id in with_bad_rows)
                self._refused += plan.refused
                self._held += plan.held
                self._warnings += plan.warnings
                done += rows
                if progress:
                    progress(done, total)
        except BrokenExecutor:
            raise RightpackError(
                f"a worker process died after {done} of {total} rows, perhaps for lack of memory. "
                "Enrol again, with fewer workers, to go on from there"
            ) from None

    def _examined(
        self, products: Sequence[Sequence[Listing]], workers: int
    ) -> Iterator[tuple[int, Plan, _Examinations]]:
        """Plans in the list's order, with the workers kept a few photos ahead."""
        planner = Planner(self.store, self.calibration, self.resurvey)
        waiting: deque[tuple[int, Plan, _Examinations]] = deque()
        with worker_pool(workers) as pool:
            for listings in products:
                plan = planner.plan(listings)
                jobs = {photo: self._with_known_survey(job) for photo, job in plan.jobs.items()}
                waiting.append(
                    (len(listings), plan, {photo: pool.submit(self.examine, job) for photo, job in jobs.items()})
                )
                while sum(len(each) or 1 for _, _, each in waiting) > workers * _PHOTOS_AHEAD_PER_WORKER:
                    yield waiting.popleft()
            yield from waiting

    def _with_known_survey(self, job: PhotoJob) -> PhotoJob:
        return replace(job, survey=self.surveys.get(_survey_key(job))) if self.surveys else job

    def _save(self, plan: Plan, examinations: _Examinations, keep: bool) -> None:
        product = plan.product
        failed = [photo for photo, examination in examinations.items() if not self._take(photo, examination, plan)]
        plan.rows = {listed: photo for listed, photo in plan.rows.items() if photo not in failed}
        if any(photo.id for photo in failed):
            plan.refused += plan.faults("the product was left as it was: a stored photo could not be examined again")
            return
        row_of = _place_rows(plan, self.keep_unlisted)
        if not row_of:
            return
        if not (keep or plan.refused):  # a bad row may be the very one that names an older photo
            _replace_useless_photos(product, row_of)
        try:
            refuse_retired_codes(self.store, product, any(not (each.row or each.image) for each in plan.rows))
        except ConflictError as error:
            plan.held += plan.faults(str(error))
            return
        action = "product_updated" if product.before else "product_enrolled"
        try:
            self._note(product, row_of, save(self.store, product, action, self.by, dry_run=self.dry_run))
        except ConflictError as error:
            plan.refused += plan.faults(str(error))

    def _take(self, photo: ReferenceDraft, examination: Future[SurveyedPhoto], plan: Plan) -> bool:
        """Gives the draft its examined photo or, if that failed, the plan the cause."""
        job = plan.jobs[photo]
        try:
            surveyed = examination.result()
        except BrokenExecutor:
            raise
        except Exception as error:  # one odd photo must not stop a list of thousands
            known = isinstance(error, RightpackError)
            cause = str(error) if known else f"{job.file_name} could not be examined: {error!r}"
            row = next((listed.row for listed, its_photo in plan.rows.items() if its_photo is photo), None)
            plan.refused.append(RowFault(row, plan.product.id, cause, None if row else photo.id))
            return False
        if self.surveys is not None:
            self.surveys[_survey_key(job)] = surveyed.survey
        photo.take_photo(surveyed)
        return True

    def _note(self, product: ProductDraft, row_of: Mapping[ReferenceDraft, int | None], saved: Saved) -> None:
        def note(row: int | None, what: str) -> None:
            self._changes.append(Change(row, product.id, what))

        self._products[product.id] = saved.references
        before, first_row = {each.id: each for each in product.before}, next(iter(row_of.values()))
        if product.before and product.before[0].product_name != product.name:
            note(first_row, f"name changed from {product.before[0].product_name!r} to {product.name!r}")
        if product.controlled != any(each.controlled for each in product.before):
            note(
                first_row, "it is now a controlled drug" if product.controlled else "it is no longer a controlled drug"
            )
        told: set[tuple[int, str]] = set()  # a change of a pack size shows in each of its references
        for draft in dict.fromkeys([*row_of, *product.active]):
            reference, row = saved.of(draft), row_of.get(draft)
            was = before.get(reference.id)
            for what in describe_changes(was, reference) if was else [describe_new(reference)]:
                if not was or (reference.pack_size_id, what) not in told:
                    told.add((reference.pack_size_id, what))
                    note(row, what)
            if draft in row_of or reference != was:
                self._counts["added" if not was else "unchanged" if reference == was else "updated"] += 1
                self._enrolled.append((row, reference))
        for reference in saved.references:
            if not reference.active and reference.id in before and before[reference.id].active:
                self._retired.append(reference)
                note(None, "a photo that confirmed nothing is retired, as a new one takes its place")
        for warning in saved.warnings:
            note(None, warning)

    def _report(self, listed: CatalogueList) -> EnrolmentReport:
        overlaps = Overlaps.around(self.store, [each for references in self._products.values() for each in references])
        unusable, warnings = [], list(self._warnings)
        for row, reference in self._enrolled:
            warnings += [
                RowFault(row, reference.product_id, each, reference.id) for each in overlaps.warnings(reference)
            ]
            if reference.problem:
                unusable.append(RowFault(row, reference.product_id, reference.problem, reference.id))
        return EnrolmentReport(
            added=self._counts["added"],
            updated=self._counts["updated"],
            unchanged=self._counts["unchanged"],
            changes=tuple(self._changes),
            retired=tuple(self._retired),
            refused=_by_row(self._refused),
            held=_by_row(self._held),
            unusable=_by_row(unusable),
            warnings=_by_row(warnings),
            ignored_columns=tuple(listed.ignored_columns),
            dry_run=self.dry_run,
        )


def _place_rows(plan: Plan, add_only: bool) -> dict[ReferenceDraft, int | None]:
    """Gives each row its pack size, and each reference that a row is about the number of the first such row."""
    product, placer = plan.product, Placer(plan.product, plan.rows, add_only)
    product.references = [each for each in product.references if each.id]  # a new photo returns with its row
    row_of: dict[ReferenceDraft, int | None] = {}
    for listed in placer.in_order():
        try:
            row_of = dict.fromkeys(placer.place(listed), listed.row) | row_of
        except InputError as error:
            plan.refused.append(RowFault(listed.row, product.id, str(error)))
            del plan.rows[listed]
    in_list_order = sorted(row_of, key=lambda each: row_of[each] or 0)
    product.references.sort(key=lambda each: 0 if each.id else 1 + in_list_order.index(each))
    return {each: row_of[each] for each in in_list_order}


def _replace_useless_photos(product: ProductDraft, listed: Collection[ReferenceDraft]) -> None:
    """Lets new photos replace unlisted ones that were poor or misfiled. Any other may be another face of the pack."""
    for size in product.pack_sizes:
        photos = product.photos_of(size)
        unlisted = [each for each in photos if each.from_list and each not in listed]
        useless = [each for each in unlisted if is_misfiled(each) or not each.assessment.standing]
        for new, old in zip((each for each in photos if not each.id), useless, strict=False):
            new.replaces_id = old.id


def _by_row(faults: Iterable[RowFault]) -> tuple[RowFault, ...]:
    return tuple(sorted(faults, key=lambda fault: fault.row or 0))


def _survey_key(job: PhotoJob) -> PhotoJob:
    return replace(job, data=hashlib.sha256(job.data).digest())
