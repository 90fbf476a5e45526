import asyncio
import json
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from itertools import count

import httpx2
import pytest
import sqlalchemy as sa

from rightpack.camera.push import PushSource
from rightpack.camera.settings import CameraSettings
from rightpack.domain.errors import ConflictError
from rightpack.imaging.read import encode_jpeg
from rightpack.station.accounts.accounts import Accounts
from rightpack.station.workstation import Changed
from rightpack.store.tables.accounts import tokens
from rightpack.web.events import MOST_UNREAD, Broadcast
from tests.web.rig import (
    ALPHA,
    BETA,
    LOCAL,
    PASSWORD,
    PATIENCE_S,
    Plate,
    add_staff,
    frame,
    heed_silence,
    photo,
    place_order,
    running,
    services_for,
    wait_until,
)


def events_of(response):
    name = None
    for line in response.iter_lines():
        field, _, value = line.partition(": ")
        if field == "event":
            name = value
        elif field == "data":
            yield name, json.loads(value)


def next_of(events, wanted):
    """Heartbeats bound the wait."""
    beats = count()
    for name, data in events:
        if name == wanted:
            return data
        assert name != "alive" or next(beats) < PATIENCE_S / 2
    return None


@pytest.mark.slow
def test_a_controller_hears_each_verdict_until_its_token_is_revoked(station):
    plate = Plate()
    services = services_for(station, plate.source)
    order = place_order(services, "A,1")
    add_staff(services)
    issued = services.accounts.issue_token("operator", "belt", LOCAL)
    headers = {"Authorization": f"Bearer {issued.secret}"}
    with (
        running(services) as url,
        plate,
        httpx2.Client(base_url=url, headers=headers, timeout=PATIENCE_S, trust_env=False) as client,
        client.stream("GET", "/api/events") as response,
    ):
        events = events_of(response)
        next_of(events, "alive")
        wait_until(lambda: client.get("/api/station/view").json()["frame"] > 5)
        client.put("/api/station/order", json=order)
        heard = []
        for colour in (BETA, ALPHA):
            plate.colour = colour
            heard.append(next_of(events, "pack"))
            plate.colour = None
            assert next_of(events, "left") == {"sequence": len(heard)}
        assert [(each["verdict"], each["pass"], each["problems"]) for each in heard] == [
            ("confirmed", False, ["not_ordered"]),
            ("confirmed", True, []),
        ]
        assert {step.by for step in services.checks.steps("O/1")} == {"operator"}
        assert "rightpack_verdict_latency_seconds_count 2.0" in client.get("/metrics").text
        assert client.post("/api/station/camera").status_code == 409

        plate.plug(False)
        assert next_of(events, "camera")["state"] == "lost"
        assert client.get("/api/health").json()["status"] == "degraded"
        services.accounts.revoke_token(issued.token.id, LOCAL)
        assert next_of(events, "pack") is None


def _expire_sessions(store):
    with store.write() as connection:
        connection.execute(sa.update(tokens).values(expires_at=datetime.now(UTC)))


@pytest.mark.parametrize(
    "end_access", [_expire_sessions, lambda store: Accounts(store).change("operator", LOCAL, active=False)]
)
def test_the_camera_records_under_nobody_once_access_has_ended(station, end_access):
    plate = Plate()
    services = services_for(station, plate.source)
    order = place_order(services, "A,1")
    add_staff(services)
    with running(services) as url, plate, httpx2.Client(base_url=url, timeout=PATIENCE_S, trust_env=False) as client:
        client.post("/api/session", json={"name": "operator", "password": PASSWORD})
        wait_until(lambda: services.workstation.camera.view().frame_number > 5)
        assert client.put("/api/station/order", json=order).json()["attendant"] == "operator"
        end_access(station.store)
        plate.colour = ALPHA
        assert wait_until(lambda: services.checks.steps("O/1"))[0].by == "unattended station"


def test_only_one_browser_lends_its_camera(client):
    first, second = (client.post("/api/station/camera").json() for _ in range(2))
    assert client.post("/api/station/frames", params=first, content=photo()).status_code == 409
    assert client.post("/api/station/frames", params=second, content=photo()).status_code == 204
    assert client.get("/api/station").json()["camera"] == "browser"
    client.delete("/api/station/camera")
    assert client.post("/api/station/frames", params=second, content=photo()).status_code == 409
    assert client.get("/api/station/picture").status_code == 409


def test_what_a_lent_camera_fails_to_give_shows_in_the_view_the_health_and_the_metrics(client, services):
    services.workstation.camera.lent_settings = CameraSettings(exposure_ms=2)
    assert client.get("/api/station/camera").json()["exposure_ms"] == 2
    lease = client.post("/api/station/camera", json={"size_px": [480, 360], "exposure_ms": None}).json()
    client.post("/api/station/frames", params=lease, content=photo())
    assert wait_until(lambda: client.get("/api/station/view").json()["troubles"]) == {
        "camera_settings": "The camera gives 480 x 360 pixels, not 1920 x 1080, and does not hold an exposure of 2 ms"
    }
    health = client.get("/api/health").json()
    assert (health["status"], health["troubles"]) == ("degraded", ["camera_settings"])
    assert 'rightpack_trouble{kind="camera_settings"} 1.0' in client.get("/metrics").text
    client.delete("/api/station/camera")


@pytest.mark.parametrize("interruption", ["reload", "off", "lost, then off"])
def test_a_pack_left_under_a_lent_camera_never_fills_two_lines(client, services, monkeypatch, interruption):
    order, numbers, times_s, push = place_order(services, "A,2"), count(), count(step=0.05), PushSource.push

    def pushed_by_the_films_own_clock(source, picture):
        push(source, picture, next(times_s))
        wait_until(lambda: not source._waiting)

    monkeypatch.setattr(PushSource, "push", pushed_by_the_films_own_clock)
    client.put("/api/station/order", json=order)

    def film(lease, colour, frames):
        for _ in range(frames):
            client.post("/api/station/frames", params=lease, content=encode_jpeg(frame(colour, next(numbers))))

    def is_warned_of():
        return any("may count twice" in pack.reason for pack in services.checks.view("O/1").packs)

    lease = client.post("/api/station/camera").json()
    film(lease, None, 8)
    wait_until(lambda: film(lease, ALPHA, 3) or services.checks.view("O/1").packs)
    if interruption != "off":
        heed_silence()
        wait_until(lambda: services.workstation.camera.view().state == "lost")
        heed_silence(False)
    if interruption != "reload":
        client.delete("/api/station/camera")
    film(lease := client.post("/api/station/camera").json(), ALPHA, 25)
    if interruption != "reload":
        wait_until(lambda: film(lease, ALPHA, 3) or is_warned_of())
    services.workstation.camera.stop()
    assert services.checks.view("O/1").status == "incomplete"


def test_after_a_restart_a_pack_that_is_lifted_and_put_back_does_not_count_twice(station):
    plate = Plate()
    services = services_for(station, plate.source)
    place_order(services, "A,2")

    def lay_down(packs):
        wait_until(lambda: services.workstation.camera.view().frame_number > 5)
        services.workstation.call_up("O/1", LOCAL)
        plate.colour = ALPHA
        wait_until(lambda: len(services.checks.view("O/1").packs) >= packs)

    with running(services), plate:
        lay_down(1)
    plate = Plate()
    services = services_for(station, plate.source)
    with running(services), plate:
        lay_down(3)
        assert "was cut off" in services.checks.view("O/1").packs[1].reason
        view = services.checks.take_out("O/1", 2, LOCAL, "recounted")
    assert [problem.kind for problem in view.problems] == ["maybe_repeated"]


def test_finishing_waits_for_packs_in_view_and_puts_the_order_away(services, monkeypatch):
    workstation = services.workstation
    workstation.call_up(place_order(services, "A,1")["order_id"], LOCAL)
    services.checks.add_by_hand("O/1", "A", LOCAL, "a bag")
    with monkeypatch.context() as patch, pytest.raises(ConflictError, match="no verdict yet"):
        patch.setattr(workstation.camera, "unanswered", lambda _tally: 1)
        workstation.finish("O/1", LOCAL)
    assert workstation.finish("O/1", LOCAL).state == "finished"
    assert workstation.order_id is None


def test_a_listener_that_falls_behind_is_cut_off():
    async def overflow():
        broadcast = Broadcast()
        with broadcast.subscribe() as inbox:
            for _ in range(MOST_UNREAD + 5):
                broadcast.publish(Changed(None))
            await asyncio.sleep(0)
            return inbox.get_nowait(), broadcast.listeners

    with ThreadPoolExecutor(1) as pool:  # Playwright may be running a loop in this thread
        assert pool.submit(asyncio.run, overflow()).result() == (None, 0)
