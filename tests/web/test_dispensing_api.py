"""Deliveries, owings, repeats and second checks over HTTP, and answers of bounded size."""

from tests.orders.bench import GTIN_A20, GTIN_CASE, GTIN_MORPHINE, SSCC, Bench, gs1
from tests.web.counter import station

__all__ = ["station"]


def scan(client, text, **query):
    return client.post("/api/scans/code", params=query, json={"text": text}).json()


def test_an_operator_checks_a_delivery_and_prints_its_list(client, station, as_role):
    Bench(station.store).delivery(f"A20,6,{SSCC}", columns="product_id,quantity,sscc")
    client.headers |= as_role["operator"]
    delivery = {"order_id": scan(client, f"00{SSCC}")["delivery_id"]}
    assert scan(client, GTIN_CASE, **delivery)["packs"][0]["packs"] == 6
    client.post("/api/packs/1/count", params=delivery, json={"units": None, "packs": 4})
    scan(client, GTIN_A20, **delivery)
    check = client.post("/api/packs/2/damaged", params=delivery, json={"reason": "torn"}).json()
    assert (check["direction"], check["may_close_short"]) == ("in", True)
    assert (
        client.post("/api/check/finish-short", params=delivery, json={"reason": "signed"}).json()["status"] == "short"
    )
    found = client.get("/api/check/discrepancies", params=delivery).json()
    assert [(each["kind"], each["amount"]) for each in found] == [("short", 1), ("damaged", 1)]
    assert "torn" in client.get("/api/check/discrepancy-list", params=delivery).text


def test_a_controlled_drug_is_checked_twice_repeated_and_returned(client, station, as_role):
    Bench(station.store).order("M,1,1", columns="product_id,quantity,repeats")
    client.headers |= as_role["operator"]
    order, pharmacist = {"order_id": "O1"}, as_role["pharmacist"]
    earlier = {**order, "seen": client.get("/api/check", params=order).json()["revision"]}
    shown = scan(client, GTIN_MORPHINE, **order)["check"]
    assert shown["needs_second_person"]
    assert client.post("/api/check/second-check", params=order).status_code == 403
    assert client.post("/api/check/second-check", params=earlier, headers=pharmacist).status_code == 409
    present = {**order, "seen": shown["revision"]}
    assert client.post("/api/check/second-check", params=present, headers=pharmacist).json()["status"] == "complete"
    client.post("/api/check/finish", params=order)
    assert client.get("/api/check/discrepancy-list", params=order).status_code == 403

    repeat = client.post("/api/orders/repeat", params=order).json()
    assert repeat["sequel_of"]["order_id"] == "O1"
    assert client.put("/api/station/order", json=order).json()["order_id"] == repeat["order_id"]
    assert client.post("/api/check/return", params=order, json={"reason": "unused"}).status_code == 403
    returned = client.post("/api/check/return", params=order, json={"reason": "unused"}, headers=pharmacist)
    assert returned.json()["packs"][0]["returned"]


def test_a_limit_bounds_the_answer_and_hides_no_problem(client, station):
    Bench(station.store).order("A40,1", "G20,1", "P,1", "A20,7")
    scan(client, GTIN_MORPHINE, order_id="O1")
    for serial in range(6):
        check = scan(client, gs1(serial=f"S{serial}"), order_id="O1", limit=2)["check"]
    assert [pack["number"] for pack in check["packs"]] == [1, 6, 7]
    assert [(line["product_id"], line["pack_numbers"]) for line in check["lines"]] == [("A40", []), ("A20", [6, 7])]
    assert (check["totals"], check["problems"][0]["kind"]) == (
        {"lines": 4, "problems": 6, "packs": 7, "undone_packs": 0},
        "not_ordered",
    )
    earlier = client.get("/api/check", params={"order_id": "O1", "limit": 2, "before_pack": 6}).json()
    assert [pack["number"] for pack in earlier["packs"]] == [4, 5]
    assert len(client.get("/api/check", params={"order_id": "O1"}).json()["packs"]) == 7
