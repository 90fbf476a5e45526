"""The Python API."""

import math
import os
import threading
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np

from rightpack.allocator import keep_freed_memory
from rightpack.checking.sightings import screened
from rightpack.domain.catalogue import Area, Calibration, Fact, Kind, Reference
from rightpack.domain.errors import InputError
from rightpack.domain.people import Person, Role
from rightpack.domain.picture import Picture
from rightpack.domain.results import Recognition
from rightpack.imaging.read import decode_picture, encode_jpeg, read_image_file, read_picture
from rightpack.station.accounts.people import local_person
from rightpack.station.catalogue import approval, list_columns, products, retiring
from rightpack.station.catalogue.catalogue_list import listing, read_catalogue_list
from rightpack.station.catalogue.editing import Correction, Editor
from rightpack.station.catalogue.enrol import Enrolment, EnrolmentReport, Progress, Surveys
from rightpack.station.catalogue.examine import Examiner, examine_photo
from rightpack.station.catalogue.judge_stored import judge_stored_references
from rightpack.station.catalogue.products import Product
from rightpack.station.learning.forgetting import forget_view
from rightpack.station.learning.learning import Learning, Lesson
from rightpack.station.learning.self_learning import SelfLearning, is_switched_on
from rightpack.store.rigs.calibration import load_calibration, save_calibration
from rightpack.store.rigs.fixtures import load_empty_rig, save_empty_rig
from rightpack.store.store import Store

if TYPE_CHECKING:
    from rightpack.recognition.pipeline import PrintRecogniser

Image = Path | str | bytes | Picture
"""A file's path, a file's content, or RGB pixels."""

_BEST_JPEG_QUALITY = 98
_FEW_ROWS = 6


class Station:
    """A store, and the recogniser that works from it. Safe to share between threads.

    `by` is who a change is recorded against: by default the login name, as a pharmacist. Unless `learn` is False,
    references gain further views from the confirmed packs that are recorded in its store.
    """

    def __init__(
        self,
        store: Store | Path | str,
        create: bool = True,
        *,
        rig: str | None = None,
        learn: bool | None = None,
        recogniser: "PrintRecogniser | None" = None,
        examine: Examiner = examine_photo,
    ) -> None:
        keep_freed_memory()
        learn = is_switched_on() if learn is None else learn
        self.store = store if isinstance(store, Store) else Store(store, create)
        self.rig = rig or os.environ.get("RIGHTPACK_RIG") or "default"
        self._examine = examine
        self._given_recogniser = recogniser
        self._built: tuple[tuple[Calibration | None, bytes | None], PrintRecogniser] | None = None
        self._building = threading.Lock()
        self._learning = Learning(self.store)
        self.self_learning = SelfLearning(self._learning, lambda: self.recogniser)
        if learn:
            self.store.on_scan = self.self_learning.note
        judge_stored_references(self.store)

    @property
    def calibration(self) -> Calibration | None:
        with self.store.database.connect() as connection:
            return load_calibration(connection, self.rig)

    @property
    def recogniser(self) -> "PrintRecogniser":
        """The recogniser.

        It is built on first use, and again when the rig has been calibrated or its fixtures marked.
        """
        if self._given_recogniser is not None:
            return self._given_recogniser
        from rightpack.recognition.locate.fixtures import EmptyRig
        from rightpack.recognition.pipeline import PrintRecogniser

        with self._building:
            with self.store.database.connect() as connection:
                rig = calibration, empty = load_calibration(connection, self.rig), load_empty_rig(connection, self.rig)
            if self._built is None or self._built[0] != rig:
                empty_rig = EmptyRig(decode_picture(empty, "the picture of the empty rig")) if empty else None
                self._built = rig, PrintRecogniser(self.store.catalogue, self.store.cache_dir, calibration, empty_rig)
            return self._built[1]

    def identify(self, image: Image) -> Recognition:
        """Gives each pack in the image a verdict. Nothing is recorded."""
        return screened(self.recogniser.recognise(_as_picture(image)))

    def identify_views(self, images: Sequence[Image]) -> Recognition:
        """Weighs several pictures of one pack together. Its verdict is first, and any other items in view follow."""
        return screened(self.recogniser.recognise_views(map(_as_picture, images)))

    def enroll(
        self,
        catalogue_list: Path | str,
        *,
        by: Person | None = None,
        progress: Progress | None = None,
        keep_unlisted: bool = False,
        resurvey: bool = False,
        workers: int | None = None,
        dry_run: bool = False,
        columns: Mapping[str, str] | None = None,
        confined: bool = False,
        surveys: Surveys | None = None,
    ) -> EnrolmentReport:
        """Adds or updates the products of a CSV or xlsx list. Bad rows are reported, not raised.

        A new photo replaces only a poor or misfiled one that is no longer listed. With `keep_unlisted`, nothing new
        replaces anything. `resurvey` examines unchanged photos again. `dry_run` gives the report and changes nothing.
        `columns` says what the list's own headers mean, and is remembered. `confined` refuses images outside the
        list's folder. Runs that share `surveys` read each photo once.
        """
        path, by = Path(catalogue_list), _or_local(by)
        matches = dict(list_columns.remembered_matches(self.store))
        if columns:
            matches.update([list_columns.with_columns(path, matches, columns)])
        listed = read_catalogue_list(path, confined, matches)
        if columns and not dry_run:
            list_columns.remember_columns(self.store, path, columns, by)
        enrolment = Enrolment(
            self.store, by, self.calibration, keep_unlisted, resurvey, self._examine, dry_run, surveys
        )
        report = enrolment.of_list(listed, progress, workers)
        if not dry_run:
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
        printed_name: str | None = None,
        unit: str | None = None,
        controlled: bool | None = None,
        by: Person | None = None,
    ) -> Reference:
        """Adds one reference to a new or known product. If its `problem` is set, it confirms nothing."""
        source = None if image is None else _as_file(image)
        listed = listing(product_id, name, source, kind, gtin, codes, units_per_pack, printed_name, unit=unit)
        listed = replace(listed, controlled=controlled)
        reference = Enrolment(self.store, _or_local(by), self.calibration, examine=self._examine).of_one(listed)
        self._refresh_cache(1)
        return reference

    def _refresh_cache(self, rows: int) -> None:
        """Rewrites the cache after a large change. A recogniser catches up with a few rows sooner by itself."""
        if rows > _FEW_ROWS or not self.store.cache_dir.exists():
            self.recogniser.refresh()

    def products(self, search: str = "", include_retired: bool = False) -> list[Product]:
        """The products, sorted by id. `search` is a scan, or words that must each occur in the id, a name or a code."""
        found = products.search_products(self.store, search, retired=None if include_retired else False)
        return products.load_products(self.store, found)

    def product(self, product_id: str) -> Product:
        return products.find_product(self.store, product_id)

    def retire(self, product_id: str, reason: str = "", *, in_error: bool = False, by: Person | None = None) -> Product:
        """Stops confirming a product.

        It still stands in the way of one that looks the same, unless entered `in_error`.
        """
        retiring.retire(self.store, product_id, reason, _or_local(by), in_error=in_error)
        return self.product(product_id)

    def retire_reference(
        self, reference_id: int, reason: str = "", *, in_error: bool = False, by: Person | None = None
    ) -> Product:
        product_id = self.store.catalogue.reference(reference_id).product_id
        retiring.retire(self.store, product_id, reason, _or_local(by), reference_id, in_error)
        return self.product(product_id)

    def restore(
        self, product_id: str, reason: str = "", *, reference_id: int | None = None, by: Person | None = None
    ) -> Product:
        """Brings back a retired product, or one retired reference of it."""
        retiring.restore(self.store, product_id, reason, _or_local(by), reference_id, self.calibration, self._examine)
        return self.product(product_id)

    def approve(
        self,
        product_id: str,
        reason: str,
        *,
        reference_id: int | None = None,
        overrule: str | None = None,
        shows: Collection[Fact] | None = None,
        by: Person | None = None,
    ) -> list[Reference]:
        """Vouches that the waiting photos are of their product. `shows` gives the unread facts of one face.

        To `overrule` a contradiction, give its `contradicting_text`.
        """
        return approval.approve(self.store, product_id, reason, _or_local(by), reference_id, overrule, shows)

    def unapprove(
        self, product_id: str, reason: str, *, reference_id: int | None = None, by: Person | None = None
    ) -> Reference:
        """Withdraws an approval, so that the photo waits again."""
        return approval.withdraw_approval(self.store, product_id, reason, _or_local(by), reference_id)

    def reject(
        self, product_id: str, reason: str, *, reference_id: int | None = None, by: Person | None = None
    ) -> Reference:
        """Retires a waiting photo as not of this product. Its pack size stays in use by its codes."""
        return approval.reject(self.store, product_id, reason, _or_local(by), reference_id)

    def edit(
        self,
        product_id: str,
        reason: str = "",
        *,
        name: str | None = None,
        printed_name: str | None = None,
        gtin: str | None = None,
        codes: Sequence[str] | None = None,
        units_per_pack: int | None = None,
        unit: str | None = None,
        controlled: bool | None = None,
        reference_id: int | None = None,
        revision: int | None = None,
        by: Person | None = None,
    ) -> Product:
        """Changes what is given; "", () or 0 erases. `reference_id` chooses among several pack sizes.

        With the `revision` that the product was shown with, the edit is refused if it has changed since.
        """
        correction = Correction(name, printed_name, gtin, codes, units_per_pack, unit, controlled)
        self._editor(product_id, by, revision).correct(correction, reference_id, reason)
        return self.product(product_id)

    def replace_photo(
        self,
        product_id: str,
        image: Image,
        reason: str = "",
        *,
        reference_id: int | None = None,
        by: Person | None = None,
    ) -> Reference:
        """Gives the new photo's reference.

        The old photo is retired once the new one confirms. `reference_id` chooses among several photos.
        """
        source = _as_file(image)
        data, file_name = (read_image_file(source), str(source)) if isinstance(source, Path) else (source, "the photo")
        return self._editor(product_id, by).replace_photo(reference_id, data, file_name, reason)

    def mark(self, reference_id: int, areas: Sequence[Area], *, by: Person | None = None) -> Reference:
        """Says where a reference's identifying print is. The areas replace earlier marks; none removes them."""
        return self._editor(self.store.catalogue.reference(reference_id).product_id, by).mark(reference_id, areas)

    def learn_view(self, order_id: str, pack_number: int, *, by: Person | None = None) -> Lesson:
        """Makes an unclear pack that has been resolved a further view of its reference, or says why it cannot be."""
        return self._learning.learn_resolved(self.recogniser, order_id, pack_number, _or_local(by))

    def forget_view(self, product_id: str, view_id: int, reason: str = "", *, by: Person | None = None) -> None:
        """Removes one of the `learnt_views` of a product's references."""
        forget_view(self.store, product_id, view_id, _or_local(by), reason)

    def _editor(self, product_id: str, by: Person | None, revision: int | None = None) -> Editor:
        return Editor(self.store, product_id, _or_local(by), self.calibration, self._examine, revision)

    def calibrate(self, image: Image, long_side_mm: float, *, by: Person | None = None) -> Calibration:
        """Measures and saves this rig's scale, from a frame that shows one pack or card of known length."""
        from rightpack.recognition.locate.calibration import measure_calibration

        if not (math.isfinite(long_side_mm) and long_side_mm > 0):
            raise InputError(f"the long side must be a length in millimetres, not {long_side_mm}")
        calibration = measure_calibration(_as_picture(image), long_side_mm)
        with self.store.write() as connection:
            save_calibration(connection, self.rig, calibration, _or_local(by))
        return calibration

    def remove_calibration(self, *, by: Person | None = None) -> None:
        with self.store.write() as connection:
            save_calibration(connection, self.rig, None, _or_local(by))

    def mark_fixtures(self, image: Image, *, by: Person | None = None) -> None:
        """Saves a frame of this rig with no medicine in it. What it shows is no item while it looks the same."""
        from rightpack.recognition.locate.fixtures import EmptyRig

        picture = _as_picture(image)
        for pack in self.recogniser.recognise(picture).packs:
            if pack.findings or pack.codes:
                raise InputError("the picture shows a medicine: take one of the rig with nothing on it")
        with self.store.write() as connection:
            jpeg = encode_jpeg(EmptyRig.of(picture).small, _BEST_JPEG_QUALITY)
            save_empty_rig(connection, self.rig, jpeg, _or_local(by))

    def remove_fixtures(self, *, by: Person | None = None) -> None:
        with self.store.write() as connection:
            save_empty_rig(connection, self.rig, None, _or_local(by))

    def close(self) -> None:
        self.self_learning.close()
        self.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, raised: type[BaseException] | None, *_details: object) -> None:
        self.self_learning.close(catching_up=raised is None)
        self.close()


def _or_local(person: Person | None) -> Person:
    return person or local_person(role=Role.PHARMACIST)


def _as_file(image: Image) -> Path | bytes:
    if isinstance(image, np.ndarray):
        return encode_jpeg(_as_picture(image), _BEST_JPEG_QUALITY)
    return Path(image) if isinstance(image, str) else image


def _as_picture(image: Image) -> Picture:
    if isinstance(image, bytes):
        return decode_picture(image, "the image")
    if not isinstance(image, np.ndarray):
        return read_picture(image)
    if image.ndim != 3 or image.shape[2] != 3 or image.dtype != np.uint8 or not image.size:
        raise InputError(f"pixels must be height x width x 3, RGB, uint8, not {image.shape} {image.dtype}")
    return np.ascontiguousarray(image)
