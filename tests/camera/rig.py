"""A tiny rig for tests: packs are pale boxes with a coloured label, and the recogniser goes by the label's colour."""

import time
from dataclasses import dataclass, replace

import cv2
import numpy as np

from rightpack.camera.frames import Frame, Medium
from rightpack.domain.results import Candidate, Finding, Outcome, Pack, Recognition, Verdict
from rightpack.station.watch import Watcher
from rightpack.station.watch.tally import TalliedPack
from rightpack.station.watch_events import CameraChanged, Notice, PackSeen
from tests.viewing import WeighsViews

WIDTH, HEIGHT, FPS = 256, 192, 25
BELT = (40, 52, 46)
PAPER, SKIN = (240, 240, 235), (215, 160, 130)
LABELS = {
    "A": (220, 30, 30),
    "B": (30, 30, 220),
    "C": (30, 200, 30),
    "like A": (220, 30, 220),  # its strength differs
    "dazzled A": (10, 115, 160),  # its strength cannot be seen. It is as dark as A, so its corners can be followed
    "stranger": (230, 230, 20),
    "other stranger": (20, 230, 230),
}
_NOISE = np.random.default_rng(0).integers(-3, 4, (HEIGHT + 31, WIDTH + 37, 3)).astype(np.int16)


@dataclass(frozen=True)
class Box:
    label: str | None
    x: float = WIDTH / 2
    y: float = HEIGHT / 2
    width: int = 56
    height: int = 36
    colour: tuple = PAPER

    def at(self, x, y=None):
        return replace(self, x=x, y=self.y if y is None else y)


def hand(x, y):
    """Its fingertips are at x, y, and its arm reaches past the bottom edge."""
    return Box(None, x, y + 150, 30, 300, SKIN)


def draw(*boxes, surface=BELT):
    picture = np.empty((HEIGHT, WIDTH, 3), np.uint8)
    picture[:] = surface
    for box in boxes:
        _fill(picture, box.x, box.y, box.width, box.height, box.colour)
        if box.label:
            _fill(picture, box.x, box.y, box.width - 10, box.height - 10, LABELS[box.label])
    return picture


def _fill(picture, x, y, width, height, colour):
    left, top = round(x) - width // 2, round(y) - height // 2
    cv2.rectangle(picture, (left, top), (left + width - 1, top + height - 1), colour, cv2.FILLED)


def noisy(picture, number):
    return cv2.add(picture, _NOISE[number % 31 :, number % 37 :][: len(picture), : picture.shape[1]], dtype=cv2.CV_8U)


def rest(seconds, *boxes):
    return [draw(*boxes)] * round(seconds * FPS)


def reach(to, *lying, brings=None, takes=None):
    """A hand comes to a box's place and goes again. It may bring a box, take one away, or both."""
    heights = np.linspace(HEIGHT + 30, to.y, 8)
    frames = []
    for y in heights:
        boxes = [*([takes] if takes else []), *([brings.at(to.x, y)] if brings else [])]
        frames.append(draw(*lying, *boxes, hand(to.x, y + 8)))
    for y in heights[::-1]:
        boxes = [*([brings.at(to.x, to.y)] if brings else []), *([takes.at(to.x, y)] if takes else [])]
        frames.append(draw(*lying, *boxes, hand(to.x, y + 8)))
    return frames


def put(box, *lying):
    return reach(box, *lying, brings=box) + rest(0.5, *lying, box)


def take(box, *lying):
    return reach(box, *lying, takes=box) + rest(0.4, *lying)


def nudge(box, moved, *lying):
    """`moved` is the box as it lies afterwards."""
    pushing = [draw(*lying, box.at(x), hand(x, box.y + 8)) for x in np.linspace(box.x, moved.x, 6)]
    return reach(box, *lying, box)[:8] + pushing + reach(moved, *lying, moved)[8:] + rest(0.5, *lying, moved)


def belt(boxes, step=12, spacing=150, start=-80, halt=None, surface=lambda travel: BELT):
    """Left to right. `halt` is the travel at which the belt stops, and for how many seconds."""
    for travel in range(start, (len(boxes) - 1) * spacing + WIDTH + 80, step):
        first = max(0, (travel - 2 * WIDTH) // spacing)
        near = enumerate(boxes[first : first + 4 * WIDTH // spacing + 1], first)
        picture = draw(*(box.at(travel - place * spacing) for place, box in near), surface=surface(travel))
        yield from [picture] * (round(halt[1] * FPS) if halt and 0 <= travel - halt[0] < step else 1)


class ByColour(WeighsViews):
    def __init__(self):
        self.calls = 0

    def recognise(self, picture):
        self.calls += 1
        packs = []
        for label, colour in LABELS.items():
            mask = cv2.inRange(picture, np.array(colour) - 45.0, np.array(colour) + 45.0)
            for left, top, width, height, area in cv2.connectedComponentsWithStats(mask)[2][1:].tolist():
                if area >= 60:
                    cut = min(left, top, WIDTH - left - width, HEIGHT - top - height) == 0
                    left, top, right, bottom = left - 5, top - 5, left + width + 5, top + height + 5
                    packs.append(pack_of(label, ((left, top), (right, top), (right, bottom), (left, bottom)), cut))
        return Recognition(tuple(packs))


class Enrolled(ByColour):
    """Its candidates name the references of a real catalogue."""

    def __init__(self, catalogue):
        super().__init__()
        self.references = {each.product_id: each for each in catalogue.references()}

    def recognise(self, picture):
        packs = []
        for pack in super().recognise(picture).packs:
            nearest = [replace(each, reference_id=self.references[each.product_id].id) for each in pack.candidates]
            packs.append(replace(pack, candidates=tuple(nearest)))
        return Recognition(tuple(packs))

    def warm_up(self):
        pass


def pack_of(label, outline, cut=False):
    if label.endswith("stranger"):
        return Pack(Verdict.UNKNOWN, None, "resembles nothing", (), outline)
    candidates = (Candidate(label[-1], 0.9, ord(label[-1])),)
    if len(label) == 1 and not cut:
        return Pack(Verdict.CONFIRMED, label, "all print matches", candidates, outline)
    outcome = Outcome.FAILED if label == "like A" and not cut else Outcome.NOT_VISIBLE
    return Pack(
        Verdict.REVIEW, None, f"strength {outcome}", candidates, outline, findings=(Finding("strength", outcome, ""),)
    )


class Film:
    name, medium = "a film", Medium.FILM

    def __init__(self, pictures):
        self._pictures = enumerate(pictures)

    def read(self, timeout_s):
        for number, picture in self._pictures:
            return Frame(noisy(picture, number), number / FPS, time.monotonic())
        raise EOFError

    def close(self):
        pass


class Order:
    def __init__(self, order_id="1"):
        self.order_id, self.packs, self.gaps = order_id, [], []

    def begin(self, run):
        pass

    def end(self, run):
        pass

    def count(self, packs, picture, run, together=None, views=()):
        self.packs += [pack.product_id or pack.verdict.value for pack in packs]
        return [TalliedPack(pack, len(self.packs)) for pack in packs]

    def take_out(self, entry, reason):
        self.packs[entry - 1] = "taken out"

    def products(self):
        return set(self.packs)

    def note_gap(self, reason):
        self.gaps.append(reason)


class Events(list):
    @property
    def seen(self):
        return [event for event in self if isinstance(event, PackSeen)]

    @property
    def names(self):
        return [event.pack.product_id or event.pack.verdict.value for event in self.seen]

    @property
    def states(self):
        return [event.state for event in self if isinstance(event, CameraChanged)]

    @property
    def notices(self):
        return [event.kind for event in self if isinstance(event, Notice)]


def watch(pictures, recogniser=None, tally=None):
    events = Events()
    watcher = Watcher(Film(pictures), recogniser or ByColour(), events.append, tally)
    watcher.start()
    watcher.wait()
    return events


def until(condition, patience_s=120, every_s=0.005):
    """The limit only keeps a broken test from hanging."""
    deadline = time.monotonic() + patience_s
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(every_s)


def write_film(path, pictures):
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), FPS, (WIDTH, HEIGHT))
    for picture in pictures:
        writer.write(cv2.cvtColor(picture, cv2.COLOR_RGB2BGR))
    writer.release()
    return path
