"""Whether a station is fit for work."""

import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from statistics import median

from rightpack.camera.blur import MOST_BLUR_PX, blur_px
from rightpack.camera.frames import Frame, FrameSource, Medium
from rightpack.camera.health import CameraState
from rightpack.camera.sources import open_source
from rightpack.domain.errors import InputError, RightpackError
from rightpack.station.station import Station
from rightpack.station.watch.drift import picture_drift, surface_rgb
from rightpack.store import schema
from rightpack.store.engine.file_rights import exposed, make_private
from rightpack.store.rigs.baselines import load_baseline
from rightpack.store.upkeep.progress import Progress, silent
from rightpack.store.upkeep.table_faults import table_faults
from rightpack.store.upkeep.verify import database_faults, size_bytes, verify_chain

LOW_DISK_GB = 5.0  # about 30,000 scans
FULL_DISK_GB = 0.2
CAMERA_WAIT_S = 10.0
_NAMES_SHOWN = 5
_FRAMES_READ, _FRAMES_APART, _BLURS_MEASURED = 250, 5, 9


class Health(StrEnum):
    GOOD = "good"
    WARNING = "warning"
    FAULT = "fault"
    SKIPPED = "skipped"


@dataclass(frozen=True, slots=True)
class Diagnosis:
    subject: str
    health: Health
    detail: str


_Result = tuple[Health, str]


def diagnose(station: Station, camera: str | None = None, progress: Progress = silent) -> Iterator[Diagnosis]:
    """A diagnosis of each subject, even after a fault. It changes nothing but the cache, which it brings up to date."""
    checks: dict[str, Callable[[], _Result]] = {
        "store": partial(_store, station, progress),
        "audit chain": partial(_chain, station, progress),
        "records": partial(_records, station, progress),
        "catalogue": partial(_catalogue, station),
        "cache": partial(_cache, station),
        "privacy": partial(_privacy, station),
        "disk": partial(_disk, station),
        "camera": partial(_camera, station, camera),
    }
    for subject, check in checks.items():
        try:
            yield Diagnosis(subject, *check())
        except (RightpackError, OSError) as error:
            yield Diagnosis(subject, Health.FAULT, str(error))


def _store(station: Station, progress: Progress) -> _Result:
    progress("Checking the database", 0, 0)
    if faults := database_faults(station.store.database):
        return Health.FAULT, _first_few(faults, "; ")
    size_mb = size_bytes(station.store.database) / 1e6
    return Health.GOOD, f"{station.store.label}, format {schema.known_formats()[-1]}, {size_mb:,.1f} MB"


def _chain(station: Station, progress: Progress) -> _Result:
    with station.store.read() as connection:
        report = verify_chain(connection, progress=progress)
    if report.faults:
        return Health.FAULT, _first_few(list(report.faults), "; ")
    return Health.GOOD, f"entries: {report.entries:,}; last hash: {report.head_hash}"


def _records(station: Station, progress: Progress) -> _Result:
    with station.store.read() as connection:
        if faults := table_faults(connection, progress):
            return Health.FAULT, _first_few(faults, "; ")
    return Health.GOOD, "orders, serials, traced lots, recalls, refusals and settings are as the chain has them"


def _privacy(station: Station) -> _Result:
    make_private(station.store.private_paths())  # the cache may be new
    if found := exposed(station.store.private_paths()):
        return (
            Health.FAULT,
            f"other users can open {_first_few(list(map(str, found)))}: run chmod go= on it as its owner",
        )
    return Health.GOOD, "only their owner can open the store's files on this machine"


def _catalogue(station: Station) -> _Result:
    products = station.products()
    if not products:
        return Health.WARNING, "no product is enrolled"
    if weak := [product.id for product in products if product.needs_attention]:
        return (
            Health.WARNING,
            f"products that need attention: {_first_few(weak)}; see rightpack products list --attention",
        )
    return Health.GOOD, f"products: {len(products):,}"


def _cache(station: Station) -> _Result:
    folder = station.store.cache_dir
    station.recogniser.refresh()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        return (
            Health.WARNING,
            f"{folder} cannot be written ({error.strerror}), so each start is slow: set RIGHTPACK_CACHE",
        )
    return Health.GOOD, f"{folder} is up to date"


def _disk(station: Station) -> _Result:
    folder = (station.store.folder or station.store.cache_dir).absolute()
    free_gb = shutil.disk_usage(next(each for each in (folder, *folder.parents) if each.exists())).free / 1e9
    health = Health.FAULT if free_gb < FULL_DISK_GB else Health.WARNING if free_gb < LOW_DISK_GB else Health.GOOD
    return health, f"{free_gb:,.1f} GB free at {folder}" + ("" if station.store.folder else " (not the server's disk)")


def _camera(station: Station, camera: str | None) -> _Result:
    if camera is None:
        return Health.SKIPPED, "name one with --camera"
    with closing(open_source(camera, include_present=True)) as source:
        frame, blurs = _sample(source)
    if frame is None:
        return Health.FAULT, CameraState.LOST.describe(source.name)
    height, width = frame.picture.shape[:2]
    found, scale = f"{source.name} gives {width} x {height}", station.calibration
    with station.store.read() as connection:
        baseline = load_baseline(connection, station.rig, source.name)
    blur = median(blurs) if blurs else None
    faults = list(picture_drift(baseline, blur, surface_rgb(frame.picture)).values())
    faults += [f"It {shortfall}" for shortfall in frame.shortfalls]
    if scale and (scale.width_px, scale.height_px) != (width, height):
        faults.append(f"It was calibrated at {scale.width_px} x {scale.height_px}: sizes go unchecked")
    if blur is None:
        faults.append("Nothing in view shows its focus: lay a pack under it")
    elif not faults:
        return Health.GOOD, f"{found}, with a blur of {blur:.1f} pixels"
    return Health.FAULT if blur and blur > MOST_BLUR_PX else Health.WARNING, ". ".join((found, *faults))


def _sample(source: FrameSource) -> tuple[Frame | None, list[float]]:
    """The last frame that was read, and the blur of some that show an edge."""
    frame, blurs, until_s = None, [], time.monotonic() + CAMERA_WAIT_S
    for number in range(_FRAMES_READ):
        try:
            newest = source.read(timeout_s=0.5)
        except EOFError:
            if frame is None:
                raise InputError(f"{source.name} holds no picture") from None
            break
        is_due = source.medium is Medium.PHOTOS or number % _FRAMES_APART == 0
        if newest and (is_due or frame is None) and (blur := blur_px(newest.picture)) is not None:
            blurs.append(blur)
        frame = newest or frame
        is_out_of_time = source.medium is not Medium.FILM and time.monotonic() > until_s
        if len(blurs) == _BLURS_MEASURED or is_out_of_time or (source.medium is Medium.PHOTOS and frame and not newest):
            break
    return frame, blurs


def _first_few(texts: list[str], separator: str = ", ") -> str:
    more = len(texts) - _NAMES_SHOWN
    return separator.join(texts[:_NAMES_SHOWN]) + (f" and {more:,} more" if more > 0 else "")
