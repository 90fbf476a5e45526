"""Orders, the live view, and a station that cannot keep up."""

from dataclasses import replace

import pytest

from rightpack.camera.health import CameraState
from rightpack.codes.parse import parse_scan
from rightpack.domain.errors import StoreError
from rightpack.domain.results import Recognition, Verdict
from rightpack.station.watch import Watcher
from rightpack.station.watch.event_json import seen_json
from rightpack.station.watch_events import NoticeKind
from tests.camera.clocked import Again, Live
from tests.camera.rig import (
    Box,
    ByColour,
    Enrolled,
    Events,
    Film,
    Order,
    belt,
    draw,
    put,
    reach,
    rest,
    take,
    until,
    watch,
)

A, B = Box("A", 80, 80), Box("B", 190, 60)


def run(script, tally=None, recogniser=None):
    """`script(watcher, events)` yields the film, and may act between its frames."""
    events = Events()

    def pictures():
        yield from script(watcher, events)

    watcher = Watcher(Film(pictures()), recogniser or ByColour(), events.append, tally)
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


def test_a_stalled_recogniser_is_said_aloud_and_no_pack_is_skipped():
    class Stalled(ByColour):
        def recognise(self, picture):
            if not self.calls:
                live.spend(5)
            return super().recognise(picture)

    def script(live):
        yield from belt([Box("A"), Box("B"), Box("C")])
        assert live.watcher.view().behind
        assert live.watcher.unanswered(order) >= 3
        yield from rest(4)

    order = Order()
    live = Live(script, order, Stalled())
    events = live.run()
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


@pytest.mark.parametrize("before", [list(belt([A])), rest(0.2) + put(A)], ids=["belt", "plate"])
def test_a_covered_camera_keeps_the_order_open(before):
    order = Order()

    def script(watcher, events):
        yield from before
        until(lambda: events.seen and not watcher.unanswered(order))
        yield from [draw(surface=(2, 2, 2))] * 20
        assert (watcher.view().state, watcher.view().current) == (CameraState.COVERED, None)

    run(script, order)
    assert order.gaps == ["the camera was covered"]


def test_a_pack_that_cannot_be_recorded_may_not_pass_and_keeps_the_order_open():
    class Failing(Order):
        def count(self, packs, picture, *runs):
            if packs[0].product_id == "A":
                raise StoreError("the disk is full")
            return super().count(packs, picture, *runs)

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


@pytest.mark.parametrize("pictures", [list(belt([A, B])), rest(0.2) + put(A) + rest(1, A)], ids=["belt", "plate"])
@pytest.mark.parametrize("stalled_frame", [3, 35])
def test_a_stall_keeps_the_order_open(pictures, stalled_frame):
    order = Order()
    Live(lambda _: iter([*pictures[:stalled_frame], *[None] * 24, *pictures[stalled_frame:]]), order).run()
    assert order.gaps == ["the picture stalled for 1.0 s"]


def test_frames_that_are_held_back_do_not_lose_a_wrong_pack_on_a_plate(ordered, pharmacy):
    right, wrong = Box("A", 80, 80), Box("like A", 80, 80)
    at_ten_a_second = (rest(0.4) + put(right) + take(right))[::2]
    held_back = [*reach(wrong, brings=wrong)[3::4], *[draw(wrong)] * 8, draw()]
    film = [*at_ten_a_second, *[None] * 12, held_back, *rest(0.4)]
    tally = ordered(A=1)
    events = Live(lambda _: iter(film), tally, Enrolled(pharmacy.catalogue), fps=10).run()
    assert NoticeKind.MISSED in events.notices
    assert tally.checks.conclude("9", tally.person).status == "incomplete"


@pytest.mark.parametrize(("fault", "state"), [(None, CameraState.LOST), (Again(), CameraState.FROZEN)])
def test_a_failing_camera_is_shown_and_what_lay_there_is_not_counted_again(fault, state):
    def script(live):
        yield from rest(0.2) + put(A) + [fault] * 50
        assert (live.watcher.view().picture, live.watcher.view().current) == (None, None)
        yield from rest(0.5, A) + put(B, A)

    order = Order()
    live = Live(script, order)
    events = live.run()
    assert events.states == [CameraState.LIVE, state, CameraState.LIVE, CameraState.ENDED]
    assert (events.names, order.gaps) == (["A", "B"], [f"the camera was {state}"])
    assert live.reconnections == (state is CameraState.FROZEN)


@pytest.mark.parametrize(("seconds", "passes"), [(0.4, True), (0.9, False)])
@pytest.mark.parametrize("slow_step", ["recognise", "add_tracked"])
def test_a_late_verdict_does_not_pass_or_count(ordered, pharmacy, monkeypatch, slow_step, seconds, passes):
    tally, recogniser = ordered(A=1), Enrolled(pharmacy.catalogue)
    owner = recogniser if slow_step == "recognise" else tally.checks
    step = getattr(owner, slow_step)
    monkeypatch.setattr(owner, slow_step, lambda *given, **named: live.spend(seconds) or step(*given, **named))
    live = Live(lambda _: iter([*belt([Box("A")]), *rest(1)]), tally, recogniser)
    (seen,) = live.run().seen
    view = tally.checks.conclude("9", tally.person)
    assert (seen_json(seen)["pass"], seen.late) == (passes, not passes)
    assert (view.lines[0].confirmed, view.status) == ((1, "complete") if passes else (0, "incomplete"))


def test_a_pack_on_a_halted_belt_can_wait_for_its_verdict():
    class Slow(ByColour):
        def recognise(self, picture):
            live.spend(2)
            return super().recognise(picture)

    live = Live(lambda _: belt([Box("A")], halt=(150, 3)), Order(), Slow())
    assert [event.may_pass for event in live.run().seen] == [True]


A2, A3 = Box("A", 190, 130), Box("A", 190, 50)


@pytest.mark.parametrize(
    ("film", "asks"),
    [
        (rest(0.2) + put(A) + take(A) + put(A), True),
        (rest(0.5, A) + take(A) + put(A), True),
        (rest(0.2) + put(A) + put(A2, A) + take(A, A2) + put(A3, A2), True),
        (rest(0.2) + put(A) + put(A2, A), False),
        (rest(0.2) + put(A) + put(B, A) + take(B, A) + put(A2, A), False),
        (rest(0.2) + put(A) + put(Box("A", 136, 80), A), False),
        (list(belt([Box("A")] * 2)), False),
    ],
    ids=["put back", "found and put back", "moved beside another", "together", "another between", "touching", "belt"],
)
def test_packs_put_down_one_after_the_other_may_be_one_pack(ordered, pharmacy, film, asks):
    tally = ordered(A=3, B=1)
    watch(film, Enrolled(pharmacy.catalogue), tally)
    assert [problem.kind for problem in tally.checks.view("9").problems].count("maybe_repeated") == asks
    if asks:
        assert "maybe_repeated" not in [each.kind for each in tally.checks.acknowledge("9", tally.person).problems]


def test_packs_with_their_own_serials_are_told_apart(ordered, pharmacy):
    class Coded(Enrolled):
        def recognise(self, picture):
            codes = (parse_scan(f"(17)401231(21)S{self.calls}"),)
            return Recognition(tuple(replace(pack, codes=codes) for pack in super().recognise(picture).packs))

    tally = ordered(A=2)
    watch(rest(0.2) + put(A) + take(A) + put(A), Coded(pharmacy.catalogue), tally)
    assert tally.checks.view("9").status == "complete"
