"""Compares one picture of a pack with one reference, and gives the evidence."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import cache

import numpy as np

from rightpack.domain.catalogue import Area, AreaRole
from rightpack.domain.picture import Array, Quad
from rightpack.domain.printed import PrintedExpiry, PrintedLot
from rightpack.domain.results import Finding, Outcome
from rightpack.imaging import geometry
from rightpack.recognition.compare import cells, naming
from rightpack.recognition.compare.evidence import Evidence, Obstacle
from rightpack.recognition.compare.excuses import Place, excuse
from rightpack.recognition.compare.face_colours import colours_of, early_colours
from rightpack.recognition.compare.glance import Glance
from rightpack.recognition.compare.parts import parts_of
from rightpack.recognition.compare.pieces import Piece, pieces_of
from rightpack.recognition.compare.reference_views import ReferenceView
from rightpack.recognition.compare.scores import Scores, pieces_compared, score_piece
from rightpack.recognition.compare.small_numbers import with_numbers_read
from rightpack.recognition.compare.votes import Votes, votes_of
from rightpack.recognition.match.fit import Fit
from rightpack.recognition.settings import EXCUSES, MARGINS, OUTLINE, READER
from rightpack.recognition.text.lines import Line
from rightpack.recognition.text.reader import Reading


class Depth(Enum):
    """Which plain difference ends a comparison, before any print is read for an excuse."""

    BRIEF = "any"  # for a rival of a reference that needed no excuse
    USUAL = "one that nothing could excuse"
    THOROUGH = "none"


@dataclass(frozen=True, slots=True, eq=False)
class Comparison:
    fit: Fit
    evidence: Evidence
    scores: Sequence[Scores] = ()  # one for each piece
    places: Sequence[Place] = ()  # those in doubt for which an excuse was sought
    # Its expiry and lot, by those of the views before it: a pack is weighed again after each view.
    batch_print: dict[Hashable, tuple[PrintedExpiry | None, PrintedLot | None]] = field(default_factory=dict)

    @property
    def shows_a_cover(self) -> bool:
        """Something that is larger than a word, and has no excuse, lies on the face clear of its edge."""
        covers = (each.hidden & (each.found.covered >= 0) & ~each.at_edge for each in self.scores)
        return not self.evidence.excused and any(cells.holding(each, *OUTLINE.cover_cells).any() for each in covers)

    @property
    def hides_what_it_is(self) -> bool:
        """A cover lies on a word's worth of the name or numbers."""
        hidden = parts_of(self.fit.face).vital & (self.evidence.obstacles >= Obstacle.COVER)
        return bool(cells.holding(hidden, *OUTLINE.word_cells).any())

    def other_new_print(self) -> Iterator[list[Line]]:
        """Reads the largest differing places that needed no excuse, such as a stamp that repeats outvote."""
        parts, read = parts_of(self.fit.face), [place for place in self.places if place.lines_read]
        room = parts.own if self.fit.face.repeats else ~cells.grown(parts.printed, 1)
        places = [
            Place(each, cluster)
            for each in self.scores
            if (in_doubt := each.in_doubt & each.piece.of_face(room)).any()
            for cluster in cells.clusters(in_doubt, 4, EXCUSES.stamp_cells)
            if np.count_nonzero(each.found.changed[cluster] >= 0) >= EXCUSES.stamp_changed_cells
            and not any(place.scores is each and (place.cells & cluster).any() for place in read)
        ]
        for place in sorted(places, key=lambda each: -np.count_nonzero(each.cells))[: EXCUSES.most_stamps]:
            yield place.lines_read if place.lines else []


def compare(
    fit: Fit,
    further: Callable[[], Sequence[ReferenceView]] = tuple,
    asked: Array | None = None,
    depth: Depth = Depth.USUAL,
) -> Comparison:
    """`further` gives the reference's other views, and `asked` are cells that earlier views left in doubt."""
    parts, views = parts_of(fit.face), cache(further)
    pieces, beyond_share = pieces_of(fit.overlay)
    asked = np.zeros(parts.shape, bool) if asked is None else asked
    # Mostly nothing is in doubt, and then the colours are ready by the time that this is known.
    early = early_colours(pieces[0]) if pieces and depth is not Depth.BRIEF else None
    scores: list[Scores] = []
    for piece, found in zip(pieces, pieces_compared(pieces, asked), strict=True):
        scores.append(score_piece(piece, found, views, scores, final=parts.vital & (not parts.has_many_repeats)))
    if early:
        early.put_off()
    votes = votes_of(parts, scores)
    if not scores:
        return Comparison(fit, _without_colours(votes, objections=(_unseen("too little of the sheet is in view"),)))
    # A stamp may lie on one of many names, but cannot excuse what the other repeats do not show either.
    inexcusable = votes.doubted_by_most if parts.has_many_repeats else parts.vital
    final = {Depth.BRIEF: parts.own, Depth.USUAL: inexcusable, Depth.THOROUGH: np.zeros_like(parts.own)}[depth]
    if ended := [
        _difference(each, where) for each in scores for where in _plain_places(each, each.piece.of_face(final))
    ]:
        return Comparison(fit, _without_colours(votes, _gravest_first(ended)), scores)

    if (read := with_numbers_read(scores)) is not scores:
        scores, votes = read, votes_of(parts, read)
    places = _places_in_doubt(scores, votes)[: EXCUSES.most_places]
    excused, under_marks, added = excuse(places)
    excused = {each: excused.get(each, np.zeros_like(each.hidden)) for each in scores}
    if any(each.any() for each in excused.values()):
        votes = votes_of(parts, scores, excused)
    plain = [_difference(each, where) for each in scores for where in _plain_places(each, ~excused[each])]
    colours = colours_of(scores[0], excused[scores[0]], views, early)
    if (plain_colour := colours.margins >= MARGINS.plain).any() and colours.worst:
        plain.append((len(AreaRole), _found_at(scores[0].piece, plain_colour, None, "colour", colours.worst)))
    objections = []
    if beyond_share > OUTLINE.beyond_share:
        objections.append(_unseen("part of the sheet has print that the enrolled photo does not show"))
    if any(each.has_new_stripe for each in scores):
        objections.append(_unseen("a stripe runs straight across the sheet: if it is a band, take it off"))
    evidence = Evidence(
        votes.margins,
        votes.obstacles,
        votes.weak,
        _on_face(scores[0].piece, colours.margins),
        colours.worst,
        colours.obstacle,
        _gravest_first([*(_added_print(place, where, reading) for place, where, reading in added), *plain]),
        tuple(objections),
        any(each.any() for each in excused.values()),
        [_on_face(each.piece, where) for each, where in under_marks],
        tuple(each.photo_sha256 for each in views()) if views.cache_info().currsize else (),
    )
    return Comparison(fit, evidence, scores, places)


def compare_square(fit: Fit, glance: Glance, further: Callable[[], Sequence[ReferenceView]]) -> Comparison | None:
    """Only what the glance saw. None unless that differs plainly in the name or numbers, which ends all doubt."""
    parts = parts_of(fit.face)
    scores = score_piece(glance.piece, glance.found, further, (), final=parts.vital)
    plain = [_difference(scores, where) for where in _plain_places(scores, glance.piece.of_face(parts.vital))]
    return Comparison(fit, _without_colours(votes_of(parts, [scores]), _gravest_first(plain))) if plain else None


def _without_colours(
    votes: Votes, differences: tuple[Finding, ...] = (), objections: tuple[Finding, ...] = ()
) -> Evidence:
    colours = np.full(votes.margins.shape, MARGINS.clear, np.float32)
    return Evidence(votes.margins, votes.obstacles, votes.weak, colours, differences=differences, objections=objections)


def _places_in_doubt(scores: Sequence[Scores], votes: Votes) -> list[Place]:
    """Largest first. On endless print, a place that the other repeats show needs no excuse."""
    unproven = (votes.margins >= 0) | (votes.obstacles > Obstacle.OUT_OF_VIEW)
    places = []
    for each in scores:
        matters = each.piece.of_face(unproven & (not each.piece.parts.has_many_repeats)) | each.vetoes
        if (matters := each.in_doubt & (matters | each.plainly_changed)).any():
            places += [
                Place(each, cluster) for cluster in cells.clusters(each.in_doubt, 2) if (cluster & matters).any()
            ]
    return sorted(places, key=lambda place: -np.count_nonzero(place.cells))


def _plain_places(scores: Scores, within: Array) -> list[Array]:
    plain = scores.plainly_changed & within
    return cells.clusters(plain, 3)[: EXCUSES.most_places] if plain.any() else []


def _difference(scores: Scores, where: Array) -> tuple[int, Finding]:
    """With its gravity."""
    piece = scores.piece
    area = naming.line_at(piece.parts, _on_face(piece, where))
    if area and (scores.found.changed < scores.found.recoloured)[where].mean() > 0.5:
        subject, detail = "colour", f"{naming.called(area)} is printed in another colour or shade"
    elif area:
        subject, detail = naming.subject_of(area), f"{naming.called(area)} looks different from the enrolled one"
    else:
        subject, detail = "print", "a sign, shape or mark differs from the enrolled pack's"
    return naming.gravity(area), _found_at(piece, where, area, subject, detail)


def _added_print(place: Place, where: Array, reading: Reading) -> tuple[int, Finding]:
    text = reading.text.strip() if reading.least_certainty > READER.trusted else None
    finding = _found_at(place.piece, where, None, "print", "the pack has added print" + (f': "{text}"' if text else ""))
    return naming.gravity(None) - 1, replace(finding, quoted=text)


def _found_at(piece: Piece, where: Array, area: Area | None, subject: str, detail: str) -> Finding:
    corners = naming.corners_of(piece.parts, _on_face(piece, where), area)
    seen_at = geometry.as_quad(piece.overlay.in_picture(piece.in_window(corners)))
    return Finding(subject, Outcome.FAILED, detail, corners, seen_at)


def _gravest_first(findings: Sequence[tuple[int, Finding]]) -> tuple[Finding, ...]:
    """One for each place."""
    by_place: dict[Quad | None, Finding] = {}
    for _, finding in sorted(findings, key=lambda each: each[0]):
        by_place.setdefault(finding.area, finding)
    return tuple(by_place.values())


def _unseen(detail: str) -> Finding:
    return Finding("print", Outcome.NOT_VISIBLE, detail)


def _on_face(piece: Piece, plane: Array) -> Array:
    """A piece's mask or margins, over the whole face."""
    whole = np.full(piece.parts.shape, False if plane.dtype == bool else MARGINS.clear, plane.dtype)
    piece.of_face(whole)[...] = plane
    return whole
