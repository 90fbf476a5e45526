"""Random orders and random steps, judged by a model that knows only what lies in the tote."""

import random
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from itertools import count, product

import pytest

from rightpack.checking.allot import allot
from rightpack.checking.assess import Assessment, assess
from rightpack.checking.check import Check, replay
from rightpack.checking.gate import finish_objection
from rightpack.checking.hazards import Facts
from rightpack.checking.rules import Rules
from rightpack.checking.sequels import owing_of
from rightpack.checking.sightings import sight, with_details
from rightpack.checking.steps import Origin, Sighting, Step
from rightpack.codes.parse import parse_scan, parse_symbol
from rightpack.domain.errors import RightpackError
from rightpack.domain.results import Outcome, Pack, Verdict
from rightpack.exchange.read import read_orders
from rightpack.orders.products import Products
from rightpack.orders.recalls import Recall, RecalledLots
from rightpack.orders.revise import revise
from rightpack.station.checks.ledger import local_now
from tests.keyboards import KEYBOARDS
from tests.orders.bench import (
    COLLEAGUE,
    GTIN_A20,
    OPERATOR,
    PHARMACIST,
    STOCK,
    Bench,
    confirmed,
    gs1,
    referred,
    unknown,
)
from tests.orders.messages import as_bytes, prescription, rde

RECALLED = "KY42"
PRODUCTS = Products(STOCK.values())
FACTS = Facts(local_now(), recalls={"A40": RecalledLots([Recall(1, "A40", RECALLED)])}, catalogue=PRODUCTS)
NAMES = ["A20", "A40", "G20", "box", "sheet", "case", "syrup"]
# A row of the pick list, the packs that may fill it, and whether it counts units.
ROWS = [
    ("A20,1,,", ["A20", "case"], False),
    ("A20,2,packs,", ["A20", "case"], False),
    ("A20,6,,", ["A20", "case"], False),
    ("A20,1,,L1", ["A20", "case"], False),
    ("A40,1,,", ["A40"], False),
    ("317935006,1,,", ["A20", "G20", "case"], False),
    ("317935006,50,tablets,", ["A20", "G20", "case"], True),
    ("B,1,carton,", ["box"], False),
    ("B,1,sheet,", ["sheet"], False),
    ("B,14,tablets,", ["box", "sheet"], True),
    ("S,110,ml,", ["syrup"], True),
    ("M,1,,", ["morphine"], False),
]
UNKNOWN_ROW = "ZZ,1,,"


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
    packs: int | None = None  # of A20, if it is a case that was labelled or counted in packs
    damaged: bool = False
    came_back: bool = False  # it was turned away as expired, and shown again without its code

    def amount(self, counts_units):
        """What it adds to a line. An opened pack overfills any line for whole packs."""
        if self.packs:
            return self.packs * (30 if counts_units else 1)
        is_whole = self.units == STOCK[self.name].units_per_pack
        return self.units if counts_units else 1000 if not is_whole else 6 if self.name == "case" else 1


def shortfalls(rows, tote):
    """For each way to share the packs out over the rows, how much is still owed. None at all if a pack is unfit."""
    packs = [pack for pack in tote.values() if not pack.out]
    serials = Counter(pack.serial for pack in packs if pack.serial)
    if any(n > 1 for n in serials.values()):
        return
    if any(not pack.name or not pack.units or pack.expired or pack.damaged for pack in packs):
        return
    if any(pack.name == "A40" and pack.lot in (None, RECALLED) for pack in packs):
        return
    present = {number: pack.name for number, pack in tote.items() if not pack.out}
    if any(
        present.get(pack.repeats) == pack.name or (pack.smuggles and pack.smuggles not in present) for pack in packs
    ):
        return
    wanted = Counter()
    for text, names, counts_units in map(ROWS.__getitem__, rows):
        _, quantity, _, lot = text.split(",")
        wanted[tuple(names), lot, counts_units] += int(quantity)
    takers = ([line for line in wanted if pack.name in line[0] and line[1] in ("", pack.lot)] for pack in packs)
    for lines in product(*takers):
        packed = Counter()
        for pack, line in zip(packs, lines, strict=True):
            packed[line] += pack.amount(counts_units=line[2])
        if packed <= wanted:
            yield (wanted - packed).total()


class Run:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.rows = self.random.sample(range(len(ROWS)), self.random.choice([1, 1, 1, 2, 3]))
        self.has_unknown_row, direction = self.random.random() < 0.05, self.random.choice(["in", "out", "out", "out"])
        rows = [ROWS[row][0] for row in self.rows] + [UNKNOWN_ROW] * self.has_unknown_row
        text = "code,quantity,unit,lot,direction\n" + "\n".join(f"{row},{direction}" for row in rows)
        self.order = revise(None, "O", read_orders(text.encode(), "")[0], PRODUCTS, FACTS.now).order
        self.people = self.random.choice([[OPERATOR], [OPERATOR, COLLEAGUE], [OPERATOR, PHARMACIST]])
        self.check, self.changes, self.numbers, self.camera_run = Check(), {}, count(1), 1
        self.has_repeat, self.turned_away, self.first_handlers, self.second_checkers = False, {}, {}, set()

    def is_witnessed(self):
        controlled = [number for number, pack in self.tote().items() if pack.name == "morphine" and not pack.out]
        return all(self.second_checkers - {self.first_handlers[number]} for number in controlled)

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
        rare = [self.restart, self.add_by_hand, self.scan_case, self.attach, self.come_back, self.damage]
        rare += [self.second_check] * 3
        with suppress(RightpackError):
            action, change = self.random.choice(moves + rare)(rules)
            number = len(self.check.steps) + 1
            self.check = replay([Step(number, FACTS.now, person.name, "", action, person.role)], self.check)
            self.changes[number] = change
            self.first_handlers = dict.fromkeys(change, person) | self.first_handlers
            self.second_checkers = self.second_checkers | {person} if action.kind == "second_check" else set()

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
        modelled, codes = Modelled(name, STOCK[name].units_per_pack), ()
        if (gtin := STOCK[name].gtin) and chance() < 0.5:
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

    def scan_case(self, rules):
        packs = self.random.choice([2, 6])
        pack = confirmed("A20", f"(02){GTIN_A20}(37){packs}", by_code=True)
        action = rules.scan(Origin.SCANNER, (sight(pack, PRODUCTS),))
        return action, {next(self.numbers): Modelled("A20", 30, packs=packs)}

    def attach(self, rules):
        """The last pack's lot and expiry, from a symbol of their own."""
        number, pack = max(self.tote().items(), default=(0, None))
        seen = self.check.item(number).sighting
        if pack.lot or pack.expired or pack.smuggles or self.has_repeat:
            raise RightpackError
        lot = self.random.choice(["L1", "L2", RECALLED])
        action = rules.attach(number, seen, with_details(seen, parse_scan(f"(17)491231(10){lot}")))
        return action, {number: replace(pack, lot=lot)}

    def come_back(self, rules):
        expired = [pack for pack in self.tote().values() if pack.out and pack.expired and pack.name and pack.serial]
        if not expired:
            raise RightpackError
        name, origin = expired[0].name, self.random.choice([Origin.PHOTO, Origin.CAMERA])
        action = rules.scan(origin, (sight(confirmed(name), PRODUCTS),), run=str(self.camera_run))
        return action, {next(self.numbers): Modelled(name, STOCK[name].units_per_pack, expired=True, came_back=True)}

    def damage(self, rules):
        number, pack = self.some_pack()
        return rules.mark_damaged(number), {number: replace(pack, damaged=True)}

    def second_check(self, rules):
        return rules.second_check(), {}

    def restart(self, rules):
        """A pack that was counted is shown to the new run."""
        number, pack = self.some_pack()
        seen = self.check.item(number).sighting
        if seen.identity is None or self.check.item(number).scan.origin is Origin.HAND:
            raise RightpackError
        self.camera_run, self.has_repeat = self.camera_run + 1, True
        name = next(name for name, each in STOCK.items() if each.id == seen.pack.reference_id)
        units = STOCK[name].units_per_pack if seen.pack.whole is not False else None
        labelled = next((code.count for code in seen.pack.codes if code.count), None)
        again = replace(pack, name=name, units=units, repeats=number, packs=labelled, damaged=False)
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
        identity = PRODUCTS.identity(STOCK[name].product_id, STOCK[name].kind, STOCK[name].units_per_pack)
        seen = Sighting(Pack(Verdict.CONFIRMED, identity.product_id, "by hand", (), ()), identity)
        units = None if name == "sheet" else STOCK[name].units_per_pack
        modelled = Modelled(name, units, smuggles=source if rules.person is OPERATOR else None)
        return rules.scan(Origin.HAND, (seen,)), {next(self.numbers): modelled}

    def take_out(self, rules):
        number, pack = self.some_pack()
        return rules.take_out(number), {number: replace(pack, out=True)}

    def resolve(self, rules):
        (number, pack), name = self.some_pack(), self.some_name()
        if pack and (pack.came_back or pack.packs) and (rules.person is PHARMACIST or pack.name != name):
            raise RightpackError  # a pharmacist looks for its expiry, and nobody takes a case for something else
        action = rules.resolve(number, STOCK[name].product_id, STOCK[name].kind, STOCK[name].units_per_pack)
        if action.kind == "substitute":
            raise RightpackError  # the model has none
        units = pack.units if pack.name == name else None if name == "sheet" else STOCK[name].units_per_pack
        smuggles = pack.smuggles if rules.person is OPERATOR else None
        return action, {number: replace(pack, name=name, units=units, smuggles=smuggles)}

    def count(self, rules):
        (number, pack), units = self.some_pack(), self.random.choice([4, 4, 10, 14, 20, None])
        if pack and (pack.packs or pack.name == "case") and self.random.random() < 0.7:
            packs = self.random.choice([1, 2, 6])
            return rules.count(number, None, packs), {number: replace(pack, packs=packs)}
        action = rules.count(number, units)
        return action, {number: replace(pack, units=units or STOCK[pack.name].units_per_pack, packs=None)}

    def undo(self, rules):
        action = rules.undo(self.random.choice([None, None, self.random.randint(1, len(self.check.steps) + 1)]))
        del self.changes[action.step_number]
        return action, {}


def owed(run):
    """The amount in the order that is made if this one is closed short."""
    action = Rules(run.order, run.check, FACTS, PRODUCTS, OPERATOR).finish(short=True)
    owing = owing_of(run.order, replay([Step(len(run.check.steps) + 1, FACTS.now, "", "", action)], run.check))
    assert len(owing.unmatched) == run.has_unknown_row
    return sum(line.quantity for line in owing.lines)


@pytest.mark.slow
def test_no_sequence_of_steps_completes_an_order_that_its_packs_do_not_match():
    seen = Counter()
    for seed in range(900):
        run = Run(seed)
        assessment = Assessment(run.order, run.check, FACTS)
        for _ in range(25):
            run.step()
            if run.check is assessment.check:
                continue
            assessment = assessment.updated(run.check, FACTS)
            view = assessment.view()
            if seed < 300:
                assert view == assess(run.order, run.check, FACTS), f"seed {seed}"
            seen.update([view.status, *(problem.kind for problem in view.problems)])
            if view.status == "complete":
                assert 0 in shortfalls(run.rows, run.tote()), f"seed {seed}"
                assert run.is_witnessed() and not run.has_unknown_row, f"seed {seed}"
            elif view.direction == "out" and run.check.present and finish_objection(view, short=True) is None:
                seen["short"] += 1
                assert owed(run) in shortfalls(run.rows, run.tote()) and run.is_witnessed(), f"seed {seed}"
        assert replay(run.check.steps).items == run.check.items
    # The runs must reach completion, and each of the problems that they can cause, often enough to mean something.
    assert len(seen) == 18
    assert min(seen.values()) >= 30, seen


@pytest.mark.slow
def test_no_serial_gives_out_more_than_its_pack_holds(stocked):
    """Two stations receive, split, owe, cancel and return one pack of 30, and each sees what a new one would."""
    stations, seen = [stocked, Bench(stocked.store)], Counter()
    for seed in range(12):
        rng, text = random.Random(seed), gs1(serial=f"S{seed}")
        wanted = {f"{seed}-{place}": rng.choice([10, 10, 20, 30]) for place in range(4)}
        for number, tablets in wanted.items():
            (stocked.delivery if number.endswith("-0") else stocked.order)(f"A20,{tablets},tablets", order_id=number)
        for _ in range(30):
            number, bench = rng.choice(list(wanted)), rng.choice(stations)
            with suppress(RightpackError):
                act_on_the_pack(rng, bench, number, text, wanted[number])
            views = [bench.checks.view(each) for each in wanted]
            gone = [view for view in views[1:] if view.state == "finished"]
            units = sum(pack.amount for view in gone for pack in view.packs if not pack.returned)
            assert units <= 30, f"seed {seed}"
            seen.update([units, *(problem.kind for view in views for problem in view.problems)])
        assert views == [Bench(stocked.store).checks.view(each) for each in wanted], f"seed {seed}"
    assert all(seen[each] for each in (10, 20, 30, "duplicate_serial", "needs_count")), seen


def act_on_the_pack(rng, bench, number, text, tablets):
    checks, chance = bench.checks, rng.random()
    view = checks.view(number)
    packs = [pack.number for pack in view.packs if not pack.taken_out]
    if view.state == "finished":
        if chance < 0.3:
            (checks.return_packs if chance < 0.2 else checks.undo)(number, PHARMACIST, "it came back")
    elif not packs:
        bench.type(text, number)
    elif chance < 0.45:
        checks.count(number, packs[0], rng.choice([tablets, tablets, 10]), OPERATOR)
    elif chance < 0.85:
        checks.finish(number, OPERATOR, short_reason="no more")
    elif chance < 0.95:
        checks.take_out(number, packs[0], OPERATOR, "for another order")
    else:
        bench.orders.cancel(number, PHARMACIST, "rang off")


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
