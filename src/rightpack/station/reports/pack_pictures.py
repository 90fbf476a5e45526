"""Pictures of a recorded pack, in pieces that a screen can lay out for itself."""

from dataclasses import dataclass

import numpy as np

from rightpack.checking.view import PackInCheck
from rightpack.domain.errors import NotFoundError
from rightpack.domain.picture import Picture
from rightpack.imaging.read import decode_picture
from rightpack.imaging.views import Window
from rightpack.station.evidence.comparison import EnrolledPhoto, PhotoPair
from rightpack.station.evidence.picture import deciding_finding
from rightpack.station.reports.pack_json import likely_product_id
from rightpack.store.catalogue.reading import StoredCatalogue

THUMBNAIL_PX = (540, 360)
_FACE_PX = (720, 480)
_CLOSE_UP_PX = (720, 220)
_CUTTING_MARGIN = 0.15  # of the pack's shorter extent: enrolment finds a pack by the background around it


@dataclass(frozen=True, slots=True, eq=False)
class PackPictures:
    """A pack's pictures. Each is None if there is no photo, or no reference that the pack resembles."""

    seen: Picture | None = None
    enrolled: Picture | None = None
    seen_close: Picture | None = None
    enrolled_close: Picture | None = None
    expiry_close: Picture | None = None
    lot_close: Picture | None = None


def evidence_of(catalogue: StoredCatalogue, view: PackInCheck) -> PackPictures:
    pack = view.pack
    reference_id = pack.reference_id if likely_product_id(pack) else None
    enrolled = EnrolledPhoto.load(catalogue, catalogue.reference(reference_id)) if reference_id else None
    face = enrolled.window(_FACE_PX).view(enrolled.photo) if enrolled else None
    try:
        photo = _photo_of(catalogue, view)
    except NotFoundError:
        return PackPictures(enrolled=face)
    expiry, lot = (
        Window.onto(each.seen_at, _CLOSE_UP_PX, (0.8, 0.3)).view(photo) if each and each.seen_at else None
        for each in (pack.printed_expiry, pack.printed_lot)
    )
    if not (enrolled and pack.reference_to_picture):
        return PackPictures(_around(photo, view, _FACE_PX), face, expiry_close=expiry, lot_close=lot)
    comparison = PhotoPair(enrolled, photo, pack.outline, pack.reference_to_picture)
    finding = None if view.product_id and pack.whole is False else deciding_finding(pack)  # its count is asked
    seen_close, enrolled_close = comparison.close_ups(finding, _CLOSE_UP_PX) if finding else (None, None)
    return PackPictures(*comparison.faces_of(pack, view.product_id, _FACE_PX), seen_close, enrolled_close, expiry, lot)


def pack_thumbnail(catalogue: StoredCatalogue, view: PackInCheck) -> Picture:
    return _around(_photo_of(catalogue, view), view, THUMBNAIL_PX)


def pack_cutting(catalogue: StoredCatalogue, view: PackInCheck) -> Picture:
    """The photo's own pixels around this one pack, to enrol it from."""
    photo = _photo_of(catalogue, view)
    if not view.pack.outline:
        return photo
    first, last = np.min(view.pack.outline, axis=0), np.max(view.pack.outline, axis=0)
    margin_px = _CUTTING_MARGIN * min(last - first) + 1
    (left, top), (right, bottom) = np.maximum([first - margin_px, last + margin_px], 0).astype(int)
    return np.ascontiguousarray(photo[top:bottom, left:right])


def reference_thumbnail(catalogue: StoredCatalogue, reference_id: int) -> Picture:
    enrolled = EnrolledPhoto.load(catalogue, catalogue.reference(reference_id))
    if enrolled is None:
        raise NotFoundError(f"reference {reference_id} has no photo")
    return Window.onto(enrolled.survey.outline, THUMBNAIL_PX, (0, 0)).view(enrolled.photo)


def _photo_of(catalogue: StoredCatalogue, view: PackInCheck) -> Picture:
    if view.photo_sha256 is None:
        raise NotFoundError(f"pack {view.number} has no photo")
    return decode_picture(catalogue.photo(view.photo_sha256), "the pack's photo")


def _around(photo: Picture, view: PackInCheck, within_px: tuple[int, int]) -> Picture:
    outline = view.pack.outline
    return (Window.around(outline, within_px) if outline else Window.onto_all(photo, within_px)).view(photo)
