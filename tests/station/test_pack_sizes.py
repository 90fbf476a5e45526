"""A pack size's codes and units, and the photos that dispute them."""

from dataclasses import replace

import pytest

from rightpack import Area, AreaRole, InputError, Kind, Standing
from rightpack.codes.numbers import from_gtin
from rightpack.domain.errors import ConflictError
from rightpack.imaging import geometry
from rightpack.orders.products import Products
from rightpack.station.catalogue.contradictions import fits_printed_count
from rightpack.station.catalogue.product_index import current_products
from rightpack.station.catalogue.products import search_products
from tests.stations import examine_plainly, named, plain_station

GTIN, OTHER_GTIN, THIRD_GTIN = "04006381333931", "00000096385074", "00036000291452"
ALPHA = "Alpha 20 mg"


def units_counted(station):
    references = station.product("A").references
    return [level.units_per_pack for level in Products(references).levels(references)]


@pytest.mark.parametrize("listed_gtin", [None, THIRD_GTIN])
def test_a_remembered_code_outlives_a_typed_gtin_and_follows_the_units(station, photos, listed_gtin):
    photo = station.enroll_photo("A", ALPHA, photos.of("Alpha", "20 mg"), gtin=listed_gtin, units_per_pack=30)
    station.enroll_photo("A", ALPHA, None, kind=Kind.CARTON, gtin=GTIN, units_per_pack=30)
    (edited,) = station.edit("A", gtin=OTHER_GTIN, units_per_pack=28, reference_id=photo.id).references
    assert (edited.gtin, edited.codes, edited.units_per_pack) == (OTHER_GTIN, (GTIN,), 28)
    assert station.edit("A", codes=()).references[0].codes == ()


def test_a_further_gtin_of_unknown_size_is_another_pack(station):
    station.enroll_photo("A", ALPHA, None, gtin=GTIN, units_per_pack=30)
    assert station.enroll_photo("A", ALPHA, None, gtin=OTHER_GTIN).units_per_pack is None
    with pytest.raises(InputError, match="holds 30"):
        station.enroll_photo("A", ALPHA, None, gtin=GTIN, units_per_pack=100)


def test_units_that_the_print_contradicts_count_for_nothing_until_a_person_settles_them(station, photos):
    photo = photos.of("Alpha", "20 mg", counts=(2, 14, 28))
    held = station.enroll_photo("A", ALPHA, photo, gtin=GTIN, units_per_pack=14)
    assert (held.standing, named(station, photo), units_counted(station)) == (Standing.CONTRADICTS, None, [None])
    station.approve("A", "half of each carton is placebo", overrule="28")
    assert (named(station, photo), units_counted(station)) == ("A", [14])
    station.edit("A", units_per_pack=7)
    assert (named(station, photo), units_counted(station)) == (None, [None])
    station.edit("A", units_per_pack=28)
    assert (named(station, photo), units_counted(station)) == ("A", [28])


@pytest.mark.parametrize(
    ("units", "unit", "printed", "fits"),
    [
        (15, "ml", (5,), True),
        (3, "strips", (3, 10, 30), True),
        (3, None, (3, 10, 30), False),
        (10, None, (1, 10), True),
    ],
)
def test_what_a_printed_count_allows(units, unit, printed, fits):
    assert fits_printed_count(units, unit, printed) is fits


@pytest.mark.parametrize("piece_first", [False, True])
@pytest.mark.parametrize(("sides", "line_px", "is_held"), [((300, 200), 20, True), ((1000, 400), 40, False)])
def test_a_cut_piece_is_not_taken_for_a_whole_sheet(store, photos, piece_first, sides, line_px, is_held):
    whole, other = photos.of("whole"), photos.of("other")

    def examine(job):
        outline, height = ((500, 200), 20) if job.data == whole else (sides, line_px)
        name = Area(geometry.as_quad(geometry.rectangle(5 * height, height)), AreaRole.NAME, job.product_name)
        plain = examine_plainly(job)
        survey = replace(plain.survey, outline=geometry.as_quad(geometry.rectangle(*outline)), areas=(name,))
        return replace(plain, survey=survey)

    station = plain_station(store, examine)
    for photo in (other, whole) if piece_first else (whole, other):
        station.enroll_photo("A", ALPHA, photo, kind=Kind.BLISTER, units_per_pack=10)
    assert (named(station, whole), named(station, other)) == ("A", None if is_held else "A")


def test_a_retired_medicines_code_is_not_given_to_another(station, tmp_path):
    station.enroll_photo("A", ALPHA, None, gtin=GTIN)
    station.enroll_photo("B", "Beta 5 mg", None, codes=["B1"])
    station.retire("A", "withdrawn")
    for change in (
        lambda: station.enroll_photo("B", "Beta 5 mg", None, gtin=GTIN),
        lambda: station.edit("B", gtin=GTIN),
    ):
        with pytest.raises(ConflictError, match=r"retired pack of Alpha 20 mg \(A\)"):
            change()
    (tmp_path / "list.csv").write_text(f"id,name,gtin\nB,Beta 5 mg,{GTIN}\nA2,ALPHA 20MG,{GTIN}")
    report = station.enroll(tmp_path / "list.csv")
    assert ([each.product_id for each in report.held], report.added) == (["B"], 1)


def test_a_search_understands_a_scan_and_follows_each_change(station):
    station.enroll_photo("A", ALPHA, None, gtin=GTIN)
    station.enroll_photo("B", "100% Beta", None, codes=["PZN 03879429"])
    assert search_products(station.store, f"]d201{GTIN}1730123110LOT7\x1d21S1") == ["A"]
    assert search_products(station.store, "-03879429") == search_products(station.store, "%") == ["B"]
    station.edit("A", gtin=OTHER_GTIN, name="Alfa 20 mg")
    assert [search_products(station.store, each) for each in (f"01{GTIN}", "alpha", "alfa")] == [[], [], ["A"]]
    station.edit("B", gtin=OTHER_GTIN)
    assert search_products(station.store, attention=True) == ["A", "B"]


def test_the_index_for_orders_follows_each_change_and_leaves_earlier_ones_as_they_were(station):
    def owners(index):
        return [[each.product_id for each in index.numbered(from_gtin(gtin))] for gtin in (GTIN, OTHER_GTIN)]

    for product_id in "AB":
        station.enroll_photo(product_id, ALPHA, None, gtin=GTIN, controlled=True)
    first = current_products(station.store)
    station.edit("A", gtin=OTHER_GTIN, controlled=False)
    second = current_products(station.store)
    station.retire("B")
    third = current_products(station.store)
    assert list(map(owners, (first, second, third))) == [[["A", "B"], []], [["B"], ["A"]], [[], ["A"]]]
    assert (first.controlled, third.controlled, third.references_of("B")) == ({"A", "B"}, {"B"}, ())
