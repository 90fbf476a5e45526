"""Makes one recorded pack a further view of a reference."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from rightpack.checking.check import Check, CheckedPack
from rightpack.checking.outdated import referred_packs
from rightpack.checking.sightings import screened
from rightpack.domain.catalogue import LearntView, Reference
from rightpack.domain.errors import ConflictError
from rightpack.domain.people import Person, Role
from rightpack.domain.picture import Picture, Point
from rightpack.domain.results import Doubt, Pack
from rightpack.imaging.read import decode_picture
from rightpack.recognition.settings import VIEWS
from rightpack.station.checks.ledger import Ledger
from rightpack.station.learning.forgetting import stands
from rightpack.store.catalogue.reading import read_product, write_derived
from rightpack.store.record import learnt_views, photos
from rightpack.store.record.learnt_views import RecordedPack
from rightpack.store.store import Store

if TYPE_CHECKING:
    from rightpack.recognition.pipeline import PrintRecogniser

THE_STATION = Person("rightpack")
_NEW_ARTWORK = "New artwork is added as a reference, and approved"
_SAME_PLACE_SHARE = 0.05  # of the pack's length. Within it, a fixed rig lights a pack in the same way


@dataclass(frozen=True, slots=True)
class Lesson:
    """What became of a pack that a pharmacist had learnt."""

    product_id: str
    reference_id: int
    view: LearntView
    still_referred: str | None  # why that very photo is still not confirmed; None if it now is

    @property
    def message(self) -> str:
        if self.still_referred is None:
            return "The view is learnt, and this photo is now confirmed."
        return (
            f"The view is learnt, but this photo would still be referred: {self.still_referred}. "
            "A learnt view settles only slight doubts, and none in a name, a number or a word that reads otherwise."
        )

    def as_fields(self) -> dict[str, Any]:
        ids = {"product_id": self.product_id, "reference_id": self.reference_id, "view_id": self.view.id}
        return {**ids, "still_referred": self.still_referred, "message": self.message}


class Learning:
    def __init__(self, store: Store) -> None:
        self._store, self._ledger = store, Ledger(store)

    def has_use_for(self, reference_id: int, recorded: RecordedPack) -> bool:
        """Whether the reference has room, and no view of a pack in that place. No photo is read."""
        reference = self._store.catalogue.reference(reference_id)
        if len(reference.learnt_views) >= VIEWS.most_learnt or not reference.active or not reference.photo_sha256:
            return False
        held = [self._store.catalogue.survey(reference_id).outline, *(each.outline for each in reference.learnt_views)]
        return not any(_in_one_place(recorded.outline, each) for each in held)

    def learn_confirmed(self, recogniser: "PrintRecogniser", pack: Pack, recorded: RecordedPack) -> LearntView:
        """Learns a view from a pack that its print confirmed.

        Raises ConflictError with the cause if it is not learnt.
        """
        assert pack.reference_id is not None
        reference, item = self._store.catalogue.reference(pack.reference_id), None
        if recorded.order_id is not None:
            with self._store.read() as connection:
                item = self._ledger.load(connection, recorded.order_id)[1].items.get(recorded.pack_number or 0)
            if item is None or item.resolution or item.sighting.pack.product_id != reference.product_id:
                raise ConflictError("the pack has been undone or corrected")
        return self._learn(recogniser, reference, self._picture(recorded.photo_sha256), pack, recorded, item, None)

    def learn_resolved(self, recogniser: "PrintRecogniser", order_id: str, pack_number: int, by: Person) -> Lesson:
        """Learns a view from an unclear pack that a person has named.

        In a full reference, a self-learnt view makes room.
        """
        by.require(Role.PHARMACIST, "have a view learnt")
        with self._store.read() as connection:
            order, check = self._ledger.load(connection, order_id)
        item = check.item(pack_number)
        reference, pack = self._reference_for(item, check), item.sighting.pack
        recorded = RecordedPack(item.photo_sha256 or "", pack.outline, order.order_id, pack_number)
        picture = self._picture(recorded.photo_sha256)
        view = self._learn(recogniser, reference, picture, pack, recorded, item, by)
        again = screened(recogniser.viewing().add(picture, pack.outline)).packs
        is_settled = bool(again) and again[0].product_id == reference.product_id
        return Lesson(reference.product_id, reference.id, view, None if is_settled else (*again, pack)[0].reason)

    def _reference_for(self, item: CheckedPack, check: Check) -> Reference:
        pack, products = item.sighting.pack, self._ledger.products()
        if pack.differs:
            raise ConflictError(f"pack {item.number} differs from the enrolled one. {_NEW_ARTWORK}")
        if pack.doubt is not Doubt.UNCLEAR or not (item.photo_sha256 and pack.outline):
            raise ConflictError(f"pack {item.number} is not learnt by hand: only a photo that was unclear is")
        if not pack.has_slight_doubt:
            raise ConflictError(f"pack {item.number} is not learnt, since no view settles its doubt: {pack.reason}")
        if item.resolution is None or referred_packs([item], products):
            raise ConflictError(f"say first what pack {item.number} is")
        if not stands(item, check):
            raise ConflictError(f"pack {item.number} is damaged, or no longer in the check")
        named = item.resolution.identity
        for reference in filter(None, (products.reference(each.reference_id) for each in pack.candidates)):
            if reference.product_id == named.product_id and products.level_of(reference) == named.level:
                return self._store.catalogue.reference(reference.id)
        raise ConflictError(f"pack {item.number} resembles no photo of that pack of {named.name}. {_NEW_ARTWORK}")

    def _learn(
        self,
        recogniser: "PrintRecogniser",
        reference: Reference,
        picture: Picture,
        pack: Pack,
        recorded: RecordedPack,
        item: CheckedPack | None,
        voucher: Person | None,
    ) -> LearntView:
        _views_to_replace(reference, recorded, voucher)
        if cause := recogniser.why_not_learnable(picture, pack, reference.id, resolved=voucher is not None):
            raise ConflictError(f"the view is not learnt, because {cause}")
        aligned = recogniser.aligned_view(picture, LearntView(recorded.photo_sha256, recorded.outline), reference.id)
        if aligned is None:
            raise ConflictError("the view is not learnt, because no part of it can be laid on the enrolled photo")
        # All that was judged above may have changed while the pictures were compared.
        with self._store.write() as connection:
            now = next(each for each in read_product(connection, reference.product_id) if each.id == reference.id)
            if now != reference:
                raise ConflictError(f"someone changed {reference.product_id} meanwhile: try again")
            if recorded.order_id and not stands(item, self._ledger.load(connection, recorded.order_id)[1]):
                raise ConflictError("the pack has been taken out or corrected")
            photos.load(connection, recorded.photo_sha256)
            by = voucher or THE_STATION
            learnt_views.forget(connection, _views_to_replace(now, recorded, voucher), by, "it made room for another")
            write_derived(connection, *aligned)
            return learnt_views.add(connection, reference.id, recorded, aligned[0], by, vouched=voucher is not None)

    def _picture(self, photo_sha256: str) -> Picture:
        return decode_picture(self._store.catalogue.photo(photo_sha256), "the pack's photo")


def _views_to_replace(reference: Reference, recorded: RecordedPack, voucher: Person | None) -> list[int]:
    """The ids of those that must go to make room. Raises ConflictError if there is to be none."""
    held = reference.learnt_views
    if any(each.photo_sha256 == recorded.photo_sha256 for each in held):
        raise ConflictError(f"this photo is already a view of {reference.product_name}")
    surplus = max(0, len(held) + 1 - VIEWS.most_learnt)
    replaceable = [each.id for each in held if voucher and not each.vouched_by]
    if surplus > len(replaceable):
        raise ConflictError(f"{reference.product_name} already has {len(held)} learnt views: remove one first")
    return replaceable[:surplus]


def _in_one_place(first: tuple[Point, ...], second: tuple[Point, ...]) -> bool:
    ours, theirs = np.array(first, np.float32), np.array(second, np.float32)
    apart_px = np.linalg.norm(ours[:, None] - theirs, axis=2).min(axis=1).max()
    return bool(apart_px < _SAME_PLACE_SHARE * np.ptp(ours, axis=0).max())
