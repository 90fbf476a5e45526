"""Hands a workstation's events from its threads to each listening connection."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict

from fastapi.sse import ServerSentEvent

from rightpack.station.gate.outcomes import GateActed
from rightpack.station.watch.event_json import acted_json, seen_json
from rightpack.station.watch_events import CameraChanged, Notice, PackLeft, PackSeen
from rightpack.station.workstation import Changed, WorkstationEvent

MOST_UNREAD = 200

Inbox = asyncio.Queue[ServerSentEvent | None]
"""None ends the stream."""


class Broadcast:
    """Sends events to all listeners. One that falls behind is cut off, as a late verdict would be another pack's."""

    def __init__(self) -> None:
        self._inboxes: dict[Inbox, asyncio.AbstractEventLoop] = {}

    @property
    def listeners(self) -> int:
        return len(self._inboxes)

    @contextmanager
    def subscribe(self) -> Iterator[Inbox]:
        inbox = Inbox()
        self._inboxes[inbox] = asyncio.get_running_loop()
        try:
            yield inbox
        finally:
            self._inboxes.pop(inbox, None)

    def publish(self, event: WorkstationEvent) -> None:
        match event:
            case PackSeen():
                self._send(ServerSentEvent(event="pack", data=seen_json(event)))
            case GateActed():
                self._send(ServerSentEvent(event="gate", data=acted_json(event)))
            case PackLeft():
                self._send(ServerSentEvent(event="left", data=asdict(event)))
            case CameraChanged():
                self._send(ServerSentEvent(event="camera", data=asdict(event)))
            case Notice():
                self._send(ServerSentEvent(event="notice", data=asdict(event)))
            case Changed(order_id):
                self._send(ServerSentEvent(event="changed", data={"order_id": order_id}))

    def end_streams(self) -> None:
        self._send(None)

    def _send(self, message: ServerSentEvent | None) -> None:
        for inbox, loop in self._inboxes.copy().items():
            loop.call_soon_threadsafe(self._deliver, inbox, message)

    def _deliver(self, inbox: Inbox, message: ServerSentEvent | None) -> None:
        if inbox.qsize() >= MOST_UNREAD:
            self._inboxes.pop(inbox, None)
            while not inbox.empty():
                inbox.get_nowait()
            message = None
        inbox.put_nowait(message)
