import gc
import random
import weakref

import cv2
import numpy as np
import pytest

from rightpack.domain.errors import StoreError
from rightpack.domain.results import Recognition
from rightpack.station.watch import Watcher
from rightpack.station.watch_events import NoticeKind, PackSeen
from tests.camera.rig import BELT, FPS, HEIGHT, WIDTH, Box, ByColour, Film, Order, belt, draw, pack_of, watch

NAMES = ["A", "A", "B", "C", "C", "A"]
BOXES = [Box(name, y=140 - 17 * place) for place, name in enumerate(NAMES)]


@pytest.mark.parametrize(("step", "spacing"), [(3, 70), (12, 150), (12, 66), (30, 100), (64, 200)])
def test_each_pack_is_reported_once_in_order_from_one_look(step, spacing):
    recogniser = ByColour()
    events = watch(belt(BOXES, step, spacing), recogniser)
    assert events.names == NAMES
    assert [event.sequence for event in events.seen] == [1, 2, 3, 4, 5, 6]
    assert recogniser.calls <= len(NAMES)


@pytest.mark.parametrize("turn", [cv2.ROTATE_180, cv2.ROTATE_90_CLOCKWISE])
def test_the_belt_may_run_any_way(turn):
    class Turned(ByColour):
        def recognise(self, picture):
            square = np.zeros((HEIGHT, WIDTH, 3), np.uint8)
            square[:, :HEIGHT] = picture
            return super().recognise(square)

    film = (cv2.rotate(picture[:, :HEIGHT], turn) for picture in belt(BOXES))
    assert watch(film, Turned()).names == NAMES


@pytest.mark.parametrize("halt_at", range(130, 240, 27))
def test_the_belt_may_halt_anywhere(halt_at):
    assert watch(belt(BOXES[1:4], spacing=90, halt=(halt_at, 3.3))).names == NAMES[1:4]


@pytest.mark.parametrize("start", [10, 100, 200])
def test_packs_may_be_in_view_in_the_first_frame(start):
    assert watch(belt(BOXES, start=start)).names == NAMES


def test_the_texture_of_the_belt_may_move():
    weave = cv2.resize(np.random.default_rng(1).uniform(-28, 28, (HEIGHT // 8, WIDTH // 8)), (WIDTH, HEIGHT))
    texture = (np.array(BELT) + 20 + weave[..., None]).astype(np.uint8)
    assert watch(belt(BOXES, start=100, surface=lambda travel: np.roll(texture, travel, axis=1))).names == NAMES


@pytest.mark.parametrize(("step", "spacing"), [(12, 150), (16, 62)])
def test_frames_may_be_lost_or_repeated(step, spacing):
    rng = random.Random(3)
    film = [picture for picture in belt(BOXES * 2, step, spacing) for _ in range(rng.choice((0, 1, 1, 1, 2)))]
    assert watch(film).names == NAMES * 2


def test_a_short_halt_while_a_pack_leaves_does_not_confuse_it_with_the_next():
    film = belt([Box("A", width=70), Box("A", width=36), Box("A", width=78)], 25, 64, start=-3, halt=(272, 0.12))
    assert watch(film).names == ["A", "A", "A"]


def test_packs_side_by_side_are_both_reported():
    film = [draw(Box("A", x, 50), Box("A", x - 8, 130)) for x in range(-60, 340, 12)]
    assert watch(film).names == ["A", "A"]


def test_touching_packs_are_each_reported_in_order():
    assert watch(belt([Box("B"), Box("A"), Box("A")], spacing=56)).names == ["B", "A", "A"]


@pytest.mark.parametrize("joined", [range(100, 130), range(170, 200), range(200, 260), range(240, 400)])
def test_packs_of_one_product_that_touch_for_a_while_count_once_each(joined):
    bridge = Box(None, width=16, height=8)
    film = [draw(Box("A", x), Box("A", x - 70), *[bridge.at(x - 35)] * (x in joined)) for x in range(-60, 400, 10)]
    assert watch(film).names == ["A", "A"]


def test_a_pack_that_overhangs_the_side_is_not_skipped():
    assert watch(belt([Box("A"), Box("B", y=6), Box("C")])).names == ["A", "review", "C"]


def test_a_thing_that_recognition_cannot_find_is_not_skipped():
    assert watch(belt([Box("A"), Box(None), Box("C")])).names == ["A", "unknown", "C"]


def test_a_row_longer_than_the_view_keeps_the_order_open():
    order = Order()
    events = watch(belt([Box("A")] * 8, spacing=56), tally=order)
    assert events.notices == [NoticeKind.MISSED]
    assert "longer than the view" in order.gaps[0]


def test_a_pack_in_view_when_the_film_ends_is_reported():
    assert watch(list(belt([Box("A")]))[:16]).names == ["A"]


class Scripted(ByColour):
    def __init__(self, *labels):
        super().__init__()
        self.labels = labels

    def recognise(self, picture):
        (pack,) = super().recognise(picture).packs
        label = self.labels[self.calls - 1]
        if isinstance(label, Exception):
            raise label
        return Recognition((pack_of(label, pack.outline),))


@pytest.mark.parametrize(
    ("frames_show", "name", "calls"),
    [
        (("dazzled A", "A", "A"), "A", 2),
        (("like A", "A", "A"), "review", 1),
        (("dazzled A", "like A", "A"), "review", 2),
        (("dazzled A",) * 4 + ("A",), "A", 5),
        (("dazzled A",) * 5 + ("A",), "review", 5),
    ],
)
def test_frames_add_up_until_the_pack_is_settled(frames_show, name, calls):
    recogniser = Scripted(*frames_show)
    assert watch(belt([Box("A")]), recogniser).names == [name]
    assert recogniser.calls == calls


@pytest.mark.parametrize("spacing", [56, 150], ids=["touching", "apart"])
def test_a_frame_adds_only_to_the_pack_that_it_shows(spacing):
    events = watch(belt([Box("A"), Box("dazzled A"), Box("A")], spacing=spacing))
    assert events.names == ["A", "review", "A"]


def test_frames_of_a_halted_belt_are_one_view():
    recogniser = ByColour()
    events = watch(belt([Box("dazzled A")], start=-36, halt=(36, 3)), recogniser)
    assert (events.names, events.notices, recogniser.calls) == (["review"], [], 1)


def test_the_sharpest_frame_is_used():
    film = list(belt([Box("A")]))
    sharp = 15
    film = [picture if number == sharp else cv2.blur(picture, (5, 5)) for number, picture in enumerate(film)]
    assert watch(film).seen[0].time_s == sharp / FPS


def test_a_fault_of_recognition_refers_the_pack_and_watching_goes_on():
    events = watch(belt([Box("A"), Box("B")], spacing=330), Scripted(StoreError("the store is away"), "B"))
    assert events.names == ["review", "B"]
    assert events.notices == [NoticeKind.FAULT]


def test_no_frames_are_kept_of_packs_that_have_gone():
    pictures, most_alive = [], []

    def on_event(event):
        if isinstance(event, PackSeen):
            pictures.append(weakref.ref(event.picture))
            most_alive.append(sum(picture() is not None for picture in pictures))

    gc.collect()
    watcher = Watcher(Film(belt([Box("A")] * 25, step=30)), ByColour(), on_event)
    watcher.start()
    watcher.wait()
    assert len(pictures) == 25
    assert max(most_alive) <= 4
