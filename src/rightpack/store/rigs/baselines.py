"""What each rig's camera saw while the rig was in good order. The record is the only copy."""

from dataclasses import dataclass

import sqlalchemy as sa
from pydantic import TypeAdapter

from rightpack.domain.people import Person
from rightpack.store.record import audit

_ACTION = "baseline_taken"


@dataclass(frozen=True, slots=True)
class Baseline:
    blur_px: float | None  # None if its packs showed no edge to measure
    surface_rgb: tuple[float, float, float]  # of the bare plate or belt
    referral_share: float | None = None  # None until enough packs have passed


@dataclass(frozen=True, slots=True)
class _RigBaseline:
    rig: str
    camera: str
    baseline: Baseline


def load_baseline(connection: sa.Connection, rig: str, camera: str) -> Baseline | None:
    entries = audit.search(connection, audit.EntryFilter(action=_ACTION, newest_first=True))
    reader = TypeAdapter(_RigBaseline)
    taken = (reader.validate_json(entry.details) for entry in entries)
    return next((each.baseline for each in taken if (each.rig, each.camera) == (rig, camera)), None)


def save_baseline(connection: sa.Connection, rig: str, camera: str, baseline: Baseline, by: Person) -> None:
    audit.append(connection, audit.Event(_ACTION, by, details=_RigBaseline(rig, camera, baseline)))
