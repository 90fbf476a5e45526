"""A pack's unit, and controlled drugs."""

import json

import pytest

from tests.stations import entries

GTIN, OTHER_GTIN = "04006381333931", "00000096385074"
HEADER = "product_id,name,gtin,units_per_pack,unit,controlled\n"
SYRUP = f"A,Alpha syrup,{GTIN},100,mL,Yes\n"


@pytest.fixture
def enrol(station, tmp_path):
    def run(text):
        (tmp_path / "list.csv").write_text(text, encoding="utf-8")
        return station.enroll(tmp_path / "list.csv")

    return run


def facts(station):
    return [(each.unit, each.controlled) for each in station.product("A").active_references]


def test_controlled_holds_for_the_whole_product_and_a_unit_for_one_pack(station, enrol):
    assert enrol(f"{HEADER}A,Alpha syrup,{OTHER_GTIN},5,,\n{SYRUP}").ok
    assert facts(station) == [(None, True), ("ml", True)]


@pytest.mark.parametrize("text", [f"product_id,name,gtin\nA,Alpha syrup,{GTIN}", f"{HEADER}A,Alpha syrup,{GTIN},,,"])
def test_a_missing_column_or_an_empty_cell_erases_nothing(station, enrol, text):
    enrol(HEADER + SYRUP)
    assert (enrol(text).changes, facts(station)) == ((), [("ml", True)])


def test_other_changes_keep_both(station, enrol, photos):
    enrol(HEADER + SYRUP)
    station.edit("A", name="Alpha oral syrup")
    station.retire("A")
    station.restore("A")
    station.enroll_photo("A", "Alpha oral syrup", photos.of("Alpha", "syrup"))
    assert facts(station) == [("ml", True)] * 2


def test_lifting_the_control_is_reported_and_on_record(station, enrol):
    enrol(HEADER + SYRUP)
    revision = station.store.catalogue.revision()
    report = enrol(HEADER + SYRUP.replace("Yes", "no"))
    assert [change.what for change in report.changes] == ["it is no longer a controlled drug"]
    assert [each.controlled for each in station.store.catalogue.references(changed_after=revision)] == [False]
    assert json.loads(entries(station.store)[-1].details)["earlier_controlled"] is True


@pytest.mark.parametrize(("first", "second"), [("", "CD2"), ("?", ""), ("no", "yes"), ("yes", "no"), ("", "#N/A")])
def test_a_product_that_is_not_clearly_controlled_or_not_is_refused_whole(station, enrol, first, second):
    report = enrol(f"{HEADER}A,Alpha,{GTIN},,,{first}\nA,Alpha,{OTHER_GTIN},,,{second}")
    assert [(fault.row, "controlled" in fault.cause) for fault in report.refused] == [(2, True), (3, True)]
    assert station.products() == []


def test_a_refused_row_still_marks_its_product_as_controlled(station, enrol):
    enrol(f"{HEADER}A,Alpha,12x,,,yes\nA,Alpha,{GTIN},,,")
    assert facts(station) == [(None, True)]


def test_a_keyword_may_end_in_a_period(station, enrol):
    assert enrol(f"product_id,name,gtin,kind,controlled\nA,Alpha,{GTIN},Carton.,Yes.").ok
    assert facts(station) == [(None, True)]


def test_a_unit_with_a_number_is_refused(enrol):
    assert "units per pack" in enrol(HEADER + SYRUP.replace("mL", "5 ml")).refused[0].cause


def test_both_are_edited_and_shown_by_command(tmp_path, rightpack):
    def run(*arguments):
        return rightpack(*arguments, "--store", tmp_path / "own").out

    (tmp_path / "list.csv").write_text(f"{HEADER}A,Alpha syrup,{GTIN},100,,")
    run("enroll", str(tmp_path / "list.csv"))
    assert "100 g a pack, controlled drug" in run("products", "edit", "A", "--unit", "g", "--controlled")
    run("products", "edit", "A", "--unit", "", "--not-controlled")
    shown = json.loads(run("products", "show", "A", "--json"))
    assert (shown["controlled"], shown["references"][0]["unit"]) == (False, None)
