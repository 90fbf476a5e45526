"""What one picture shows of one reference's face. It holds no pixels, and the verdict sees nothing else."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

from rightpack.domain.picture import Array
from rightpack.domain.results import Finding, Pack


class Obstacle(IntEnum):
    """Why a view has no vote in a cell. Of several views, the highest is reported."""

    NONE = 0
    OUT_OF_VIEW = 1
    BLUR = 2
    COVER = 3
    GLARE = 4


@dataclass(frozen=True, slots=True, eq=False)
class Evidence:
    """Planes cover the cells of the whole face. On a sheet, each cell has the vote of all its repeats."""

    print_margins: Array  # in doubt from 0 on
    obstacles: Array  # an Obstacle for each cell; its margin counts only where there is none
    weak: Array  # excused or burnt out: the vote counts only where no view has a better one
    colour_margins: Array  # NaN where glare hides a colour
    colour_doubt: str | None = None  # what the colour that is most in doubt looks like
    colour_obstacle: str | None = None  # why no colour could be measured
    differences: tuple[Finding, ...] = ()  # plain ones, the gravest first. No other view outweighs them.
    objections: tuple[Finding, ...] = ()  # what else keeps the pack from being confirmed, whatever other views show
    excused: bool = False  # whether anything had to be
    under_marks: Sequence[Array] = ()  # the cells that each excused sticker or pen mark hides
    reference_views: tuple[str, ...] = ()  # the hashes of the further photos that were asked


@dataclass(frozen=True, slots=True)
class PrintBesideCode:
    """What a pack's print says to the product that its barcode names."""

    pack: Pack  # with any lot and expiry that were read on the way
    against: Finding | None
    has_enrolled_face: bool  # one of that product's faces is in view
