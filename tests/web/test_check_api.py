import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from starlette.testclient import TestClient

from rightpack.imaging.read import decode_picture
from rightpack.store.store import Store
from rightpack.web.app import create_app
from rightpack.web.services import MOST_WAITING
from tests.postgresql import own_server
from tests.web.rig import (
    ALPHA,
    BETA,
    GTIN,
    LOOKALIKE,
    SMUDGED,
    STRANGER,
    lost,
    photo,
    place_order,
    services_for,
    stocked_station,
    wait_until,
)


def scan(client, colour, order=None, left=150, **options):
    return client.post("/api/scans/photo", params=order, content=photo(colour, left), **options)


@pytest.mark.usefixtures("midday")
def test_an_order_from_its_import_to_its_report(client):
    order = {"order_id": "2027/<b>1"}
    imported = client.post("/api/orders", content="order_id;product_id;quantity\n2027/<b>1;A;1\n2027/<b>1;B;1\n")
    assert [each["outcome"] for each in imported.json()] == ["added"]
    assert scan(client, ALPHA, order).json()["packs"][0]["counted"]
    assert scan(client, LOOKALIKE, order).json()["packs"][0]["problems"] == ["review"]
    scan(client, BETA, order)
    assert client.post("/api/check/finish", params=order).status_code == 409

    assert client.post("/api/packs/2/take-out", params=order, json={"reason": "40 mg"}).json()["status"] == "complete"
    assert client.post("/api/check/finish", params=order).json()["state"] == "finished"
    report = client.get("/api/check/report", params=order)
    assert "2027/&lt;b&gt;1" in report.text
    assert "default-src 'none'" in report.headers["content-security-policy"]
    steps = client.get("/api/check/history", params=order).json()["steps"]
    assert [(each["by"], each["reason"]) for each in steps][3] == ("local", "40 mg")
    day = client.get("/api/day").json()
    assert (day["packs"], day["review"], day["causes"], day["orders_finished"]) == (3, 1, [["strength differs", 1]], 1)
    assert client.get("/api/records", params={**order, "limit": 1}).json()[0]["action"] == "finish"


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("photo", {"content": photo(ALPHA)}),
        ("code", {"json": {"text": GTIN}}),
        ("hand", {"json": {"product_id": "A", "reason": "a bag"}}),
    ],
    ids=["photo", "code", "hand"],
)
def test_a_retried_request_counts_once(client, services, path, body):
    order = place_order(services, "A,2")

    def send(_):
        return client.post(f"/api/scans/{path}", params=order, headers={"Idempotency-Key": "k"}, **body).json()

    with ThreadPoolExecutor(3) as pool:
        first, *retries = pool.map(send, range(3))
    assert retries == [first, first]
    assert client.get("/api/check", params=order).json()["lines"][0]["confirmed"] == 1
    assert 'verdict="confirmed"} 1.0' in client.get("/metrics").text


def test_a_key_stands_for_one_request(client, services):
    order, headers = place_order(services, "A,1", "B,1"), {"Idempotency-Key": "k"}
    scan(client, ALPHA, order, headers=headers)
    assert scan(client, BETA, order, headers=headers).status_code == 409


def test_the_other_decisions(client, services):
    order = place_order(services, "A,2")
    scan(client, ALPHA, order)
    scan(client, SMUDGED, order)

    def post(path, **json):
        return client.post(f"/api/{path}", params=order, json=json or None).json()

    resolved = post("packs/2/resolve", product_id="A", reason="read it")
    assert [each["kind"] for each in resolved["problems"]] == ["maybe_repeated"]
    assert post("check/acknowledge")["status"] == "complete"
    assert post("packs/1/lot", lot="L7", expiry="2099-01-31")["packs"][0]["lot"] == "L7"
    assert post("packs/1/count", units=12)["status"] == "incomplete"
    assert post("check/undo", reason="it was whole")["status"] == "complete"


def test_packs_without_an_order_are_listed_with_their_pictures(client):
    for colour in (LOOKALIKE, STRANGER, STRANGER):
        scan(client, colour, headers={"Idempotency-Key": str(colour)})
    assert [(each["number"], each["verdict"]) for each in client.get("/api/packs").json()] == [
        (1, "review"),
        (2, "unknown"),
    ]
    evidence = client.get("/api/packs/1/evidence").json()
    assert {name for name, each in evidence.items() if not each} == {
        "expiry_close",
        "lot_close",
        "lost_photo",
        "quoting",
    }
    assert [name for name, picture in client.get("/api/packs/2/evidence").json().items() if picture] == ["seen"]
    cutting = decode_picture(client.get("/api/packs/2/cutting").content, "")
    assert 181 < cutting.shape[1] < 240
    client.delete("/api/packs/1")
    assert client.get("/api/packs/1/thumbnail").status_code == 404


@pytest.mark.parametrize(
    ("path", "request_parts", "status", "cause"),
    [
        ("scans/photo", {"content": b"text"}, 400, "is not an image"),
        ("scans/photo", {"content": photo(ALPHA)[:2000]}, 400, "cut short"),
        ("scans/photo?order_id=nope", {"content": photo(ALPHA)}, 404, "no order nope"),
        ("scans/photo?order_id=%00", {"content": photo(ALPHA)}, 400, "not text"),
        ("scans/code", {"json": {"text": "Mr Smith"}}, 400, "cannot be used"),
        ("scans/code", {"json": {"text": GTIN, "pack": 1}}, 400, "pack: Extra inputs"),
        ("scans/code", {"content": b"[" * 100_000, "headers": {"Content-Type": "application/json"}}, 400, "body"),
        ("orders", {"content": b""}, 400, "empty"),
    ],
    ids=range(8),
)
def test_bad_input_is_refused_with_its_cause(client, path, request_parts, status, cause):
    answer = client.post(f"/api/{path}", **request_parts)
    assert answer.status_code == status
    assert cause in answer.json()["error"]


def test_waiting_photos_hold_up_nothing_else(client, services, station, monkeypatch):
    release, recognise = threading.Event(), station.recogniser.recognise
    monkeypatch.setattr(station.recogniser, "recognise", lambda picture: release.wait() and recognise(picture))
    with ThreadPoolExecutor(MOST_WAITING + 3) as pool:
        try:
            scans = [pool.submit(scan, client, ALPHA) for _ in range(MOST_WAITING + 3)]
            (refused,) = wait_until(lambda: [each.result() for each in scans if each.done()])
            assert refused.status_code == 429
            assert client.get("/api/products").json()["total"] == 2
        finally:
            release.set()
    assert sum(each.result().status_code == 200 for each in scans) == MOST_WAITING + 2


def test_a_lost_store_confirms_nothing_and_comes_back(client, station):
    with lost(station.store):
        health = client.get("/api/health")
        assert (health.status_code, health.json()["status"]) == (503, "down")
        assert scan(client, ALPHA).status_code == 503
    assert client.get("/api/health").json() == {"status": "ok", "store": True, "camera": None, "troubles": []}
    assert scan(client, ALPHA).json()["packs"][0]["verdict"] == "confirmed"


def test_it_outlives_a_crash_of_postgresql_in_mid_order(tmp_path, monkeypatch):
    monkeypatch.setenv("RIGHTPACK_CACHE", str(tmp_path))
    with own_server() as server, Store(server.url, create=True) as store:
        services = services_for(stocked_station(store))
        client, order = TestClient(create_app(services), "http://127.0.0.1"), place_order(services, "A,1", "B,1")
        scan(client, ALPHA, order)
        server.crash()
        assert client.get("/api/health").status_code == scan(client, BETA, order).status_code == 503
        server.start()
        assert scan(client, BETA, order).json()["check"]["status"] == "complete"
