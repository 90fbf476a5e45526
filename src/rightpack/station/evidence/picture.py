"""A picture that shows a person why a pack got its verdict."""

from collections.abc import Sequence

import cv2
import numpy as np

from rightpack.domain.catalogue import Reference
from rightpack.domain.picture import Picture
from rightpack.domain.results import Finding, Outcome, Pack, Verdict
from rightpack.imaging.lettering import LEFT_OUT, Colour, Pen
from rightpack.imaging.signs import StatusSign, draw_sign
from rightpack.imaging.views import Window
from rightpack.station.evidence.comparison import OUTCOME_COLOURS, EnrolledPhoto, PhotoPair, gravest_first
from rightpack.store.catalogue.reading import StoredCatalogue

WIDTH_PX = 1280

_WHITE: Colour = (255, 255, 255)
_INK: Colour = (26, 30, 38)
_PAPER: Colour = (247, 248, 250)
_LABEL = Pen(17, (88, 96, 110), 500)
_GUTTER_PX = 24
_PHOTO_PX = (304, 228)
_FACE_PX = (440, 330)
_CLOSE_UP_PX = (440, 180)
_LEFTS_PX = (352, 816)  # of the pack's column and the reference's
_TALLEST_PX = 1100
_MOST_CHECKS = 7

# Each with the colour of its banner and of the text on it.
_BANNERS: dict[Verdict, tuple[StatusSign, Colour, Colour]] = {
    Verdict.CONFIRMED: (StatusSign.TICK, OUTCOME_COLOURS[Outcome.PASSED], _WHITE),
    Verdict.REVIEW: (StatusSign.WARNING, (255, 190, 40), _INK),
    Verdict.UNKNOWN: (StatusSign.QUESTION, (170, 32, 44), _WHITE),
}
_OUTCOMES = {
    Outcome.PASSED: (StatusSign.TICK, "the same"),
    Outcome.FAILED: (StatusSign.CROSS, "differs"),
    Outcome.NOT_VISIBLE: (StatusSign.WARNING, "not seen clearly"),
}


def explain(catalogue: StoredCatalogue, picture: Picture, pack: Pack) -> Picture:
    """The verdict, the photo, the pack beside its reference, and the deciding print enlarged. WIDTH_PX wide."""
    reference = _reference(catalogue, pack)
    enrolled = EnrolledPhoto.load(catalogue, reference) if reference else None
    page = _Page(WIDTH_PX)
    top = _draw_banner(page, pack, reference) + _GUTTER_PX
    _draw_checks(page, pack, _draw_photo(page, picture, pack, top) + _GUTTER_PX // 2)
    if reference and enrolled and pack.reference_to_picture:
        comparison = PhotoPair(enrolled, picture, pack.outline, pack.reference_to_picture)
        top = _draw_pair(
            page, ("This pack", _enrolled_label(reference)), comparison.faces_of(pack, pack.product_id, _FACE_PX), top
        )
        if finding := deciding_finding(pack):
            _draw_close_ups(page, finding, comparison.close_ups(finding, _CLOSE_UP_PX), top + _GUTTER_PX)
    else:
        _draw_unaligned(page, picture, pack, reference, enrolled, top)
    return page.finish()


def deciding_finding(pack: Pack) -> Finding | None:
    """The place to enlarge. Print that passed is never enlarged for a referred pack: it would argue for passing it."""
    placed = [finding for finding in gravest_first(pack.findings) if finding.area]
    if pack.verdict is not Verdict.CONFIRMED:
        placed = [finding for finding in placed if finding.outcome is not Outcome.PASSED]
    named = [finding for finding in placed if finding.detail in pack.reason]
    return next(iter(named or placed), None)


class _Page:
    """Grows downward as it is drawn on, and owns up to characters that it could not draw."""

    def __init__(self, width_px: int) -> None:
        self.picture = np.full((_TALLEST_PX, width_px, 3), _PAPER, np.uint8)
        self._bottom = 0
        self._left_out = False

    def write(self, pen: Pen, text: str, left: int, top: int, width_px: int, most_lines: int = 1) -> int:
        self._left_out |= any(LEFT_OUT in line for line in pen.wrap(text, width_px, most_lines))
        return self._reach(pen.write(self.picture, text, left, top, width_px, most_lines))

    def panel(self, label: str, view: Picture, left: int, top: int, width_px: int) -> int:
        return self.paste(view, left, self.write(_LABEL, label, left, top, width_px) + 6)

    def paste(self, view: Picture, left: int, top: int, border: Colour | None = None) -> int:
        height, width = view.shape[:2]
        if border:
            cv2.rectangle(self.picture, (left - 4, top - 4), (left + width + 3, top + height + 3), border, -1)
        self.picture[top : top + height, left : left + width] = view
        return self._reach(top + height)

    def finish(self) -> Picture:
        if self._left_out:
            note = f"{LEFT_OUT} stands for characters, such as Japanese, that this picture's font lacks. "
            self.write(_LABEL, note + "The written result has them.", _GUTTER_PX, self._bottom + 16, WIDTH_PX)
        return self.picture[: self._bottom + _GUTTER_PX].copy()

    def _reach(self, row: int) -> int:
        self._bottom = max(self._bottom, row)
        return row


def _reference(catalogue: StoredCatalogue, pack: Pack) -> Reference | None:
    """The reference to show beside the pack. An unknown pack gets none, as that would read as a suggestion."""
    if pack.reference_id is None or pack.verdict is Verdict.UNKNOWN:
        return None
    return catalogue.reference(pack.reference_id)


def _enrolled_label(reference: Reference) -> str:
    return f"Enrolled {reference.product_id}: {reference.product_name}"


def _draw_banner(page: _Page, pack: Pack, reference: Reference | None) -> int:
    sign, fill, ink = _BANNERS[pack.verdict]
    left, width_px = _LEFTS_PX[0], WIDTH_PX - _LEFTS_PX[0] - _GUTTER_PX
    # A referred pack's headline is the reason: a product's name there would read as an answer.
    headline, note = pack.reason[:1].upper() + pack.reason[1:], "A person must look at this pack."
    if pack.verdict is Verdict.CONFIRMED:
        headline, note = reference.product_name if reference else str(pack.product_id), headline
    headline_pen, note_pen = Pen(30, ink, 600), Pen(20, ink)
    lines = len(headline_pen.wrap(headline, width_px, 3)), len(note_pen.wrap(note, width_px, 2))
    height = lines[0] * headline_pen.line_px + lines[1] * note_pen.line_px + 40
    page.picture[:height] = fill
    draw_sign(page.picture, sign, (_GUTTER_PX + 30, height // 2), 28, ink, fill)
    page.write(Pen(34, ink, 700), pack.verdict.upper(), _GUTTER_PX + 74, height // 2 - 22, left - 100)
    page.write(note_pen, note, left, page.write(headline_pen, headline, left, 18, width_px, 3), width_px, 2)
    return height


def _draw_photo(page: _Page, picture: Picture, pack: Pack, top: int) -> int:
    window = Window.onto_all(picture, _PHOTO_PX)
    view = window.view(picture)
    if pack.outline:
        window.mark(view, pack.outline, _BANNERS[pack.verdict][1], 4)
    return page.panel("Photo", view, _GUTTER_PX, top, _PHOTO_PX[0])


def _draw_checks(page: _Page, pack: Pack, top: int) -> None:
    checks = [
        (finding.outcome, f"{finding.subject.capitalize()}: {_OUTCOMES[finding.outcome][1]}")
        for finding in _by_subject(pack)
    ]
    if pack.by_code:
        checks.insert(0, (Outcome.PASSED, "Known by its barcode"))
    if pack.units and not pack.whole:
        checks.insert(0, (Outcome.PASSED, f"Cut sheet: {pack.units} counted"))
    elif pack.whole is False:
        doubt = "More sheets may lie under it" if pack.stacked else "Not seen to be a whole sheet"
        checks.insert(0, (Outcome.NOT_VISIBLE, doubt))
    for outcome, text in checks[:_MOST_CHECKS]:
        draw_sign(page.picture, _OUTCOMES[outcome][0], (_GUTTER_PX + 10, top + 12), 9, OUTCOME_COLOURS[outcome], _WHITE)
        pen = Pen(17, _INK, 400 if outcome is Outcome.PASSED else 600)
        top = page.write(pen, text, _GUTTER_PX + 30, top, _PHOTO_PX[0] - 30) + 3


def _by_subject(pack: Pack) -> list[Finding]:
    """The gravest finding on each subject."""
    gravest: dict[str, Finding] = {}
    for finding in gravest_first(pack.findings) if pack.verdict is not Verdict.UNKNOWN else ():
        gravest.setdefault(finding.subject, finding)
    return list(gravest.values())


def _draw_pair(page: _Page, labels: Sequence[str], views: Sequence[Picture], top: int) -> int:
    return max(page.panel(*panel, top, _FACE_PX[0]) for panel in zip(labels, views, _LEFTS_PX, strict=True))


def _draw_close_ups(page: _Page, finding: Finding, views: Sequence[Picture], top: int) -> None:
    colour = OUTCOME_COLOURS[finding.outcome]
    top = page.write(Pen(19, _INK, 600), f"Enlarged: {finding.subject}", _LEFTS_PX[0], top - 8, _FACE_PX[0]) + 10
    for view, left in zip(views, _LEFTS_PX, strict=True):
        page.paste(view, left, top, colour)


def _draw_unaligned(
    page: _Page, picture: Picture, pack: Pack, reference: Reference | None, enrolled: EnrolledPhoto | None, top: int
) -> None:
    within_px = _FACE_PX if reference else (WIDTH_PX - _LEFTS_PX[0] - _GUTTER_PX, 420)
    window = Window.around(pack.outline, within_px) if pack.outline else Window.onto_all(picture, within_px)
    label = "This pack (not aligned)" if enrolled else "This pack"
    page.panel(label, window.view(picture), _LEFTS_PX[0], top, within_px[0])
    if reference and enrolled:
        view = enrolled.window(_FACE_PX).view(enrolled.photo)
        page.panel(_enrolled_label(reference), view, _LEFTS_PX[1], top, _FACE_PX[0])
    elif reference:
        page.write(_LABEL, f"{_enrolled_label(reference)}, with no photo", _LEFTS_PX[1], top, _FACE_PX[0], 4)
