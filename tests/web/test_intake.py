import json
import socket

import pytest
from hl7.client import MLLPClient
from starlette.testclient import TestClient

from rightpack.station.intake import inbox, intake
from rightpack.station.intake.intake import IntakeSettings
from rightpack.web.app import create_app
from rightpack.web.server import Server
from tests.intake.bench import pick_list
from tests.orders.messages import rde
from tests.stations import use_plain_stations
from tests.web.rig import ALPHA, photo, services_for, wait_until


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr(inbox, "QUIET_S", 0.0)
    monkeypatch.setattr(intake, "POLL_S", 0.05)


def drop(folder, name, text):
    (folder / "file.tmp").write_text(text)
    (folder / "file.tmp").rename(folder / name)


def test_it_is_off_by_default(client):
    off = {"inbox": False, "outbox": False, "mllp_port": None, "troubles": [], "refused": 0}
    assert client.get("/api/intake").json() == off


def test_from_a_dropped_file_to_its_result(station, tmp_path, rightpack):
    incoming, outgoing = tmp_path / "in", tmp_path / "out"
    incoming.mkdir()
    outgoing.mkdir()
    services = services_for(station, intake=IntakeSettings(incoming, outgoing))
    with services.intake, TestClient(create_app(services), base_url="http://127.0.0.1") as client:
        drop(incoming, "a.csv", pick_list("O1", "A,1") + "O2,A,0\nO3,A,x\n")
        third, second = wait_until(lambda: client.get("/api/intake/refusals").json())
        assert (second["order_id"], second["channel"], client.get("/api/intake").json()["refused"]) == (
            "O2",
            "folder",
            2,
        )

        client.post("/api/scans/photo", params={"order_id": "O1"}, content=photo(ALPHA))
        client.post("/api/check/finish", params={"order_id": "O1"})
        (result,) = wait_until(lambda: list(outgoing.glob("*.json")))
        assert json.loads(result.read_bytes())["check"] == client.get("/api/check", params={"order_id": "O1"}).json()

        for refusal_id, reason, status in (
            (second["id"], " ", 400),
            (10**30, "x", 404),
            *[(second["id"], "x", 204)] * 2,
        ):
            answer = client.post(f"/api/intake/refusals/{refusal_id}/dismiss", json={"reason": reason})
            assert answer.status_code == status
        store = ("--store", station.store.label)
        assert json.loads(rightpack("intake", "refused", "--json", *store).out)["id"] == third["id"]
        assert rightpack("intake", "dismiss", third["id"], "--reason", "phoned", *store).status == 0
        assert rightpack("intake", "refused", "--dismissed", *store).out.count("(dismissed)") == 2
        assert client.get("/api/intake/refusals").json() == []

        incoming.rename(tmp_path / "unmounted")
        assert "incoming" in wait_until(lambda: client.get("/api/intake").json()["troubles"])[0]
        assert client.get("/api/health").json()["status"] == "degraded"
        (tmp_path / "unmounted").rename(incoming)
        wait_until(lambda: client.get("/api/health").json()["status"] == "ok")


def test_serve_listens_for_hl7_when_asked(station, rightpack, monkeypatch):
    def send_one(server):
        with MLLPClient("127.0.0.1", server._services.intake.listener.port) as client:
            assert b"MSA|AA|" in client.send_message(rde().replace("A20^", "A^"))

    use_plain_stations(monkeypatch)
    monkeypatch.setattr(Server, "serve_until_stopped", send_one)
    ran = rightpack("serve", "--store", station.store.label, "--port", 0, "--mllp-port", 0)
    assert (ran.status, "HL7 orders are taken on 127.0.0.1" in ran.out) == (0, True)


def test_serve_says_why_it_takes_no_orders(station, rightpack, tmp_path, monkeypatch):
    use_plain_stations(monkeypatch)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for options, cause in (
            (("--inbox", tmp_path / "mistyped"), "is not a folder"),
            (("--inbox", tmp_path, "--outbox", tmp_path), "of their own"),
            (("--inbox", station.store.label), "of their own"),
            (("--mllp-sender", "127.0.0.1"), "need --mllp-port"),
            (("--mllp-port", taken.getsockname()[1]), "Try another --mllp-port"),
        ):
            ran = rightpack("serve", "--store", station.store.label, "--port", 0, *options)
            assert (ran.status, cause in ran.err) == (2, True), ran.err
