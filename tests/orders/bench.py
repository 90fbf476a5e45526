"""A small catalogue, and a bench on which packs are given their verdicts instead of being recognised."""

from dataclasses import replace
from itertools import count

from rightpack.codes.numbers import product_codes
from rightpack.codes.parse import parse_scan
from rightpack.domain.catalogue import Kind, Reference
from rightpack.domain.people import Person, Role
from rightpack.domain.results import Candidate, Finding, Outcome, Pack, Verdict
from rightpack.station.checks import Checks
from rightpack.station.orders import Orders
from rightpack.station.orders.recalls import Recalls
from tests.catalogues import OUTLINE, add_product, noise_picture
from tests.orders.messages import as_bytes

OPERATOR = Person("operator")
COLLEAGUE = Person("colleague")
PHARMACIST = Person("pharmacist", Role.PHARMACIST)
GTIN_A20, GTIN_A40, GTIN_BOX, GTIN_SHEET = "00012345678905", "04006381333931", "04987000000017", "04987000000024"

# In the order of enrolment, so that the ids are those of a fresh store.
REFERENCES = {
    "A20": Reference(1, "A20", "Alpha 20 mg", Kind.CARTON, "", "", GTIN_A20, ("317935006",), 30),
    "A40": Reference(2, "A40", "Alpha 40 mg", Kind.CARTON, "", "", GTIN_A40, ("0069-2587-10",), 30),
    "G20": Reference(3, "G20", "Generic alpha 20 mg", Kind.CARTON, "", "", None, ("317935006",), 20),
    "box": Reference(4, "B", "Beta 5 mg", Kind.CARTON, "", "", GTIN_BOX, (), 100),
    "sheet": Reference(5, "B", "Beta 5 mg", Kind.BLISTER, "", "", GTIN_SHEET, (), 10),
    "cream": Reference(6, "007", "Gamma cream", Kind.CARTON, "", "", None, ("PZN 12345678", "SHELF-7")),
}


GTIN_CASE, GTIN_SYRUP, GTIN_MORPHINE = "10012345678902", "05000000000012", "05000000000029"
SSCC, OTHER_SSCC = "340123450000000017", "340123450000000024"
# With a case, a liquid, pens and a controlled drug.
STOCK = REFERENCES | {
    "case": Reference(7, "A20", "Alpha 20 mg", Kind.CARTON, "", "", GTIN_CASE, (), 180),
    "syrup": Reference(8, "S", "Sigma syrup", Kind.BOTTLE, "", "", GTIN_SYRUP, (), 100, unit="mL"),
    "pens": Reference(9, "P", "Pi 1 mg injection", Kind.CARTON, "", "", None, (), 4, unit="pens"),
    "morphine": Reference(10, "M", "Mu 10 mg", Kind.CARTON, "", "", GTIN_MORPHINE, (), 20, controlled=True),
}


def enrol(store, references=REFERENCES):
    for each in references.values():
        listed = each.kind, each.gtin, each.codes, each.units_per_pack
        add_product(store, each.product_id, each.product_name, *listed, unit=each.unit, controlled=each.controlled)


def confirmed(name, code=None, **changes):
    reference = STOCK[name]
    candidates = (Candidate(reference.product_id, 0.9, reference.id),)
    pack = Pack(Verdict.CONFIRMED, reference.product_id, "all print matches", candidates, OUTLINE, reference.kind)
    whole = True if reference.kind is Kind.BLISTER else None
    return replace(pack, **{"whole": whole, "codes": (parse_scan(code),) if code else (), **changes})


def referred(name, outcome=Outcome.NOT_VISIBLE, **changes):
    findings = (Finding("strength", outcome, "the strength"),)
    changes = {"verdict": Verdict.REVIEW, "product_id": None, "findings": findings, **changes}
    return confirmed(name, reason=f"strength: {outcome}", **changes)


def unknown():
    return Pack(Verdict.UNKNOWN, None, "resembles nothing enrolled", (), OUTLINE)


def gs1(gtin=GTIN_A20, lot="L1", expiry="491231", serial=None):
    return f"(01){gtin}(17){expiry}(10){lot}" + (f"(21){serial}" if serial else "")


class CodeJudge:
    """Reconciles a code with print in the plainest way."""

    def with_code(self, pack, code, picture=None):
        names = [name for name, each in STOCK.items() if set(product_codes(each)) & set(code.products)]
        codes = (*(pack.codes if pack else ()), code)
        if names and pack and pack.candidates and STOCK[names[0]].product_id != pack.candidates[0].product_id:
            return replace(pack, verdict=Verdict.REVIEW, product_id=None, code_conflict=True, codes=codes)
        if pack and (pack.differs or pack.product_id):
            return replace(pack, codes=codes)
        seen = {"outline": pack.outline if pack else (), "whole": pack and pack.whole}
        return confirmed(names[0], codes=codes, by_code=True, **seen) if names else replace(unknown(), codes=codes)


class Bench:
    def __init__(self, store):
        self.store = store
        self.checks, self.orders, self.recalls = Checks(store, CodeJudge()), Orders(store), Recalls(store)
        self._seeds = count()

    def order(self, *rows, order_id="O1", columns="product_id,quantity,unit"):
        text = f"order_id,{columns}\n" + "".join(f"{order_id},{row}\n" for row in rows)
        (result,) = self.orders.import_bytes(text.encode(), "order.csv", OPERATOR)
        return result

    def delivery(self, *rows, order_id="D1", columns="product_id,quantity,unit"):
        return self.order(*(f"in,{row}" for row in rows), order_id=order_id, columns=f"direction,{columns}")

    def send(self, message, person=OPERATOR, **options):
        return [each.outcome for each in self.orders.import_bytes(as_bytes(message), "message", person, **options)]

    def recall(self, *rows, header="product_id,lot", **options):
        return self.recalls.import_bytes("\n".join([header, *rows]).encode(), "recalls.csv", PHARMACIST, **options)

    def type(self, text, order_id="O1", **options):
        return self.checks.add_code(order_id, text, OPERATOR, **options).check

    def photo(self, *packs, order_id="O1", **options):
        picture = noise_picture(next(self._seeds))
        return self.checks.add_photo(order_id, picture, OPERATOR, packs=packs, **options).check

    def belt(self, pack, order_id="O1", **options):
        return self.checks.add_tracked(order_id, pack, noise_picture("frame"), OPERATOR, **options)


def kinds(view):
    return sorted(problem.kind for problem in view.problems)
