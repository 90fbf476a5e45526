from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from rightpack.camera.health import CameraState
from rightpack.domain.results import Candidate, Recognition
from rightpack.station.watch_events import NoticeKind, PackLeft, PackSeen
from tests.camera.rig import Box, ByColour, draw, hand, nudge, put, reach, rest, take, watch

A, B = Box("A", 100, 80), Box("B", 180, 60)
EMPTY = rest(0.2)


def test_a_pack_is_answered_once_after_the_hand_has_gone():
    recogniser = ByColour()
    events = watch(EMPTY + put(A) + rest(4, A), recogniser)
    assert events.names == ["A"]
    assert recogniser.calls == 1
    assert events.seen[0].picture[150:].max() < 70


def test_a_pack_counts_again_after_it_has_left():
    events = watch(EMPTY + put(A) + take(A) + put(A) + take(A))
    told = [(type(event), event.sequence) for event in events if isinstance(event, PackSeen | PackLeft)]
    assert told == [(PackSeen, 1), (PackLeft, 1), (PackSeen, 2), (PackLeft, 2)]


@pytest.mark.parametrize(("label", "name"), [("A", "A"), ("like A", "review"), ("stranger", "unknown")])
def test_a_nudged_pack_is_the_same_pack(label, name):
    box = Box(label, 100, 80)
    film = EMPTY + put(box) + nudge(box, box.at(115)) + nudge(box.at(115), box.at(200))
    assert watch(film).names == [name]


def test_a_pack_that_is_there_in_the_first_frame_leaves_no_ghost():
    assert watch(rest(1, A) + take(A) + rest(3) + put(Box("B", 100, 80))).names == ["A", "B"]


def test_a_pack_that_fills_most_of_the_first_frame():
    assert watch(rest(1, Box("A", width=220, height=160))).names == ["A"]


def test_a_hand_alone_is_no_pack():
    assert watch(EMPTY + reach(A) + rest(6, hand(100, 80)) + reach(A)[8:] + rest(3) + put(A)).names == ["A"]


@pytest.mark.parametrize(("label", "name"), [("B", "B"), ("like A", "review"), ("dazzled A", "review")])
def test_a_pack_swapped_in_one_move_gets_its_own_verdict(label, name):
    other = Box(label, A.x, A.y)
    assert watch(EMPTY + put(A) + reach(A, brings=other, takes=A) + rest(0.5, other)).names == ["A", name]


def test_a_pack_swapped_between_two_frames_gets_its_own_verdict():
    assert watch(EMPTY + put(A) + rest(1, Box("like A", A.x, A.y))).names == ["A", "review"]


class WithRunnersUp(ByColour):
    """Like the real one, it gives every pack several candidates."""

    def recognise(self, picture):
        more = (Candidate("B", 0.05, ord("B")), Candidate("A", 0.04, ord("A")))
        return Recognition(
            tuple(replace(each, candidates=each.candidates + more) for each in super().recognise(picture).packs)
        )


@pytest.mark.parametrize("by_hand", [True, False])
@pytest.mark.parametrize(
    ("labels", "names"),
    [
        (("stranger", "other stranger"), ["unknown", "unknown"]),
        (("stranger", "B"), ["unknown", "B"]),
        (("stranger", "dazzled A"), ["unknown", "review"]),
        (("dazzled A", "stranger", "B"), ["review", "unknown", "B"]),
    ],
)
def test_a_referred_pack_does_not_stand_for_the_one_that_takes_its_place(labels, names, by_hand):
    boxes = [Box(label, A.x, A.y) for label in labels]
    film = EMPTY + put(boxes[0])
    for old, new in pairwise(boxes):
        film += (reach(old, brings=new, takes=old) if by_hand else []) + rest(0.6, new)
    assert watch(film, WithRunnersUp()).names == names


def test_a_confirmed_pack_is_not_counted_again_after_a_bad_look():
    dazzled = Box("dazzled A", 120, A.y)
    events = watch(EMPTY + put(A) + nudge(A, dazzled) + nudge(dazzled, A))
    assert events.names == ["A", "review"]
    assert "may be pack 1" in events.seen[1].pack.reason


def test_a_difference_is_not_outvoted_after_a_nudge():
    differing = Box("like A", A.x, A.y)
    assert "A" not in watch(EMPTY + put(differing) + nudge(differing, A.at(120))).names


@pytest.mark.parametrize("second", [Box("A", 156, 80), Box("A", 100, 30), Box("A", 190, 80)])
def test_a_second_pack_of_one_product_counts_whether_it_touches_or_not(second):
    events = watch(EMPTY + put(A) + put(second, A) + nudge(A, A.at(80), second))
    assert events.names == ["A", "A"]
    assert np.mean(events.seen[1].pack.outline, axis=0) == pytest.approx((second.x, second.y), abs=2)


def test_something_unrecognised_that_touches_a_pack_is_reported():
    assert watch(EMPTY + rest(1, A, Box(None, 158, 80, width=60))).names == ["A", "unknown"]


def test_a_pack_that_leaves_what_it_touched_is_not_taken_for_the_next_one():
    reflection = Box(None, 158, 80, width=60)
    film = EMPTY + rest(0.5, A, reflection) + rest(0.5, reflection) + rest(0.5, A, reflection)
    assert watch(film).names == ["A", "unknown", "A"]


def test_a_pack_cut_in_two_by_print_of_the_plates_colour_is_one_pack():
    class SeesOnePack(ByColour):
        def recognise(self, picture):
            return super().recognise(draw(Box("A", width=120)))

    halves = Box("A", 96), Box("A", 160)
    assert watch(EMPTY + rest(1, *halves), SeesOnePack()).names == ["A"]


def test_a_pack_over_the_edge_is_pointed_out_and_answered_once_it_is_moved_in():
    over = Box("A", 10, 80)
    events = watch(EMPTY + put(over) + rest(2.5, over) + nudge(over, A))
    assert events.notices == [NoticeKind.PARTLY_IN_VIEW]
    assert events.names == ["A"]


def test_fixtures_are_not_packs():
    rail, screw = Box(None, 128, 4, 300, 16, (150, 150, 150)), Box(None, 30, 150, 20, 20, (150, 150, 150))
    assert watch(rest(5, rail, screw) + put(A, rail, screw)).names == ["A"]


@pytest.mark.parametrize("last_gain", [0.4, 2.0])
def test_slow_drift_of_the_light_triggers_nothing(last_gain):
    class InAnyLight(ByColour):
        def recognise(self, picture):
            return super().recognise(draw(A))

    recogniser, dim = InAnyLight(), Box("A", A.x, A.y, colour=(120, 120, 120))
    slope = np.linspace(0, 0.2, 256)[None, :, None]
    gains = [1 + share * (last_gain - 1) * (1 - slope) for share in np.linspace(0, 1, 250)]
    film = [(draw(dim) * gain).clip(0, 255).astype(np.uint8) for gain in gains]
    events = watch(EMPTY + film + [(draw() * gains[-1]).astype(np.uint8)] * 30, recogniser)
    assert events.names == ["A"]
    assert CameraState.COVERED not in events.states


def test_a_step_of_automatic_exposure_triggers_nothing():
    assert watch(rest(1) + [draw(surface=(64, 83, 74))] * 30 + rest(1)).names == []


def test_a_camera_that_starts_dark_is_not_taken_for_covered():
    warming = [draw(surface=np.array((40, 52, 46)) * gain) for gain in np.linspace(0.3, 1, 8)]
    events = watch(warming + EMPTY + put(A))
    assert (events.states, events.names) == ([CameraState.LIVE, CameraState.ENDED], ["A"])


@pytest.mark.parametrize("cover", [(3, 3, 3), (200, 150, 130)])
def test_a_covered_camera_is_shown_and_the_pack_under_it_is_not_counted_again(cover):
    events = watch(EMPTY + put(A) + [draw(surface=cover)] * 80 + rest(1, A))
    assert events.states == [CameraState.LIVE, CameraState.COVERED, CameraState.LIVE, CameraState.ENDED]
    assert events.names == ["A"]


def test_a_new_plate_is_learnt():
    assert watch(EMPTY + [draw(B, surface=(130, 130, 130))] * 80).names == ["B"]


def test_a_change_of_frame_size_is_survived():
    assert watch([draw()[:100, :100]] * 5 + put(A)).names == ["A"]
