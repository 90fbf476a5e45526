"""What is enrolled, and what recognition needs from the place where it is kept."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol

from rightpack.domain.picture import Quad


class Kind(StrEnum):
    CARTON = "carton"
    BLISTER = "blister"


class AreaRole(StrEnum):
    NAME = "name"
    STRENGTH = "strength"
    DETAIL = "detail"  # form, pack count or maker
    OTHER = "other"  # need not be seen, but must not differ
    VARIABLE = "variable"  # lot, expiry or price

    @property
    def identifying(self) -> bool:
        return self in (AreaRole.NAME, AreaRole.STRENGTH, AreaRole.DETAIL)


@dataclass(frozen=True, slots=True)
class Area:
    """One line of print, in pixels of the upright reference photo."""

    corners: Quad
    role: AreaRole
    text: str = ""
    unsure: tuple[int, ...] = ()  # positions in `text` of characters that were hard to read


@dataclass(frozen=True, slots=True)
class Survey:
    """Where a reference photo's pack and print are. Stored data: an upgrade never changes it silently."""

    version: int
    kind: Kind
    outline: Quad
    areas: tuple[Area, ...]
    problem: str | None = None  # why this reference confirms nothing
    marked_by: str | None = None  # who marked the areas; None if they were found automatically
    size_mm: tuple[float, float] | None = None  # long and short side, if photographed on a calibrated rig
    frame_px: tuple[int, int] | None = None  # the photo's size, if `outline` is exact enough to measure the pack by
    intact: bool = True  # False for a sheet that is cut or has emptied pockets


@dataclass(frozen=True, slots=True)
class Reference:
    """One enrolled photo of a product or, without a photo, one enrolment by code alone."""

    id: int
    product_id: str
    product_name: str
    kind: Kind | None  # as the list gives it, else as surveyed; None only without a photo
    photo_sha256: str | None
    survey_sha256: str | None
    gtin: str | None = None  # 14 digits
    codes: tuple[str, ...] = ()
    units_per_pack: int | None = None
    problem: str | None = None  # the survey's
    active: bool = True
    revision: int = 0  # of the catalogue, when this reference last changed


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
        """Those changed after that revision, retired and replaced ones included, by id."""

    def survey(self, reference_id: int) -> Survey: ...

    def photo(self, sha256: str) -> bytes: ...

    def derived(self, keys: Sequence[str]) -> Mapping[str, bytes]:
        """Cached features. Missing and damaged ones are left out."""

    def save_derived(self, key: str, data: bytes) -> None: ...
