"""Orders, the live view, and a station that cannot keep up."""

import threading
from dataclasses import replace

import pytest

from rightpack.camera.frames import Medium
from rightpack.camera.health import CameraState
from rightpack.domain.errors import StoreError
from rightpack.domain.results import Verdict
from rightpack.station.watch import Watcher
from rightpack.station.watch import judge as watch_judge
from rightpack.station.watch import watcher as watching
from rightpack.station.watch_events import NoticeKind
from tests.camera.rig import Box, ByColour, Events, Film, Order, belt, draw, put, reach, rest, take, until, watch

A, B = Box("A", 80, 80), Box("B", 190, 60)


def run(script, tally=None, recogniser=None, medium=Medium.FILM):
    """`script(watcher, events)` yields the film, and may act between its frames."""
    events = Events()

    def pictures():
        yield from script(watcher, events)

    film = Film(pictures())
    film.medium = medium
    watcher = Watcher(film, recogniser or ByColour(), events.append, tally)
    watcher.start()
    watcher.wait()
    return events


def test_packs_in_view_keep_their_order_when_it_is_switched():
    first, second = Order("1"), Order("2")

    def script(watcher, events):
        for number, picture in enumerate(belt([Box("A"), Box("B"), Box("C")], step=10, spacing=100, start=-50)):
            if number == 15:  # A is in the middle and B half in view, both without a verdict
                assert watcher.unanswered(first) == 2
                watcher.switch_order(second)
            yield picture

    events = run(script, first)
    assert (first.packs, second.packs) == (["A", "B"], ["C"])
    assert [event.order_id for event in events.seen] == ["1", "1", "2"]


def test_a_pack_put_beside_one_of_the_last_order_belongs_to_the_new_order():
    first, second = Order("1"), Order("2")

    def script(watcher, events):
        yield from rest(0.2) + put(A)
        watcher.switch_order(second)
        yield from put(Box("B", 136, 80), A)

    run(script, first)
    assert (first.packs, second.packs) == (["A"], ["B"])


def test_a_restart_does_not_count_what_still_lies_on_the_plate():
    order = Order()
    watch(rest(0.5, A, A.at(190)), tally=order)
    watch(rest(0.5, A, B) + take(A, B) + put(A, B), tally=order)
    assert sorted(order.packs) == ["A", "A", "A", "B", "review"]


def test_a_verdict_is_shown_only_while_its_pack_lies_untouched():
    def script(watcher, events):
        yield from rest(0.2) + put(A)
        until(lambda: watcher.view().current)
        (outline,) = watcher.view().outlines
        assert (outline.sequence, outline.verdict, outline.whole) == (1, Verdict.CONFIRMED, True)
        assert min(x for x, _ in outline.points) == pytest.approx(52, abs=2)

        yield from reach(A, A)[:8]
        assert watcher.view().current is None
        yield from rest(0.5, A)
        until(lambda: watcher.view().current)
        assert watcher.view().current.sequence == 1

        yield draw(A, B)
        assert watcher.view().current is None
        yield from rest(0.5, A, B)
        until(lambda: watcher.view().current)
        assert watcher.view().current.sequence == 2

        yield from take(B, A) + take(A)
        assert (watcher.view().current, watcher.view().outlines) == (None, ())

    assert run(script).names == ["A", "B"]


def test_a_good_pack_does_not_hide_a_referred_one():
    def script(watcher, events):
        doubtful = Box("like A", A.x, A.y)
        yield from rest(0.2) + put(doubtful) + put(B, doubtful)
        until(lambda: len(events.seen) == 2)
        assert watcher.view().current.sequence == 1

    assert run(script).names == ["review", "B"]


def test_a_stalled_recogniser_is_said_aloud_and_no_pack_is_skipped(monkeypatch):
    monkeypatch.setattr(watching, "BEHIND_AFTER_S", 0.05)
    monkeypatch.setattr(watch_judge, "GIVE_UP_AFTER_S", 0.05)
    entered, go_on, order = threading.Event(), threading.Event(), Order()

    class Stalled(ByColour):
        def recognise(self, picture):
            entered.set()
            go_on.wait()
            return super().recognise(picture)

    def script(watcher, events):
        try:
            yield from belt([Box("A"), Box("B"), Box("C")])
            for _ in range(10):
                go_on.wait(0.01)
                yield draw()
            assert watcher.view().behind
            assert watcher.unanswered(order) >= 3 - len(order.packs)
        finally:
            go_on.set()

    events = run(script, order, Stalled(), Medium.PLAYBACK)
    assert NoticeKind.BEHIND in events.notices
    assert len(order.packs) == 3
    assert "fallen behind" in events.seen[-1].pack.reason


def test_dropped_frames_keep_the_order_open(start_watching):
    class Dropping(Film):
        def read(self, timeout_s):
            frame = super().read(timeout_s)
            return replace(frame, dropped_before=30) if frame.time_s == 0.2 else frame

    order = Order()
    watcher, events = start_watching(Dropping(rest(0.5)), tally=order)
    watcher.wait()
    assert events.notices == [NoticeKind.BEHIND, NoticeKind.MISSED]
    assert "dropped 30 frames" in order.gaps[0]


@pytest.mark.parametrize(("before", "gaps"), [(list(belt([A])), 1), (rest(0.2) + put(A), 0)], ids=["belt", "plate"])
def test_a_blind_camera_keeps_the_order_open_unless_it_watches_a_plate(before, gaps):
    order = Order()

    def script(watcher, events):
        yield from before
        until(lambda: events.seen and not watcher.unanswered(order))
        yield from [draw(surface=(2, 2, 2))] * 20
        assert (watcher.view().state, watcher.view().current) == (CameraState.COVERED, None)

    run(script, order)
    assert len(order.gaps) == gaps


def test_a_pack_that_cannot_be_recorded_may_not_pass_and_keeps_the_order_open():
    class Failing(Order):
        def count(self, packs, picture, run):
            if packs[0].product_id == "A":
                raise StoreError("the disk is full")
            return super().count(packs, picture, run)

    order = Failing()
    events = watch(belt([Box("A"), Box("B")]), tally=order)
    assert [event.may_pass for event in events.seen] == [False, True]
    assert order.gaps == ["pack 1 could not be recorded"]


def test_a_failing_listener_ends_the_watch():
    def listener(event):
        raise BrokenPipeError

    watcher = Watcher(Film(rest(1)), ByColour(), listener)
    watcher.start()
    with pytest.raises(BrokenPipeError):
        watcher.wait()


@pytest.mark.parametrize(
    ("pictures", "stalled_frame", "gaps"),
    [(list(belt([A, B])), 30, 1), (list(belt([A])), 3, 1), (rest(0.2) + put(A), 3, 0), (put(A) + rest(1, A), 40, 0)],
    ids=["belt", "before the belt's first pack", "before the plate's first pack", "plate"],
)
def test_a_stall_keeps_the_order_open_unless_the_camera_watches_a_plate(start_watching, pictures, stalled_frame, gaps):
    class Stalling(Film):
        def read(self, timeout_s):
            frame = super().read(timeout_s)
            return replace(frame, time_s=frame.time_s + 1.3) if frame.time_s >= stalled_frame / 25 else frame

    order = Order()
    start_watching(Stalling(pictures), tally=order)[0].wait()
    assert order.gaps == ["the picture stalled for 1.3 s"] * gaps
