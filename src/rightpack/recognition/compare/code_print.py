"""Looks at a pack's print for the product that its barcode names, where recognition has not tried that product."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rightpack.domain.catalogue import Kind, Reference
from rightpack.domain.picture import Picture
from rightpack.domain.results import Finding, Outcome, Pack
from rightpack.imaging import geometry
from rightpack.recognition.compare.batch_print import with_batch_print
from rightpack.recognition.compare.comparison import compare
from rightpack.recognition.compare.evidence import PrintBesideCode
from rightpack.recognition.compare.parts import parts_of
from rightpack.recognition.compare.reading import with_reading
from rightpack.recognition.compare.reference_views import further_views
from rightpack.recognition.match.fit import fit_within
from rightpack.recognition.match.shortlist.shelf import Shelf
from rightpack.recognition.reference.roles import Name, cast
from rightpack.recognition.settings import READER
from rightpack.recognition.text import batch, terms
from rightpack.recognition.text.lines import Line, read_region


@dataclass(frozen=True, slots=True)
class CodePrint:
    picture: Picture | None
    shelf: Shelf

    def examine(self, pack: Pack, product: Reference) -> PrintBesideCode | None:
        """None if there is no picture of the pack."""
        if self.picture is None or len(pack.outline) != 4:
            return None
        outline = geometry.clockwise(np.array(pack.outline, np.float32))
        references = [
            each for each in self.shelf.of_product(product.product_id) if each.photo_sha256 and not each.problem
        ]
        if fit := fit_within(self.picture, outline, [self.shelf.face(each.id) for each in references]):
            evidence = compare(fit, lambda: further_views(fit.face, self.shelf)).evidence
            against = [with_reading(each, fit.overlay) for each in evidence.differences[:1]]
            if (parts_of(fit.face).own & ((evidence.print_margins >= 0) | (evidence.colour_margins >= 0))).any():
                detail = "the print is not clearly the same as enrolled"
                against.append(Finding("print", Outcome.NOT_VISIBLE, detail, looked_changed=True))
            return PrintBesideCode(pack, next(iter(against), None), has_enrolled_face=True)
        read = read_region(self.picture, outline)[0]
        text = _contradiction(product, read, self.shelf)
        quoted = text[text.find('"') + 1 : text.rfind('"')] if text and '"' in text else None
        contradiction = Finding("print", Outcome.FAILED, text, quoted=quoted) if text else None
        return PrintBesideCode(with_batch_print(pack, self.picture, [read]), contradiction, has_enrolled_face=False)


def _contradiction(product: Reference, read: Sequence[Line], shelf: Shelf) -> str | None:
    """With no enrolled face to compare, the print is read. Its largest words must be the product's own."""
    lines = [line for line in read if line.reading.certainty > READER.legible]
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
            line.height_px > tallest_px / READER.prominent_share
            if named
            else line.height_px > tallest_px * READER.prominent_share
        )
        strange = [
            word for word in terms.words(line.text) if len(word) > 3 and word not in own and not terms.names_form(word)
        ]
        if prominent and strange and not batch.is_labelled(line.text):
            return f'the print reads "{line.text}"'
    return casting.variant_problem if named else None
