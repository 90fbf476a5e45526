"""The Python API."""

import math
import os
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np

from rightpack.domain.catalogue import Area, Calibration, Kind, Reference
from rightpack.domain.errors import InputError
from rightpack.domain.people import Person, Role
from rightpack.domain.picture import Picture
from rightpack.domain.results import Recognition
from rightpack.imaging.read import decode_picture, encode_jpeg, read_picture
from rightpack.station import products
from rightpack.station.catalogue_list import listing, read_catalogue_list
from rightpack.station.enrol import Enrolment, EnrolmentReport, Progress
from rightpack.station.examine import Examiner, examine_photo
from rightpack.station.people import local_person
from rightpack.station.products import Product
from rightpack.store.calibration import load_calibration, save_calibration
from rightpack.store.store import Store

if TYPE_CHECKING:
    from rightpack.recognition.pipeline import PrintRecogniser

Image = Path | str | bytes | Picture
"""A file's path, a file's content, or RGB pixels."""

_BEST_JPEG_QUALITY = 98
_FEW_ROWS = 6


class Station:
    """A store, and the recogniser that works from it. Safe to share between threads.

    `by` is who a change is recorded against: by default the login name, as a pharmacist.
    """

    def __init__(
        self,
        store: Store | Path | str,
        create: bool = True,
        *,
        rig: str | None = None,
        recogniser: "PrintRecogniser | None" = None,
        examine: Examiner = examine_photo,
    ) -> None:
        self.store = store if isinstance(store, Store) else Store(store, create)
        self.rig = rig or os.environ.get("RIGHTPACK_RIG") or "default"
        self._examine = examine
        self._given_recogniser = recogniser
        self._built: tuple[Calibration | None, PrintRecogniser] | None = None
        self._building = threading.Lock()

    @property
    def calibration(self) -> Calibration | None:
        with self.store.database.connect() as connection:
            return load_calibration(connection, self.rig)

    @property
    def recogniser(self) -> "PrintRecogniser":
        """Built on first use, and again when the rig has been calibrated anew."""
        if self._given_recogniser is not None:
            return self._given_recogniser
        from rightpack.recognition.pipeline import PrintRecogniser

        with self._building:
            calibration = self.calibration
            if self._built is None or self._built[0] != calibration:
                self._built = calibration, PrintRecogniser(self.store.catalogue, self.store.cache_dir, calibration)
            return self._built[1]

    def identify(self, image: Image) -> Recognition:
        """Gives each pack in the image a verdict. Nothing is recorded."""
        return self.recogniser.recognise(_as_picture(image))

    def enroll(
        self,
        catalogue_list: Path | str,
        *,
        by: Person | None = None,
        progress: Progress | None = None,
        keep_unlisted: bool = False,
        resurvey: bool = False,
        workers: int | None = None,
        confined: bool = False,
    ) -> EnrolmentReport:
        """Adds or updates the products of a CSV or xlsx list. Bad rows are reported, not raised.

        A listed product's photos from earlier lists are retired unless listed again, or `keep_unlisted` is set.
        `resurvey` examines unchanged photos again. `confined` refuses images outside the list's folder.
        """
        listed = read_catalogue_list(Path(catalogue_list), confined)
        enrolment = Enrolment(self.store, _or_local(by), self.calibration, keep_unlisted, resurvey, self._examine)
        report = enrolment.of_list(listed, progress, workers)
        self._refresh_cache(sum(map(len, listed.products)))
        return report

    def enroll_photo(
        self,
        product_id: str,
        name: str,
        image: Image | None,
        *,
        kind: Kind | None = None,
        gtin: str | None = None,
        codes: Sequence[str] = (),
        units_per_pack: int | None = None,
        by: Person | None = None,
    ) -> Reference:
        """Adds one reference to a new or known product. If its `problem` is set, it confirms nothing."""
        if isinstance(image, np.ndarray):
            image = encode_jpeg(_as_picture(image), _BEST_JPEG_QUALITY)
        source = Path(image) if isinstance(image, str) else image
        listed = listing(product_id, name, source, kind, gtin, codes, units_per_pack)
        reference = Enrolment(self.store, _or_local(by), self.calibration, examine=self._examine).of_one(listed)
        self._refresh_cache(1)
        return reference

    def _refresh_cache(self, rows: int) -> None:
        """A recogniser catches up with a few rows by itself, sooner than a large cache is read and written."""
        if rows > _FEW_ROWS or not self.store.cache_dir.exists():
            self.recogniser.refresh()

    def products(self, search: str = "", include_retired: bool = False) -> list[Product]:
        return products.list_products(self.store, search, include_retired)

    def product(self, product_id: str) -> Product:
        return products.find_product(self.store, product_id)

    def retire(self, product_id: str, reason: str = "", *, by: Person | None = None) -> Product:
        return products.retire(self.store, product_id, reason, _or_local(by))

    def retire_reference(self, reference_id: int, reason: str = "", *, by: Person | None = None) -> Product:
        product_id = self.store.catalogue.reference(reference_id).product_id
        return products.retire(self.store, product_id, reason, _or_local(by), reference_id)

    def mark(self, reference_id: int, areas: Sequence[Area], *, by: Person | None = None) -> Reference:
        """Says where a reference's identifying print is. The areas replace earlier marks; none removes them."""
        return products.mark(self.store, reference_id, areas, _or_local(by), self.calibration, self._examine)

    def calibrate(self, image: Image, long_side_mm: float, *, by: Person | None = None) -> Calibration:
        """From a frame of this rig that shows one pack or card of known length."""
        from rightpack.recognition.calibration import measure_calibration

        if not (math.isfinite(long_side_mm) and long_side_mm > 0):
            raise InputError(f"the long side must be a length in millimetres, not {long_side_mm}")
        calibration = measure_calibration(_as_picture(image), long_side_mm)
        with self.store.write() as connection:
            save_calibration(connection, self.rig, calibration, _or_local(by))
        return calibration

    def remove_calibration(self, *, by: Person | None = None) -> None:
        with self.store.write() as connection:
            save_calibration(connection, self.rig, None, _or_local(by))

    def close(self) -> None:
        self.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()


def _or_local(person: Person | None) -> Person:
    return person or local_person(role=Role.PHARMACIST)


def _as_picture(image: Image) -> Picture:
    if isinstance(image, bytes):
        return decode_picture(image, "the image")
    if not isinstance(image, np.ndarray):
        return read_picture(image)
    if image.ndim != 3 or image.shape[2] != 3 or image.dtype != np.uint8 or not image.size:
        raise InputError(f"pixels must be height x width x 3, RGB, uint8, not {image.shape} {image.dtype}")
    return np.ascontiguousarray(image)
