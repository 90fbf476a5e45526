"""A list changes only what it says, and says what it changed."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from rightpack import InputError, Kind
from rightpack.domain.errors import ConflictError
from tests.empty_stores import empty_store
from tests.stations import entries, named, plain_station

GTIN, OTHER_GTIN = "04006381333931", "00000096385074"
FULL = "product_id,name,image,kind,gtin,codes,units_per_pack,printed_name\n"
FULL += f"A,NRVTL 20MG,a.jpg,carton,{GTIN},X1,30,Norvatel"


@pytest.fixture
def enrol(station, photos, tmp_path):
    for file in ("a.jpg", "new.jpg", "back.jpg"):
        (tmp_path / file).write_bytes(photos.of("Norvatel", "20 mg", counts=(30,)))
    (tmp_path / "sheet.jpg").write_bytes(photos.of("Norvatel", "20 mg", kind=Kind.BLISTER))
    (tmp_path / "other.jpg").write_bytes(photos.of("Norvatel", "40 mg"))

    def run(text, **options):
        (tmp_path / "list.csv").write_text(text, encoding="utf-8")
        return station.enroll(tmp_path / "list.csv", **options)

    assert run(FULL).ok
    return run


def packs(station, product_id="A"):
    return [(each.gtin, each.codes, each.units_per_pack) for each in station.product(product_id).active_references]


@pytest.mark.parametrize(
    "text",
    [
        "product_id,name,image\nA,NRVTL 20MG,a.jpg",
        "product_id,name,image,gtin,codes,units_per_pack\nA,NRVTL 20MG,a.jpg,,,",
        f"product_id,name,image,Barcode\nA,NRVTL 20MG,a.jpg,{GTIN}",
        f"product_id,name,gtin\nA,NRVTL 20MG,{GTIN[1:]}",
        "product_id,name,image,codes\nA,NRVTL 20MG,,X1",
        "product_id,name\nA,NRVTL 20MG",
    ],
)
def test_what_a_list_leaves_out_stays(station, enrol, text):
    before = station.product("A")
    report = enrol(text)
    assert (report.unchanged, report.changes, report.ok, station.product("A")) == (1, (), True, before)


def test_a_row_with_only_a_new_code_adds_it_and_the_full_list_leaves_it(station, enrol, tmp_path):
    enrol("product_id,name,codes\nA,NRVTL 20MG,Y2")
    assert enrol(FULL).changes == ()
    assert (packs(station), named(station, tmp_path / "a.jpg")) == ([(GTIN, ("X1", "Y2"), 30)], "A")


@pytest.mark.parametrize("step", [1, -1])
def test_lists_with_other_columns_add_up_for_a_product_with_no_photo(station, enrol, step):
    lists = [f"id,name,gtin,units_per_pack,unit\nB,Beta,{OTHER_GTIN},100,ml", "id,name,code\nB,Beta,B1"][::step]
    for text in lists * 2:
        assert not enrol(text).retired
    (reference,) = station.product("B").references
    assert (reference.gtin, reference.codes, reference.units_per_pack, reference.unit) == (
        OTHER_GTIN,
        ("B1",),
        100,
        "ml",
    )


def test_the_only_code_of_a_product_is_corrected(station, enrol):
    for code in ("B1", "B2"):
        enrol(f"id,name,code\nB,Beta,{code}")
    assert packs(station, "B") == [(None, ("B2",), None)]


def test_rows_that_may_be_two_packs_are_kept_apart(station, enrol):
    enrol("id,name,code,units_per_pack\nB,Beta,B1,20\nB,Beta,B2,\nB,Beta,B3|SHARED,100\nB,Beta,SHARED,50")
    assert [units for _, _, units in packs(station, "B")] == [20, None, 100, 50]


def test_photos_that_were_taken_for_one_pack_part_when_the_list_tells_them_apart(station, photos, enrol, tmp_path):
    for file in ("b1.jpg", "b2.jpg"):
        (tmp_path / file).write_bytes(photos.of("Beta"))
    enrol("id,name,image\nB,Beta,b1.jpg\nB,Beta,b2.jpg")
    assert enrol("id,name,image,units_per_pack\nB,Beta,b1.jpg,20\nB,Beta,b2.jpg,100").ok
    assert packs(station, "B") == [(None, (), 20), (None, (), 100)]


def test_a_lone_row_corrects_the_gtin_unless_it_is_of_another_pack(station, enrol):
    enrol(f"product_id,name,gtin\nA,NRVTL 20MG,{OTHER_GTIN}")
    assert packs(station) == [(OTHER_GTIN, ("X1",), 30)]
    enrol(f"product_id,name,gtin,units_per_pack\nA,NRVTL 20MG,{GTIN},100")
    assert packs(station) == [(OTHER_GTIN, ("X1",), 30), (GTIN, (), 100)]


def test_each_change_is_named_and_a_dry_run_names_the_same(station, enrol, photos):
    text = f"product_id,name,image,gtin,units_per_pack,Price\nA,Nrvtl 20 mg,a.jpg,{OTHER_GTIN},28,1\nB,Beta,,{GTIN},,2"
    before = station.store.catalogue.references(), entries(station.store)
    surveys = {}
    rehearsed, read = enrol(text, dry_run=True, surveys=surveys), photos.read
    assert (station.store.catalogue.references(), entries(station.store)) == before
    report = enrol(text, surveys=surveys)
    assert [str(change) for change in report.changes] == [
        "row 2 (A): name changed from 'NRVTL 20MG' to 'Nrvtl 20 mg'",
        f"row 2 (A): GTIN of the carton of 30 changed from {GTIN} to {OTHER_GTIN}",
        "row 2 (A): units per pack of the carton of 30 changed from 30 to 28",
        "row 2 (A): a photo of the carton of 30 stops confirming",
        f"row 3 (B): added 'Beta': a code with no photo, GTIN {GTIN}",
    ]
    assert [each.cause for each in report.unusable] == [
        "the photo shows a pack of 30, but the pack size is given as 28"
    ]
    assert (rehearsed.changes, rehearsed.unusable, rehearsed.ignored_columns) == (
        report.changes,
        report.unusable,
        ("Price",),
    )
    assert photos.read == read


def test_a_new_photo_shares_the_numbers_of_its_own_pack_only(station, enrol):
    header = "product_id,name,image,printed_name\n"
    assert not enrol(header + "A,NRVTL 20MG,sheet.jpg,Norvatel").retired
    assert not enrol(header + "A,NRVTL 20MG,new.jpg,Norvatel").retired
    assert packs(station) == [(GTIN, ("X1",), 30), (None, (), None), (GTIN, ("X1",), 30)]


def test_a_new_photo_keeps_the_printed_name(station, enrol, tmp_path):
    assert enrol("product_id,name,image\nA,NRVTL 20MG,new.jpg").ok
    assert named(station, tmp_path / "new.jpg") == "A"


def test_a_misfiled_photo_replaces_nothing_and_gives_way_to_the_next(station, enrol, tmp_path):
    report = enrol("product_id,name,image,printed_name\nA,NRVTL 20MG,other.jpg,Norvatel")
    assert (report.retired, len(report.unusable), named(station, tmp_path / "a.jpg")) == ((), 1, "A")
    (misfiled,) = enrol("product_id,name,image\nA,NRVTL 20MG,new.jpg").retired
    assert (misfiled.id, misfiled.in_error) == (2, True)


def test_a_correction_reaches_every_photo_of_the_pack(station, enrol):
    enrol(FULL.replace("a.jpg", "back.jpg") + "\nA,NRVTL 20MG,sheet.jpg,,,,10,Norvatel", keep_unlisted=True)
    enrol(f"product_id,name,image,gtin,units_per_pack\nA,NRVTL 20MG,a.jpg,{OTHER_GTIN},28")
    assert packs(station) == [(OTHER_GTIN, ("X1",), 28)] * 2 + [(None, (), 10)]
    assert "which of the product's packs" in enrol("product_id,name,units_per_pack\nA,NRVTL 20MG,14").refused[0].cause


@pytest.mark.parametrize("name", ["NRVTL 40MG", "NRVTL XR 20MG", "ZEMBROLIN 20MG"])
def test_a_row_that_makes_an_id_into_another_medicine_is_held(station, enrol, name):
    before = station.product("A")
    report = enrol(f"product_id,name,image\nA,{name},other.jpg")
    assert (report.ok, station.product("A")) == (False, before)
    assert f"'NRVTL 20MG', and '{name}'" in report.held[0].cause


def test_only_restoring_brings_back_what_was_retired(station, enrol, tmp_path):
    station.retire("A", "withdrawn by the maker")
    for text in (FULL, FULL.replace("a.jpg", "new.jpg")):
        assert "(withdrawn by the maker), and stays so" in enrol(text).warnings[0].cause
    with pytest.raises(ConflictError, match="restored"):
        station.enroll_photo("A", "NRVTL 20MG", tmp_path / "new.jpg")
    assert station.products() == []

    assert station.restore("A", "back in stock").active
    station.replace_photo("A", tmp_path / "new.jpg")
    assert "this photo was replaced" in enrol(FULL).warnings[0].cause
    assert (named(station, tmp_path / "a.jpg"), named(station, tmp_path / "new.jpg")) == (None, "A")


def test_a_photo_or_gtin_of_another_product_is_warned_of(station, enrol):
    report = enrol(f"product_id,name,image,gtin\nB,Norvatel 20 mg,a.jpg,\nC,Gamma,,{GTIN}")
    assert [(each.row, "NRVTL 20MG (A)" in each.cause) for each in report.warnings] == [(2, True), (3, True)]
    assert [each.needs_attention for each in station.products()] == [True] * 3
    station.retire("B", in_error=True)
    assert len(station.product("A").warnings) == 1


def test_own_headers_are_matched_once(station, enrol):
    text = f"Id;Artikel;Bezeichnung;Strichcode\n1;B;Beta;{OTHER_GTIN}"
    with pytest.raises(InputError, match="no column called name"):
        enrol(text)
    columns = {"Artikel": "product_id", "bezeichnung": "name", "Strichcode": "gtin"}
    assert enrol(text, columns=columns, dry_run=True).ignored_columns == ("Id",)
    assert enrol(text, columns=columns).added == enrol(text).unchanged == 1
    assert packs(station, "B") == [(OTHER_GTIN, (), None)]
    assert enrol("product_id,name,Artikel,codes\nC,Gamma,B,G1").ignored_columns == ("Artikel",)


def test_lost_leading_zeros_are_mended_or_refused(station, enrol):
    enrol("product_id,name,gtin,codes\n007,Beta 5 mg,36000291452,3752864\nC,Gamma,,12345678905|1234562")
    assert packs(station, "007") == [("00036000291452", ("03752864", "3752864"), None)]
    assert packs(station, "C")[0][1][::2] == ("012345678905", "01234562")
    report = enrol("product_id,name,codes\n7,Beta 5 mg,B7\nD,Delta,1234562\nE,Eta,1234567\nF,Phi,00420")
    assert ("007" in report.held[0].cause, packs(station, "D")[0][1]) == (True, ("1234562",))
    assert enrol("product_id,name,codes\nF,Phi,420").changes == ()


CELLS = {
    "image": ["", "a.jpg", "new.jpg", "sheet.jpg", "other.jpg"],
    "gtin": ["", GTIN, OTHER_GTIN],
    "codes": ["", "X1", "X2|X3"],
    "units_per_pack": ["", "10", "30"],
}
ROWS = st.lists(st.tuples(*map(st.sampled_from, CELLS.values())), min_size=1, max_size=3)


@pytest.mark.slow
@settings(derandomize=True, max_examples=60, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(first=ROWS, second=ROWS)
def test_a_list_run_twice_changes_nothing_and_never_leaves_a_product_without_a_photo(
    photos, tmp_path_factory, first, second
):
    folder = tmp_path_factory.mktemp("lists")
    for file in CELLS["image"][1:]:
        kind = Kind.BLISTER if file == "sheet.jpg" else None
        (folder / file).write_bytes(photos.of("Norvatel", "40 mg" if file == "other.jpg" else "20 mg", kind=kind))
    with empty_store(folder / "store") as store:
        station, had_photo = plain_station(store, photos), False
        for rows in (first, second):
            lines = [f"product_id,name,{','.join(CELLS)}", *(f"A,Norvatel 20 mg,{','.join(row)}" for row in rows)]
            (folder / "list.csv").write_text("\n".join(lines))
            station.enroll(folder / "list.csv")
            revision = store.catalogue.revision()
            assert (station.enroll(folder / "list.csv").changes, store.catalogue.revision()) == ((), revision)
            has_photo = any(
                each.active and each.photo_sha256 and not each.problem for each in store.catalogue.references()
            )
            assert has_photo >= had_photo
            had_photo = has_photo
