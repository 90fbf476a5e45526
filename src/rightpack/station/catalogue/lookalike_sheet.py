"""The catalogue's confusable products, as a list and as a sheet for whoever stocks the shelves."""

import base64
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from scipy.cluster.hierarchy import DisjointSet

from rightpack.domain.catalogue import Reference
from rightpack.domain.picture import Picture
from rightpack.imaging.read import encode_jpeg
from rightpack.station.evidence.comparison import EnrolledPhoto, PhotoPair, gravest_first
from rightpack.station.reports.templates import page_template
from rightpack.store.catalogue.reading import StoredCatalogue

if TYPE_CHECKING:
    from rightpack.recognition.lookalikes import LookalikeGroup, LookalikePair

_FACE_PX = (440, 300)
_CLOSE_UP_PX = (440, 90)
_MOST_CLOSE_UPS = 2
_JPEG_QUALITY = 78


@dataclass(frozen=True, slots=True)
class Confusable:
    """A group of look-alikes, with its references looked up."""

    references: tuple[Reference, ...]
    pairs: tuple["LookalikePair", ...]

    @property
    def differ_in(self) -> list[str]:
        return _subjects(self.pairs)

    @property
    def inseparable(self) -> list[tuple[Reference, Reference]]:
        """Pairs that no camera can tell apart, and whose packs are therefore always referred."""
        by_id = {reference.id: reference for reference in self.references}
        return [(by_id[pair.first_id], by_id[pair.second_id]) for pair in self.pairs if not pair.differences]


@dataclass(frozen=True, slots=True)
class _Side:
    reference: Reference
    jpegs_base64: tuple[str, ...]  # the face, then close-ups; none if a photo has been erased


@dataclass(frozen=True, slots=True)
class _ShownPair:
    differ_in: list[str]
    sides: tuple[_Side, _Side]


def confusables(catalogue: StoredCatalogue, groups: Sequence["LookalikeGroup"]) -> list[Confusable]:
    """The groups with their references. Those with a pair that cannot be told apart come first, the rest by name."""
    by_id = {reference.id: reference for reference in catalogue.references()}
    found = [Confusable(tuple(by_id[each] for each in group.reference_ids), group.pairs) for group in groups]
    return sorted(found, key=lambda group: (not group.inseparable, group.references[0].product_name.casefold()))


def sheet_html(catalogue: StoredCatalogue, groups: Sequence[Confusable]) -> Iterator[str]:
    """One page with its pictures inside, in pieces, so that a large catalogue's is never all in memory."""

    def shown_pairs(group: Confusable) -> Iterator[_ShownPair]:
        return (_show(catalogue, pair) for pair in _closest_links(group))

    page = page_template("lookalike_sheet.html")
    return page.generate(groups=groups, shown_pairs=shown_pairs, printed_at=datetime.now(UTC))


def _closest_links(group: Confusable) -> Iterator["LookalikePair"]:
    """Enough of the most alike pairs to show every member. All pairs would grow with the square of the group."""
    linked = DisjointSet(reference.id for reference in group.references)
    for pair in sorted(group.pairs, key=lambda pair: len(pair.differences)):
        if linked.merge(pair.first_id, pair.second_id):
            yield pair


def _subjects(pairs: Sequence["LookalikePair"]) -> list[str]:
    differences = gravest_first([finding for pair in pairs for finding in pair.differences])
    return list(dict.fromkeys(finding.subject for finding in differences))


def _show(catalogue: StoredCatalogue, pair: "LookalikePair") -> _ShownPair:
    first, second = catalogue.reference(pair.first_id), catalogue.reference(pair.second_id)
    first_photo, second_photo = EnrolledPhoto.load(catalogue, first), EnrolledPhoto.load(catalogue, second)
    views: list[tuple[Picture, Picture]] = []
    if first_photo and second_photo:
        comparison = PhotoPair(first_photo, second_photo.photo, second_photo.survey.outline, pair.first_to_second)
        # A pair gives places in the first photo only.
        placed = [replace(finding, seen_at=None) for finding in gravest_first(pair.differences) if finding.area]
        views = [comparison.faces(placed, _FACE_PX)]
        views += [comparison.close_ups(finding, _CLOSE_UP_PX) for finding in placed[:_MOST_CLOSE_UPS]]
    first_side = _Side(first, tuple(_embedded(view) for _, view in views))
    second_side = _Side(second, tuple(_embedded(view) for view, _ in views))
    return _ShownPair(_subjects([pair]), (first_side, second_side))


def _embedded(view: Picture) -> str:
    return base64.b64encode(encode_jpeg(view, _JPEG_QUALITY)).decode()
