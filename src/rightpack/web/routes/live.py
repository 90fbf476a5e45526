"""The station itself: its order, its camera and its events."""

import asyncio
import time
from collections.abc import AsyncIterator
from dataclasses import asdict
from datetime import datetime
from typing import Annotated, Literal

import cv2
from fastapi import APIRouter, HTTPException, Query, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.sse import EventSourceResponse, ServerSentEvent
from pydantic import BaseModel, Field

from rightpack.camera.health import CameraState
from rightpack.camera.settings import CameraSettings
from rightpack.domain.errors import ConflictError, StoreError
from rightpack.domain.picture import Picture, Point
from rightpack.domain.quoted_words import without_quoted_words
from rightpack.domain.results import Doubt, Verdict
from rightpack.imaging.read import decode_picture, encode_jpeg
from rightpack.station.watch_events import LiveOutline, PackSeen
from rightpack.station.workstation.attendance import NOBODY
from rightpack.station.workstation.camera import Judged
from rightpack.web.access import OPERATORS, Operator, caller, secret_of
from rightpack.web.bodies import TAKES_FILE, File, Jpeg, Sent, data_url
from rightpack.web.services import Parts, Services

router = APIRouter(prefix="/api", tags=["Station"], dependencies=[OPERATORS])

HEARTBEAT_S = 2.0
_LONGEST_WAIT_S = 0.3
_PREVIEW_PX = 960


class StationState(BaseModel):
    order_id: str | None
    attendant: str | None = Field(description="Whom the camera's packs are recorded against.")
    camera: Literal["own", "browser", "off"]
    started_at: datetime = Field(description="A station starts with no order called up.")


class OrderChoice(Sent):
    order_id: str | None = Field(description="null: packs are only identified.")


class CameraControls(Sent):
    """A camera's settings. A null is left to the camera, or is not held fixed."""

    size_px: tuple[int, int] | None = None
    fps: float | None = None
    exposure_ms: float | None = None
    focus: float | None = None
    white_balance_k: float | None = None


class Lease(BaseModel):
    lease: str


class InView(BaseModel):
    points: list[Point]
    whole: bool
    verdict: Verdict | None = Field(description="null until it has one.")
    may_pass: bool = Field(description="An order took it.")
    sound: bool = Field(description="Nothing speaks against it, though there may be no order.")
    order_id: str | None
    pack_number: int | None = Field(description="The check says whether it was taken out or undone since.")


class Current(BaseModel):
    sequence: int
    verdict: Verdict
    name: str | None
    doubt: Doubt | None
    reason: str
    problems: list[str]
    may_pass: bool
    recorded: bool
    order_id: str | None
    pack_number: int | None


class LiveViewJson(BaseModel):
    state: CameraState
    message: str
    behind: bool
    troubles: dict[str, str] = Field(description="What is wrong with the rig: a message for each kind.")
    frame: int
    size_px: tuple[int, int] | None = Field(description="Of the full frame, which the outlines refer to.")
    picture: str | None = Field(description="A small JPEG as a data URL; null unless the camera is live.")
    outlines: list[InView]
    current: Current | None = Field(description="The verdict that holds for what is in view now.")
    advice: str | None = Field(description="What to do with an unclear pack, which waits for a further view.")


@router.get("/station")
def get_station(services: Parts) -> StationState:
    """What this station is doing."""
    workstation = services.workstation
    attendant = workstation.attendant
    return StationState(
        order_id=workstation.order_id,
        started_at=workstation.started_at,
        attendant=None if attendant is NOBODY else attendant.name,
        camera="own" if workstation.camera.is_own else "browser" if workstation.camera.is_on else "off",
    )


@router.put("/station/order")
def call_up_order(person: Operator, request: Request, services: Parts, sent: OrderChoice) -> StationState:
    """From now on the camera's packs count toward this order, under the caller's name. Packs in view keep theirs."""
    services.workstation.call_up(sent.order_id, person, secret_of(request))
    return get_station(services)


@router.put("/station/attendant")
def attend(person: Operator, request: Request, services: Parts) -> StationState:
    """From now on the camera's packs are recorded under the caller's name, until their session or token ends."""
    services.workstation.attend(person, secret_of(request))
    return get_station(services)


@router.get("/station/view")
async def get_view(
    services: Parts, after: Annotated[int | None, Query(description="Wait briefly for another frame than this.")] = None
) -> LiveViewJson:
    """One frame, with the outlines and the verdict that belong to it."""
    until_s = time.monotonic() + _LONGEST_WAIT_S
    while services.workstation.camera.view().frame_number == after and time.monotonic() < until_s:
        await asyncio.sleep(0.015)
    return await run_in_threadpool(_view, services)


@router.post("/station/refer")
def refer_waiting(services: Parts) -> LiveViewJson:
    """Puts the unclear packs that wait for a further view on record, for a person or a scanned code to settle."""
    services.workstation.camera.refer_waiting()
    return _view(services)


@router.get("/station/picture", response_class=Jpeg)
def get_picture(services: Parts) -> Jpeg:
    """The newest frame at full size, to enrol from."""
    view = services.workstation.camera.view()
    if view.picture is None:
        raise ConflictError(view.message)
    return Jpeg(encode_jpeg(view.picture, 97))


@router.get("/station/camera")
def get_camera_settings(services: Parts) -> CameraControls:
    """What the station asks of a camera that is lent to it."""
    return CameraControls(**asdict(services.workstation.camera.lent_settings))


@router.post("/station/camera")
def lend_camera(services: Parts, given: CameraControls | None = None) -> Lease:
    """Offers frames to a station that has no camera, and may say what that camera holds. Any earlier lease ends."""
    return Lease(lease=services.workstation.camera.borrow(CameraSettings(**given.model_dump()) if given else None))


@router.post("/station/frames", status_code=204, **TAKES_FILE)
def send_frame(services: Parts, lease: str, data: File) -> None:
    """One frame. Send them one after another, all of one size: 8 a second for a plate, 25 for a belt."""
    services.workstation.camera.push(lease, decode_picture(data, "the frame"))


@router.delete("/station/camera", status_code=204)
def turn_camera_off(services: Parts) -> None:
    """Stops watching a lent camera, so that its silence is no fault."""
    services.workstation.camera.give_back()


@router.get("/events", response_class=EventSourceResponse)
async def follow_events(request: Request, services: Parts) -> AsyncIterator[ServerSentEvent]:
    """Server-sent events, each with a JSON object. None is ever replayed: **silence means divert**.

    - `pack`: a verdict, as a line of `rightpack watch --json`. Let the pack pass only if `pass` is true.
    - `gate`: what the controller did with the pack that it announced as `number`.
    - `left`: the pack with this `sequence` has left the view.
    - `camera`: its new `state`, and a `message`.
    - `notice`: a `kind` and a `message` for whoever attends the station.
    - `changed`: the check with this `order_id`, or the station's state, is worth fetching again.
    - `alive`: at the start, and every two seconds.
    """
    with services.broadcast.subscribe() as inbox:
        while True:
            yield ServerSentEvent(event="alive", data={})
            until_s = time.monotonic() + HEARTBEAT_S
            while (left_s := until_s - time.monotonic()) > 0:
                try:
                    message = await asyncio.wait_for(inbox.get(), left_s)
                except TimeoutError:
                    break
                if message is None:
                    return
                yield message
            if not await run_in_threadpool(_still_allowed, request, services):
                return


def _still_allowed(request: Request, services: Services) -> bool:
    try:
        return caller(request, services) is not None
    except StoreError:  # the notices that say so must still get through
        return True
    except HTTPException:
        return False


def _view(services: Services) -> LiveViewJson:
    camera = services.workstation.camera
    view = camera.view()
    return LiveViewJson(
        state=view.state,
        message=view.message,
        behind=view.behind,
        troubles={kind.value: message for kind, message in view.troubles.items()},
        frame=view.frame_number,
        size_px=None if view.picture is None else (view.picture.shape[1], view.picture.shape[0]),
        picture=None if view.picture is None else data_url(_shrunk(view.picture), 70),
        outlines=[_in_view(each, camera.judged(each.sequence)) for each in view.outlines],
        current=_current(services, view.current) if view.current else None,
        advice=view.advice,
    )


def _in_view(outline: LiveOutline, judged: Judged) -> InView:
    return InView(
        points=list(outline.points),
        whole=outline.whole,
        verdict=outline.verdict,
        may_pass=judged.may_pass,
        sound=judged.is_sound,
        order_id=judged.order_id,
        pack_number=judged.pack_number,
    )


def _current(services: Services, seen: PackSeen) -> Current:
    references = services.store.catalogue.references_of(seen.pack.product_id) if seen.pack.product_id else ()
    return Current(
        sequence=seen.sequence,
        verdict=seen.pack.verdict,
        doubt=seen.pack.doubt,
        name=references[0].product_name if references else None,
        reason=without_quoted_words(seen.pack).reason,
        problems=list(seen.problems),
        may_pass=seen.may_pass,
        recorded=seen.recorded,
        order_id=seen.order_id,
        pack_number=seen.entry if seen.order_id else None,
    )


def _shrunk(picture: Picture) -> Picture:
    scale = _PREVIEW_PX / max(picture.shape)
    return cv2.resize(picture, None, fx=scale, fy=scale) if scale < 1 else picture
