"""Accounts for the whole face of one pack against one reference."""

from collections.abc import Iterator

import numpy as np

from rightpack.domain.catalogue import Area, AreaRole, Kind
from rightpack.domain.picture import Array
from rightpack.domain.results import Finding, Outcome
from rightpack.recognition.compare import cells
from rightpack.recognition.compare.fit import Fit
from rightpack.recognition.compare.pieces import (
    Piece,
    face_cells,
    inked_cells,
    piece_at,
    pieces_of,
    print_cells,
    sure_cells,
)
from rightpack.recognition.text import batch
from rightpack.recognition.text.lines import Line
from rightpack.recognition.text.reader import Reading
from rightpack.recognition.threads import computed_once
from rightpack.recognition.verdict import limits, wording
from rightpack.recognition.verdict.colours import check_colours, recoloured_lines
from rightpack.recognition.verdict.doubts import Doubts, doubts_of, rim_px, unproven_cells
from rightpack.recognition.verdict.excuses import Place
from rightpack.recognition.verdict.fine_print import IDENTIFYING, has_many_repeats, is_crumpled, poor_lines
from rightpack.recognition.verdict.second_look import lines_shown_again
from rightpack.recognition.verdict.witness import misread_lines, unsure_numbers


class Proof:
    """Every cell is shown to be the same, or is excused, or gives a finding that prevents a confirmation."""

    def __init__(self, fit: Fit) -> None:
        self.fit, self.face = fit, fit.face
        self._own = face_cells(self.face, rim_px(self.face))
        self._repeats = len(self.face.features.repeat_steps) > 1
        self._many_repeats = has_many_repeats(self.face)
        self._excused: dict[Piece, Array] = {}
        self.hidden_cells = 0  # under stickers and pen marks
        self._places: list[Place] = []

    @computed_once
    def findings(self) -> list[Finding]:
        """Up to the first that fails."""
        findings = []
        for finding in self.checks():
            findings.append(finding)
            if finding.outcome is Outcome.FAILED:
                break
        return findings

    @property
    def failed(self) -> bool:
        return (
            self.differs_at_a_glance
            or self._differs_in_name_or_number
            or any(finding.outcome is Outcome.FAILED for finding in self.findings)
        )

    @computed_once
    def differs_at_a_glance(self) -> bool:
        """Compares only the worst place of the name and numbers, which rules out most of a medicine's other packs."""
        misfit, point = self.fit.worst_place(*IDENTIFYING)
        if misfit < limits.GLANCE_MISFIT or is_crumpled(self.face):
            return False
        piece = piece_at(self.fit.overlay, self._own, point, limits.GLANCE_PX)
        return bool((doubts_of(piece).plainly_different & piece.cells_of(self._vital_lines, 0, -0.2)).any())

    @property
    def passed(self) -> bool:
        return not self.failed and all(finding.outcome is Outcome.PASSED for finding in self.findings)

    @property
    def different_share(self) -> float:
        """Of the cells that were compared."""
        return sum(np.count_nonzero(each.different) for each in self._doubts) / max(
            1, sum(np.count_nonzero(each.cells) for each in self._pieces)
        )

    @property
    def lines_read(self) -> list[list[Line]]:
        """The print of each place in doubt that had to be read."""
        return [place.lines_read for place in self._places]

    def other_new_print(self) -> Iterator[list[Line]]:
        """Reads the largest differing places that the proof did not need, such as a stamp that repeats outvote."""
        read = [place for place in self._places if place.lines_read]
        room = self._own if self._repeats else ~cells.grown(print_cells(self.face), 1)
        places = [
            Place(each.piece, cluster)
            for each in self._doubts
            for cluster in cells.clusters(each.any & each.piece.of_face(room), 4, limits.STAMP_CELLS)
            if np.count_nonzero(each.piece.differences.changed[cluster] > limits.CHANGED) >= limits.STAMP_CHANGED_CELLS
            and not any(place.piece is each.piece and (place.cells & cluster).any() for place in read)
        ]
        for place in sorted(places, key=lambda each: -np.count_nonzero(each.cells))[: limits.MOST_STAMPS]:
            yield place.lines_read if place.lines else []

    def checks(self) -> Iterator[Finding]:
        if not self._pieces:
            yield Finding("print", Outcome.NOT_VISIBLE, "too little of the sheet is in view")
            return
        self._excused = {piece: np.zeros_like(piece.cells) for piece in self._pieces}
        yield from self._matching_lines()
        yield from self._out_of_view()
        yield from self._places_in_doubt()
        first = self._doubts[0]
        inner = first.piece.of_face(sure_cells(self.face, 1.5 * rim_px(self.face))) & first.piece.cells
        yield check_colours(
            first.piece.overlay,
            inner & ~cells.grown(self._excused[first.piece] | first.hidden, 2),
            self._repeats,
            is_crumpled(self.face),
        )
        yield from self._check_plain_lines(first)

    @computed_once
    def _pieces_and_rest(self) -> tuple[list[Piece], float]:
        pieces, beyond = pieces_of(self.fit.overlay, self._own, rim_px(self.face))
        if not self.fit.on_foil:  # a letter that the picture's edge cuts through is unseen, though it looks changed
            cut_off = cells.grown(cells.holding(self._own & ~pieces[0].cells, *limits.WORD_CELLS), limits.CUT_CELLS)
            pieces = [Piece(pieces[0].overlay, pieces[0].cells & ~cut_off)]
        return pieces, beyond

    @property
    def _pieces(self) -> list[Piece]:
        return self._pieces_and_rest[0]

    @computed_once
    def _vital_lines(self) -> list[Area]:
        return [area for area in self.face.lines(*IDENTIFYING) if not batch.is_labelled(area.text)]

    @computed_once
    def _doubts(self) -> list[Doubts]:
        return [doubts_of(piece) for piece in self._pieces]

    @computed_once
    def _unproven(self) -> tuple[Array, Array]:
        return unproven_cells(self.face, self._doubts, self._own)

    @computed_once
    def _differs_in_name_or_number(self) -> bool:
        """Nothing excuses that, so a candidate that loses need not be read."""
        if is_crumpled(self.face):
            return False
        return any(
            (
                each.plainly_different
                & each.piece.of_face(self._unproven[1])
                & each.piece.cells_of(self._vital_lines, 0, -0.2)
            ).any()
            for each in self._doubts
        )

    def _matching_lines(self) -> Iterator[Finding]:
        unproven, piece, shown = self._unproven[0] | self._unproven[1], self._pieces[0], set()
        for area in self.face.lines(*IDENTIFYING):
            where = cells.within([self.face.in_view(area)], unproven.shape)
            if (
                not (unproven & where).any()
                and (area.role, area.text) not in shown
                and (piece.of_face(where) & piece.cells).any()
            ):
                shown.add((area.role, area.text))
                yield wording.finding(piece, area, Outcome.PASSED, f"{wording.called(area)} matches")

    def _out_of_view(self) -> Iterator[Finding]:
        absent = self._unproven[0]
        if self.face.survey.kind is Kind.BLISTER:  # no two sheets are cut alike
            absent = absent & sure_cells(self.face, limits.OUTER_RIMS * rim_px(self.face))
        lost = cells.holding(absent, *limits.WORD_CELLS)
        if not is_crumpled(self.face):  # where creases move the print against the edge, a sliver means nothing
            sliver = 1 + self._repeats  # repeats are laid on each other to the nearest cell
            lost |= cells.holding(absent, sliver, sliver) & print_cells(self.face) & inked_cells(self.face)
        if lost.any():
            yield wording.out_of_view(self.fit, lost)
        if self._pieces_and_rest[1] > limits.BEYOND_SHARE:
            yield Finding(
                "print", Outcome.NOT_VISIBLE, "part of the sheet has print that the enrolled photo does not show"
            )

    def _places_in_doubt(self) -> Iterator[Finding]:
        """On endless print, a place that is in doubt in one repeat may be shown by the others."""
        unproven = self._unproven[1]
        places = [
            (doubts, cluster)
            for doubts in self._doubts
            for cluster in cells.clusters(doubts.any, 2)
            if (cluster & (doubts.piece.of_face(unproven) | doubts.plainly_different)).any()
        ]
        places.sort(key=lambda place: wording.gravity(place[0].piece, place[1]))
        for count, (doubts, cluster) in enumerate(places):
            piece = doubts.piece
            if count == limits.MOST_PLACES:
                yield Finding("print", Outcome.FAILED, "the pack differs from its reference in many places")
                return
            self._places.append(place := Place(piece, cluster))
            left = cluster & (piece.of_face(unproven) | doubts.plainly_different)
            if (left := self._unexcused(doubts, place, left)).any():
                yield wording.in_doubt(doubts, place, left)
        if self.hidden_cells > limits.HIDDEN_SHARE * np.count_nonzero(self._own):
            yield Finding("print", Outcome.NOT_VISIBLE, "stickers or pen marks hide more than a fifth of the face")

    def _unexcused(self, doubts: Doubts, place: Place, wanted: Array) -> Array:
        excused = self._excused[place.piece]
        # Each excuse, and whether it hides what is under it.
        excuses = [
            (each, True) for each in (place.pen_mark, place.sticker, place.stock_label, place.under_enrolled_label)
        ]
        excuses += [(place.batch_print, False), (place.batch_code, False)]
        if self._many_repeats:
            if (wanted & place.piece.of_face(self._unproven[1])).any():
                return wanted  # a mark on one repeat cannot excuse what none of the others shows
        else:
            wanted = wanted & ~lines_shown_again(doubts, wanted & ~excused)
            key = place.piece.cells_of(self.face.lines(AreaRole.NAME, AreaRole.STRENGTH), 0, -0.2)
            if (wanted & key).any() and not is_crumpled(self.face):
                return wanted
        for excuse, hides in excuses:
            if not (wanted & ~excused).any():
                break
            new = excuse() & ~excused
            excused |= place.with_halo(new)
            self.hidden_cells += hides * int(cells.shrunk(new, 2).sum())
        return np.asarray(wanted & ~excused)

    def _check_plain_lines(self, doubts: Doubts) -> Iterator[Finding]:
        """Lines in which the comparator found nothing get a second look: at their ink, and by the reader."""
        piece = doubts.piece
        clear = piece.cells & ~cells.grown(doubts.any, 1) & ~self._excused[piece]
        poor = poor_lines(self.face)
        lines = [
            area
            for area in dict.fromkeys(self.face.lines(*IDENTIFYING, AreaRole.OTHER))
            if area not in poor
            and Reading.of(area).weight > 0.9
            and (where := piece.cells_of([area], 0, -0.15)).any()
            and clear[where].all()
        ]
        for area in recoloured_lines(piece, lines):
            yield wording.recoloured(area)
        for area in misread_lines(piece, lines):
            yield wording.misread(piece, area)
        for area in unsure_numbers(piece, lines):
            yield wording.finding(
                piece, area, Outcome.NOT_VISIBLE, f"{wording.called(area)} is too small to be sure of"
            )
