"""An unclear pack on a plate waits to be moved."""

from itertools import pairwise

import cv2
import numpy as np
import pytest

from rightpack.camera.appearances import View
from rightpack.camera.blobs import find_blobs
from rightpack.camera.frames import Frame
from rightpack.camera.trails import Trails
from rightpack.imaging import geometry
from rightpack.station.watch_events import Notice, NoticeKind
from tests.camera.clocked import Live
from tests.camera.rig import Box, ByColour, Enrolled, Order, draw, nudge, put, reach, rest, take, watch

A, DAZZLED, LIKE_A = (Box(label, 100, 80) for label in ("A", "dazzled A", "like A"))
B = Box("B", 200, 50)
LAID = rest(0.2) + put(DAZZLED)


def test_it_is_confirmed_by_itself_once_it_has_been_moved(ordered, pharmacy):
    tally = ordered(A=1)
    events = watch(LAID + nudge(DAZZLED, A.at(120)) + take(A.at(120)), Enrolled(pharmacy.catalogue), tally)
    (advice,) = [event.message for event in events if isinstance(event, Notice)]
    assert (events.names, advice) == (["A"], "Move it a little: strength not_visible")
    view = tally.checks.view("9")
    assert (view.status, view.packs[0].pack.views, len(set(view.packs[0].view_sha256s))) == ("complete", 2, 2)


def test_it_keeps_its_order_open_and_stays_with_that_order():
    first, second = Order("1"), Order("2")

    def script(live):
        yield from LAID + rest(5, DAZZLED)
        view = live.watcher.view()
        assert (first.packs, live.watcher.unanswered(first), view.current) == ([], 1, None)
        assert view.advice.startswith("Move it a little")
        live.watcher.switch_order(second)
        yield from nudge(DAZZLED, A.at(120))
        assert (live.watcher.unanswered(first), live.watcher.view().advice) == (0, None)

    Live(script, first).run()
    assert (first.packs, second.packs) == (["A"], [])


@pytest.mark.parametrize(
    ("then", "names"),
    [
        ([], ["review"]),
        (take(DAZZLED), ["review"]),
        (take(DAZZLED) + put(A), ["review", "A"]),
        (reach(A, brings=A, takes=DAZZLED) + rest(0.5, A), ["review", "A"]),
        ([draw(surface=(3, 3, 3))] * 10 + rest(0.5, A), ["review", "A"]),
        (put(B, DAZZLED) + take(DAZZLED, B), ["B", "review"]),
        (put(A.at(156, 108), DAZZLED) + take(A.at(156, 108), DAZZLED), ["A", "review"]),
    ],
    ids=["the end", "taken away", "put back", "swapped", "camera covered", "another beside it", "another touches it"],
)
def test_it_is_never_lost_and_never_borrows_another_packs_view(then, names):
    events = watch(LAID + then)
    assert events.names == names
    assert [event.sequence for event in events.seen] == list(range(1, len(names) + 1))


def test_a_difference_goes_to_a_person_at_once():
    events = watch(rest(0.2) + put(LIKE_A) + nudge(LIKE_A, A.at(120)))
    assert (events.names[0], events.notices) == ("review", [])
    assert "A" not in events.names


def test_trying_again_and_again_ends_with_a_person():
    places = [DAZZLED.at(100 + 12 * step) for step in range(7)]
    film = [picture for here, there in pairwise(places) for picture in nudge(here, there)]
    events = watch(LAID + film + nudge(places[-1], A.at(190)))
    assert events.names == ["review"]
    assert events.notices == [NoticeKind.UNCLEAR] * 4


def test_packs_that_lie_together_are_found_in_one_recognition():
    recogniser = ByColour()
    assert sorted(watch(rest(0.2) + rest(1, A, B), recogniser).names) == ["A", "B"]
    assert recogniser.calls == 1


def printed(x, y=150, turn=0.0):
    """A layer with a carton full of print, and where the layer holds it."""
    print_ = cv2.resize(np.random.default_rng(5).integers(0, 256, (20, 32), np.uint8), (160, 100), interpolation=0)
    move = cv2.getRotationMatrix2D((80, 50), turn, 1) + np.array([[0, 0, x - 80], [0, 0, y - 50]])
    return cv2.warpAffine(print_, move, (640, 480)), cv2.warpAffine(np.ones_like(print_), move, (640, 480)) > 0


def finger(x, y, width):
    mask = np.zeros((480, 640), bool)
    mask[round(y) :, round(x - width / 2) : round(x + width / 2)] = True
    return np.full(mask.shape, 170, np.uint8), mask


def glare(x):
    mask = cv2.circle(np.zeros((480, 640), np.uint8), (x, 150), 30, 1, cv2.FILLED) > 0
    return np.full(mask.shape, 255, np.uint8), mask


STEPS = np.linspace(0, 1, 12)


@pytest.mark.parametrize(
    ("scenes", "ends_at"),
    [
        ([[printed(200 + 60 * s, turn=20 * s), finger(200 + 60 * s, 150, 40)] for s in STEPS], (260, 150)),
        ([[printed(200 + 220 * s), glare(310)] for s in STEPS], (420, 150)),
        ([[printed(200), finger(200, 400 - 340 * s, 200)] for s in STEPS] + [[printed(200)]], None),
        ([[printed(200), printed(400 - 200 * s)] for s in STEPS], None),
        ([[printed(200), printed(400 - 200 * s)] for s in np.linspace(0, 1, 70)], None),
    ],
    ids=[
        "pushed and turned",
        "pushed through a glare",
        "hidden by a hand",
        "a twin slid over it",
        "a twin crept over it",
    ],
)
def test_a_trail_holds_only_while_most_of_the_pack_stays_in_sight(scenes, ends_at):
    def frame(layers):
        grey = np.full((480, 640), 40, np.uint8)
        for pixels, mask in layers:
            grey[mask] = pixels[mask]
        return Frame(cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB), 0.0, 0.0)

    trails, (blob,) = Trails(), find_blobs(printed(200)[1].astype(np.uint8))
    trails.begin(1, View(frame([printed(200)]), blob, {}))
    for layers in scenes:
        trails.follow(frame(layers))
    place = trails.of_looks[1].follow(geometry.rectangle(160, 100, 120, 100)) if trails.of_looks else None
    assert place is None if ends_at is None else place.mean(axis=0) == pytest.approx(ends_at, abs=3)
