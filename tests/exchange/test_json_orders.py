"""Orders as plain JSON, and orders that are too long in any format."""

import json

import pytest

from rightpack.domain.errors import InputError
from rightpack.exchange import grouping
from rightpack.exchange.lists import pick_list
from rightpack.exchange.read import read_orders
from tests.exchange.test_unread_parts import lines_of
from tests.orders.bench import GTIN_A20
from tests.orders.messages import as_bytes, bundle, prescription, rde

LINE = {"product_id": "A20", "quantity": 2}
ORDER = {"order_id": "W1", "lines": [LINE]}


@pytest.mark.parametrize(
    "message",
    [
        ORDER,
        [ORDER],
        {"orders": [ORDER]},
        [{"order_id": "W1", **LINE}],
        {"orderNumber": "W1", "customer": {"name": "Ward 4"}, "items": [{"id": 1, "sku": "A20", "qty": "2"}]},
        {"id": "W1", "status": "open", "lines": [{"gtin": int(GTIN_A20), "quantity": {"value": 2.0}, "lot": None}]},
        {**ORDER, "lines": [LINE, {"product_id": "A40", "quantity": 1, "status": "cancelled"}]},
        json.dumps(ORDER).replace("2}", "2.000}").encode("utf-16"),
    ],
    ids=lambda _: "",
)
def test_each_usual_shape_gives_the_same_order(message):
    data = message if isinstance(message, bytes) else as_bytes(message)
    assert [order.order_id for order in read_orders(data, "order")] == ["W1"]
    assert lines_of(data) == [("A20", 2, "carton of 30")]


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        ({**ORDER, "approved": False}, "'approved'"),
        ({**ORDER, "quantity": 9}, "order's quantity"),
        ({**ORDER, "status": "hold", "lines": [{**LINE, "status": "open"}]}, "its status is hold"),
        ({**ORDER, "lines": [{**LINE, "substitutes": [{"sku": "A40"}]}]}, "'substitutes'"),
        ({**ORDER, "lines": [{**LINE, "qty": 3}]}, "two values for quantity"),
        ({**ORDER, "lines": [{**LINE, "order_id": "W2"}]}, "two values for order_id"),
        *(({**ORDER, "lines": [{**LINE, "quantity": bad}]}, "line 1") for bad in (True, -1, 1.5, 1e30, [2], None)),
        ({**ORDER, "lines": []}, "quantity is missing"),
        ({**ORDER, "lines": ["A20"]}, "must be an object"),
        ({"hello": 1}, "neither an order's lines nor"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_understood_refuses_it(message, cause):
    with pytest.raises(InputError, match=cause):
        lines_of(message)


def test_a_cancellation_needs_no_lines_and_a_damaged_change_stops_its_order(sqlite_bench):
    assert sqlite_bench.send([ORDER, {**ORDER, "order_id": "W2"}]) == ["added", "added"]
    assert sqlite_bench.send({"order_id": "W1", "status": "cancelled"}) == ["stopped"]
    with pytest.raises(InputError, match="stops order W2"):
        sqlite_bench.send('{"order_id": "W2", "lines": [{"product_id": "A2')


def test_an_hl7_message_with_too_many_lines_is_refused_unread():
    with pytest.raises(InputError, match="more than 5,000 lines"):
        read_orders(as_bytes(rde() + "\rORC|NW" * 5000), "order")


@pytest.mark.parametrize(
    "message",
    ["sku,qty\n" + "A20,1\n" * 4, {"lines": [LINE] * 4}, bundle(*map(prescription, "abcd"))],
    ids=["list", "JSON", "FHIR"],
)
def test_the_lines_of_an_order_that_is_too_long_are_not_read(monkeypatch, message):
    for module in (pick_list, grouping):
        monkeypatch.setattr(module, "MOST_LINES", 3)
    (order,) = read_orders(as_bytes(message), "order")
    assert "more than" in (order.fault or order.requests[0].refusal)
    assert not any(request.identifiers for request in order.requests)
