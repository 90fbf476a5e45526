"""Enrolment. Each product is saved whole, in one transaction, so a run that is cut short is simply run again."""

import hashlib
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import BrokenExecutor, Future
from dataclasses import dataclass, field, replace

from rightpack.domain.catalogue import Calibration, Reference, Survey
from rightpack.domain.errors import ConflictError, InputError, RightpackError
from rightpack.domain.people import Person, Role
from rightpack.station.catalogue.catalogue_list import CatalogueList, Listing, RowFault
from rightpack.station.catalogue.enrol_plan import Plan, Planner
from rightpack.station.catalogue.enrol_report import Change, EnrolmentReport, describe_changes, describe_new
from rightpack.station.catalogue.examine import Examiner, PhotoJob, examine_photo, worker_count, worker_pool
from rightpack.station.catalogue.overlaps import Overlaps
from rightpack.station.catalogue.replacement import replace_unlisted
from rightpack.station.catalogue.saving import Saved, save
from rightpack.station.catalogue.steps import Step
from rightpack.store.catalogue.changes import SurveyedPhoto
from rightpack.store.store import Store

__all__ = ["Enrolment", "EnrolmentReport", "Progress", "Surveys"]

Progress = Callable[[int, int], None]
"""Is told the rows done and the rows in all."""

Surveys = dict[PhotoJob, Survey]
"""What a dry run found on each photo, so that the real run need not read it again."""

_PHOTOS_AHEAD_PER_WORKER = 3
_Examinations = Mapping[Step, Future[SurveyedPhoto]]


@dataclass(slots=True)
class Enrolment:
    """One run."""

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
                self._save(plan, examinations, keep=self.keep_unlisted or plan.product_id in with_bad_rows)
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
        planner = Planner(self.store.catalogue, self.calibration, self.resurvey, self.keep_unlisted)
        waiting: deque[tuple[int, Plan, _Examinations]] = deque()
        with worker_pool(workers) as pool:
            for listings in products:
                plan = planner.plan(listings)
                jobs = {step: self._with_known_survey(step.job) for step in plan.steps if step.job}
                waiting.append(
                    (len(listings), plan, {step: pool.submit(self.examine, job) for step, job in jobs.items()})
                )
                while sum(len(each) or 1 for _, _, each in waiting) > workers * _PHOTOS_AHEAD_PER_WORKER:
                    yield waiting.popleft()
            yield from waiting

    def _with_known_survey(self, job: PhotoJob) -> PhotoJob:
        return replace(job, survey=self.surveys.get(_survey_key(job))) if self.surveys else job

    def _save(self, plan: Plan, examinations: _Examinations, keep: bool) -> None:
        failed = [step for step, examination in examinations.items() if not self._take(step, examination, plan)]
        plan.steps = [step for step in plan.steps if step not in failed]
        rows = [step.row for step in plan.steps if step.listed]
        if not rows:
            return
        if any(step.before and step.before.reference.product_name != plan.name for step in failed):
            cause = "the product was left as it was: one of its photos could not be examined under the new name"
            plan.refused += [RowFault(row, plan.product_id, cause) for row in rows]
            return
        # A bad row may be the very one that names an older photo, so then nothing is retired.
        retiring = [] if keep or plan.refused else replace_unlisted(plan)
        action = "product_updated" if plan.known else "product_enrolled"
        try:
            saved = save(
                self.store,
                plan.before,
                plan.product_id,
                plan.name,
                plan.steps,
                retiring,
                action=action,
                by=self.by,
                dry_run=self.dry_run,
                controlled=plan.controlled,
            )
        except ConflictError as error:
            plan.refused += [RowFault(row, plan.product_id, str(error)) for row in rows]
            return
        self._note(plan, saved)

    def _take(self, step: Step, examination: Future[SurveyedPhoto], plan: Plan) -> bool:
        """Gives the step its examined photo or, if that failed, the plan the cause."""
        assert step.job
        try:
            surveyed = examination.result()
        except BrokenExecutor:
            raise
        except Exception as error:  # one odd photo must not stop a list of thousands
            known = isinstance(error, RightpackError)
            cause = str(error) if known else f"{step.job.file_name} could not be examined: {error!r}"
            plan.refused.append(RowFault(step.row, plan.product_id, cause, None if step.row else step.draft.id))
            return False
        if self.surveys is not None:
            self.surveys[_survey_key(step.job)] = surveyed.survey
        step.draft = replace(step.draft, surveyed=surveyed)
        return True

    def _note(self, plan: Plan, saved: Saved) -> None:
        def note(row: int | None, what: str) -> None:
            self._changes.append(Change(row, plan.product_id, what))

        self._products[plan.product_id] = saved.references
        steps = sorted(plan.steps, key=lambda step: not step.listed)
        if plan.known and plan.before[0].product_name != plan.name:
            note(steps[0].row, f"name changed from {plan.before[0].product_name!r} to {plan.name!r}")
        controlled = saved.references[0].controlled
        if controlled != any(each.controlled for each in plan.before):
            note(steps[0].row, "it is now a controlled drug" if controlled else "it is no longer a controlled drug")
        for step in steps:
            reference, before = saved.of_step[step], step.before and step.before.reference
            for what in describe_changes(before, reference) if before else [describe_new(reference)]:
                note(step.row, what)
            if step.listed or reference != before:
                self._counts["added" if not before else "unchanged" if reference == before else "updated"] += 1
                self._enrolled.append((step.row, reference))
        was_active = {each.id for each in plan.before if each.active}
        for reference in saved.references:
            if reference.id in was_active and not reference.active:
                self._retired.append(reference)
                note(None, f"reference {reference.id} retired, as a new row takes its place")
        for order_id in saved.order_ids:
            note(None, f"the waiting order {order_id} follows the correction")

    def _report(self, listed: CatalogueList) -> EnrolmentReport:
        others = (each for each in self.store.catalogue.references() if each.product_id not in self._products)
        overlaps = Overlaps([*others, *(each for references in self._products.values() for each in references)])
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


def _by_row(faults: Iterable[RowFault]) -> tuple[RowFault, ...]:
    return tuple(sorted(faults, key=lambda fault: fault.row or 0))


def _survey_key(job: PhotoJob) -> PhotoJob:
    return replace(job, data=hashlib.sha256(job.data).digest())
