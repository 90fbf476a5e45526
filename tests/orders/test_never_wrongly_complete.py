"""Random orders and random steps, judged by a model that knows only what lies in the tote."""

import random
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count, product

from rightpack.domain.errors import RightpackError
from rightpack.domain.people import Person
from rightpack.domain.results import Outcome
from rightpack.orders.allot import allot
from rightpack.orders.assess import assess
from rightpack.orders.hazards import Facts
from rightpack.orders.products import Products
from rightpack.orders.read import read_orders
from rightpack.orders.recalls import Recall
from rightpack.orders.revise import revise
from rightpack.orders.rules import Rules
from rightpack.orders.sightings import sight
from rightpack.orders.steps import Origin, Step
from rightpack.orders.tray import Tray, replay
from rightpack.station.ledger import local_now
from tests.orders.bench import OPERATOR, PHARMACIST, REFERENCES, confirmed, gs1, referred, unknown

PRODUCTS = Products(REFERENCES.values())
FACTS = Facts(local_now(), recalls={"A40": [Recall(1, "A40", "BAD")]})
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


def is_right(rows, tote):
    packs = [pack for pack in tote.values() if not pack.out]
    serials = Counter(pack.serial for pack in packs if pack.serial)
    if any(n > 1 for n in serials.values()) or any(not pack.name or not pack.units or pack.expired for pack in packs):
        return False
    if any(pack.name == "A40" and pack.lot in (None, "BAD") for pack in packs):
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
        self.order, refusals = revise(None, "O", read_orders(text.encode(), "")[0], PRODUCTS, FACTS.now)
        assert not refusals
        self.tray, self.changes, self.numbers = Tray(), {}, count(1)

    def tote(self):
        tote = {}
        for change in self.changes.values():
            tote |= change
        return tote

    def step(self):
        person: Person = self.random.choice([OPERATOR, PHARMACIST])
        rules = Rules(self.order, self.tray, FACTS, PRODUCTS, person)
        move = self.random.choice([self.scan] * 3 + [self.take_out] * 3 + [self.resolve, self.count, self.undo] * 2)
        with suppress(RightpackError):
            action, change = move(rules) if self.random.random() < 0.85 else (rules.acknowledge(None), {})
            number = len(self.tray.steps) + 1
            self.tray = replay([Step(number, FACTS.now, person.name, "", action)], self.tray)
            self.changes[number] = change

    def some_name(self):
        return self.random.choice(ROWS[self.random.choice(self.rows)][1] * 6 + NAMES)

    def some_pack(self):
        number = self.random.choice([number for number, pack in self.tote().items() if not pack.out] or [0])
        return number, self.tote().get(number)

    def scan(self, rules):
        name, chance = self.some_name(), self.random.random
        modelled, code = Modelled(name, REFERENCES[name].units_per_pack), None
        if (gtin := REFERENCES[name].gtin) and chance() < 0.5:
            lot, expired, serial = self.random.choice(["L1", "L1", "BAD"]), chance() < 0.15, self.random.choice("123")
            code = gs1(gtin, lot, "200101" if expired else "491231", serial)
            modelled = replace(modelled, lot=lot, expired=expired, serial=gtin + serial)
        pack = confirmed(name, code)
        if chance() < 0.1:
            pack, modelled = unknown(), Modelled(None, None)
        elif chance() < 0.2:
            pack = referred(name, self.random.choice([Outcome.FAILED, Outcome.NOT_VISIBLE]), code=code)
            modelled = replace(modelled, name=None, units=None)
        elif name == "sheet" and chance() < 0.5:
            pack, modelled = replace(pack, whole=False), replace(modelled, units=None)
        action = rules.scan(self.random.choice([Origin.PHOTO, Origin.CAMERA]), (sight(pack, PRODUCTS),))
        return action, {next(self.numbers): modelled}

    def take_out(self, rules):
        number, pack = self.some_pack()
        return rules.take_out(number), {number: replace(pack, out=True)}

    def resolve(self, rules):
        (number, pack), name = self.some_pack(), self.some_name()
        action = rules.resolve(number, REFERENCES[name].product_id, REFERENCES[name].kind, None)
        units = pack.units if pack.name == name else None if name == "sheet" else REFERENCES[name].units_per_pack
        return action, {number: replace(pack, name=name, units=units)}

    def count(self, rules):
        (number, pack), units = self.some_pack(), self.random.choice([4, 4, 10, 14, 20, None])
        action = rules.count(number, units)
        return action, {number: replace(pack, units=units or REFERENCES[pack.name].units_per_pack)}

    def undo(self, rules):
        action = rules.undo(self.random.choice([None, None, self.random.randint(1, len(self.tray.steps) + 1)]))
        del self.changes[action.step_number]
        return action, {}


def test_no_sequence_of_steps_completes_an_order_that_its_packs_do_not_match():
    seen = Counter()
    for seed in range(600):
        run = Run(seed)
        for _ in range(25):
            run.step()
            view = assess(run.order, run.tray, FACTS)
            seen.update([view.status, *(problem.kind for problem in view.problems)])
            if view.status == "complete":
                assert is_right(run.rows, run.tote()), f"seed {seed}"
        assert replay(run.tray.steps).items == run.tray.items
    # The runs must reach completion, and each of the problems that they can cause, often enough to mean something.
    assert len(seen) == 13
    assert min(seen.values()) >= 50, seen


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
