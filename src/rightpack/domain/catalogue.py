"""What is enrolled, and what recognition needs from the place where it is kept."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Protocol

from rightpack.domain.codes import ProductCode
from rightpack.domain.picture import Point, Quad


class Kind(StrEnum):
    CARTON = "carton"
    BLISTER = "blister"
    BOTTLE = "bottle"  # any round container: also a vial, an ampoule or a tube


class AreaRole(StrEnum):
    NAME = "name"
    STRENGTH = "strength"
    DETAIL = "detail"  # form, pack count or maker
    OTHER = "other"  # need not be seen, but must not differ
    VARIABLE = "variable"  # lot, expiry or price

    @property
    def identifying(self) -> bool:
        return self in (AreaRole.NAME, AreaRole.STRENGTH, AreaRole.DETAIL)


class Fact(StrEnum):
    """What must have been seen of a pack before it is confirmed."""

    NAME = "name"
    STRENGTH = "strength"
    COUNT = "count"

    @classmethod
    def in_words(cls, facts: Collection["Fact"]) -> str:
        """Such as "name, strength and count"."""
        return " and ".join(", ".join(each for each in cls if each in facts).rsplit(", ", 1))


@dataclass(frozen=True, slots=True)
class Area:
    """One line of print, in pixels of the upright reference photo."""

    corners: Quad
    role: AreaRole
    text: str = ""
    unsure: tuple[int, ...] = ()  # positions in `text` of characters that were hard to read


class Standing(StrEnum):
    """Whether a photo is of the product that its name describes."""

    AGREES = "agrees"
    UNSETTLED = "unsettled"  # another script, an abbreviation, a brand that is not on the box, a poor reading
    CONTRADICTS = "contradicts"


@dataclass(frozen=True, slots=True)
class Judgement:
    standing: Standing
    cause: str | None = None  # why it does not agree
    contradicting_text: str | None = None  # what the photo shows in place of what the name says


@dataclass(frozen=True, slots=True)
class Survey:
    """Where a reference photo's pack and print are. Stored data: an upgrade never changes it silently."""

    version: int
    kind: Kind
    outline: Quad
    areas: tuple[Area, ...]
    problem: str | None = None  # why the photo is of no use, whatever it shows
    marked_by: str | None = None  # who marked the areas; None if they were found automatically
    size_mm: tuple[float, float] | None = None  # long and short side, if photographed on a calibrated rig
    frame_px: tuple[int, int] | None = None  # the photo's size, if `outline` is exact enough to measure the pack by
    intact: bool = True  # False for a sheet that is cut or has emptied pockets
    judgement: Judgement | None = None  # of the print against the product's name; None in version 1
    pack_counts: tuple[int, ...] = ()  # that the print may mean: "3 x 10 tablets" gives 3, 10 and 30
    barcodes: tuple[ProductCode, ...] = ()
    container: Quad | None = None  # the silhouette of a round one, starting with an end; `outline` is then its panel
    stock_labels: tuple[Quad, ...] = ()  # a pharmacy's own. Their print is not among `areas`.


@dataclass(frozen=True, slots=True)
class Retirement:
    by: str
    at: datetime
    reason: str
    of_product: bool  # the whole product was retired, and not this reference alone


@dataclass(frozen=True, slots=True)
class LearntView:
    """A pack in a recorded photo that has become a further view of a reference."""

    photo_sha256: str
    outline: tuple[Point, ...]
    id: int = 0  # of a stored one
    learnt_at: datetime | None = None
    vouched_by: str | None = None  # a pharmacist; None if the pack's print confirmed it


@dataclass(frozen=True, slots=True)
class Reference:
    """One enrolled photo of a pack size or, without a photo, its enrolment by code alone.

    `gtin`, `codes`, `units_per_pack`, `unit` and `count_disputed` are the pack size's, and alike in all its references.
    """

    id: int
    product_id: str
    product_name: str
    kind: Kind | None  # as the list gives it, else as surveyed; None only without a photo
    photo_sha256: str | None
    survey_sha256: str | None
    gtin: str | None = None  # 14 digits
    codes: tuple[str, ...] = ()
    units_per_pack: int | None = None
    problem: str | None = None  # why it confirms nothing: a poor photo, or a standing that nobody has approved
    active: bool = True
    revision: int = 0  # of the catalogue, when this reference last changed
    printed_name: str | None = None  # where the pack's name differs from the product's
    in_error: bool = False  # retired as a mistake: it never showed this product
    replaced: bool = False  # retired because a newer photo of the same product took its place
    retirement: Retirement | None = None
    standing: Standing | None = None  # None without a photo that is of any use
    contradicting_text: str | None = None
    approved_by: str | None = None
    pack_counts: tuple[int, ...] = ()  # the survey's
    photo_erased: bool = False  # only that of a retired reference can be
    unit: str | None = None  # what `units_per_pack` counts, as the user wrote it: "ml", "tablets"
    controlled: bool = False  # a controlled drug; the same in all of a product's references
    pack_size_id: int = 0  # shared by the references that show or name the same size of the product
    lacks: frozenset[Fact] = frozenset()  # what this face does not show, so that another view or a code must
    count_disputed: bool = False  # a photo contradicts `units_per_pack`, and no pharmacist has settled it
    replaces_id: int | None = None  # the reference that is retired as soon as this one confirms
    pockets: tuple[Quad, ...] = ()  # of a sheet, in pixels of the photo, if a pharmacist has confirmed them
    # Oldest first. They are no fact of the product, and a change in them changes neither `revision` nor equality.
    learnt_views: tuple[LearntView, ...] = field(default=(), compare=False)

    @property
    def awaits_approval(self) -> bool:
        return self.active and self.problem is not None and self.standing is not None


@dataclass(frozen=True, slots=True)
class Calibration:
    """The scale of a fixed rig. It applies only to pictures of the rig's frame size."""

    px_per_mm: float
    width_px: int
    height_px: int


class Catalogue(Protocol):
    """Recognition's view of the store. Every method raises StoreError when the store is out of reach."""

    def identity(self) -> str:
        """Differs between stores, and after a restore, so that no cache is taken for another store's."""

    def revision(self) -> int:
        """Grows with every change to the catalogue. Cheap: it is asked for each picture."""

    def references(self, changed_after: int = 0) -> Sequence[Reference]:
        """Those that changed, or whose learnt views did, after that revision. By id, retired ones included."""

    def survey(self, reference_id: int) -> Survey: ...

    def photo(self, sha256: str) -> bytes: ...

    def derived(self, keys: Sequence[str]) -> Mapping[str, bytes]:
        """Cached features. Missing and damaged ones are left out."""

    def save_derived(self, key: str, data: bytes) -> None: ...
