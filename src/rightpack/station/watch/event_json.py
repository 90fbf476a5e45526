"""A watched pack as a JSON object. Belt controllers rely on these field names."""

from typing import Any

from rightpack.domain.quoted_words import without_quoted_words
from rightpack.station.reports.pack_json import pack_json
from rightpack.station.watch_events import PackSeen


def seen_json(event: PackSeen) -> dict[str, Any]:
    return {
        "sequence": event.sequence,
        "pass": event.may_pass,
        **pack_json(without_quoted_words(event.pack)),
        "order_id": event.order_id,
        "pack_number": event.entry,
        "problems": list(event.problems),
        "time_s": round(event.time_s, 3),
        "latency_ms": round(event.latency_ms, 1),
    }
