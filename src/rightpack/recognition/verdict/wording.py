"""Says what was found and where, so that a person knows what to look at."""

import numpy as np

from rightpack.domain.catalogue import Area, AreaRole, Kind
from rightpack.domain.picture import Array
from rightpack.domain.results import Finding, Outcome
from rightpack.imaging import geometry
from rightpack.recognition.compare import cells
from rightpack.recognition.compare.fit import Fit
from rightpack.recognition.compare.pieces import Piece
from rightpack.recognition.compare.reading import read_both
from rightpack.recognition.text import reader, spelling, terms
from rightpack.recognition.verdict.doubts import Doubts
from rightpack.recognition.verdict.excuses import Place

_SUBJECTS = {AreaRole.STRENGTH: "strength", AreaRole.NAME: "name", AreaRole.DETAIL: "detail", AreaRole.OTHER: "print"}


def finding(piece: Piece, area: Area, outcome: Outcome, detail: str, quoted: str | None = None) -> Finding:
    seen_at = geometry.as_quad(geometry.project(piece.overlay.placement.to_picture, area.corners))
    return Finding(_SUBJECTS.get(area.role, "print"), outcome, detail, area.corners, seen_at, quoted)


def called(area: Area) -> str:
    if area.role in (AreaRole.NAME, AreaRole.STRENGTH):
        return f"the {area.role}"
    return f'the print "{area.text.strip()}"' if reader.Reading.of(area).certainty > reader.SURE else "some print"


def misread(piece: Piece, area: Area) -> Finding:
    box = piece.box(area)
    for margin in (0, 1.5 * geometry.sides(box)[1]):  # a suffix or one more digit stands beside the line
        known, seen = read_both(piece.overlay, geometry.grown(box, margin, 0), area)
        if seen.certainty > reader.SURE and spelling.edits(known, seen):
            subject = (
                "pack count"
                if area.role is AreaRole.DETAIL and terms.pack_counts(known.text)
                else _SUBJECTS.get(area.role, "print")
            )
            detail = f"{subject.replace('detail', 'print')} reads {seen.text.strip()}, enrolled is {known.text.strip()}"
            return finding(piece, area, Outcome.FAILED, detail, seen.text.strip())
    return finding(piece, area, Outcome.FAILED, f"{called(area)} looks different from the enrolled one")


def recoloured(area: Area) -> Finding:
    return Finding("colour", Outcome.FAILED, f"{called(area)} is printed in another colour or shade", area.corners)


def gravity(piece: Piece, where: Array) -> int:
    """0 for the strength, then the name, details, other print, and blank card."""
    area = _line_at(piece, where)
    return len(_SUBJECTS) if area is None else list(_SUBJECTS).index(area.role)


def in_doubt(doubts: Doubts, place: Place, where: Array) -> Finding:
    piece = doubts.piece
    area, differs = _line_at(piece, where), (where & doubts.different).any()
    if area is None or not differs:
        new = (
            [each.text.strip() for each in place.new_lines(where) if each.certainty > reader.SURE and each.weight > 0.8]
            if (where & ~doubts.illegible).any()
            else []
        )
        if new and (area is None or (where & doubts.hidden).any()):
            return _at(piece, where, Outcome.FAILED, f'the pack has added print: "{new[0]}"', new[0])
    if area is not None and differs:
        if (piece.differences.changed < piece.differences.recoloured)[where].mean() > 0.5:
            return recoloured(area)
        return misread(piece, area)
    if differs:
        return _at(piece, where, Outcome.FAILED, "a sign, shape or mark differs from the enrolled pack's")
    what = "part of the face" if area is None else called(area)
    burnt = np.mean(geometry.grey(piece.overlay.seen)[2::4, 2::4][where] > 240) > 0.5
    detail = (
        f"{'glare' if burnt else 'something'} covers {what}"
        if (where & doubts.hidden).any()
        else f"{what} is too blurred or small to compare"
    )
    return (
        _at(piece, where, Outcome.NOT_VISIBLE, detail)
        if area is None
        else finding(piece, area, Outcome.NOT_VISIBLE, detail)
    )


def out_of_view(fit: Fit, where: Array) -> Finding:
    face = fit.face
    lines = (area for role in _SUBJECTS for area in face.lines(role))
    area = next((each for each in lines if (cells.within([face.in_view(each)], where.shape) & where).any()), None)
    what = "part of the face" if area is None else called(area)
    detail = f"{what} is cut off by the edge of the picture"
    if face.survey.kind is Kind.BLISTER:
        detail = f"no whole repeat of {what.replace('part of the face', 'the print')} is in view"
    elif side := _side_turned_away(fit):
        detail = f"{what} is turned away: turn the container to show more of its label's {side}"
    corners = geometry.as_quad(geometry.project(face.to_photo, cells.bounds_px(cells.clusters(where, 1)[0])))
    return Finding(
        _SUBJECTS[area.role] if area else "print", Outcome.NOT_VISIBLE, detail, area.corners if area else corners
    )


def _side_turned_away(fit: Fit) -> str | None:
    """As the print reads."""
    if not fit.unrolled:
        return None
    corners = geometry.project(fit.unrolled.to_surface, fit.placement.outline)
    arcs, (first, last) = (corners[:, 0] + np.roll(corners[:, 0], -1)) / 2, fit.unrolled.arcs_in_view
    beyond = np.maximum(first - arcs, arcs - last)
    return ("top", "right side", "bottom", "left side")[beyond.argmax()] if beyond.max() > 0 else None


def _line_at(piece: Piece, where: Array) -> Area | None:
    face = piece.overlay.face
    for along in (0, 0.8):
        for role in _SUBJECTS:
            if (piece.cells_of(face.lines(role), along, -0.15) & where).any():
                return max(
                    face.lines(role), key=lambda area: np.count_nonzero(piece.cells_of([area], along, -0.15) & where)
                )
    return None


def _at(piece: Piece, where: Array, outcome: Outcome, detail: str, quoted: str | None = None) -> Finding:
    box = geometry.grown(cells.bounds_px(where), 6, 6)
    area, seen_at = (
        geometry.as_quad(geometry.project(each, box)) for each in (piece.overlay.to_photo, piece.overlay.to_picture)
    )
    return Finding("print", outcome, detail, area, seen_at, quoted)
