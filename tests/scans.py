"""Orders, and scans that need no recognition."""

from dataclasses import replace
from datetime import date

from rightpack import Person
from rightpack.domain.codes import Code, ProductCode
from rightpack.domain.results import Candidate, Finding, Outcome, Pack, Verdict
from rightpack.station.checks import Checks
from rightpack.station.orders import Orders
from tests.catalogues import OUTLINE, PHARMACIST, noise_picture

OPERATOR = Person("operator")
GTIN = "4006381333931"


def open_order(store, order_id, packs, product_id="A"):
    order = f"order_id,product_id,quantity\n{order_id},{product_id},{packs}\n"
    (result,) = Orders(store).import_bytes(order.encode(), "order.csv", PHARMACIST)
    assert result.cause is None, result.cause


def scan(checks, order_id, reference, label, picture=None):
    """A confirmed pack on the belt. `label` is its serial and idempotency key, which `labels_in` reads back."""
    code = Code("DataMatrix", "", (ProductCode("gtin", reference.gtin),), "L1", date(2099, 1, 1), label)
    candidates = (Candidate(reference.product_id, 1.0, reference.id),)
    findings = tuple(
        Finding(each, Outcome.PASSED, f"{each} matches", OUTLINE) for each in ("name", "strength", "print")
    )
    pack = Pack(Verdict.CONFIRMED, reference.product_id, label, candidates, OUTLINE, reference.kind)
    pack = replace(pack, codes=(code,), findings=findings)
    return checks.add_tracked(order_id, pack, noise_picture(label) if picture is None else picture, OPERATOR, key=label)


def labels_in(store, order_id):
    return [seen.pack.reason for seen in Checks(store).view(order_id).packs]
