"""Correcting a product by hand."""

import pytest

from rightpack import InputError, Kind
from rightpack.domain.errors import ConflictError
from rightpack.station.checks import Checks
from tests.catalogues import PHARMACIST
from tests.scans import open_order, scan
from tests.stations import entries, named

GTIN, OTHER_GTIN = "04006381333931", "00000096385074"


@pytest.fixture
def carton(station, photos):
    return station.enroll_photo(
        "A", "Alpha 20 mg", photos.of("Alpha", "20 mg"), gtin=GTIN, codes=["X"], units_per_pack=30
    )


def packs(station):
    return [(each.gtin, each.codes, each.units_per_pack) for each in station.product("A").active_references]


def test_a_name_is_corrected_on_record_and_its_photos_are_judged_again(station, photos):
    station.enroll_photo("A", "Alpha 40 mg", photo := photos.of("Alpha", "20 mg"))
    station.edit("A", "a typing slip", name="Alpha 20 mg", by=PHARMACIST)
    entry = entries(station.store)[-1]
    assert (entry.action, entry.reason, named(station, photo)) == ("product_edited", "a typing slip", "A")
    assert '"earlier_name":"Alpha 40 mg"' in entry.details


def test_numbers_are_corrected_for_one_packaging_level(station, photos, carton):
    station.enroll_photo("A", "Alpha 20 mg", photos.of("Alpha 20 mg"))
    station.enroll_photo("A", "Alpha 20 mg", photos.of("Alpha 20"), kind=Kind.BLISTER, units_per_pack=10)
    with pytest.raises(InputError, match="references 1, 2, 3"):
        station.edit("A", units_per_pack=28)
    station.edit("A", gtin=OTHER_GTIN, units_per_pack=28, codes=(), reference_id=carton.id)
    assert packs(station) == [(OTHER_GTIN, (), 28), (OTHER_GTIN, (), 28), (None, (), 10)]


def test_a_bad_correction_changes_nothing(station):
    station.enroll_photo("A", "Saline", None, gtin=GTIN)
    for change, cause in (
        ({"gtin": ""}, "no code"),
        ({"gtin": "4006381333932"}, "check digit"),
        ({"name": " "}, "empty"),
    ):
        with pytest.raises(InputError, match=cause):
            station.edit("A", **change)
    assert packs(station) == [(GTIN, (), None)]


def test_a_packs_numbers_survive_any_change_of_photo(station, photos, carton):
    second = station.replace_photo("A", photos.of("ALPHA", "20 mg"), "new artwork")
    assert (packs(station), station.product("A").references[0].replaced) == ([(GTIN, ("X",), 30)], True)
    station.enroll_photo("A", "Alpha 20 mg", photos.of("Alpha 20"))
    station.retire_reference(second.id, "old artwork")
    assert packs(station) == [(GTIN, ("X",), 30)]


def test_another_medicines_photo_does_not_replace_a_sound_one(station, photos, carton):
    with pytest.raises(ConflictError, match=r'keeps its photo.*"40 mg"'):
        station.replace_photo("A", photos.of("Alpha", "40 mg"))
    assert station.product("A").references == (carton,)


def test_a_misfiled_photo_that_is_replaced_was_an_error(station, photos):
    station.enroll_photo("A", "Alpha 20 mg", photos.of("Alpha", "40 mg"))
    station.replace_photo("A", photos.of("Alpha", "20 mg"))
    assert [each.in_error for each in station.product("A").references] == [True, False]


def test_a_product_is_restored_with_the_references_that_it_was_retired_with(station, photos, carton):
    station.enroll_photo("A", "Alpha 20 mg", photos.of("Alpha 20"))
    station.retire_reference(carton.id, "old artwork")
    station.retire("A", "withdrawn")
    with pytest.raises(ConflictError, match="restore it first"):
        station.edit("A", name="Beta")
    assert [each.id for each in station.restore("A", "back").active_references] == [2]
    assert entries(station.store)[-1].action == "product_restored"
    assert station.restore("A", reference_id=carton.id).references[0].retirement is None


def test_open_orders_follow_a_correction_and_the_edit_names_them(station, carton):
    checks = Checks(station.store)
    for order_id in ("waiting", "begun"):
        open_order(station.store, order_id, 2)
    scan(checks, "begun", carton, "S1")
    product = station.edit("A", name="ALPHA 20MG TAB", units_per_pack=28)
    (corrected,) = product.references
    assert ["begun holds packs" in product.warnings[-2], "waiting follows" in product.warnings[-1]] == [True, True]
    (line,) = scan(checks, "waiting", corrected, "S2").check.lines
    assert (line.name, line.unit, line.confirmed) == ("ALPHA 20MG TAB", "carton of 28", 1)
    assert checks.view("begun").packs[0].outdated


@pytest.mark.parametrize("search", ["noclot 75mg", "NOCLOT 75 MG", "cápsula", "75MG noc"])
def test_search_minds_neither_spaces_nor_accents(station, search):
    station.enroll_photo("A", "Noclot 75 mg capsulas", None, gtin=GTIN)
    station.enroll_photo("B", "Noclot 300mg", None, gtin=OTHER_GTIN)
    assert [each.id for each in station.products(search)] == ["A"]


def test_a_working_photo_stays_until_its_replacement_is_approved_and_returns_if_that_is_withdrawn(station, photos):
    station.enroll_photo("A", "Alpha 20 mg", old := photos.of("Alpha", "20 mg"))
    station.replace_photo("A", new := photos.of("A?1?p?b?a?", "20 mg"))
    assert (named(station, old), named(station, new)) == ("A", None)
    station.approve("A", "seen")
    assert (named(station, old), named(station, new)) == (None, "A")
    station.unapprove("A", "a slip")
    station.reject("A", "another product's")
    assert (named(station, old), named(station, new)) == ("A", None)


def test_a_side_does_not_replace_the_face_that_shows_the_count(station, photos):
    station.enroll_photo("A", "Alpha 20 mg", photos.of("Alpha", "20 mg", counts=(30,)))
    assert station.replace_photo("A", photos.of("Alpha", "20 mg")).lacks == {"count"}
    assert len(station.product("A").active_references) == 2


def test_a_restored_product_gets_its_sound_photo_back_and_not_a_later_mistake(station, photos, carton):
    wrong = station.enroll_photo("A", "Alpha 20 mg", photos.of("Alpha", "40 mg"))
    station.retire_reference(carton.id, "old artwork")
    station.retire_reference(wrong.id, "misfiled", in_error=True)
    assert [(each.id, each.gtin) for each in station.restore("A").active_references] == [(carton.id, GTIN)]


def test_a_stale_form_undoes_nothing(station, carton):
    shown = station.product("A").revision
    station.edit("A", units_per_pack=28, revision=shown)
    with pytest.raises(ConflictError, match="meanwhile"):
        station.edit("A", units_per_pack=30, revision=shown)
    assert packs(station) == [(GTIN, ("X",), 28)]
