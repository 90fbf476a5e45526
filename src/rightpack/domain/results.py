"""What recognition says about a picture."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Protocol

from rightpack.domain.catalogue import Kind
from rightpack.domain.codes import Code
from rightpack.domain.picture import Array, Homography, Picture, Point, Quad
from rightpack.domain.printed import PrintedExpiry, PrintedLot


class Verdict(StrEnum):
    CONFIRMED = "confirmed"
    REVIEW = "review"
    UNKNOWN = "unknown"


class Doubt(StrEnum):
    """Why a pack is referred."""

    DIFFERS = "differs"  # it was shown to differ from its first candidate
    UNCLEAR = "unclear"  # another view may settle it


class Outcome(StrEnum):
    PASSED = "passed"
    FAILED = "failed"  # seen, and different
    NOT_VISIBLE = "not_visible"  # never a pass


@dataclass(frozen=True, slots=True)
class Finding:
    """One check of a pack against one reference."""

    subject: str  # "name", "strength", "detail", "print", "colour", "size", "reference", "look-alike" or "code"
    outcome: Outcome
    detail: str
    area: Quad | None = None  # in pixels of the reference photo
    seen_at: Quad | None = None  # the same corners in the picture, for a line of print
    # The words in `detail` that were read from the picture and are not the reference's. They may name a patient.
    quoted: str | None = None
    # Not visible, because it was seen and is in doubt. So a barcode does not stand in for it.
    looked_changed: bool = False


@dataclass(frozen=True, slots=True)
class Candidate:
    product_id: str
    score: float  # 0 to 1; it ranks, and proves nothing
    reference_id: int | None = None


class PocketState(StrEnum):
    FULL = "full"
    EMPTY = "empty"  # its foil is torn, or a cut has opened it
    UNCLEAR = "unclear"


@dataclass(frozen=True, slots=True)
class Pocket:
    """The place of one tablet on a blister."""

    outline: Quad  # the box around it, in the picture
    state: PocketState


@dataclass(frozen=True, slots=True)
class Pack:
    """One pack in view. `findings` and `reference_to_picture` concern the first candidate's reference."""

    verdict: Verdict
    product_id: str | None  # only when confirmed
    reason: str
    candidates: tuple[Candidate, ...]
    outline: tuple[Point, ...]
    kind: Kind | None = None
    whole: bool | None = None  # of a blister: all in view, uncut, no pocket emptied
    findings: tuple[Finding, ...] = ()
    reference_to_picture: Homography | None = None
    codes: tuple[Code, ...] = ()
    code_conflict: bool = False
    by_code: bool = False  # a barcode stood in for print
    printed_expiry: PrintedExpiry | None = None
    printed_lot: PrintedLot | None = None
    units: int | None = None  # of a confirmed blister: its tablets, only where their number is proven
    units_seen: int | None = None  # the best estimate, to offer to a person; of a stack, the top sheet's
    most_units: int | None = None  # how many tablets the piece has room for, where its edge was seen
    pockets: tuple[Pocket, ...] = ()
    stacked: bool = False  # a blister under a band or on another sheet, so that more may lie beneath it
    views: int = 1  # how many pictures added their evidence
    view: int = 0  # the position of the one that the outline and all other places are in
    reference_views: tuple[str, ...] = ()  # the hashes of the reference's further photos that had a vote
    excused: bool = False  # a sticker, a pen mark or batch print had to be

    @property
    def doubt(self) -> Doubt | None:
        """None unless the verdict is `review`."""
        if self.verdict is not Verdict.REVIEW:
            return None
        return Doubt.DIFFERS if self.differs else Doubt.UNCLEAR

    @property
    def has_slight_doubt(self) -> bool:
        """It is unclear, and some place was seen and looked changed. Only that can a learnt view settle."""
        return self.doubt is Doubt.UNCLEAR and any(finding.looked_changed for finding in self.findings)

    @property
    def reference_id(self) -> int | None:
        return self.candidates[0].reference_id if self.candidates else None

    @property
    def differs(self) -> bool:
        """Print or a code was read as different, and not merely unseen."""
        return self.code_conflict or any(finding.outcome is Outcome.FAILED for finding in self.findings)


@dataclass(frozen=True, slots=True)
class Recognition:
    packs: tuple[Pack, ...]
    stage_ms: Mapping[str, float] = field(default_factory=dict)


class Recogniser(Protocol):
    """Names the packs in a picture. It never sees an order."""

    def recognise(self, picture: Picture) -> Recognition: ...


class LocatedItem(Protocol):
    """Something in a picture that has no verdict yet."""

    @property
    def outline(self) -> Array: ...


class ViewsOfPack(Protocol):
    """Adds up the evidence of one pack's views."""

    @property
    def is_spent(self) -> bool: ...

    def add(self, picture: Picture, within: Sequence[Point] | None = None) -> Recognition: ...

    def add_item(self, item: LocatedItem, camera: int = 0) -> Pack: ...


class ViewRecogniser(Recogniser, Protocol):
    """One that can also weigh several views of a pack together."""

    def items_in(self, picture: Picture) -> Sequence[LocatedItem]: ...

    def viewing(self) -> ViewsOfPack: ...
