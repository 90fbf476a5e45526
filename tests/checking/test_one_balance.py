"""Random days at two stations, judged by a model that shares no code with them.

The model knows what the prescriber last said, what the catalogue says now, and which boxes lie in which tote.
"""

import random
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass

import pytest

from rightpack.domain.errors import RightpackError
from tests.orders.bench import GTIN_A20, GTIN_A40, OPERATOR, PHARMACIST, Bench
from tests.orders.messages import bundle, prescription


@dataclass
class Box:
    gtin: str
    serial: str
    is_expired: bool
    tablets: int = 0  # what the catalogue said of it when its order was finished


class Day:
    def __init__(self, seed, stations, shelf):
        self.random, self.stations, self.shelf = random.Random(seed), stations, shelf
        self.number, self.version, self.serials = f"RX{seed}", 0, 0
        self.owners, self.size = {GTIN_A20: "A20", GTIN_A40: "A40"}, 30
        self.totes = {self.number: {}}  # the boxes of each order, by their number in its check
        self.left = set()  # the orders whose totes have left
        self.second_symbols = {}  # by station: the order and the box whose expiry it has yet to scan
        self.tablets, self.is_valid = 60, True
        self.publish_catalogue()
        self.prescribe("active")

    @property
    def station(self):
        return self.random.choice(self.stations)

    def some_order(self):
        waiting = [number for number in self.totes if number not in self.left]
        return self.random.choice([*self.totes, *waiting[:1] * 12])

    def publish_catalogue(self):
        for gtin, owner in self.owners.items():
            self.shelf.change(owner, gtin=gtin, units_per_pack=self.size)

    def correct_catalogue(self):
        if self.random.random() < 0.5:
            self.owners = dict(zip(self.owners, reversed(self.owners.values()), strict=True))
        else:
            self.size = 45 - self.size
        self.publish_catalogue()

    def prescribe(self, what=None):
        what = what or self.random.choice(["active"] * 5 + ["changed", "on-hold", "completed", "lapsed", "unreadable"])
        self.version += 1
        self.tablets = self.random.choice([30, 60, 90]) if what == "changed" else self.tablets
        self.is_valid = what in ("active", "changed")
        period = {"validityPeriod": {"end": "2020-01-01"}} if what == "lapsed" else {}
        status = what if what in ("on-hold", "completed") else "active"
        message = prescription(
            self.number, "A20", self.tablets, "TAB", period, status=status, meta={"versionId": str(self.version)}
        )
        self.station.send(bundle(message, {"resourceType": "Task"}) if what == "unreadable" else message)

    def scan(self):
        station, number = self.station, self.some_order()
        if station in self.second_symbols:
            number, box = self.second_symbols.pop(station)
            station.type(f"(17){'200131' if box.is_expired else '491231'}(10)L1", number)
            return
        right, wrong = sorted(self.owners, key=self.owners.get)
        gtin = right if self.random.random() < 0.9 else wrong
        self.serials += 1
        box = Box(gtin, f"{self.number}S{self.serials}", self.random.random() < 0.25)
        view = station.type(f"(01){gtin}(21){box.serial}", number)
        self.totes[number][view.packs[-1].number] = box
        self.second_symbols[station] = number, box

    def tidy(self):
        number, checks = self.some_order(), self.station.checks
        if self.second_symbols:
            return self.scan()
        with suppress(RightpackError):
            checks.judge_again(number, OPERATOR)
        for pack in checks.view(number).packs:
            if pack.problems and not pack.taken_out:
                checks.take_out(number, pack.number, OPERATOR, "wrong")
                self.totes[number].pop(pack.number, None)
        return None

    def finish(self):
        if self.second_symbols:  # nobody finishes with a pack half scanned
            return self.scan()
        number = self.some_order()
        view = self.station.checks.finish(number, OPERATOR, short_reason="no more")
        assert self.is_valid
        for box in self.totes[number].values():
            assert self.owners[box.gtin] == "A20" and not box.is_expired
            box.tablets = self.size
        self.left.add(number)
        supplied = sum(box.tablets for each in self.left for box in self.totes[each].values())
        assert supplied <= self.tablets
        if view.status == "complete" and number == self.number:
            assert supplied == self.tablets
        if view.owed_order_id:
            self.totes.setdefault(view.owed_order_id, {})
            owing = self.station.checks.view(view.owed_order_id)
            lack = view.lines[0].ordered - sum(box.tablets for box in self.totes[number].values())
            assert (owing.state, owing.lines[0].ordered) == ("open", lack)
        return f"{view.status}{' owing' * (number != self.number)}"

    def give_back(self):
        number = self.random.choice(list(self.totes))
        self.station.checks.return_packs(number, PHARMACIST, "not collected")
        self.totes[number].clear()
        return "returned"

    def reopen(self):
        number = self.random.choice(sorted(self.left) or [None])
        if number is None or self.station.checks.view(number).state != "finished":
            return None
        self.station.checks.undo(number, PHARMACIST, "to look again")
        assert not any(self.totes[each] for each in self.totes if each.startswith(f"{number}-owed"))
        self.left = {each for each in self.left if not each.startswith(number)}
        return "reopened"

    def go_on(self):
        moves = [self.scan] * 6 + [self.tidy] * 2 + [self.finish] * 3
        with suppress(RightpackError):
            return self.random.choice([*moves, self.correct_catalogue, self.prescribe, self.give_back, self.reopen])()
        return None


@pytest.mark.slow
def test_only_what_is_prescribed_and_catalogued_now_ever_leaves(stocked, shelf):
    shelf.change("case", active=False)
    stations, seen = [stocked, Bench(stocked.store)], Counter()
    for seed in range(30):
        day = Day(seed, stations, shelf)
        seen.update(day.go_on() for _ in range(45))
        for number in day.totes:
            assert stations[0].checks.view(number) == Bench(stocked.store).checks.view(number), f"seed {seed}"
    assert all(
        seen[each] >= 2 for each in ("complete", "short", "complete owing", "short owing", "returned", "reopened")
    )
