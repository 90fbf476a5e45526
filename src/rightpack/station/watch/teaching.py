"""A teaching run: each pack that its code names offers its faces as references."""

from collections import Counter
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

from rightpack.codes.numbers import product_codes
from rightpack.domain.catalogue import Reference
from rightpack.domain.errors import RightpackError
from rightpack.domain.people import Person, Role
from rightpack.domain.picture import Picture
from rightpack.station.station import Station
from rightpack.station.watch_events import PackSeen

MOST_PACKS = 6  # of one pack size in a run, as a carton has faces. It bounds the poor photos that a bad rig enrols


class Teacher:
    """Enrols on a thread of its own, so that the belt does not wait. `tell` gets a sentence for each new face."""

    def __init__(self, station: Station, person: Person, tell: Callable[[str], None]) -> None:
        person.require(Role.PHARMACIST, "enrol from the belt")
        self._station, self._person, self._tell = station, person, tell
        self._offered = Counter[int]()  # by pack size
        self._worker = ThreadPoolExecutor(1, "teach")
        self._offers: list[Future[None]] = []

    def see(self, event: PackSeen) -> None:
        """Offers a confirmed pack's faces for enrolment.

        Print that differs from its code's product must never teach.
        """
        pack = event.pack
        if not (pack.product_id and pack.reference_id and pack.codes and event.faces):
            return
        coded = self._station.store.catalogue.reference(pack.reference_id)
        is_named = not set(product_codes(coded)).isdisjoint(each for code in pack.codes for each in code.products)
        if is_named and self._offered[coded.pack_size_id] < MOST_PACKS:
            self._offered[coded.pack_size_id] += 1
            for face in event.faces:
                self._offers.append(self._worker.submit(self._offer, face.cutting()[0].picture, coded, event.sequence))

    def close(self) -> None:
        """Waits for the faces that are still to be enrolled."""
        self._worker.shutdown()
        for offer in self._offers:
            offer.result()

    def _offer(self, picture: Picture, coded: Reference, sequence: int) -> None:
        said = f"Pack {sequence}: a face of {coded.product_name}"
        try:
            seen = self._station.identify(picture).packs
            if any(pack.reference_to_picture and pack.candidates[0].product_id == coded.product_id for pack in seen):
                return  # it is enrolled already
            reference = self._station.enroll_photo(
                coded.product_id,
                coded.product_name,
                picture,
                kind=coded.kind,
                gtin=coded.gtin,
                codes=coded.codes,
                units_per_pack=coded.units_per_pack,
                printed_name=coded.printed_name,
                unit=coded.unit,
                by=self._person,
            )
        except RightpackError as error:
            self._tell(f"{said} was not enrolled: {error}")
        else:
            self._tell(
                f"{said} is enrolled" + (f", and confirms nothing: {reference.problem}" * bool(reference.problem))
            )
