"""What the search gives the verdict."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from rightpack.domain.picture import Array
from rightpack.recognition.locate.cutouts import Cutout
from rightpack.recognition.match.fit import Fit


@dataclass(frozen=True, slots=True, eq=False)
class Sighted:
    """One pack in view, with the references that were laid on it."""

    outline: Array
    fits: Sequence[Fit]  # best first; empty if it resembles nothing enrolled
    shortlist: Sequence[tuple[int, float]] = ()  # references, and their standing as a share of the best's
    region: Cutout | None = None  # its own edge, if that was seen
    printed: bool = True
    more_fits: Callable[[], Sequence[Fit]] = tuple  # those that were put off because one of `fits` fits plainly
