"""English e-prescriptions: how long they hold, and the response in which a pharmacy receives them."""

from datetime import timedelta

import pytest

from rightpack.exchange.read import read_orders
from rightpack.orders.lines import find_line
from rightpack.orders.products import Products
from tests.orders.bench import STOCK
from tests.orders.messages import as_bytes, as_xml, bundle, prescription

NHS = "https://fhir.nhs.uk/"
SIGNATURE = {"resourceType": "Provenance", "signature": [{"when": "2021-03-10T09:00:00Z"}]}


def item(number="G1", **changes):
    group = {"system": f"{NHS}Id/prescription-order-number", "value": number}
    return prescription(f"{number}-1", **{"groupIdentifier": group, "authoredOn": "2021-03-10", **changes})


def controlled(schedule=None):
    part = {"url": "schedule", "valueCoding": {"code": schedule}} if schedule else {"url": "quantityWords"}
    return [{"url": f"{NHS}StructureDefinition/Extension-DM-ControlledDrug", "extension": [part]}]


def issue(number):
    part = {"url": "numberOfRepeatsIssued", "valueInteger": number}
    return {
        "courseOfTherapyType": {"coding": [{"code": "continuous-repeat-dispensing"}]},
        "extension": [{"url": f"{NHS}StructureDefinition/Extension-EPS-RepeatInformation", "extension": [part]}],
    }


@pytest.mark.parametrize(
    ("message", "last_day"),
    [
        (item(), "2021-09-10"),
        (bundle(item(authoredOn=None), SIGNATURE), "2021-09-10"),
        (item(dispense={"validityPeriod": {"start": "2021-04-01", "end": "2022-04-01"}}), "2021-10-01"),
        (item(dispense={"validityPeriod": {"end": "2021-05-01"}}), "2021-05-01"),
        (item(extension=controlled("CD2")), "2021-04-07"),
        (item(extension=controlled()), "2021-04-07"),
        (item(code="M"), "2021-04-07"),
        (item(code="M", extension=controlled("CD5")), "2021-09-10"),
        (item(**issue(1)), "2021-09-10"),
        (item(**issue(2)), "2022-03-10"),
    ],
)
def test_it_lapses_by_the_rules_of_the_nhs(message, last_day):
    (order,) = read_orders(as_bytes(message), "")
    line = find_line(order.requests[0], order.source, Products(STOCK.values()))
    assert f"{line.validity.end - timedelta(hours=12):%Y-%m-%d}" == last_day


def test_a_lapsed_or_undated_one_is_refused(sqlite_bench):
    assert sqlite_bench.send(item("G1")) == sqlite_bench.send(item("G2", authoredOn=None)) == ["refused"]


@pytest.mark.parametrize("form", [dict, as_xml])
def test_only_the_prescriptions_that_passed_are_taken_from_a_release(sqlite_bench, form):
    first, second, forged = (bundle(item(number, authoredOn="2990-01-01")) for number in ("G1", "G2", "G3"))
    parameters = [
        {"name": "passedPrescriptions", "resource": bundle(first, second) | {"total": 2}},
        {"name": "failedPrescriptions", "resource": bundle({"resourceType": "OperationOutcome"}, forged)},
    ]
    response = {"resourceType": "Parameters", "parameter": parameters}
    assert sqlite_bench.send(form(response)) == ["added", "added", "refused"]
