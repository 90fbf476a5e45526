"""What a watcher is told about its rig."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from rightpack.camera.frames import FrameSource, Medium
from rightpack.domain.people import Person
from rightpack.station.gate.gate import DEADLINE_S, Gate
from rightpack.station.station import Station
from rightpack.station.watch.drift import DriftMonitor
from rightpack.store.rigs.baselines import Baseline, load_baseline, save_baseline


@dataclass(frozen=True, slots=True)
class WatchSetup:
    deadline_s: float = DEADLINE_S  # from a riding pack's last frame to its verdict
    gate: Gate | None = None
    drift: DriftMonitor | None = None  # without one, the baseline is taken afresh and not kept
    note_recognition: Callable[[float], None] = lambda _seconds: None  # is told how long each frame took
    clock: Callable[[], float] = time.monotonic  # the same as that of the frames' `arrived_s`


def rig_drift(station: Station, source: FrameSource, person: Person, afresh: bool = False) -> DriftMonitor:
    """Follows a camera against the baseline that the store keeps for it. A film is its own baseline."""
    if source.medium is not Medium.CAMERA:
        return DriftMonitor()

    def keep(baseline: Baseline) -> None:
        with station.store.write() as connection:
            save_baseline(connection, station.rig, source.name, baseline, person)

    with station.store.read() as connection:
        return DriftMonitor(None if afresh else load_baseline(connection, station.rig, source.name), keep)
