"""Which checks a recall's trace lists, and that the saved lots say what the chain says."""

import pytest

from rightpack.store.orders import traces
from rightpack.store.orders.steps import CheckCache
from rightpack.store.tables.orders import traced_checks, traced_lots
from tests.orders.bench import OPERATOR, PHARMACIST, confirmed, gs1


def dispense(bench, order_id, lot):
    bench.order("A20,1", order_id=order_id)
    bench.belt(confirmed("A20", gs1(lot=lot) if lot else None), order_id)
    bench.checks.finish(order_id, OPERATOR)


def counts(checks):
    return [(each.order_id, each.packs, each.packs_in_doubt) for each in checks]


def test_a_delivery_is_traced_although_its_packs_were_taken_out(bench):
    bench.order("A20,1,in", order_id="D1", columns="product_id,quantity,direction")
    bench.belt(confirmed("A20", gs1(lot="L1")), "D1")
    bench.checks.take_out("D1", 1, OPERATOR, "dented")
    (found,) = bench.recall("A20,L1").past_checks
    assert (found.order_id, found.direction, found.packs, found.packs_taken_out) == ("D1", "in", 1, 1)


def test_a_reopened_order_is_traced_as_one_that_left(bench):
    dispense(bench, "O1", "L1")
    bench.checks.undo("O1", PHARMACIST, "the patient rang")
    (found,) = bench.recall("A20,L1").past_checks
    assert (found.finished, found.reopened, found.packs, found.packs_taken_out) == (True, True, 1, 0)
    bench.checks.take_out("O1", 1, OPERATOR, "recalled")
    bench.belt(confirmed("A20", gs1(lot="L2")), "O1")
    bench.checks.finish("O1", OPERATOR)
    (found,) = bench.recalls.past_checks(1)
    assert (found.finished, found.reopened, found.packs, found.packs_taken_out) == (True, False, 1, 1)


@pytest.mark.parametrize("few_orders", [0, 100])
def test_finished_checks_are_read_from_the_chain_at_most_once(bench, monkeypatch, few_orders):
    for order_id, lot in {"O1": "L1", "O2": "L2", "O3": None}.items():
        dispense(bench, order_id, lot)
    expected = [("O1", 1, 0), ("O3", 0, 1)]
    assert counts(bench.recall("A20,L1").past_checks) == expected
    with bench.store.write() as connection:  # as an older format leaves it
        connection.execute(traced_checks.delete())
        connection.execute(traced_lots.delete())
    monkeypatch.setattr(traces, "_FEW_ORDERS", few_orders)
    assert counts(bench.recalls.past_checks(1)) == expected
    monkeypatch.setattr(CheckCache, "load", None)
    assert counts(bench.recalls.past_checks(1)) == expected


def test_the_command_writes_a_trace_to_print_and_one_for_a_spreadsheet(sqlite_bench, rightpack, tmp_path):
    dispense(sqlite_bench, "=1+<b>", "L1")
    sqlite_bench.recall("A20,L1")
    files = tmp_path / "trace.csv", tmp_path / "trace.html"
    command = ("recalls", "trace", 1, "--csv", files[0], "--html", files[1], "--store", tmp_path / "store")
    assert rightpack(*command).status == 0
    assert '"\'=1+<b>"' in files[0].read_text("utf-8-sig") and "=1+&lt;b&gt;" in files[1].read_text()
    assert rightpack(*command).status == 2
