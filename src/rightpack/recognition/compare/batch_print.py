"""Finds a pack's printed lot and expiry without reading the whole pack.

Batch print either differs from the reference, and so has been read already, or lies where the reference has its own.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from rightpack.domain.catalogue import Area, AreaRole
from rightpack.domain.picture import Array, Picture, Quad
from rightpack.domain.printed import PrintedExpiry, PrintedLot
from rightpack.domain.results import Pack
from rightpack.imaging import geometry
from rightpack.recognition.match.align.overlay import Overlay
from rightpack.recognition.reference.face import Face
from rightpack.recognition.settings import READER
from rightpack.recognition.text import reader
from rightpack.recognition.text.dates import find_dates
from rightpack.recognition.text.fields import Label, fields_of, labels_in
from rightpack.recognition.text.lines import Line, main_direction
from rightpack.recognition.text.reader import Reading
from rightpack.recognition.text.stamp import Stamp
from rightpack.recognition.threads import on_all_cores

MOST_PLACES = 3
MOST_LINES = 10
_LINE_PX = 22  # the height at which lines are looked for; much larger, and dot-matrix print falls apart
_MARGIN_HEIGHTS = 8, 3  # along and across: a stamp is never at quite the same place twice


def with_batch_print(
    pack: Pack,
    picture: Picture,
    read: Sequence[Sequence[Line]],
    overlay: Overlay | None = None,
    unread: Iterable[Sequence[Line]] = (),
) -> Pack:
    """`read` holds the lines of each place that has been read. `unread` is drawn on only while no expiry is found."""
    search = _Search(pack, picture)
    for lines in read:
        search.follow(lines)
    places = list(_enrolled_places(overlay)) if overlay else []
    is_labelled = overlay is not None and any(labels_in(area.text) for area in overlay.face.lines(AreaRole.VARIABLE))
    for box in places:
        # A date that was read elsewhere, as on a sticker, does not stand for the pack's own.
        if not (search.lots and search.has_sure_expiry_near(places)):
            search.look_around(box, is_labelled)
    more = iter(unread)
    while not search.expiries and (further := next(more, None)) is not None:
        search.follow(further)
    if not search.expiries and overlay and pack.whole is not False and _shows_expiry(overlay.face):
        search.insist_on(places[0])
    return replace(
        pack, printed_expiry=_one_expiry(search.expiries or search.unlabelled), printed_lot=_one_lot(search.lots)
    )


class _Search:
    """Collects what the places of one pack say. Boxes are in the picture, and turned as their print reads."""

    def __init__(self, pack: Pack, picture: Picture) -> None:
        self._pack, self._picture = pack, picture
        self._searched: list[Array] = []
        self._lines: list[Line] = []
        self._readings: dict[Line, list[Reading]] = {}
        self.expiries = [pack.printed_expiry] if pack.printed_expiry else []
        self.unlabelled: list[PrintedExpiry] = []  # they count only if no date is labelled as the expiry
        self.lots = [pack.printed_lot] if pack.printed_lot else []
        self._sure_expiries = [each for each in self.expiries if each.day]  # from earlier views
        self._sure_lots = [each for each in self.lots if each.sure]

    def follow(self, lines: Sequence[Line]) -> None:
        """Lines that were read for another purpose may be cut off, or lack their label."""
        self._take(lines)
        for line in [each for each in lines if _may_be_batch_print(each.text)][:MOST_PLACES]:
            if not self.has_sure_expiry_near([line.corners]):
                self.look_around(line.corners)

    def look_around(self, box: Array, is_batch_place: bool = False) -> None:
        region = _around(box)
        if all(geometry.shared_area(region, each) < 0.7 * geometry.area(region) for each in self._searched):
            self._searched.append(region)
            boxes = _lines_along(self._picture, region, max(geometry.sides(box)[1], 1))
            self._take(
                on_all_cores(self._line_at, [each for each in boxes if _is_on(each, self._pack)]), is_batch_place
            )

    def insist_on(self, box: Array) -> None:
        """The reference has its expiry here, so this pack's must be read, by the camera or by a person."""
        self._take([Line(box, reader.read_line(self._picture, box))])
        self.expiries = self.expiries or [PrintedExpiry("", None, None, geometry.as_quad(box))]

    def has_sure_expiry_near(self, boxes: Sequence[Array]) -> bool:
        return any(each.day and _lies_in(each, [_around(box) for box in boxes]) for each in self.expiries)

    def _line_at(self, box: Array) -> Line:
        """One that was read whole and surely for another purpose is not read again."""
        same = (
            each for each in self._lines if each.reading.least_certainty > READER.trusted and _holds(each.corners, box)
        )
        return next(same, None) or Line(box, reader.read_line(self._picture, box))

    def _take(self, lines: Sequence[Line], is_batch_place: bool = False) -> None:
        self._lines += lines
        stamp = Stamp(self._picture, [line for line in lines if _is_on(line.corners, self._pack)], self._readings)
        self.expiries += stamp.expiries(self._sure_expiries)
        self.lots += stamp.lots(self._sure_lots)
        if not self.expiries:
            self.unlabelled += stamp.unlabelled_dates(is_batch_place)


def _around(box: Array) -> Array:
    return geometry.grown(box, *np.multiply(_MARGIN_HEIGHTS, max(geometry.sides(box)[1], 1)))


def _holds(line: Array, box: Array) -> bool:
    """Whether a line's box is about that one, and lacks less than half a character at either end."""
    slack_px = 0.25 * geometry.sides(box)[1]
    is_within = geometry.inside(geometry.grown(line, slack_px, slack_px), box).all()
    return bool(is_within and geometry.read_the_same_way(line, box) and geometry.area(line) < 1.4 * geometry.area(box))


def _is_on(box: Array, pack: Pack) -> bool:
    """A neighbour's date is not this pack's."""
    return geometry.shared_area(box, np.array(pack.outline, np.float32)) > 0.5 * geometry.area(box)


def _one_expiry(found: Sequence[PrintedExpiry]) -> PrintedExpiry | None:
    """A date may be stamped or read several times. Sure readings stand for the others, and must all be allowed for."""
    sure = [(each.earliest, each.latest, each) for each in found if each.earliest and each.latest]
    if not sure:
        return min(found, key=lambda each: each.earliest.toordinal() if each.earliest else 0, default=None)
    first = min(sure, key=lambda each: each[0])[2]
    apart = [each for each in found if not each.day and not _lies_in(each, [other.seen_at for _, _, other in sure])]
    if any(each.text != first.text for each in apart):
        return _one_expiry([replace(first, latest=None), *apart])
    return replace(first, latest=max(latest for _, latest, _ in sure))


def _lies_in(expiry: PrintedExpiry, places: Sequence[Array | Quad | None]) -> bool:
    known = [np.array(each) for each in places if each is not None]
    return expiry.seen_at is not None and any(geometry.shared_area(np.array(expiry.seen_at), each) for each in known)


def _one_lot(found: Sequence[PrintedLot]) -> PrintedLot | None:
    best = max(found, key=lambda each: (each.sure, len(each.text)), default=None)
    return best and replace(best, sure=best.sure and all(each.text == best.text for each in found))


def _enrolled_places(overlay: Overlay) -> Iterator[Array]:
    face = overlay.face
    marked = [area for area in face.lines(*AreaRole) if _may_be_batch_print(area.text, area.role is AreaRole.VARIABLE)]
    marked.sort(key=lambda area: Label.EXPIRY not in labels_in(area.text))
    if not marked and overlay.sheet is not None:
        marked = _crosswise_values(face)
    to_picture = [overlay.placement.to_picture]
    if overlay.sheet is not None and len(overlay.sheet) == 4:
        # Endless print fits at any repeat, while a stamp keeps its place on the sheet.
        sheet = geometry.facing(geometry.clockwise(overlay.sheet), geometry.heading(overlay.placement.outline))
        to_picture.insert(0, geometry.onto(sheet, 1, 1) @ np.linalg.inv(geometry.onto(face.outline, 1, 1)))
    for mapping in to_picture:
        for area in marked[:MOST_PLACES]:
            yield geometry.project(mapping, area.corners)


def _shows_expiry(face: Face) -> bool:
    fields = (field for area in face.lines(*AreaRole) for field in fields_of(area.text))
    return any(field.label is Label.EXPIRY and find_dates(field.value) for field in fields)


def _crosswise_values(face: Face) -> list[Area]:
    """A stamp that runs across a sheet's print often leaves its survey only fragments, with no label among them."""
    boxes = [np.array(area.corners) for area in face.lines(*AreaRole)]
    radians = main_direction(boxes) if boxes else 0
    values = [area for area in face.lines(AreaRole.VARIABLE) if not area.text.isdigit()]
    return [area for area in values if abs(math.cos(geometry.heading(area.corners) - radians)) < 0.3]


def _may_be_batch_print(text: str, by_shape: bool = True) -> bool:
    has_date = by_shape and not text.isdigit() and bool(find_dates(text.lower()))
    return has_date or bool(labels_in(text) & {Label.EXPIRY, Label.LOT})


def _lines_along(picture: Picture, region: Array, line_px: float) -> list[Array]:
    """Of the lines that run along the region, from its middle outward."""
    view, to_picture = geometry.straighten(picture, region, min(_LINE_PX / line_px, 960 / max(geometry.sides(region))))
    level = [box for box in reader.find_lines(view, max(view.shape)) if abs(math.cos(geometry.heading(box))) > 0.9]
    level.sort(key=lambda box: abs(box[:, 1].mean() - len(view) / 2))
    return [geometry.project(to_picture, geometry.facing(box, 0)) for box in level[:MOST_LINES]]
