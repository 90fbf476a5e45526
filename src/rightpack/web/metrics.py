"""What Prometheus may scrape. No label holds a name, a product or an order."""

import math
from dataclasses import asdict

from prometheus_client import CollectorRegistry, Counter, Enum, Gauge, Histogram, ProcessCollector, generate_latest

from rightpack.camera.health import CameraState
from rightpack.checking.steps import Origin
from rightpack.domain.results import Verdict
from rightpack.station.gate.outcomes import GateActed
from rightpack.station.watch_events import TROUBLES, LiveView, Notice, NoticeKind, PackSeen
from rightpack.station.workstation import Changed, Recognised, WorkstationEvent

_BUCKETS_S = (0.025, 0.05, 0.1, 0.2, 0.3, 0.5, 1, 2, 5)
_READINGS = {
    "blur_px": ("rightpack_blur_pixels", "The blur of the latest packs"),
    "light_ratio": ("rightpack_light_ratio", "The light, against the rig's baseline"),
    "colour_ratio": ("rightpack_colour_ratio", "The colour cast, against the rig's baseline"),
    "referral_share": ("rightpack_referral_ratio", "The share of the last ten packs that were not confirmed"),
}


class Metrics:
    def __init__(self) -> None:
        registry = self._registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self._packs = Counter("rightpack_packs", "Packs recorded", ["origin", "verdict"], registry=registry)
        self._notices = Counter("rightpack_notices", "Notices from watching", ["kind"], registry=registry)
        self.failed_logins = Counter("rightpack_failed_logins", "Wrong names or passwords", registry=registry)
        self._recognition = Histogram(
            "rightpack_recognition_seconds", "Time to recognise a picture", buckets=_BUCKETS_S, registry=registry
        )
        self._latency = Histogram(
            "rightpack_verdict_latency_seconds", "From frame to recorded verdict", buckets=_BUCKETS_S, registry=registry
        )
        states = [state.value for state in CameraState]
        self._camera = Enum("rightpack_camera_state", "The camera's state", states=states, registry=registry)
        self._behind = Gauge("rightpack_behind", "1 while verdicts come late", registry=registry)
        self._troubles = Gauge("rightpack_trouble", "1 while the rig has this trouble", ["kind"], registry=registry)
        self._readings = {field: Gauge(*described, registry=registry) for field, described in _READINGS.items()}
        self._gate = Counter("rightpack_gate_packs", "Packs reported by the gate", ["answer", "did"], registry=registry)
        for verdict in Verdict:  # a rate needs the series to exist before its first event
            self._packs.labels(Origin.CAMERA, verdict)
        for kind in NoticeKind:
            self._notices.labels(kind)

    def count(self, event: WorkstationEvent) -> None:
        match event:
            case Changed(scanned=packs):
                for pack in packs:
                    self._packs.labels(pack.origin, pack.verdict).inc()
            case Recognised(seconds):
                self._recognition.observe(seconds)
            case PackSeen():
                self._latency.observe(event.latency_ms / 1000)
            case GateActed():
                self._gate.labels(event.answer.name.lower(), "passed" if event.passed else "diverted").inc()
            case Notice(kind):
                self._notices.labels(kind).inc()

    def as_text(self, view: LiveView) -> bytes:
        self._camera.state(view.state.value)
        self._behind.set(view.behind)
        for kind in TROUBLES:
            self._troubles.labels(kind).set(kind in view.troubles)
        for field, reading in asdict(view.readings).items():
            self._readings[field].set(math.nan if reading is None else reading)
        return generate_latest(self._registry)
