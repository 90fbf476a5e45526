"""What every comparison method must do with a catalogue."""

import numpy as np
import pytest

from rightpack import papers
from rightpack import simulator as sim
from rightpack.domain.errors import InputError
from rightpack.evaluation.methods import build_method
from rightpack.evaluation.withheld import WithheldCatalogue
from tests.papers.rig import CAMERA, RigCatalogue, shoot

FIRST, SECOND = sim.invent(2, seed=3)

each_method = pytest.mark.parametrize("method", ["pujol", "saitoh", "sift"])


def confirmed(recogniser, design):
    return recogniser.recognise(shoot(design, 30)).packs[0].product_id


@each_method
def test_a_product_counts_from_its_enrolment_into_an_empty_catalogue(method, tmp_path):
    catalogue = RigCatalogue([])
    recogniser = build_method(method, catalogue, tmp_path)
    assert confirmed(recogniser, FIRST) is None
    catalogue.add(FIRST)
    assert confirmed(recogniser, FIRST) == FIRST.product_id


@each_method
def test_a_retired_product_is_no_candidate_until_it_is_back(method, tmp_path):
    catalogue = WithheldCatalogue(RigCatalogue([FIRST, SECOND]))
    recogniser = build_method(method, catalogue, tmp_path)
    catalogue.withhold([FIRST.product_id])
    (pack,) = recogniser.recognise(shoot(FIRST)).packs
    assert FIRST.product_id not in [candidate.product_id for candidate in pack.candidates]
    catalogue.withhold([])
    assert confirmed(recogniser, FIRST) == FIRST.product_id


@each_method
def test_only_a_damaged_cache_entry_is_computed_again(method, tmp_path):
    build_method(method, RigCatalogue([FIRST, SECOND]), tmp_path)
    entry = next(tmp_path.rglob("*.npz"))
    entry.write_bytes(entry.read_bytes()[:200])
    catalogue = RigCatalogue([FIRST, SECOND])
    recogniser = build_method(method, catalogue, tmp_path)
    assert catalogue.photos_read == 1
    assert [confirmed(recogniser, design) for design in (FIRST, SECOND)] == [FIRST.product_id, SECOND.product_id]


@each_method
def test_an_empty_belt_and_odd_pictures_confirm_nothing(method, tmp_path):
    recogniser = build_method(method, RigCatalogue([FIRST]), tmp_path)
    assert recogniser.recognise(sim.photograph([], CAMERA)).packs == ()
    for shape in [(1, 1), (2, 3000), (3000, 2), (60, 60)]:
        noise = np.random.default_rng(0).integers(0, 256, (*shape, 3), np.uint8)
        assert not any(pack.product_id for pack in recogniser.recognise(noise).packs)


def test_an_unknown_method_is_refused_with_the_choices(tmp_path):
    with pytest.raises(InputError, match="choose from pujol"):
        papers.build("surf", RigCatalogue([]), tmp_path)
