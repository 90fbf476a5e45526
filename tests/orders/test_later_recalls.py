"""A recall finds a product that is enrolled after it, and a substitute that was never enrolled."""

import pytest

from rightpack.store.upkeep.table_faults import table_faults
from tests.orders.bench import GTIN_SYRUP, OPERATOR, PHARMACIST, gs1, kinds
from tests.stations import plain_station

PACK = gs1(GTIN_SYRUP, lot="K7")


def enrol(bench, **options):
    plain_station(bench.store).enroll_photo("Z", "Zeta 20 mg", None, by=PHARMACIST, **options)


def standing(bench):
    return [(each.product_id, each.lot, each.unclear, each.state) for each in bench.recalls.search()]


def substitute(bench, code=PACK):
    bench.order("A20,1,")
    bench.type(code)
    return bench.checks.substitute("O1", 1, "A20", PHARMACIST, "none left", name="Zeta 20 mg", units_per_pack=30)


@pytest.mark.parametrize(
    ("column", "cell", "lot", "unclear"),
    [
        ("product_id", "Z", "K7", False),
        ("gtin", GTIN_SYRUP.lstrip("0"), "K7", False),
        ("code", "shelf-9", "K7", False),
        ("description", "Tablets of Zeta 20 mg", "Lot K7", True),
        ("description", f"Another brand UPC {GTIN_SYRUP}", "Lot K7", True),
    ],
)
def test_a_row_bars_the_product_that_is_enrolled_later(bench, column, cell, lot, unclear):
    assert bench.recall(f"{cell},K7", "Omega,K8", header=f"{column},lot").added == ()
    enrol(bench, gtin=GTIN_SYRUP, codes=["SHELF-9"])
    assert standing(bench) == [("Z", lot, unclear, "open")]


def test_a_code_that_comes_later_finds_its_row_and_no_edit_undoes_a_withdrawal(sqlite_bench):
    bench = sqlite_bench
    enrol(bench, codes=["SHELF-9"])
    bench.recall(f",{GTIN_SYRUP},24-01", "Z,,K8", header="product_id,gtin,lot", exact=True)
    bench.recalls.close(1, PHARMACIST, "a slip", withdraw=True)
    enrol(bench, gtin=GTIN_SYRUP)
    assert standing(bench) == [("Z", "24-01", False, "open"), ("Z", "K8", False, "withdrawn")]
    bench.recalls.close(2, PHARMACIST, "a slip", withdraw=True)
    enrol(bench, codes=["SHELF-10"])
    assert [state for *_, state in standing(bench)] == ["withdrawn"] * 2


@pytest.mark.parametrize("is_recalled_first", [True, False])
@pytest.mark.parametrize(("column", "cell"), [("gtin", GTIN_SYRUP), ("description", "Zeta 20 mg")])
def test_a_recalled_substitute_does_not_count(bench, is_recalled_first, column, cell):
    steps = [lambda: substitute(bench), lambda: bench.recall(f"{cell},K7", header=f"{column},lot")]
    for step in reversed(steps) if is_recalled_first else steps:
        step()
    assert "recalled" in kinds(bench.checks.view("O1"))


@pytest.mark.parametrize("is_enrolled", [False, True])
def test_a_substitute_that_has_gone_out_is_traced(bench, is_enrolled):
    substitute(bench)
    bench.checks.finish("O1", OPERATOR)
    if is_enrolled:
        enrol(bench, gtin=GTIN_SYRUP)
    result = bench.recall("Z,K7") if is_enrolled else bench.recall(f"{GTIN_SYRUP},K7", header="gtin,lot")
    assert [(each.order_id, each.packs, each.finished) for each in result.past_checks] == [("O1", 1, True)]
    assert bench.recalls.past_checks(1) == result.past_checks
    assert [each.kind for each in bench.checks.view("O1").later] == ["recall"]
    with bench.store.read() as connection:
        assert not list(table_faults(connection))


def test_a_substitute_of_another_lot_counts(sqlite_bench):
    sqlite_bench.recall(f"{GTIN_SYRUP},M123", header="gtin,lot")
    assert kinds(substitute(sqlite_bench)) == []
