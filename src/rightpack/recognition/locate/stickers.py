"""Outlines a pharmacy's own stickers: price tags, and stock labels with a QR code and the name in small type."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from rightpack.domain.picture import Array, Picture
from rightpack.imaging import geometry, ranks
from rightpack.recognition.locate.qr_codes import qr_code_near
from rightpack.recognition.text import batch
from rightpack.recognition.text.lines import Line

# A sticker's paper is at least this bright, as a share of the pack's white, and fills this much of its rectangle.
PAPER_SHADE, PAPER_FILL = 0.75, 0.8
# As shares of the QR code's side: the tallest line of a stock label, and the widest gap in its print.
SMALL_TYPE, PRINT_GAP = 0.5, 0.5
MARGIN = 0.22  # of paper around that print, where its edge does not show
MOST_SEEDS = 3
LARGEST_LABEL = 12  # times its code's area


@dataclass(frozen=True, slots=True)
class Paper:
    corners: Array
    fill: float  # the share of `corners` that it covers
    shade: float  # as a share of the view's white
    has_dark_ink: bool

    @property
    def may_be_sticker(self) -> bool:
        return self.has_dark_ink and self.shade >= PAPER_SHADE and self.fill >= PAPER_FILL


def paper_under(view: Picture, line: Array) -> Paper | None:
    """The ground that a line of print stands on, as far as its colour reaches."""
    view, on_line = cv2.GaussianBlur(view, (3, 3), 0), geometry.filled([line], view.shape) > 0
    if not on_line.any():
        return None
    grey = geometry.grey(view)
    colour = ranks.median_colour(view[on_line & (grey >= np.median(grey[on_line]))])
    alike = geometry.strongest_channel(cv2.absdiff(view, np.array([*colour, 0], np.float64))) < 0.1 * colour.max()
    labels = cv2.connectedComponents(alike.astype(np.uint8), connectivity=4)[1]
    if not (on_line & alike).any():
        return None
    paper = labels == np.bincount(labels[on_line & alike]).argmax()
    hull = cv2.convexHull(cv2.findContours(paper.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0][0])
    corners = geometry.clockwise(cv2.boxPoints(cv2.minAreaRect(hull)))
    return Paper(
        corners,
        fill=cv2.contourArea(hull) / max(geometry.area(corners), 1),
        shade=float(colour.max()) / max(ranks.quantile(geometry.strongest_channel(view), 0.95), 1),
        has_dark_ink=bool(np.median(grey[on_line]) > grey[on_line].mean()),
    )


def stock_labels(view: Picture, lines: Sequence[Line], is_name: Callable[[str], bool]) -> Iterator[Array]:
    """Makers print QR codes too. So it takes two more signs: a price, the name in small type, an edge of paper."""
    seeds = sorted(
        (each for each in lines if batch.has_price(each.text) or is_name(each.text)), key=lambda each: each.height_px
    )
    codes: list[Array] = []
    for at, seed in enumerate(seeds[:MOST_SEEDS]):
        if sum(each.text == seed.text for each in seeds) > 2 and any(each.text == seed.text for each in seeds[:at]):
            continue  # a further repeat of a sheet's own print
        code = qr_code_near(view, seed.corners)
        if code is None or any(geometry.shared_area(code, each) for each in codes):
            continue
        codes.append(code)
        side_px = geometry.sides(code)[0]
        own = _print_beside(code, lines)
        paper = paper_under(view, own[0].corners) if own else None
        if paper is None or not paper.has_dark_ink or paper.shade < PAPER_SHADE:
            continue
        has_edge = paper.may_be_sticker and geometry.area(paper.corners) < LARGEST_LABEL * side_px**2
        if has_edge:
            own = [line for line in lines if geometry.holds_middle(paper.corners, line.corners)]
        signs = [has_edge, *(any(test(line.text) for line in own) for test in (batch.has_price, is_name))]
        if sum(signs) >= 2 and all(line.height_px < SMALL_TYPE * side_px or batch.has_price(line.text) for line in own):
            corners = [code, *([paper.corners] if has_edge else (line.corners for line in own))]
            margin_px = 0 if has_edge else MARGIN * side_px
            yield geometry.grown(
                geometry.bounds_along(np.concatenate(corners), geometry.heading(code)), margin_px, margin_px
            )


def _print_beside(code: Array, lines: Sequence[Line]) -> list[Line]:
    """Small lines that lie square to the code and next to it; the nearest first."""
    side_px, radians = geometry.sides(code)[0], geometry.heading(code)
    reaches = [geometry.grown(code, *np.multiply(each, side_px)) for each in ((PRINT_GAP, 0), (0, PRINT_GAP))]
    beside = [
        line
        for line in lines
        if (line.height_px < SMALL_TYPE * side_px or batch.has_price(line.text))
        and np.cos(4 * (geometry.heading(line.corners) - radians)) > 0.8
        and any(geometry.shared_area(each, line.corners) for each in reaches)
        and not geometry.holds_middle(code, line.corners)
    ]
    return sorted(beside, key=lambda line: float(np.hypot(*(line.corners.mean(axis=0) - code.mean(axis=0)))))
