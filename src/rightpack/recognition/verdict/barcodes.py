"""Weighs a pack's barcodes against its print. A code stands in for unseen print, never for different print."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from rightpack.codes.numbers import product_codes
from rightpack.domain.catalogue import Kind, Reference
from rightpack.domain.codes import Code
from rightpack.domain.picture import Array, Picture
from rightpack.domain.results import Candidate, Finding, Outcome, Pack, Verdict
from rightpack.imaging import geometry
from rightpack.recognition.align.placement import place
from rightpack.recognition.compare.batch_print import with_batch_print
from rightpack.recognition.compare.fit import Fit, fit_of
from rightpack.recognition.describe.keypoints import keypoints_in
from rightpack.recognition.reference.roles import Name, cast
from rightpack.recognition.shortlist.shelf import Shelf
from rightpack.recognition.text import batch, terms
from rightpack.recognition.text.lines import Line, read_region
from rightpack.recognition.verdict import limits
from rightpack.recognition.verdict.decide import MAX_CANDIDATES
from rightpack.recognition.verdict.proof import Proof


def weigh_codes(pack: Pack, codes: Sequence[Code], picture: Picture | None, shelf: Shelf) -> Pack:
    pack = dataclasses.replace(pack, codes=tuple(codes))
    listed = {
        code: [each for number in code.products for each in shelf.with_code(number)] for code in codes if code.products
    }
    known = [references for references in listed.values() if references]
    products = set.intersection(*({each.product_id for each in references} for references in known)) if known else set()
    if known and not products:
        return _conflict(pack, "the pack carries the codes of different products")
    if len(products) == 1:
        pack = _weigh_product(pack, [each for each in known[0] if each.product_id in products], picture, shelf)
    elif known and pack.product_id and pack.product_id not in products:
        return _conflict(
            pack, f"the code belongs to {', '.join(sorted(products))}, but the print is that of {pack.product_id}"
        )
    elif known and pack.verdict is Verdict.UNKNOWN:
        shared = tuple(Candidate(each, 0.5) for each in sorted(products)[:MAX_CANDIDATES])
        reason = f"the code belongs to several products: {', '.join(sorted(products))}"
        return dataclasses.replace(pack, verdict=Verdict.REVIEW, reason=reason, candidates=shared)
    if pack.candidates and pack.verdict is not Verdict.UNKNOWN:
        product_id = pack.candidates[0].product_id
        schemes = {number.scheme for each in shelf.of_product(product_id) for number in product_codes(each)} - {"other"}
        for code, references in listed.items():
            if not references and (stray := next((each for each in code.products if each.scheme in schemes), None)):
                return _conflict(pack, f"the code {stray.value} is not that of {product_id}")
    return pack


def _weigh_product(pack: Pack, coded: Sequence[Reference], picture: Picture | None, shelf: Shelf) -> Pack:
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
    read: list[Line] = []
    objection = _objection(pack, printed, product, picture, shelf, read)
    if picture is not None and read:
        pack = with_batch_print(pack, picture, [read])
    if objection:
        text, quoted = objection
        return _conflict(pack, f"the code is that of {_called(product)}, but {text}", quoted)
    same_face = printed in coded
    reference = printed if printed and same_face else product
    others = [each for each in pack.candidates if each.product_id != product.product_id]
    blister = reference.kind is Kind.BLISTER
    return dataclasses.replace(
        pack,
        verdict=Verdict.CONFIRMED,
        product_id=product.product_id,
        reason="the barcode names it, and no print says otherwise",
        candidates=(Candidate(product.product_id, 1.0, reference.id), *others[: MAX_CANDIDATES - 1]),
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
    pack: Pack, printed: Reference | None, product: Reference, picture: Picture | None, shelf: Shelf, read: list[Line]
) -> tuple[str, str | None] | None:
    """What the print says against the code's product, and the part of that which was read from the picture.

    Lines that had to be read for that are added to `read`.
    """
    failed = [(finding.detail, finding.quoted) for finding in pack.findings if finding.outcome is Outcome.FAILED]
    if printed and printed.product_id == product.product_id and (failed or not printed.problem):
        return failed[0] if failed else None
    if picture is None or len(pack.outline) != 4:
        is_another = printed and printed.product_id != product.product_id
        return (f"the pack looks like {_called(printed)}", None) if printed and is_another else None
    outline = geometry.clockwise(np.array(pack.outline, np.float32))
    if own := _fit_as(product.product_id, picture, outline, shelf):
        return next(
            ((each.detail, each.quoted) for each in Proof(own).findings if each.outcome is Outcome.FAILED), None
        )
    if (
        printed
        and printed.product_id != product.product_id
        and not failed
        and pack.candidates[0].score > limits.SAME_ARTWORK
    ):
        return f"the pack looks like {_called(printed)}", None
    read += read_region(picture, outline)[0]
    text = _contradiction(product, read, shelf)
    return (text, text[text.find('"') + 1 : text.rfind('"')] if '"' in text else None) if text else None


def _fit_as(product_id: str, picture: Picture, outline: Array, shelf: Shelf) -> Fit | None:
    faces = [shelf.face(each.id) for each in shelf.of_product(product_id) if each.photo_sha256 and not each.problem]
    seen = keypoints_in(picture, outline, 400) if faces else None
    placements = [placement for face in faces if seen and (placement := place(face, seen, repeats=3))]
    fits = [fit_of(each, picture, outline) for each in placements]
    return max(
        (each for each in fits if each.likeness > limits.SAME_ARTWORK),
        key=lambda each: each.score,
        default=None,
    )


def _contradiction(product: Reference, read: Sequence[Line], shelf: Shelf) -> str | None:
    """With no enrolled face to compare, the print is read. Its largest words must be the product's own."""
    lines = [line for line in read if line.reading.certainty > limits.PRINT_CERTAINTY]
    casting = cast(
        [line for line in lines if line.legible],
        product.product_name,
        product.kind or Kind.CARTON,
        product.printed_name,
    )
    if casting.contradicts:
        return casting.problem
    own = set(terms.words(f"{product.product_name} {product.printed_name or ''}"))
    worded = [line for line in lines if any(len(word) > 3 for word in terms.words(line.text))]
    named = [
        line
        for line in worded
        if Name.parse(product.printed_name or product.product_name).brand in terms.words(line.text)
    ]
    if not named:  # another side of an enrolled pack may repeat its maker or ingredient
        faces = [
            shelf.face(each.id)
            for each in shelf.of_product(product.product_id)
            if each.photo_sha256 and not each.problem
        ]
        own |= {word for face in faces for area in face.survey.areas for word in terms.words(area.text)}
    tallest_px = max((line.height_px for line in named or worded), default=0)
    for line in worded:
        prominent = (
            line.height_px > tallest_px / limits.PROMINENT_SHARE
            if named
            else line.height_px > tallest_px * limits.PROMINENT_SHARE
        )
        strange = [
            word for word in terms.words(line.text) if len(word) > 3 and word not in own and not terms.names_form(word)
        ]
        if prominent and strange and not batch.is_labelled(line.text):
            return f'the print reads "{line.text}"'
    return casting.variant_problem if named else None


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
