"""Several cameras on one belt: a view counts only for the pack that it surely shows."""

import json
from dataclasses import replace

import pytest

from rightpack.codes.parse import parse_scan
from rightpack.domain.results import Recognition
from rightpack.station.watch import Watcher
from rightpack.station.watch_events import NoticeKind
from tests.camera.rig import WIDTH, Box, ByColour, Events, Film, belt, draw, write_film

FRONTS = [Box("A"), Box("B"), Box("C")]
SIDES = [Box("stranger", height=height) for height in (30, 40, 50)]


class ReadsSides(ByColour):
    """The lot on a side is its height."""

    def recognise(self, picture):
        def coded(pack):
            lot = pack.outline[2][1] - pack.outline[0][1]
            return pack if pack.candidates else replace(pack, codes=(parse_scan(f"(17)401231(10)L{lot}"),))

        return Recognition(tuple(map(coded, super().recognise(picture).packs)))


def watch_both(fronts, sides):
    events, side = Events(), Film(sides)
    side.name = "the side"
    watcher = Watcher(Film(fronts), ReadsSides(), events.append, other_sources=[side])
    watcher.start()
    watcher.wait()
    return events, [next((code.lot for code in event.pack.codes), None) for event in events.seen]


@pytest.mark.parametrize("way", [1, -1], ids=["the same way", "from opposite"])
@pytest.mark.parametrize("halt", [None, (200, 1)])
def test_each_pack_gets_the_code_on_its_own_side(way, halt):
    sides = (picture[:, ::way].copy() for picture in belt(SIDES, start=-90, halt=halt and (190, 1)))
    events, lots = watch_both(belt(FRONTS, halt=halt), sides)
    assert (events.names, lots, events.notices) == (["A", "B", "C"], ["L30", "L40", "L50"], [])


@pytest.mark.parametrize("late_px", [-150, 75, 150, 1000])
def test_a_camera_that_is_out_of_step_gives_no_pack_its_neighbours_code(late_px):
    events, lots = watch_both(belt(FRONTS, start=-230), belt(SIDES, start=-230 - late_px))
    assert (events.names, lots, events.notices) == (["A", "B", "C"], [None] * 3, [NoticeKind.OTHER_CAMERA])


def test_a_side_counts_for_neither_of_two_packs_that_ride_abreast():
    places = range(-60, WIDTH + 60, 12)
    fronts = [draw(Box("A", x, 50), Box("B", x, 130)) for x in places]
    assert watch_both(fronts, [draw(SIDES[0].at(x)) for x in places])[1] == [None, None]


def test_pairing_resumes_after_a_gap():
    gap = [draw()] * 55
    fronts = [*belt(FRONTS[:1]), *gap, *belt(FRONTS[1:2])]
    assert watch_both(fronts, [*belt([Box(None, y=-99)]), *gap, *belt(SIDES[1:2])])[1] == [None, "L40"]


def test_a_difference_that_only_another_camera_sees_is_final(pharmacy, rightpack):
    films = [write_film(f"{label}.avi", belt([Box("A"), Box(label)], step=24)) for label in ("A", "like A")]
    lines = map(json.loads, rightpack("watch", *films, "--json").out.splitlines())
    assert [(line["product_id"], line["doubt"], line["views"]) for line in lines] == [
        ("A", None, 2),
        (None, "differs", 2),
    ]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["belt.avi", "."], "folder of photos"),
        (["belt.avi", "belt.avi"], "given twice"),
        ([], "give the SOURCE"),
        (["belt.avi", "--teach", "--order", "order.csv"], "cannot check an order"),
    ],
)
def test_sources_and_options_that_do_not_go_together_are_refused(pharmacy, rightpack, arguments, cause):
    write_film("belt.avi", [draw()] * 3)
    ran = rightpack("watch", *arguments)
    assert (ran.status, cause in ran.err) == (2, True)
