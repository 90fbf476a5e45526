"""Run rendered packs past a live station with a simulated gate, and measure what the gate did.

    python benchmarks/belt.py --products 10000 --packs 1000 --store STORE

The belt brings three packs a second, at 25 frames a second. Some are look-alikes that are not enrolled, some follow a
pack of their own product, and some mirror a lamp. Now and then the belt halts, as it also does while the station says
that it is not ready. Drawing the frames takes a share of the same processor, as decoding a camera's would.

Invented products are enrolled until the store holds --products. A STORE is kept, so that a second run need not enrol
them again. It may already hold other products. The figures are of the clock, so run nothing else meanwhile.
"""

import argparse
import random
import statistics
import time
import uuid
from collections import Counter
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np

from rightpack import Person, Role, Station
from rightpack.camera.push import PushSource
from rightpack.checking.steps import Origin
from rightpack.simulator import FILM_CAMERA, FILM_FPS, Design, Difference, face_of, invent, look_alike, write_catalogue
from rightpack.simulator.controller import ModbusLink, SimulatedController
from rightpack.simulator.films import Belt
from rightpack.station.checks import Checks
from rightpack.station.gate.gate import Gate
from rightpack.station.gate.modbus import ModbusListener
from rightpack.station.gate.outcomes import GateActed, GateAnswer, GateStatus
from rightpack.station.orders import Orders
from rightpack.station.watch import Watcher, WatchSetup
from rightpack.station.watch_events import Notice, PackSeen
from rightpack.station.watch_order import CheckTally

PERSON = Person("benchmark", Role.PHARMACIST)
BRANDS = 900  # that the simulator has for cartons; further products are other strengths of these
RIDING_PRODUCTS = 40
GAP_MM = 70
LOOK_ALIKE_SHARE, REPEAT_SHARE, GLOSSY_SHARE = 0.1, 0.2, 0.2
DIFFERENCES = (Difference.STRENGTH, Difference.DECIMAL, Difference.UNIT, Difference.COUNT, Difference.SUFFIX)
HALT_EVERY_S, HALT_S = 20, 1.5
GLARE_PX, GLARE_RADIUS_PX = (700, 330), 40
GIVE_UP_AFTER_S = 60  # of not being ready


def invented_products(count):
    """Each has its own name. Products of one brand differ in their strength."""
    designs = invent(min(count, BRANDS))
    for number in range(BRANDS, count):
        designs.append(replace(designs[number % BRANDS], strength=f"{1000 + 25 * (number // BRANDS)} mg"))
    return [replace(design, product_id=f"BELT{number:05d}") for number, design in enumerate(designs)]


def stock(station, products, scratch):
    """Gives the products that ride the belt."""
    enrolled = {product.id for product in station.products()}
    others = sum(not product_id.startswith("BELT") for product_id in enrolled)
    designs = invented_products(max(products - others, min(products, RIDING_PRODUCTS)))
    if missing := [design for design in designs if design.product_id not in enrolled]:
        print(f"Enrolling {len(missing):,} products", flush=True)
        station.enroll(write_catalogue(scratch, missing), keep_unlisted=True, by=PERSON)
    return designs[:RIDING_PRODUCTS]


@dataclass(frozen=True)
class Rider:
    design: Design
    is_right: bool
    is_glossy: bool


def load(designs, packs, rng):
    wrong = [look_alike(design, rng.choice(DIFFERENCES)) for design in designs]
    riders, place = [], 0
    for _ in range(packs):
        place = place if rng.random() < REPEAT_SHARE else rng.randrange(len(designs))
        is_right = rng.random() >= LOOK_ALIKE_SHARE
        riders.append(Rider((designs if is_right else wrong)[place], is_right, rng.random() < GLOSSY_SHARE))
    return riders


def place_order(station, riders):
    """It has room for the look-alikes too, so that only recognition can stop one."""
    order_id = f"belt-{uuid.uuid4().hex[:8]}"
    wanted = {rider.design.product_id for rider in riders if rider.is_right}
    rows = "".join(f"{order_id},{product_id},{len(riders)}\n" for product_id in sorted(wanted))
    Orders(station.store).import_bytes(f"order_id,product_id,quantity\n{rows}".encode(), "order.csv", PERSON)
    return order_id


def add_glare(picture):
    """A lamp's reflection stays in its place while the pack moves under it. The belt is matt, and shows none."""
    reach = 2 * GLARE_RADIUS_PX
    y, x = np.ogrid[-reach:reach, -reach:reach]
    burn = np.minimum(1, np.exp(1.5 * (1 - (x**2 + y**2) / GLARE_RADIUS_PX**2)))[..., None]
    spot = picture[GLARE_PX[1] - reach : GLARE_PX[1] + reach, GLARE_PX[0] - reach : GLARE_PX[0] + reach]
    is_card = cv2.dilate(spot.max(axis=2), np.ones((9, 9), np.uint8))[..., None] > 110
    spot[:] = spot + (255 - spot) * burn * is_card


@dataclass
class Times:
    """By pack, in seconds."""

    last_whole: dict = field(default_factory=dict)
    last_seen: dict = field(default_factory=dict)
    answered: dict = field(default_factory=dict)
    moving_s: float = 0.0
    held_back_s: float = 0.0
    frames_a_second: float = 0.0


def ride(riders, source, controller, packs_a_second, seed):
    faces = {design: face_of(design) for design in {rider.design for rider in riders}}
    pitch_mm = statistics.mean(faces[rider.design].size_mm[0] for rider in riders) + GAP_MM
    belt = Belt((faces[rider.design] for rider in riders), seed, packs_a_second * pitch_mm, GAP_MM)
    times, frames, unready_frames, started_s = Times(), 0, 0, time.monotonic()
    while not belt.is_over or controller.has_packs_on_their_way:
        picture, spans = belt.picture(), belt.spans()
        lamp = GLARE_PX[0] / FILM_CAMERA.size_px[0]
        if any(riders[pack].is_glossy and rear < lamp < front for pack, (front, rear) in spans.items()):
            add_glare(picture)
        time.sleep(max(0.0, started_s + frames / FILM_FPS - time.monotonic()))
        source.push(picture, frames / FILM_FPS)
        now_s, frames = time.monotonic(), frames + 1
        times.last_seen |= {pack: now_s for pack, (_, rear) in spans.items() if rear < 1}
        times.last_whole |= {pack: now_s for pack, (front, _) in spans.items() if front < 1}
        controller.cycle(belt.fronts())
        times.answered |= dict.fromkeys(controller.answers.keys() - times.answered.keys(), time.monotonic())
        unready_frames = 0 if GateStatus.READY in controller.status else unready_frames + 1
        if unready_frames > GIVE_UP_AFTER_S * FILM_FPS:
            raise SystemExit(f"The station has not been ready for {GIVE_UP_AFTER_S} s: {controller.status!r}")
        if unready_frames:
            times.held_back_s += 1 / FILM_FPS
        elif frames / FILM_FPS % HALT_EVERY_S < HALT_EVERY_S - HALT_S:
            belt.advance()
            times.moving_s += (0 < belt.next_number < len(riders)) / FILM_FPS
    times.frames_a_second = frames / (time.monotonic() - started_s)
    return times


def report(riders, controller, times, events, view):
    passed, right = set(controller.passed), {place for place, rider in enumerate(riders) if rider.is_right}
    reported = Counter(event.number for event in events if isinstance(event, GateActed))
    once = sum(place in controller.answers and reported[place + 1] == 1 for place in range(len(riders)))
    print(f"Frames a second: {times.frames_a_second:.1f}")
    print(f"Packs a second while the belt ran: {(len(riders) - 1) / times.moving_s:.2f}")
    print(f"Held back because the station was not ready: {times.held_back_s:.1f} s")
    print(f"Answered once: {once} of {len(riders)}; verdicts: {sum(isinstance(each, PackSeen) for each in events)}")
    print(f"Wrongly passed: {len(passed - right)} of {len(riders) - len(right)} look-alikes")
    print(f"Right ones passed: {len(passed & right)} of {len(right)} ({len(passed & right) / len(right):.1%})")
    lost = Counter(controller.answers.get(place, GateAnswer.WAIT).name.lower() for place in right - passed)
    print(f"Answers to the other right ones: {dict(lost)}")
    for name, last in (("last frame", times.last_seen), ("last frame wholly in view", times.last_whole)):
        waits_ms = [1000 * (times.answered.get(place, np.inf) - last[place]) for place in range(len(riders))]
        median, most = np.percentile(waits_ms, [50, 99], method="higher")
        in_time = np.mean(np.array(waits_ms) <= 300)
        print(f"From a pack's {name} to its answer: median {median:.0f} ms, 99th percentile {most:.0f} ms", end="")
        print(f"; within 300 ms: {in_time:.1%}")
    recounts = sum(pack.origin is Origin.GAP for pack in view.packs)
    counted = sum(line.confirmed for line in view.lines)
    print(f"The order counts {counted}, and the gate let {len(passed)} through; recounts asked: {recounts}")
    print(f"Notices: {dict(Counter(each.kind.value for each in events if isinstance(each, Notice)))}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--products", type=int, default=RIDING_PRODUCTS, help="the size of the catalogue")
    parser.add_argument("--packs", type=int, default=1000)
    parser.add_argument("--packs-a-second", type=float, default=3.0)
    parser.add_argument("--store", type=Path, help="a folder; without it, a scratch store is used")
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    if given.products < 1 or given.packs < 10:
        parser.error("it takes at least one product and ten packs")
    with TemporaryDirectory(prefix="rightpack-") as scratch, Station(given.store or Path(scratch) / "store") as station:
        riders = load(stock(station, given.products, Path(scratch)), given.packs, random.Random(given.seed))
        print(f"Products: {len(station.products()):,}", flush=True)
        checks, order_id = Checks(station.store), place_order(station, riders)
        station.recogniser.warm_up()
        gate, source, events = Gate(), PushSource("the simulated belt"), []

        def note(event):
            events.append(replace(event, picture=None) if isinstance(event, PackSeen) else event)

        watcher = Watcher(source, station.recogniser, note, CheckTally(checks, order_id, PERSON), WatchSetup(gate=gate))
        with closing(ModbusListener(gate, port=0)) as listener, closing(ModbusLink(listener.port)) as link:
            controller = SimulatedController(link)
            watcher.start()
            try:
                times = ride(riders, source, controller, given.packs_a_second, given.seed)
            finally:
                watcher.stop()
        report(riders, controller, times, events, checks.view(order_id))


if __name__ == "__main__":
    main()
