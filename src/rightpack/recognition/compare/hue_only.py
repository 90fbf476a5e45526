"""Compares print that is as light as its ground, such as red on green or on grey foil.

Compression garbles hues, so the comparator has learnt to go by lightness, and sees little change in such print. It is
shown that print again in one channel, as a grey picture.
"""

import cv2
import numpy as np

from rightpack.domain.picture import Array, Picture
from rightpack.recognition.compare import cells
from rightpack.recognition.compare.ink import Tones, stroke_contrast
from rightpack.recognition.compare.networks import SCREENED, differences
from rightpack.recognition.compare.pieces import Piece
from rightpack.recognition.settings import INK

_RED, _BLUE = 0, 2  # green makes most of the lightness, so it never has the most contrast here


def changed_in_hue(piece: Piece, known: Tones) -> Array:
    """The margins of changed print. They are SCREENED wherever the reference's print stands out in grey too."""
    margins = np.full(piece.cells.shape, SCREENED, np.float32)
    by_hue = (known.contrast > INK.hue_levels) & (stroke_contrast(known.half_grey) < INK.grey_share * known.contrast)
    by_hue = cells.holding(by_hue & piece.cells & piece.of_face(piece.parts.inner), 2, 4)
    if not by_hue.any():
        return margins
    views = piece.overlay.known, piece.overlay.seen_on_sheet
    half_view = cv2.resize(views[0], None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    red_lead = stroke_contrast(half_view[..., _RED]) - stroke_contrast(half_view[..., _BLUE])
    is_red = cv2.blur(red_lead * by_hue, (9, 9)) > 0
    for channel, where in ((_RED, by_hue & is_red), (_BLUE, by_hue & ~is_red)):
        if (where := cells.grown(where, 1) & piece.cells).any():
            found = differences(_alone(views[0], channel), _alone(views[1], channel), where, piece.fold)
            np.maximum(margins, found.changed, out=margins, where=where)
    return margins


def _alone(view: Picture, channel: int) -> Picture:
    return cv2.cvtColor(cv2.extractChannel(view, channel), cv2.COLOR_GRAY2RGB)
