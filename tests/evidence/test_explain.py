from dataclasses import replace

import numpy as np
import pytest

from rightpack import simulator as sim
from rightpack.domain.results import Candidate, Finding, Outcome, Verdict
from rightpack.imaging import geometry
from rightpack.imaging.views import BEYOND_PHOTO
from rightpack.station.catalogue.retiring import retire
from rightpack.station.evidence import explain
from rightpack.station.evidence.comparison import OUTCOME_COLOURS, EnrolledPhoto, PhotoPair
from rightpack.station.evidence.picture import WIDTH_PX, deciding_finding
from rightpack.store.record import photos
from tests.catalogues import PHARMACIST
from tests.evidence.scenes import CARTON, enrol, pixels_of, seen, strength_finding

RED = OUTCOME_COLOURS[Outcome.FAILED]


@pytest.fixture
def reference(store):
    return enrol(store, CARTON)


def enlarged(store, reference, picture, pack):
    enrolled = EnrolledPhoto.load(store.catalogue, reference)
    comparison = PhotoPair(enrolled, picture, pack.outline, pack.reference_to_picture)
    return comparison.close_ups(deciding_finding(pack), (440, 180))


def differing_share(first, second):
    return (np.abs(first.astype(int) - second).max(axis=-1) > 100).mean()


@pytest.mark.parametrize("angle_deg", [0, 95, 200])
def test_the_close_ups_coincide_except_where_the_print_differs(store, reference, angle_deg):
    same = enlarged(store, reference, *seen(reference, CARTON, Outcome.PASSED, angle_deg))
    other = enlarged(store, reference, *seen(reference, sim.look_alike(CARTON), Outcome.FAILED, angle_deg))
    assert differing_share(*same) < 0.002
    assert differing_share(*other) > 0.005


def test_a_line_is_shown_where_it_was_judged(store, reference):
    picture, pack = seen(reference, CARTON, Outcome.PASSED)
    name, strength = pack.findings
    seen_at = geometry.as_quad(geometry.project(np.reshape(pack.reference_to_picture, (3, 3)), strength.area))
    elsewhere = replace(pack, reference_to_picture=tuple(np.eye(3).ravel()))
    judged = replace(elsewhere, findings=(name, replace(strength, seen_at=seen_at)))
    assert differing_share(*enlarged(store, reference, picture, judged)) < 0.002
    assert differing_share(*enlarged(store, reference, picture, elsewhere)) > 0.1


def test_print_outside_the_frame_is_shown_as_missing(store, reference):
    picture, pack = seen(reference, CARTON, Outcome.NOT_VISIBLE, angle_deg=0, centre_mm=(-85, 0))
    this_pack, enrolled = enlarged(store, reference, picture, pack)
    assert pixels_of(this_pack, BEYOND_PHOTO) > this_pack[..., 0].size / 3 > 100 * pixels_of(enrolled, BEYOND_PHOTO)


def test_a_box_that_runs_through_print_hides_none_of_it(store, reference):
    picture, pack = seen(reference, CARTON, Outcome.FAILED)
    name, strength = pack.findings
    through_name = np.add(name.area, (0, geometry.sides(name.area)[1] / 2))
    enrolled = EnrolledPhoto.load(store.catalogue, reference)
    comparison = PhotoPair(enrolled, picture, pack.outline, pack.reference_to_picture)
    plain = comparison.faces([], (440, 330))[1]
    marked = comparison.faces([replace(strength, area=geometry.as_quad(through_name))], (440, 330))[1]
    in_name = geometry.filled([enrolled.window((440, 330)).place(name.area)], plain.shape[:2]) > 0
    is_ink = in_name & (np.abs(plain - np.median(plain[in_name], axis=0)).max(axis=-1) > 100)
    assert pixels_of(marked, RED) > 200
    assert (marked != plain).any(axis=-1)[is_ink].mean() < 0.01


def test_only_a_difference_is_marked_red(store, reference):
    confirmed = explain(store.catalogue, *seen(reference, CARTON, Outcome.PASSED))
    referred = explain(store.catalogue, *seen(reference, sim.look_alike(CARTON), Outcome.FAILED))
    assert confirmed.shape[1] == referred.shape[1] == WIDTH_PX
    assert pixels_of(confirmed, RED) == 0
    assert pixels_of(referred, RED) > 5000
    assert tuple(confirmed[0, 0]) == OUTCOME_COLOURS[Outcome.PASSED] != tuple(referred[0, 0])


def test_the_gravest_finding_is_the_one_enlarged(store, reference):
    _, pack = seen(reference, CARTON, Outcome.FAILED)
    name, strength = pack.findings
    unseen_name = replace(name, outcome=Outcome.NOT_VISIBLE, detail="glare covers the name")
    assert deciding_finding(replace(pack, findings=(unseen_name, strength))) == strength
    assert deciding_finding(replace(pack, findings=(unseen_name, strength), reason=unseen_name.detail)) == unseen_name


def test_print_that_passed_is_not_enlarged_for_a_referred_pack(reference):
    _, pack = seen(reference, CARTON, Outcome.FAILED)
    assert deciding_finding(pack) is not None
    findings = (strength_finding(Outcome.PASSED), Finding("colour", Outcome.FAILED, "the colours differ"))
    assert deciding_finding(replace(pack, findings=findings)) is None


@pytest.mark.parametrize(
    "changes",
    [
        {"verdict": Verdict.UNKNOWN, "candidates": ()},
        {"reference_to_picture": None},
        {"candidates": (Candidate("A", 0.5),)},
        {"reference_to_picture": None, "outline": ()},
        {"reference_to_picture": None, "outline": ((5.0, 5.0),) * 4},
    ],
)
def test_a_pack_with_no_alignment_still_gets_a_picture(store, reference, changes):
    picture, pack = seen(reference, CARTON, Outcome.FAILED)
    pack = replace(pack, **changes)
    assert explain(store.catalogue, picture, pack).shape[0] > 300


def test_an_unknown_pack_is_not_shown_beside_a_product(store, reference):
    picture, pack = seen(reference, CARTON, Outcome.FAILED)
    unknown = replace(pack, verdict=Verdict.UNKNOWN)
    alone = replace(unknown, candidates=(), findings=(), reference_to_picture=None)
    assert np.array_equal(explain(store.catalogue, picture, unknown), explain(store.catalogue, picture, alone))


def test_an_erased_reference_photo_is_left_out(store, reference):
    picture, pack = seen(reference, CARTON, Outcome.FAILED)
    with_photo = explain(store.catalogue, picture, pack)
    retire(store, reference.product_id, "shows a label", PHARMACIST)
    with store.write() as connection:
        photos.erase(connection, reference.photo_sha256, PHARMACIST, "shows a label")
    assert pixels_of(explain(store.catalogue, picture, pack), RED) < pixels_of(with_photo, RED) / 10


def test_characters_that_cannot_be_drawn_get_a_note(store, reference):
    picture, pack = seen(reference, CARTON, Outcome.FAILED)
    latin = explain(store.catalogue, picture, replace(pack, reason="name reads Ibuprofène"))
    japanese = explain(store.catalogue, picture, replace(pack, reason="name reads アムロジン錠"))
    assert japanese.shape[0] > latin.shape[0]


def test_a_huge_reason_does_not_push_the_pictures_off_the_page(store, reference):
    picture, pack = seen(reference, CARTON, Outcome.FAILED)
    usual = explain(store.catalogue, picture, pack)
    huge = explain(store.catalogue, picture, replace(pack, reason="word " * 200_000))
    assert np.array_equal(huge[-400:], usual[-400:])
