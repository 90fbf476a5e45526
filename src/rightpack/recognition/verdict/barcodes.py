"""Weighs a pack's barcodes against its print. A code stands in for unseen print, never for different print."""

import dataclasses
from collections.abc import Callable, Sequence

from rightpack.codes.numbers import product_codes
from rightpack.domain.catalogue import Kind, Reference
from rightpack.domain.codes import Code
from rightpack.domain.results import Candidate, Finding, Outcome, Pack, Verdict
from rightpack.recognition.compare.evidence import PrintBesideCode
from rightpack.recognition.match.shortlist.shelf import Shelf
from rightpack.recognition.settings import CANDIDATES

Examine = Callable[[Pack, Reference], PrintBesideCode | None]


def weigh_codes(pack: Pack, codes: Sequence[Code], shelf: Shelf, examine: Examine) -> Pack:
    pack = dataclasses.replace(pack, codes=tuple(codes))
    listed = {
        code: [each for number in code.products for each in shelf.with_code(number)] for code in codes if code.products
    }
    known = [references for references in listed.values() if references]
    products = set.intersection(*({each.product_id for each in references} for references in known)) if known else set()
    if known and not products:
        return _conflict(pack, "the pack carries the codes of different products")
    if len(products) == 1:
        pack = _weigh_product(pack, [each for each in known[0] if each.product_id in products], shelf, examine)
    elif known and pack.product_id and pack.product_id not in products:
        return _conflict(
            pack, f"the code belongs to {', '.join(sorted(products))}, but the print is that of {pack.product_id}"
        )
    elif known and pack.verdict is Verdict.UNKNOWN:
        shared = tuple(Candidate(each, 0.5) for each in sorted(products)[: CANDIDATES.most_reported])
        reason = f"the code belongs to several products: {', '.join(sorted(products))}"
        return dataclasses.replace(pack, verdict=Verdict.REVIEW, reason=reason, candidates=shared)
    elif not known and (pack.verdict is Verdict.UNKNOWN or not pack.findings) and not pack.product_id:
        numbers = (number for code in listed for number in code.products)
        if retired := next((each for number in numbers for each in shelf.ever_with_code(number)), None):
            reason = f"the code is that of {_called(retired)}, which is retired"
            findings = (Finding("reference", Outcome.FAILED, reason),)
            return dataclasses.replace(pack, verdict=Verdict.REVIEW, reason=reason, candidates=(), findings=findings)
    if pack.candidates and pack.verdict is not Verdict.UNKNOWN:
        product_id = pack.candidates[0].product_id
        schemes = {number.scheme for each in shelf.of_product(product_id) for number in product_codes(each)} - {"other"}
        for code, references in listed.items():
            if not references and (stray := next((each for each in code.products if each.scheme in schemes), None)):
                return _conflict(pack, f"the code {stray.value} is not that of {product_id}")
    return pack


def _weigh_product(pack: Pack, coded: Sequence[Reference], shelf: Shelf, examine: Examine) -> Pack:
    product = coded[0]
    printed = shelf.references.get(pack.reference_id or -1) if pack.verdict is not Verdict.UNKNOWN else None
    if pack.code_conflict:
        return pack
    if pack.verdict is Verdict.CONFIRMED and printed:
        sizes = {printed.units_per_pack, product.units_per_pack} - {None}
        if printed.product_id != product.product_id or (
            printed not in coded and (len(sizes) > 1 or product.kind not in (None, printed.kind))
        ):
            return _conflict(pack, f"the code is that of {_called(product)}, but the pack is {_called(printed)}")
        return pack
    if (
        printed
        and printed.product_id == product.product_id
        and not any(each.kind in (None, printed.kind) for each in coded)
    ):
        return _conflict(pack, f"the code is that of a {product.kind}, but the pack is a {printed.kind}")
    pack, against = _objection(pack, printed, product, examine)
    if against and against.outcome is Outcome.FAILED:
        return _conflict(pack, f"the code is that of {_called(product)}, but {against.detail}", against.quoted)
    if against:
        findings = pack.findings if against in pack.findings else (against, *pack.findings)
        return dataclasses.replace(pack, verdict=Verdict.REVIEW, reason=against.detail, findings=findings)
    same_face = printed in coded
    reference = printed if printed and same_face else product
    others = [each for each in pack.candidates if each.product_id != product.product_id]
    blister = reference.kind is Kind.BLISTER
    return dataclasses.replace(
        pack,
        verdict=Verdict.CONFIRMED,
        product_id=product.product_id,
        reason="the barcode names it, and no print says otherwise",
        candidates=(Candidate(product.product_id, 1.0, reference.id), *others[: CANDIDATES.most_reported - 1]),
        kind=reference.kind,
        whole=(bool(pack.whole) and same_face) if blister else None,
        units=pack.units if same_face else None,
        units_seen=pack.units_seen if same_face else None,
        most_units=pack.most_units if same_face else None,
        pockets=pack.pockets if same_face else (),
        findings=(
            *(pack.findings if same_face else ()),
            Finding("code", Outcome.PASSED, "the barcode names this product"),
        ),
        reference_to_picture=pack.reference_to_picture if same_face else None,
        by_code=True,
    )


def _objection(
    pack: Pack, printed: Reference | None, product: Reference, examine: Examine
) -> tuple[Pack, Finding | None]:
    """What the print says against the code's product, and the pack with whatever was read to find that out."""
    failed = [each for each in pack.findings if each.outcome is Outcome.FAILED]
    against = next(iter(failed or [each for each in pack.findings if each.looked_changed]), None)
    is_another = printed is not None and printed.product_id != product.product_id
    if printed and not is_another and (against or not printed.problem):
        return pack, against
    looks_like = (
        Finding("print", Outcome.FAILED, f"the pack looks like {_called(printed)}") if printed and is_another else None
    )
    if (beside := examine(pack, product)) is None:
        return pack, looks_like
    if looks_like and not (beside.has_enrolled_face or failed) and pack.candidates[0].score > CANDIDATES.same_artwork:
        return pack, looks_like
    return beside.pack, beside.against


def _called(reference: Reference) -> str:
    size = f", {reference.units_per_pack} units" if reference.units_per_pack else ""
    return f"{reference.product_name} ({reference.product_id}{size})"


def _conflict(pack: Pack, reason: str, quoted: str | None = None) -> Pack:
    findings = (*pack.findings, Finding("code", Outcome.FAILED, reason, quoted=quoted))
    return dataclasses.replace(
        pack,
        verdict=Verdict.REVIEW,
        product_id=None,
        reason=reason,
        findings=findings,
        code_conflict=True,
        by_code=False,
    )
