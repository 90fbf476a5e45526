import json
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from pathlib import Path

import pytest

from rightpack.station.intake import outbox
from rightpack.station.intake.outbox import Outbox
from rightpack.store.orders import outgoing
from tests.intake.bench import Crash, crash
from tests.orders.bench import OPERATOR, PHARMACIST, confirmed
from tests.orders.messages import PATIENT, rde


def finished(bench, order_id="O1"):
    bench.order("A20,1,", order_id=order_id)
    bench.photo(confirmed("A20"), order_id=order_id)
    bench.checks.finish(order_id, OPERATOR)


def collect(folder):
    """As the program that reads the folder does: it takes the files away."""
    results = []
    for path in sorted(folder.glob("*.json"), key=lambda path: int(path.name.split("-")[1])):
        results.append(json.loads(path.read_bytes()))
        path.unlink()
    return results


def after_a_restart(folder, bench):
    Outbox(folder, bench.store).look()
    return collect(folder)


def test_each_finish_is_written_once(any_bench, folder):
    bench, running = any_bench, Outbox(folder, any_bench.store)
    bench.send(rde())
    bench.photo(confirmed("A20"), order_id="H1")
    running.look()
    assert collect(folder) == []
    bench.checks.finish("H1", OPERATOR)
    running.look()
    (result,) = collect(folder)
    assert (result["order_id"], result["finish"], result["check"]["status"]) == ("H1", 1, "complete")
    assert result["dispense"]["resourceType"] == "Bundle" and PATIENT not in str(result)
    bench.checks.undo("H1", PHARMACIST, "to look again")
    running.look()
    (notice,) = after_a_restart(folder, bench)
    assert (notice["finish"], notice["reopened"], notice["reopened_by"]) == (1, True, "pharmacist")
    bench.checks.finish("H1", PHARMACIST)
    assert [(each["finish"], each["finished_by"]) for each in after_a_restart(folder, bench)] == [(2, "pharmacist")]
    running.look()
    assert collect(folder) == []


def test_a_finish_that_was_reopened_meanwhile_says_so_and_shows_what_it_sealed(bench, folder):
    finished(bench, "../O 1")
    bench.checks.undo("../O 1", PHARMACIST, "one more is wanted")
    bench.order("A20,2,", order_id="../O 1")
    bench.photo(confirmed("A20"), order_id="../O 1", distinct=True)
    bench.checks.finish("../O 1", PHARMACIST)
    assert [
        (each["finish"], each["reopened"], each["check"]["status"], each["check"]["lines"][0]["confirmed"])
        for each in after_a_restart(folder, bench)
    ] == [(1, True, "complete", 1), (1, True, "complete", 1), (2, False, "complete", 2)]


@pytest.mark.parametrize("is_reopened", [False, True])
def test_orders_closed_short_and_deliveries(bench, folder, is_reopened):
    bench.send(rde().replace("|30|", "|60|"))
    bench.delivery("A20,2,")
    bench.delivery("A20,1,", order_id="D2")
    for number, reason in (("H1", "out of stock"), ("D1", "the driver signed"), ("D2", None)):
        bench.photo(confirmed("A20"), order_id=number)
        bench.checks.finish(number, PHARMACIST, short_reason=reason)
        if is_reopened:
            bench.checks.undo(number, PHARMACIST, "to look again")
    results = after_a_restart(folder, bench)[:: 1 + is_reopened]
    assert [(each["check"]["status"], each["check"]["direction"], each["reason"]) for each in results] == [
        ("short", "out", "out of stock"),
        ("short", "in", "the driver signed"),
        ("complete", "in", ""),
    ]
    assert [[each["amount"] for each in result["check"]["discrepancies"]] for result in results] == [[30], [1], []]
    if not is_reopened:
        assert results[0]["dispense"]["entry"][0]["resource"]["quantity"]["value"] == 30
        owing = results[0]["check"]["owed_order_id"]
        bench.photo(confirmed("A20"), order_id=owing)
        bench.checks.finish(owing, OPERATOR)
        assert [each["check"]["sequel_of"]["order_id"] for each in after_a_restart(folder, bench)] == ["H1"]


def test_a_prescription_closed_with_nothing_packed(bench, folder):
    bench.send(rde())
    bench.checks.finish("H1", PHARMACIST, short_reason="out of stock")
    assert [each["check"]["status"] for each in after_a_restart(folder, bench)] == ["short"]


def test_a_check_finished_on_the_command_line(bench, folder, rightpack):
    assert after_a_restart(folder, bench) == []
    bench.order("A20,1,")
    bench.photo(confirmed("A20"))
    assert rightpack("orders", "finish", "O1", "--store", bench.store.label).status == 0
    assert [(each["order_id"], each["dispense"]) for each in after_a_restart(folder, bench)] == [("O1", None)]


@pytest.mark.parametrize(
    "where",
    [(outbox, "write_durably"), (outgoing, "choose_draft"), (Path, "rename"), (outbox, "flush_folder")],
)
def test_a_crash_at_any_step_loses_and_doubles_nothing(bench, folder, monkeypatch, where):
    finished(bench)
    with monkeypatch.context() as patched, pytest.raises(Crash):
        patched.setattr(*where, crash)
        Outbox(folder, bench.store).look()
    assert len(collect(folder) + after_a_restart(folder, bench) + after_a_restart(folder, bench)) == 1
    assert list((folder / ".drafts").iterdir()) == []


def test_several_stations_write_each_result_once(any_bench, folder, monkeypatch):
    published = []
    monkeypatch.setattr(outbox, "flush_folder", published.append)
    for number in range(5):
        finished(any_bench, f"O{number}")
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda _: Outbox(folder, any_bench.store).look(), range(3)))
    assert (len(published), len(collect(folder)), after_a_restart(folder, any_bench)) == (5, 5, [])


def test_old_history_is_passed_over_only_at_the_first_use(bench, folder, monkeypatch):
    monkeypatch.setattr(outbox, "FIRST_LOOK_BACK", timedelta(0))
    finished(bench, "OLD")
    assert after_a_restart(folder, bench) == []
    finished(bench, "NEW")
    assert [each["order_id"] for each in after_a_restart(folder, bench)] == ["NEW"]


def test_results_wait_for_a_folder_that_is_gone(bench, folder):
    finished(bench)
    folder.rmdir()
    with pytest.raises(FileNotFoundError):
        Outbox(folder, bench.store).look()
    folder.mkdir()
    assert len(after_a_restart(folder, bench)) == 1


def test_one_result_that_fails_holds_back_no_other(bench, folder, monkeypatch):
    finished(bench, "BAD")
    finished(bench, "GOOD")
    result_of = outbox.result_of
    with monkeypatch.context() as patched, pytest.raises(KeyError):
        patched.setattr(outbox, "result_of", lambda store, name, at: result_of(store, {"GOOD": name}[name], at))
        Outbox(folder, bench.store).look()
    assert [each["order_id"] for each in collect(folder) + after_a_restart(folder, bench)] == ["GOOD", "BAD"]


def test_a_return_is_written_once_and_apart_from_the_finishes(any_bench, folder):
    any_bench.order("A20,1,", "A40,1,")
    any_bench.photo(confirmed("A20"), confirmed("A40"))
    any_bench.checks.finish("O1", OPERATOR)
    any_bench.checks.return_packs("O1", PHARMACIST, "not needed", [2])
    assert len(after_a_restart(folder, any_bench)) == 1
    (result,) = collect(folder / "returns")
    assert (result["finish"], result["returned_by"], result["reason"]) == (1, "pharmacist", "not needed")
    assert [(pack["number"], pack["product_id"]) for pack in result["packs"]] == [(2, "A40")]
    assert after_a_restart(folder, any_bench) == collect(folder / "returns") == []
