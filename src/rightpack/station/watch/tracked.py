"""One physical pack, with the frames that have shown it."""

from dataclasses import dataclass

from rightpack.camera.frames import Frame
from rightpack.checking.sightings import screened
from rightpack.domain.picture import Array
from rightpack.domain.results import Doubt, LocatedItem, Outcome, Pack, Recognition, ViewsOfPack

MOST_FRAMES = 12  # with those in which it had not moved, so that a pack which is only touched does not pile them up
_UNMATCHED_FRAMES = 2  # of a pack that resembles no reference: the second may show a code
_BEYOND_VIEWS = ("reference", "look-alike")  # doubts of the catalogue, which no view of this face can settle


@dataclass(slots=True, eq=False)
class TrackedPack:
    pack: Pack  # the verdict so far
    place: Array  # its corners in the first view of its newest look
    frames: list[Frame]
    viewing: ViewsOfPack | None = None  # None if it could not be recognised

    @classmethod
    def seen(cls, viewing: ViewsOfPack, item: LocatedItem, frame: Frame) -> "TrackedPack":
        return cls(_screened(viewing.add_item(item)), item.outline, [frame], viewing)

    def add(self, item: LocatedItem, frame: Frame, camera: int = 0) -> None:
        assert self.viewing is not None
        self.frames.append(frame)
        self.pack = _screened(self.viewing.add_item(item, camera))

    @property
    def frame(self) -> Frame:
        """The one that the verdict's outline is in."""
        return self.frames[self.pack.view]

    @property
    def wants_view(self) -> bool:
        """Whether it has a doubt that seeing it in another place may settle."""
        if self.viewing is None or self.viewing.is_spent or len(self.frames) >= MOST_FRAMES:
            return False
        doubts = {each.subject for each in self.pack.findings if each.outcome is Outcome.NOT_VISIBLE}
        return self.pack.doubt is Doubt.UNCLEAR and bool(doubts) and doubts.isdisjoint(_BEYOND_VIEWS)

    @property
    def wants_frame(self) -> bool:
        """Whether a further frame, which a belt has already given, is worth recognising."""
        return self.wants_view or not (
            self.pack.findings or self.pack.product_id or len(self.frames) >= _UNMATCHED_FRAMES
        )


def _screened(pack: Pack) -> Pack:
    return screened(Recognition((pack,))).packs[0]
