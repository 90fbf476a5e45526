"""Collects what a watcher tells during a challenge, and writes the report to sign."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import cv2
import numpy as np

from rightpack.camera.health import CameraState
from rightpack.camera.settings import CameraSettings
from rightpack.domain.people import Person
from rightpack.files import write_durably
from rightpack.imaging.read import encode_jpeg
from rightpack.recognition.fingerprint import rules_fingerprint
from rightpack.station.proof.challenge import ChallengePack, Criterion, ShownPack, criteria, rows_of
from rightpack.station.reports.local_time import zone_name
from rightpack.station.reports.templates import page_template
from rightpack.station.station import Station
from rightpack.station.watch_events import CameraChanged, Event, Notice, NoticeKind, PackSeen, RigReadings
from rightpack.store.record import audit

_THUMBNAIL_PX = 320
# Wrong packs are meant to be referred, and a pack that lay over the edge is judged once it is moved in.
_NO_FAULT = (NoticeKind.REFERRALS, NoticeKind.PARTLY_IN_VIEW)


@dataclass(frozen=True, slots=True)
class _Proven:
    rig: str
    passed: bool
    report_sha256: str


class ChallengeRun:
    def __init__(self, challenge: Sequence[ChallengePack], least_percent: float) -> None:
        self.challenge, self._least_percent = challenge, least_percent
        self._started_at = datetime.now(UTC)
        self._shown: list[ShownPack] = []
        self._faults: dict[str, None] = {}
        self._sizes_px: dict[tuple[int, ...], None] = {}

    def note(self, event: Event) -> None:
        match event:
            case PackSeen():
                self._shown.append(ShownPack(event.pack, event.latency_ms, _thumbnail(event)))
                self._sizes_px[event.picture.shape[1::-1]] = None
                if event.late:
                    self._faults[f"The verdict on pack {event.sequence} missed its deadline"] = None
            case Notice(kind, message) if kind not in _NO_FAULT:
                self._faults[message] = None
            case CameraChanged(CameraState.FROZEN | CameraState.COVERED, message):
                self._faults[message] = None

    def criteria(self) -> list[Criterion]:
        return criteria(rows_of(self.challenge, self._shown), list(self._faults), self._least_percent)

    def write_report(
        self, path: Path, station: Station, person: Person, source: str, camera: CameraSettings, readings: RigReadings
    ) -> None:
        """One HTML file with its pictures inside. Its hash goes on record, so that a changed copy can be told."""
        found, rules = self.criteria(), rules_fingerprint()
        passed = all(each.is_met for each in found)
        products = station.products()
        page = page_template("proof_report.html").render(
            passed=passed,
            criteria=found,
            rows=rows_of(self.challenge, self._shown),
            names={product.id: product.name for product in products},
            started_at=self._started_at,
            time_zone=zone_name(),
            person=person.name,
            rules=rules,
            catalogue_revision=station.store.catalogue.revision(),
            rig=station.rig,
            calibration=station.calibration,
            source=source,
            camera=camera,
            sizes_px=list(self._sizes_px),
            readings=readings,
        )
        write_durably(path, page.encode())
        proven = _Proven(station.rig, passed, hashlib.sha256(page.encode()).hexdigest())
        with station.store.write() as connection:
            audit.append(connection, audit.Event("challenge_run", person, settings_version=rules, details=proven))


def _thumbnail(event: PackSeen) -> bytes:
    picture = event.picture
    if event.pack.outline:
        left, top, width, height = cv2.boundingRect(np.array(event.pack.outline, np.int32).clip(0))
        crop = picture[top : top + height, left : left + width]
        picture = crop if crop.size else picture
    scale = min(1.0, _THUMBNAIL_PX / max(picture.shape))
    size_px = (max(1, round(scale * picture.shape[1])), max(1, round(scale * picture.shape[0])))
    return encode_jpeg(cv2.resize(picture, size_px, interpolation=cv2.INTER_AREA), quality=75)
