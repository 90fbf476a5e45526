"""Adds up the evidence of a pack's views, cell by cell. The mean counts, and never the best try."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rightpack.domain.picture import Array
from rightpack.recognition.compare import cells
from rightpack.recognition.compare.evidence import Evidence, Obstacle
from rightpack.recognition.settings import MARGINS


@dataclass(frozen=True, slots=True, eq=False)
class Sum:
    """Planes over the cells of the face."""

    print_margins: Array  # in doubt from 0 on
    colour_margins: Array
    obstacles: Array  # why no view has a vote there, if none has
    cells_under_marks: int  # that a sticker or pen mark hides in the view that shows most

    @property
    def unsettled(self) -> Array:
        """The cells that a further view could decide."""
        return np.asarray((self.print_margins >= 0) | (self.obstacles > Obstacle.OUT_OF_VIEW))


def add_up(views: Sequence[Evidence]) -> Sum:
    seen = np.array([each.obstacles == Obstacle.NONE for each in views])
    strong = seen & ~np.array([each.weak for each in views])
    obstacles = np.where(seen.any(axis=0), Obstacle.NONE, np.max([each.obstacles for each in views], axis=0))
    colours = [each for each in views if not each.colour_obstacle] or views
    measured = np.array([np.isfinite(each.colour_margins) for each in colours])
    obstacles[~measured.any(axis=0)] = Obstacle.GLARE
    # Where a view does not show the print, it does not show the colour either.
    shown = measured & np.array([each.obstacles == Obstacle.NONE for each in colours])
    return Sum(
        _mean([each.print_margins for each in views], np.where(strong.any(axis=0), strong, seen)),
        _mean([each.colour_margins for each in colours], np.where(shown.any(axis=0), shown, measured)),
        obstacles,
        _cells_under_marks(views),
    )


def _cells_under_marks(views: Sequence[Evidence]) -> int:
    """Glare may pass for a sticker in one view. Another view says so only where it sees the face."""
    marks = [mark for each in views for mark in each.under_marks]
    marked = np.any(marks, axis=0) if marks else False
    return min(
        sum(int(mark.sum()) for mark in each.under_marks) + int(np.sum(marked & (each.obstacles != Obstacle.NONE)))
        for each in views
    )


def _mean(planes: Sequence[Array], voting: Array) -> Array:
    margins = np.where(voting, planes, np.float32(MARGINS.clear))
    if len(planes) == 1:
        return np.asarray(margins[0])
    total = (np.array([cells.spread(each) for each in margins]) * voting).sum(axis=0)
    return np.asarray(np.where(voting.any(axis=0), total / voting.sum(axis=0).clip(1), MARGINS.clear))
