"""The only differences that are allowed: batch print, its barcode, and harmless stickers and pen marks."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from rapidfuzz import fuzz
from rapidfuzz.distance import LCSseq

from rightpack.codes.read import read_codes
from rightpack.domain.catalogue import AreaRole
from rightpack.domain.picture import Array
from rightpack.imaging import geometry
from rightpack.recognition.compare import cells
from rightpack.recognition.compare.networks import CELL_PX
from rightpack.recognition.compare.parts import IDENTIFYING
from rightpack.recognition.compare.pieces import Piece
from rightpack.recognition.compare.reading import lines_around
from rightpack.recognition.compare.scores import Scores
from rightpack.recognition.compare.symbols import symbol_around
from rightpack.recognition.locate.stickers import paper_under, stock_labels
from rightpack.recognition.reference.roles import Name, shows
from rightpack.recognition.settings import EXCUSES, MARGINS, READER
from rightpack.recognition.text import batch, terms
from rightpack.recognition.text.lines import Line
from rightpack.recognition.text.reader import Reading
from rightpack.recognition.threads import computed_once


@dataclass(frozen=True, eq=False)
class Place:
    """Cells in doubt that lie together, and what they may be."""

    scores: Scores
    cells: Array

    @property
    def piece(self) -> Piece:
        return self.scores.piece

    def may_have_excuse(self) -> bool:
        """False spares the reader: for a speck, and for a change within the reference's fixed print."""
        if (self.cells & self.scores.hidden).any() or (self.cells & self._batch_places).any():
            return True
        if self.piece.overlay.face.survey.stock_labels:
            return True
        on_blank = self.cells & self.scores.changed & (~self.piece.of_face(self.piece.parts.printed) | self._repeats)
        return bool(np.count_nonzero(on_blank) >= EXCUSES.least_cells)

    @property
    def _repeats(self) -> bool:
        return self.piece.overlay.face.repeats

    @computed_once
    def _batch_places(self) -> Array:
        return self.piece.cells_of(self.piece.parts.face.batch_lines, 0.5, 0.25)

    @computed_once
    def lines(self) -> list[Line]:
        """The pack's print there, with enough around it to take in a label."""
        return [
            line
            for line in lines_around(self.piece.overlay, cells.bounds_px(self.cells), 70, self._as_enrolled)
            if line.reading.weight > 0.1
        ]

    @property
    def lines_read(self) -> list[Line]:
        """`lines`, in the picture, if anything has asked for them."""
        return [Line(self.piece.overlay.in_picture(each.corners), each.reading) for each in vars(self).get("lines", ())]

    def pen_mark(self) -> Array:
        found = self.scores.found
        stroke = self.cells & (found.pen > np.maximum(found.changed, 0))
        near, unexplained = cells.grown(stroke, 2), stroke | (self.cells & ~self._batch_places)
        if np.count_nonzero(stroke) < EXCUSES.pen_share * np.count_nonzero(unexplained) or (stroke & self._vital).any():
            return np.zeros_like(stroke)
        if any(each.certainty > READER.trusted and each.weight > 1.5 for each in self.new_lines(stroke)):
            return np.zeros_like(stroke)  # a word or a number, even by hand, may change what the pack is
        return np.asarray(near & (found.changed < MARGINS.plain))

    def batch_print(self) -> Array:
        """Lines that a label marks, on the pack or at that place of the reference. No other print may be lost there."""
        parts, places = self.piece.parts, self._batch_places
        labelled = batch.batch_lines([(line.corners, line.text) for line in self.lines])
        allowed: list[Array] = []
        others: list[Array] = []
        for line, has_label in zip(self.lines, labelled, strict=True):
            where = self._within([line.corners], 0)
            in_place = places[where].sum() > 0.5 * where.sum()
            is_value = batch.has_only_batch_words(line.text) and len(line.text) > 3
            (allowed if has_label or (in_place and is_value) else others).append(line.corners)
        fixed = [area for area in parts.boxes if area not in parts.face.batch_lines and Reading.of(area).weight > 1]
        kept = self._within(others, -0.2) | (self.piece.cells_of(fixed, -0.1, -0.2) & (not self._repeats))
        return np.asarray((places | self._within(allowed, 0.25)) & ~kept)

    def batch_code(self) -> Array:
        """A symbol that holds a lot or serial number, and names the product that the reference's symbol names."""
        overlay, bounds = self.piece.overlay, cells.bounds_px(self.cells)
        if min(geometry.sides(bounds)) < 5 * CELL_PX:
            return np.zeros_like(self.cells)
        region = geometry.grown(bounds, 40, 40)
        known = read_codes(overlay.known, geometry.as_quad(region))
        seen = read_codes(overlay.picture, geometry.as_quad(overlay.in_picture(region)))
        centres = [
            overlay.in_seen(np.array([code.centre]))[0]
            for code in seen
            if code.centre
            and (code.lot or code.expiry or code.serial)
            and all(code.products == each.products for each in known)
        ]
        symbols = [symbol_around(overlay.seen, centre) for centre in centres]
        symbols += [symbol_around(overlay.known, np.array(code.centre)) for code in known if code.centre and centres]
        return np.asarray(self._within(symbols, 0.12) & ~self._vital)

    def sticker(self) -> Array:
        """Pale paper of its own with a price or batch print on it, and nothing else. A printed badge is none."""
        for line in (each for each in self.lines if batch.is_labelled(each.text) or batch.is_price(each.text)):
            if (paper := self._paper_under(line.corners)) is not None:
                on_it = [each.text for each in self.lines if geometry.holds_middle(paper, each.corners)]
                covered = self._within([paper], 0)
                if all(map(batch.has_only_batch_words, on_it)) and not (covered & self._vital).any():
                    return cells.grown(covered, 2)
        return np.zeros_like(self.cells)

    def stock_label(self) -> Array:
        """The cells of a pharmacy's own label. What it says is never evidence, for the pack or against it."""
        overlay, reference = self.piece.overlay, self.piece.overlay.face.reference
        lines = [each for each in self.lines if not self._is_own_line(each)]
        is_name = partial(shows, Name.parse(reference.product_name).brand)
        return cells.grown(self._under_harmless(stock_labels(overlay.seen, lines, is_name)), 2)

    def under_enrolled_label(self) -> Array:
        """A label or price sticker on the reference hides what belongs there. Only small print that states nothing
        passes.
        """
        face = self.piece.overlay.face
        prices = [self.piece.box(area) for area in self.piece.parts.face.batch_lines if batch.has_price(area.text)]
        papers = (paper_under(self.piece.overlay.known, box) for box in prices)
        stickers = [each.corners for each in papers if each and each.may_be_sticker]
        covered = self._under_harmless([*map(self.piece.in_window, face.survey.stock_labels), *stickers])
        if not (covered & self.cells).any():
            return np.zeros_like(self.cells)
        name_px = max((geometry.sides(self.piece.box(area))[1] for area in face.lines(AreaRole.NAME)), default=0)
        telling = [
            line.corners
            for line in self.lines
            if line.reading.weight > 0.5
            and (line.height_px > EXCUSES.prominent_under_label * name_px or terms.may_tell_apart(line.text))
        ]
        return np.asarray(cells.grown(covered, 3) & ~self._vital & ~self._within(telling, -0.1))

    def with_halo(self, excused: Array) -> Array:
        """The comparator sees a cover a little beyond its edge. Other words there are never excused."""
        halo = cells.grown(excused, 3) & (self.scores.found.changed < 0) & ~self._vital
        if halo.any():
            halo &= ~self._within([each.corners for each in self.lines if not batch.has_only_batch_words(each.text)], 0)
        return np.asarray(excused | halo)

    def _under_harmless(self, labels: Iterable[Array]) -> Array:
        """The cells of those labels that are clear of all vital print."""
        return self._within([each for each in labels if not (self._within([each], 0) & self._vital).any()], 0)

    def _paper_under(self, box: Array) -> Array | None:
        overlay = self.piece.overlay
        paper, enrolled = paper_under(overlay.seen, box), paper_under(overlay.known, box)
        if paper is None or not paper.may_be_sticker:
            return None
        size = geometry.area(paper.corners)
        # A pale panel that the reference has too is artwork, and what stands in it is print.
        is_panel = enrolled and geometry.shared_area(paper.corners, enrolled.corners) > 0.7 * max(
            size, geometry.area(enrolled.corners)
        )
        return None if is_panel or size > EXCUSES.hidden_share * np.prod(overlay.face.size_px) else paper.corners

    def _as_enrolled(self, box: Array) -> Reading | None:
        """The reference's text, if the comparator has no doubt in that box. Batch print is always read."""
        found, where = self.scores.found, self._within([box], -0.15)
        doubt = np.maximum.reduce([found.changed[where], found.covered[where], found.pen[where]])
        if (where & self.cells).any() or not (doubt < 0).all():
            return None
        for area in self.piece.overlay.face.lines(*IDENTIFYING, AreaRole.OTHER):
            if geometry.shared_area(box, self.piece.box(area)) > 0.6 * geometry.area(
                box
            ) and not batch.has_only_batch_words(area.text):
                return Reading.of(area)
        return None

    def _is_own_line(self, line: Line) -> bool:
        """Whether it stands where a line of the reference does, and is spelt much like it."""
        return any(
            geometry.shared_area(line.corners, self.piece.box(area)) > 0.3 * geometry.area(line.corners)
            and fuzz.partial_ratio(terms.fold(line.text), terms.fold(area.text)) > EXCUSES.own_line_spelling
            for area in self.piece.overlay.face.lines(*AreaRole)
            if len(area.text) > 3 and len(line.text) > 3
        )

    def new_lines(self, where: Array) -> list[Reading]:
        """The lines in those cells that are not just remains of the reference's own."""
        known = [terms.fold(area.text) for area in self.piece.overlay.face.lines(*AreaRole)]
        return [
            line.reading
            for line in self.lines
            if (self._within([line.corners], 0) & where).any()
            and (text := "".join(terms.fold(line.text).split()))
            and not any(LCSseq.similarity(text, each) == len(text) for each in known)
        ]

    @computed_once
    def _vital(self) -> Array:
        """Name, strength, form and pack count, with the room that a suffix would take."""
        face = self.piece.overlay.face
        details = [
            area
            for area in face.lines(AreaRole.DETAIL, AreaRole.OTHER)
            if terms.has_dose(area.text)
            or terms.pack_counts(area.text)
            or terms.names_form(area.text)
            or (area.role.identifying and terms.numbers(area.text))
        ]
        key = face.lines(AreaRole.NAME, AreaRole.STRENGTH) or face.lines(AreaRole.OTHER)
        return np.asarray(self.piece.cells_of(key, *EXCUSES.clearance) | self.piece.cells_of(details, -0.15, -0.2))

    def _within(self, boxes: Sequence[Array], margin: float) -> Array:
        """`margin` is in heights of each box."""
        grown = [geometry.grown(box, *[margin * min(geometry.sides(box))] * 2) for box in boxes]
        return cells.within(grown, self.cells.shape)


def excuse(
    places: Sequence[Place],
) -> tuple[dict[Scores, Array], list[tuple[Scores, Array]], list[tuple[Place, Array, Reading]]]:
    """Each piece's excused cells; those that each sticker or pen mark hides; and the added print that is left."""
    excused: dict[Scores, Array] = {}
    under_marks, added = [], []
    for place in filter(Place.may_have_excuse, places):
        scores, face = place.scores, place.piece.overlay.face
        done = excused.setdefault(scores, np.zeros_like(place.cells))
        key = place.piece.cells_of(face.lines(AreaRole.NAME, AreaRole.STRENGTH), 0, -0.2)
        if (place.cells & key).any() and not place.piece.parts.has_many_repeats:
            continue
        covers = place.pen_mark, place.sticker, place.stock_label, place.under_enrolled_label
        for cells_of in (*covers, place.batch_print, place.batch_code):
            if not (place.cells & ~done).any():
                break
            new = cells_of() & ~done
            done |= place.with_halo(new)
            if cells_of in covers and new.any():
                under_marks.append((scores, cells.shrunk(new, 2)))
        left = place.cells & ~done & ~scores.illegible
        if (left & (scores.hidden | scores.plainly_changed)).any():
            readings = [each for each in place.new_lines(left) if each.certainty > READER.trusted and each.weight > 0.8]
            # Glare or a finger makes the reader misspell a line of the reference, and adds none.
            if (
                readings
                and (left & ~cells.grown(place.piece.of_face(place.piece.parts.printed), 1)).sum() > left.sum() / 2
            ):
                added.append((place, left, readings[0]))
    return excused, under_marks, added
