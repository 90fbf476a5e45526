"""The slow part of enrolment: finding a photo's pack, print and features, on every core."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace

from rightpack.domain.catalogue import Area, Calibration, Kind, Survey
from rightpack.domain.picture import Picture
from rightpack.imaging.clean import clean_photo
from rightpack.imaging.read import decode_picture
from rightpack.recognition.text.names import is_same_medicine
from rightpack.store.catalogue.drafts import ProductDraft, ReferenceDraft, SurveyedPhoto, survey_sha256
from rightpack.store.store import Store

MAX_WORKERS = 8  # each holds its own copy of the reader's models
_FEW_PHOTOS = 6  # so few are done before worker processes would have started


@dataclass(frozen=True, slots=True)
class PhotoJob:
    data: bytes
    file_name: str
    product_name: str
    kind: Kind | None
    calibration: Calibration | None
    marks: tuple[Area, ...] = ()
    marked_by: str = ""
    size_mm: tuple[float, float] | None = None  # as measured before, perhaps on another rig
    printed_name: str | None = None
    survey: Survey | None = None  # what the same job found before


Examiner = Callable[[PhotoJob], SurveyedPhoto]


def job_for_stored(
    store: Store,
    product: ProductDraft,
    photo: ReferenceDraft,
    calibration: Calibration | None,
    measure_anew: bool = False,
) -> PhotoJob:
    """The job that examines a stored photo again, under its product's present names and with its marks."""
    assert photo.photo_sha256 and photo.survey
    return PhotoJob(
        store.catalogue.photo(photo.photo_sha256),
        "the stored photo",
        product.name,
        photo.listed_kind,
        calibration,
        photo.marks,
        photo.survey.marked_by or "",
        None if measure_anew and calibration else photo.survey.size_mm,
        photo.printed_name,
    )


def jobs_after_renaming(
    store: Store, product: ProductDraft, calibration: Calibration | None
) -> dict[ReferenceDraft, PhotoJob]:
    """The jobs for photos whose name or kind has changed, on which a survey depends.

    An approval was of one medicine's name, and is withdrawn with that.
    """
    jobs = {}
    for was, photo in zip(product.before, product.references, strict=False):
        if photo.printed_name != was.printed_name or not is_same_medicine(was.product_name, product.name):
            photo.approval = None
            if not any(each.id == photo.replaces_id for each in product.active):
                photo.replaces_id = None  # the replaced photo was judged under the old name, and must not just return
        is_stale = (product.name, photo.printed_name, photo.kind) != (was.product_name, was.printed_name, was.kind)
        if photo.active and photo.survey and is_stale:
            jobs[photo] = job_for_stored(store, product, photo, calibration)
    return jobs


def examine_photo(job: PhotoJob) -> SurveyedPhoto:
    from rightpack.recognition.reference.features import describe_reference, features_key

    picture = decode_picture(job.data, job.file_name)
    photo = clean_photo(job.data, job.file_name)
    survey = job.survey or _survey(picture, job)
    features = features_key(photo.sha256, survey_sha256(survey)), describe_reference(picture, survey)
    return SurveyedPhoto(photo, survey, job.marks, features)


def _survey(picture: Picture, job: PhotoJob) -> Survey:
    from rightpack.recognition.reference.marking import mark_reference
    from rightpack.recognition.reference.survey import survey_reference

    survey = survey_reference(picture, job.product_name, job.kind, job.calibration, job.printed_name)
    survey = replace(survey, size_mm=job.size_mm or survey.size_mm)
    if job.marks:
        return mark_reference(picture, job.product_name, survey, job.marks, job.marked_by, job.printed_name)
    return survey


def worker_count(photos: int, wanted: int | None) -> int:
    if wanted is not None:
        return max(1, wanted)
    if photos <= _FEW_PHOTOS:
        return 1
    from loky import cpu_count

    return min(int(cpu_count()), MAX_WORKERS)


@contextmanager
def worker_pool(workers: int) -> Iterator[Executor]:
    """A pool for examining photos.

    Unlike multiprocessing, loky does not run the caller's script again, so that needs no __main__ guard.
    """
    if workers == 1:
        pool: Executor = ThreadPoolExecutor(1)
        try:
            yield pool
        finally:
            pool.shutdown(cancel_futures=True)
        return
    from loky import ProcessPoolExecutor

    # By default loky takes the reader's 300 MB for a leak, and restarts the worker.
    env = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "LOKY_MAX_MEMORY_LEAK_SIZE": "2e9"}
    processes = ProcessPoolExecutor(workers, initializer=_start_worker, initargs=(os.getpid(),), env=env)
    try:
        yield processes
    except BaseException:
        processes.shutdown(kill_workers=True)
        raise
    processes.shutdown()


def _start_worker(parent_pid: int) -> None:
    from rightpack.recognition.threads import use_one_thread

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the parent's to handle
    if os.name == "posix":  # elsewhere a launcher may stand between parent and worker
        threading.Thread(target=_end_with_parent, args=(parent_pid,), daemon=True).start()
    use_one_thread()


def _end_with_parent(parent_pid: int) -> None:
    """Ends this worker once its parent is gone, as it would wait for ever to hand in its results."""
    while os.getppid() == parent_pid:
        time.sleep(0.5)
    os._exit(1)
