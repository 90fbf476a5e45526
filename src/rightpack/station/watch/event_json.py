"""What a watcher tells, as JSON objects. Belt controllers rely on these field names."""

from typing import Any

from rightpack.domain.quoted_words import without_quoted_words
from rightpack.station.gate.outcomes import GateActed
from rightpack.station.reports.pack_json import pack_json
from rightpack.station.watch_events import PackSeen


def seen_json(event: PackSeen) -> dict[str, Any]:
    return {
        "sequence": event.sequence,
        "pass": event.may_pass,
        **pack_json(without_quoted_words(event.pack)),
        "late": event.late,
        "order_id": event.order_id,
        "pack_number": event.entry,
        "problems": list(event.problems),
        "time_s": round(event.time_s, 3),
        "latency_ms": round(event.latency_ms, 1),
    }


def acted_json(event: GateActed) -> dict[str, Any]:
    return {
        "number": event.number,
        "passed": event.passed,
        "answer": event.answer.name.lower(),
        "sequences": [pack.sequence for pack in event.packs],
        "camera_lag_ms": None if event.camera_lag_ms is None else round(event.camera_lag_ms),
    }
