"""Enrolment. Each product is saved whole, in one transaction, so a run that is cut short is simply run again."""

from collections import Counter, deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import BrokenExecutor, Future
from dataclasses import dataclass, field, replace

from rightpack.domain.catalogue import Calibration, Reference
from rightpack.domain.errors import ConflictError, InputError, RightpackError
from rightpack.domain.people import Person, Role
from rightpack.station.catalogue_list import CatalogueList, Listing, RowFault
from rightpack.station.enrol_plan import Change, Plan, Planner, Step
from rightpack.station.examine import Examiner, examine_photo, worker_count, worker_pool
from rightpack.store.catalogue_changes import ProductChange, SurveyedPhoto, apply_change, survey_sha256
from rightpack.store.store import Store

Progress = Callable[[int, int], None]
"""Is told the rows done and the rows in all."""

_PHOTOS_AHEAD_PER_WORKER = 3
_Examinations = Mapping[int, Future[SurveyedPhoto]]  # by the id() of the step


@dataclass(frozen=True, slots=True)
class EnrolmentReport:
    """The counts are of references."""

    added: int
    updated: int
    unchanged: int
    restored: tuple[Reference, ...]  # had been retired, and are in the list
    retired: tuple[Reference, ...]  # of products in the list, from an earlier list, and no longer in it
    refused: tuple[RowFault, ...]  # not enrolled
    unusable: tuple[RowFault, ...]  # enrolled, but confirm nothing until replaced or marked

    @property
    def ok(self) -> bool:
        return not (self.refused or self.unusable)


@dataclass(slots=True)
class Enrolment:
    """One run."""

    store: Store
    by: Person
    calibration: Calibration | None = None
    keep_unlisted: bool = False
    resurvey: bool = False
    examine: Examiner = examine_photo
    _saved: list[tuple[Step, Reference]] = field(default_factory=list, init=False)
    _retired: list[Reference] = field(default_factory=list, init=False)
    _refused: list[RowFault] = field(default_factory=list, init=False)

    def of_list(
        self, listed: CatalogueList, progress: Progress | None = None, workers: int | None = None
    ) -> EnrolmentReport:
        self.by.require(Role.PHARMACIST, "change the catalogue")
        self._refused += listed.faults
        with_bad_rows = {fault.product_id for fault in listed.faults}
        done, total = 0, sum(map(len, listed.products))
        if progress:
            progress(done, total)
        try:
            for rows, plan, examinations in self._examined(listed.products, worker_count(total, workers)):
                self._save(plan, examinations, keep=self.keep_unlisted or plan.product_id in with_bad_rows)
                done += rows
                if progress:
                    progress(done, total)
        except BrokenExecutor:
            raise RightpackError(
                f"a worker process died after {done} of {total} rows, perhaps for lack of memory. "
                "Enrol again, with fewer workers, to go on from there"
            ) from None
        return self._report()

    def of_one(self, listed: Listing) -> Reference:
        """Adds to a product, and never renames it: a mistyped id must not put a photo under another product."""
        active = [each for each in self.store.catalogue.references_of(listed.product_id) if each.active]
        if active and active[0].product_name.casefold() != listed.name.casefold():
            raise ConflictError(f"{listed.product_id} is enrolled as {active[0].product_name!r}, not {listed.name!r}")
        self.keep_unlisted = True
        report = self.of_list(CatalogueList([[replace(listed, name=active[0].product_name) if active else listed]], ()))
        if report.refused:
            raise InputError(report.refused[0].cause)
        return self._saved[0][1]

    def _examined(
        self, products: Sequence[Sequence[Listing]], workers: int
    ) -> Iterator[tuple[int, Plan, _Examinations]]:
        """Plans in the list's order, with the workers kept a few photos ahead."""
        planner = Planner(self.store.catalogue, self.calibration, self.resurvey)
        waiting: deque[tuple[int, Plan, _Examinations]] = deque()
        with worker_pool(workers) as pool:
            for listings in products:
                plan = planner.plan(listings)
                steps = [*plan.listed, *plan.unlisted] if plan.listed else []
                examinations = {id(step): pool.submit(self.examine, step.job) for step in steps if step.job}
                waiting.append((len(listings), plan, examinations))
                while sum(len(each) or 1 for _, _, each in waiting) > workers * _PHOTOS_AHEAD_PER_WORKER:
                    yield waiting.popleft()
            yield from waiting

    def _save(self, plan: Plan, examinations: _Examinations, keep: bool) -> None:
        faults = list(plan.faults)
        listed = [done for step in plan.listed if (done := _finished(step, plan, examinations, faults))]
        # A bad row may be the very one that names an older photo, so then nothing is retired.
        dropped = [] if keep or faults else [step.before for step in plan.unlisted if step.draft.from_list]
        retire = [reference for reference in dropped if reference]
        kept = [step for step in plan.unlisted if step.before not in retire] if listed else []
        steps = listed + [done for step in kept if (done := _finished(step, plan, examinations, faults))]
        self._refused += faults

        accounted = {step.draft.id for step in steps} | {reference.id for reference in retire}
        left_out = [step.before for step in [*plan.listed, *plan.unlisted] if step.draft.id not in accounted]
        if listed and any(each and each.active and each.product_name != plan.name for each in left_out):
            cause = "the product was left as it was: one of its photos could not be examined under the new name"
            self._refused += [RowFault(step.row, plan.product_id, cause) for step in listed]
            return
        try:
            self._commit(plan, steps, retire)
        except ConflictError as error:
            self._refused += [RowFault(step.row, plan.product_id, str(error)) for step in listed]

    def _commit(self, plan: Plan, steps: Sequence[Step], retire: Sequence[Reference]) -> None:
        changed = [step for step in steps if step.change is not Change.UNCHANGED]
        written: Iterator[Reference] = iter(())
        if changed or retire:
            drafts = [step.draft for step in changed]
            change = ProductChange(plan.product_id, plan.name, drafts, [each.id for each in retire], plan.based_on)
            with self.store.write() as connection:
                action = "product_updated" if plan.based_on else "product_enrolled"
                written = iter(apply_change(connection, change, action, self.by))
        for step in steps:
            reference = step.before if step.before and step.change is Change.UNCHANGED else next(written)
            self._saved.append((replace(step, job=None, draft=replace(step.draft, surveyed=None)), reference))
        self._retired += [replace(reference, active=False) for reference in retire]

    def _report(self) -> EnrolmentReport:
        counts = Counter(step.change for step, _ in self._saved)
        unusable = [
            RowFault(step.row, reference.product_id, reference.problem, reference.id)
            for step, reference in self._saved
            if reference.problem
        ]
        return EnrolmentReport(
            added=counts[Change.ADDED],
            updated=counts[Change.UPDATED],
            unchanged=counts[Change.UNCHANGED],
            restored=tuple(reference for step, reference in self._saved if step.change is Change.RESTORED),
            retired=tuple(self._retired),
            refused=tuple(sorted(self._refused, key=lambda fault: fault.row or 0)),
            unusable=tuple(sorted(unusable, key=lambda fault: fault.row or 0)),
        )


def _finished(step: Step, plan: Plan, examinations: _Examinations, faults: list[RowFault]) -> Step | None:
    """The step with its photo examined. If that failed, None, and the cause is added to `faults`."""
    if step.job is None:
        return step
    try:
        surveyed = examinations[id(step)].result()
    except BrokenExecutor:
        raise
    except Exception as error:  # one odd photo must not stop a list of thousands
        known = isinstance(error, RightpackError)
        cause = str(error) if known else f"{step.job.file_name} could not be examined: {error!r}"
        faults.append(RowFault(step.row, plan.product_id, cause, None if step.row else step.draft.id))
        return None
    if step.change is not Change.UNCHANGED:
        return replace(step, draft=replace(step.draft, surveyed=surveyed))
    if step.before and step.before.survey_sha256 == survey_sha256(surveyed.survey):
        return step
    return replace(step, change=Change.UPDATED, draft=replace(step.draft, surveyed=surveyed))
