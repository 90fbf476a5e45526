"""Random orders and random steps, judged by a model that knows only what lies in the tote."""

import random
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from itertools import count, product

from rightpack.codes.parse import parse_scan, parse_symbol
from rightpack.domain.errors import RightpackError
from rightpack.domain.results import Outcome, Pack, Verdict
from rightpack.orders.allot import allot
from rightpack.orders.assess import assess
from rightpack.orders.check import Check, replay
from rightpack.orders.hazards import Facts
from rightpack.orders.products import Products
from rightpack.orders.read import read_orders
from rightpack.orders.recalls import Recall
from rightpack.orders.revise import revise
from rightpack.orders.rules import Rules
from rightpack.orders.sightings import sight
from rightpack.orders.steps import Origin, Sighting, Step
from rightpack.station.checks.ledger import local_now
from tests.keyboards import KEYBOARDS
from tests.orders.bench import OPERATOR, PHARMACIST, REFERENCES, confirmed, referred, unknown
from tests.orders.messages import as_bytes, prescription, rde

RECALLED = "KY42"
PRODUCTS = Products(REFERENCES.values())
FACTS = Facts(local_now(), recalls={"A40": [Recall(1, "A40", RECALLED)]})
NAMES = ["A20", "A40", "G20", "box", "sheet"]
# A row of the pick list, the packs that may fill it, and whether it counts tablets.
ROWS = [
    ("A20,1,", ["A20"], False),
    ("A20,2,packs", ["A20"], False),
    ("A40,1,", ["A40"], False),
    ("317935006,1,", ["A20", "G20"], False),
    ("317935006,50,tablets", ["A20", "G20"], True),
    ("B,1,carton", ["box"], False),
    ("B,1,sheet", ["sheet"], False),
    ("B,14,tablets", ["box", "sheet"], True),
]


@dataclass(frozen=True)
class Modelled:
    name: str | None  # None while nobody knows what it is
    units: int | None
    lot: str | None = None
    expired: bool = False
    serial: str | None = None
    out: bool = False
    repeats: int | None = None  # it is that pack, shown again after a restart
    smuggles: int | None = None  # it is that pack, which was turned away, and which an operator added by hand


def is_right(rows, tote):
    packs = [pack for pack in tote.values() if not pack.out]
    serials = Counter(pack.serial for pack in packs if pack.serial)
    if any(n > 1 for n in serials.values()) or any(not pack.name or not pack.units or pack.expired for pack in packs):
        return False
    if any(pack.name == "A40" and pack.lot in (None, RECALLED) for pack in packs):
        return False
    present = {number: pack.name for number, pack in tote.items() if not pack.out}
    if any(
        present.get(pack.repeats) == pack.name or (pack.smuggles and pack.smuggles not in present) for pack in packs
    ):
        return False
    wanted = Counter()
    for row in rows:
        wanted[ROWS[row][1][0], *ROWS[row][1][1:], ROWS[row][2]] += int(ROWS[row][0].split(",")[1])
    for lines in product(*([line for line in wanted if pack.name in line] for pack in packs)):
        packed = Counter()
        for pack, line in zip(packs, lines, strict=True):
            is_whole = pack.units == REFERENCES[pack.name].units_per_pack
            packed[line] += pack.units if line[-1] else 1 if is_whole else 1000
        if packed == wanted:
            return True
    return False


class Run:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.rows = self.random.sample(range(len(ROWS)), self.random.choice([1, 1, 2, 3]))
        text = "code,quantity,unit\n" + "\n".join(ROWS[row][0] for row in self.rows)
        self.order = revise(None, "O", read_orders(text.encode(), "")[0], PRODUCTS, FACTS.now).order
        self.people = self.random.choice([[OPERATOR], [OPERATOR, PHARMACIST]])
        self.check, self.changes, self.numbers, self.camera_run = Check(), {}, count(1), 1
        self.has_repeat, self.turned_away = False, {}

    def tote(self):
        tote = {}
        for change in self.changes.values():
            tote |= change
        return tote

    def step(self):
        person = self.random.choice(self.people)
        rules = Rules(self.order, self.check, FACTS, PRODUCTS, person)
        moves = [self.scan, self.take_out] * 4 + [
            self.resolve,
            self.count,
            self.undo,
            self.acknowledge,
            self.give_lot,
        ] * 2
        with suppress(RightpackError):
            action, change = self.random.choice([*moves, self.restart, self.add_by_hand])(rules)
            number = len(self.check.steps) + 1
            self.check = replay([Step(number, FACTS.now, person.name, "", action, person.role)], self.check)
            self.changes[number] = change

    def some_name(self):
        return self.random.choice(ROWS[self.random.choice(self.rows)][1] * 6 + NAMES)

    def some_pack(self):
        number = self.random.choice([number for number, pack in self.tote().items() if not pack.out] or [0])
        return number, self.tote().get(number)

    def some_code(self, gtin, modelled):
        """As the camera reads it, or as an untested scanner types it."""
        lot, expired = self.random.choice(["L1", "A210457", RECALLED]), self.random.random() < 0.15
        fields = [f"10{lot}\x1d", f"21{(serial := self.random.choice(['Y1', 'S9912', 'x3']))}\x1d", "11250301"]
        fields.append("17200101" if expired else "17491231")
        text = f"01{gtin}" + "".join(self.random.sample(fields, 4)).rstrip("\x1d")
        if self.random.random() < 0.5:
            code = parse_symbol(text, "DataMatrix", is_gs1=True)
        else:
            types = KEYBOARDS[self.random.choice(["drops separators", "German", "caps lock", "faithful"])]
            text = types(text).removeprefix("+d2")
            code = parse_scan(text.replace("\x1d", "", self.random.choice([0, 9])))
        return code, replace(modelled, lot=lot, expired=expired, serial=gtin + serial)

    def scan(self, rules):
        name, chance = self.some_name(), self.random.random
        modelled, codes = Modelled(name, REFERENCES[name].units_per_pack), ()
        if (gtin := REFERENCES[name].gtin) and chance() < 0.5:
            code, modelled = self.some_code(gtin, modelled)
            codes = (code,)
        pack = confirmed(name, codes=codes)
        if chance() < 0.1:
            pack, modelled = unknown(), Modelled(None, None)
        elif chance() < 0.2:
            pack = referred(name, self.random.choice([Outcome.FAILED, Outcome.NOT_VISIBLE]), codes=codes)
            modelled = replace(modelled, name=None, units=None)
        elif name == "sheet" and chance() < 0.5:
            pack, modelled = replace(pack, whole=False), replace(modelled, units=None)
        origin, run = self.random.choice([(Origin.PHOTO, None), (Origin.CAMERA, str(self.camera_run))])
        action, number = rules.scan(origin, (sight(pack, PRODUCTS),), run=run), next(self.numbers)
        if pack.differs:
            self.turned_away[number] = name
        return action, {number: modelled}

    def restart(self, rules):
        """A pack that was counted is shown to the new run."""
        number, pack = self.some_pack()
        seen = self.check.item(number).sighting
        if seen.identity is None or self.check.item(number).scan.origin is Origin.HAND:
            raise RightpackError
        self.camera_run, self.has_repeat = self.camera_run + 1, True
        name = next(name for name, each in REFERENCES.items() if each.id == seen.pack.reference_id)
        units = REFERENCES[name].units_per_pack if seen.pack.whole is not False else None
        again = replace(pack, name=name, units=units, repeats=number)
        return rules.scan(Origin.CAMERA, (seen,), run=str(self.camera_run)), {next(self.numbers): again}

    def acknowledge(self, rules):
        if self.has_repeat:
            raise RightpackError  # the person does not say what is untrue
        return rules.acknowledge(None), {}

    def give_lot(self, rules):
        number, pack = self.some_pack()
        if not (pack and pack.lot):
            raise RightpackError
        printed = date(2020, 1, 1) if pack.expired else date(2049, 12, 31)
        return rules.give_lot(number, pack.lot, self.random.choice([None, printed])), {}

    def add_by_hand(self, rules):
        """A pharmacist brings a good pack. An operator brings one that was turned away, if there is one."""
        source, name = self.random.choice([*self.turned_away.items()] or [(None, "A20")])
        identity = PRODUCTS.identity(REFERENCES[name].product_id, REFERENCES[name].kind)
        seen = Sighting(Pack(Verdict.CONFIRMED, identity.product_id, "by hand", (), ()), identity)
        units = None if name == "sheet" else REFERENCES[name].units_per_pack
        modelled = Modelled(name, units, smuggles=source if rules.person is OPERATOR else None)
        return rules.scan(Origin.HAND, (seen,)), {next(self.numbers): modelled}

    def take_out(self, rules):
        number, pack = self.some_pack()
        return rules.take_out(number), {number: replace(pack, out=True)}

    def resolve(self, rules):
        (number, pack), name = self.some_pack(), self.some_name()
        action = rules.resolve(number, REFERENCES[name].product_id, REFERENCES[name].kind, None)
        units = pack.units if pack.name == name else None if name == "sheet" else REFERENCES[name].units_per_pack
        smuggles = pack.smuggles if rules.person is OPERATOR else None
        return action, {number: replace(pack, name=name, units=units, smuggles=smuggles)}

    def count(self, rules):
        (number, pack), units = self.some_pack(), self.random.choice([4, 4, 10, 14, 20, None])
        action = rules.count(number, units)
        return action, {number: replace(pack, units=units or REFERENCES[pack.name].units_per_pack)}

    def undo(self, rules):
        action = rules.undo(self.random.choice([None, None, self.random.randint(1, len(self.check.steps) + 1)]))
        del self.changes[action.step_number]
        return action, {}


def test_no_sequence_of_steps_completes_an_order_that_its_packs_do_not_match():
    seen = Counter()
    for seed in range(900):
        run = Run(seed)
        for _ in range(25):
            run.step()
            view = assess(run.order, run.check, FACTS)
            seen.update([view.status, *(problem.kind for problem in view.problems)])
            if view.status == "complete":
                assert is_right(run.rows, run.tote()), f"seed {seed}"
        assert replay(run.check.steps).items == run.check.items
    # The runs must reach completion, and each of the problems that they can cause, often enough to mean something.
    assert len(seen) == 15
    assert min(seen.values()) >= 50, seen


def message_life(rng):
    """The versions of one order, oldest first, each with the product that it asks for, or None for a stop."""
    is_hl7, precise = rng.random() < 0.5, rng.random() < 0.6
    for place in range(rng.randint(2, 5)):
        code, holds = rng.choice(["A20", "A40", "G20"]), place > 0 and rng.random() < 0.3
        if is_hl7:
            control = "HD" if holds else "XO" if place else "NW"
            rxe, at = f"RXE||{code}^^L|1||TAB|||||60|TAB", f"202401010{place}00" if precise else "20240101"
            message = rde(orc=f"ORC|{control}|N", rxe=rxe, at=at).replace("|1|P|", f"|M{place}|P|")
        else:
            meta = {"versionId": str(place)} if precise else None
            message = prescription("N", code, 60, status="on-hold" if holds else "active", meta=meta)
        yield read_orders(as_bytes(message), "")[0], None if holds else code, precise


def test_messages_in_any_order_leave_the_newest_version_or_a_stop():
    followed = 0
    for seed in range(400):
        rng = random.Random(seed)
        life, order = list(message_life(rng)), None
        for requested, _, _ in rng.sample(life, len(life)) + rng.choices(life, k=3):
            order = revise(order, "N", requested, PRODUCTS, FACTS.now).order
        _, newest, has_times = life[-1]
        asked = None if order.stop_cause(None) else order.lines[0].choices[0].product_id
        assert asked == newest or (asked is None and not has_times), f"seed {seed}"
        followed += asked is not None
    assert followed > 150


def test_packs_are_shared_out_exactly_whenever_that_is_possible():
    rng = random.Random(0)
    for _ in range(300):
        packs, quantities = [], [0, 0, 0]
        for _ in range(rng.randint(1, 8)):
            amount, lines = rng.choice([1, 4, 10, 30]), rng.sample(range(3), rng.randint(1, 3))
            packs.append(dict.fromkeys(lines, amount))
            quantities[lines[0]] += amount
        packed = [0, 0, 0]
        for options, line in zip(packs, allot(quantities, packs), strict=True):
            packed[line] += options[line]
        assert packed == quantities
