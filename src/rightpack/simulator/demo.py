"""The demo's invented pharmacy: what it stocks, and what is put before its camera."""

import csv
import io
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

from rightpack.checking.view import State
from rightpack.domain.catalogue import Kind
from rightpack.domain.errors import InputError
from rightpack.domain.people import Person, Role
from rightpack.domain.picture import Picture
from rightpack.orders.model import Direction
from rightpack.simulator.blister import Sheet
from rightpack.simulator.designs import INKS, Design, Difference, as_cream, invent, look_alike
from rightpack.simulator.face import DrawnFace
from rightpack.simulator.scene import Placed, photograph
from rightpack.simulator.sets import write_catalogue
from rightpack.simulator.shots import Case, Spacing, face_of, pile, shoot
from rightpack.station.checks import Checks
from rightpack.station.orders import Orders
from rightpack.station.station import Station

PHARMACIST = Person("demo", Role.PHARMACIST)
ORDER_PREFIX, DELIVERY_PREFIX, PRESCRIPTION_PREFIX = "DEMO-", "NOTE-", "RX-"

_MOST_ORDERS = 10_000
_MARKER = ".rightpack-demo"
_CARTONS = invent(4, seed=8)

TABLETS = replace(_CARTONS[0], brand="Velmoquen", strength="20 mg", form="tablets", count=28, ink=INKS[5], artwork=1)
LOW_DOSE = replace(_CARTONS[1], strength="2.5 mg", ink=INKS[4])
HIGH_DOSE = replace(look_alike(LOW_DOSE, Difference.DECIMAL), product_id="C005")
CAPSULES = replace(_CARTONS[2], form="capsules", ink=INKS[1])
CREAM = replace(as_cream(_CARTONS[3]), ink=INKS[6])
SHEET = replace(invent(1, seed=8, kind=Kind.BLISTER)[0], strength="10 mg", ink=INKS[0])
BOTTLE = replace(invent(1, seed=8, kind=Kind.BOTTLE)[0], brand="Orsaphen", ink=INKS[3])
STOCK = (TABLETS, LOW_DOSE, CAPSULES, CREAM, HIGH_DOSE, SHEET, BOTTLE)

ORDERED = (TABLETS, TABLETS, LOW_DOSE, CAPSULES)
PICKED = (TABLETS, TABLETS, HIGH_DOSE, CAPSULES)
"""What was taken from the shelves for the order: one pack has ten times the dose."""

ON_THE_NOTE = (CAPSULES, CAPSULES, LOW_DOSE, LOW_DOSE)
DELIVERED = (CAPSULES, CAPSULES, LOW_DOSE, HIGH_DOSE)

PRESCRIBED_TABLETS = 26
"""Of SHEET: two sheets of ten, and a piece of six."""


@dataclass(frozen=True, slots=True, eq=False)
class Scene:
    name: str
    caption: str  # what is in the picture; the verdict is the recogniser's own
    picture: Picture


def scenes() -> Iterator[Scene]:
    stronger = look_alike(TABLETS, Difference.STRENGTH)
    yield Scene("carton", f"{TABLETS.name}, upside down", shoot(TABLETS, seed=1, angle_deg=160))
    yield Scene(
        "look-alike",
        f"The same artwork in {stronger.strength}, which is not enrolled",
        shoot(stronger, seed=2, angle_deg=-24),
    )
    yield Scene("covered", f"{CAPSULES.name}, with tape on the strength", shoot(CAPSULES, Case.HIDDEN, seed=3))
    yield Scene("blister", f"A blister of {SHEET.name}, with a rubber band", shoot(SHEET, Case.BANDED, seed=4))
    yield Scene(
        "sheets", f"{PRESCRIBED_TABLETS} tablets of {SHEET.name}, in sheets and a cut piece", _dispensed_sheets()
    )
    yield Scene("bottle", f"A bottle of {BOTTLE.name}, rolled a little", shoot(BOTTLE, Case.ROLLED, seed=7))
    stranger = replace(invent(1, seed=2)[0], brand="Hestibrix")
    yield Scene("pile", "Three packs, one of them not enrolled", pile([CREAM, stranger, SHEET], Spacing.TOUCHING, 5))


def sheet_with(tablets: int, seed: int = 0) -> DrawnFace:
    """A piece of SHEET with so many tablets, or a whole one if it holds no more."""
    cut = Sheet(kept_columns=math.ceil(tablets / 2), odd=tablets % 2 == 1) if tablets < SHEET.count else None
    return face_of(SHEET, seed, sheet=cut)


def _dispensed_sheets() -> Picture:
    places = ((-38, -38), 4), ((58, -4), -97), ((-40, 34), 188)
    tablets = range(PRESCRIBED_TABLETS, 0, -SHEET.count)
    return photograph(
        [Placed(sheet_with(left, seed=left), *place) for left, place in zip(tablets, places, strict=True)]
    )


def picked_tray() -> Picture:
    return pile(PICKED, Spacing.APART, seed=6)


def open_pharmacy(folder: Path) -> Station:
    """Writes the reference photos and their list to the folder, and enrols them in FOLDER/store."""
    if folder.is_dir() and any(folder.iterdir()) and not (folder / _MARKER).exists():
        raise InputError(f"{folder} holds other files: give the demo a new or empty folder")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / _MARKER).touch()
    catalogue_list = write_catalogue(folder, STOCK)
    station = Station(folder / "store", learn=False)
    station.enroll(catalogue_list, by=PHARMACIST)
    return station


def place_order(station: Station, designs: Sequence[Design] = ORDERED) -> str:
    """Returns the order's number, which is new each time, since the record of an earlier check is never changed."""
    return _import_list(station, ORDER_PREFIX, designs, Direction.OUT)


def keep_work_waiting(station: Station) -> None:
    """Sees to it that a delivery, a prescription and an owing are open."""
    waiting = Orders(station.store).list(State.OPEN, _MOST_ORDERS)
    if not any(order.direction is Direction.IN for order in waiting):
        _import_list(station, DELIVERY_PREFIX, ON_THE_NOTE, Direction.IN)
    if not any(order.order_id.startswith(PRESCRIPTION_PREFIX) for order in waiting):
        _import_list(station, PRESCRIPTION_PREFIX, [SHEET] * PRESCRIBED_TABLETS, Direction.OUT, "tablets")
    if not any(order.sequel_of for order in waiting):
        checks, number = Checks(station.store), _import_list(station, "WARD-", (TABLETS, CAPSULES), Direction.OUT)
        checks.add_by_hand(number, TABLETS.product_id, PHARMACIST, "packed before the demo began")
        checks.finish(number, PHARMACIST, short_reason="the capsules were out of stock")


def _import_list(station: Station, prefix: str, designs: Sequence[Design], direction: Direction, unit: str = "") -> str:
    orders = Orders(station.store)
    taken = {order.order_id for order in orders.list(limit=_MOST_ORDERS)}
    number = next(name for serial in count(1) if (name := f"{prefix}{serial}") not in taken)
    pick_list = io.StringIO()
    rows = [(number, direction, design.product_id, amount, unit) for design, amount in Counter(designs).items()]
    csv.writer(pick_list).writerows([("order_id", "direction", "product_id", "quantity", "unit"), *rows])
    orders.import_bytes(pick_list.getvalue().encode(), "order.csv", PHARMACIST)
    return number
