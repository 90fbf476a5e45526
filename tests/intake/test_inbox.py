import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

import pytest

from rightpack.domain.errors import ConflictError, StoreError
from rightpack.orders.import_rules import RuleKind
from rightpack.station.intake import arrivals as arrivals_module
from rightpack.station.intake import inbox as inbox_module
from rightpack.station.intake.arrivals import MOST_REFUSALS_AT_ONCE, Arrivals
from rightpack.station.intake.inbox import OPEN_LAST_LINE, QUIET_S, UNFINISHED_QUIET_S, Inbox
from rightpack.station.orders import halting
from tests.intake.bench import Crash, crash, entries, pick_list
from tests.orders.bench import GTIN_A20, OPERATOR, PHARMACIST
from tests.orders.messages import PATIENT, prescription, rde
from tests.web.rig import lost


class Watch:
    """An inbox on a clock that moves on by the quiet time at each look."""

    def __init__(self, folder, store):
        self.arrivals = Arrivals(store)
        self.inbox, self._clock = Inbox(folder, self.arrivals), count(0, QUIET_S)

    def look(self, times=2):
        for _ in range(times):
            self.inbox.look(next(self._clock))
        return self.arrivals.refused()


def names(folder):
    return sorted(path.name.partition("_")[2] for path in folder.glob("[0-9]*_*"))


def ordered(bench, order_id="O1"):
    return {line.product_id: line.ordered for line in bench.checks.view(order_id).lines}


def test_files_of_each_format_become_orders_and_are_kept(any_bench, folder):
    files = {"a.csv": pick_list("O1", "A20,2"), "b.json": json.dumps(prescription()), "c": rde() + "\r"}
    for name, text in files.items():
        (folder / name).write_bytes(text.encode())
    assert Watch(folder, any_bench.store).look() == []
    assert {order.order_id for order in any_bench.orders.list()} == {"O1", "RX1", "H1"}
    assert (names(folder / "done"), [path for path in folder.iterdir() if path.is_file()]) == (list(files), [])


def test_a_file_is_left_while_it_grows_or_has_a_temporary_name(bench, folder):
    watch = Watch(folder, bench.store)
    for name in ("a.csv.part", ".a.csv", "~$a.xlsx", "Thumbs.db"):
        (folder / name).write_text(pick_list("O2", "A20,1"))
    for lines in (["A20,1"], ["A20,1", "A40,1"], ["A20,1", "A40,1", "G20,1"]):
        (folder / "a.csv").write_text(pick_list("O1", *lines))
        watch.look(1)
        assert bench.orders.list() == []
    assert watch.look(1) == []
    assert (len(bench.orders.list()), len(ordered(bench))) == (1, 3)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells who has a file open")
def test_a_writer_that_pauses_is_waited_for(bench, folder):
    watch = Watch(folder, bench.store)
    with (folder / "a.csv").open("w", buffering=1) as file:
        file.write(pick_list("O1", "A20,1"))
        watch.look(5)
        assert bench.orders.list() == []
        file.write("O1,A40,2\n")
    watch.look()
    assert ordered(bench) == {"A20": 1, "A40": 2}


@pytest.mark.skipif(os.name != "posix", reason="Windows does not rename an open file")
@pytest.mark.parametrize(
    ("first", "rest"),
    [("product_id,quantity\nA20,1\n", "A40,2\n"), ("product_id,qua", "ntity\nA20,1\nA40,2\n")],
)
def test_a_file_that_grows_after_it_was_read_is_read_again(bench, folder, monkeypatch, first, rest):
    monkeypatch.setattr(inbox_module, "is_open_for_writing", lambda _path: False)
    watch = Watch(folder, bench.store)
    with (folder / "a.csv").open("wb", buffering=0) as file:
        file.write(first.encode())
        watch.look()
        assert not (folder / "a.csv").exists()
        file.write(rest.encode())
    assert watch.look() == []
    (order,) = bench.orders.list()
    assert (ordered(bench, order.order_id), names(folder / "done")) == ({"A20": 1, "A40": 2}, ["a.csv"])


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells who has a file open")
def test_a_file_is_no_order_for_as_long_as_its_writer_has_it_open(bench, folder):
    watch = Watch(folder, bench.store)
    with (folder / "a.csv").open("w", buffering=1) as file:
        file.write(pick_list("O1", "A20,1"))
        assert ["still has it open" in each.cause for each in watch.look(50)] == [True]
        assert bench.orders.list() == []
    assert (watch.look(), ordered(bench)) == ([], {"A20": 1})


def test_a_share_that_calls_every_file_open_only_delays_its_orders(bench, folder, monkeypatch):
    monkeypatch.setattr(inbox_module, "is_open_for_writing", lambda _path: True)
    (folder / "a.csv").write_text(pick_list("O1", "A20,1"))
    assert (Watch(folder, bench.store).look(22), ordered(bench)) == ([], {"A20": 1})


@pytest.mark.parametrize(
    "cut", [pick_list("O1", "A20,12")[:-2].encode(), rde().encode(), "sku,qty\nA20,1".encode("utf-16")]
)
def test_a_file_that_ends_within_a_line_is_refused_unless_its_sender_is_known_for_that(bench, folder, cut):
    watch = Watch(folder, bench.store)
    (folder / "a").write_bytes(cut)
    assert (["cut short" in each.cause for each in watch.look()], bench.orders.list()) == ([True], [])
    bench.orders.set_rules(RuleKind.IGNORE, [OPEN_LAST_LINE], PHARMACIST)
    (folder / "a").write_bytes(cut)
    assert (watch.look(), len(bench.orders.list())) == ([], 1)


@pytest.mark.parametrize("first_bytes", [-10, -8, -2])
def test_the_rest_that_a_writer_appends_later_joins_the_first_part(bench, folder, first_bytes):
    watch, whole = Watch(folder, bench.store), pick_list("O1", "A20,1", "A40,12")
    for part in (whole[:first_bytes], whole[first_bytes:]):
        with (folder / "a.csv").open("a") as file:
            file.write(part)
        refused = watch.look()
    assert (refused, ordered(bench)) == ([], {"A20": 1, "A40": 12})


@pytest.mark.parametrize("restarts", [False, True])
@pytest.mark.parametrize("rest", ["A40,12\n", "A40,1", "A40,x\n", "Z9,1\n"])
def test_a_list_that_was_cut_at_a_lines_end_cannot_finish_once_more_has_come(bench, folder, rest, restarts):
    watch = Watch(folder, bench.store)
    (folder / "a.csv").write_text("product_id,quantity\nA20,1\n")
    watch.look()
    (order,) = bench.orders.list()
    assert bench.type(GTIN_A20, order.order_id).status == "complete"
    (folder / "a.csv").write_text(rest)
    (Watch(folder, bench.store) if restarts else watch).look()
    with pytest.raises(ConflictError):
        bench.checks.finish(order.order_id, OPERATOR)


def test_a_list_that_was_stopped_for_a_cut_line_goes_on_when_that_is_whole(bench, folder):
    watch = Watch(folder, bench.store)
    for part in ("product_id,quantity\nA20,1\n", "A40,1", "2\n"):
        (folder / "a.csv").write_text(part)
        refused = watch.look()
    (order,) = bench.orders.list()
    assert (refused, order.state, ordered(bench, order.order_id)) == ([], "open", {"A20": 1, "A40": 12})


def test_a_list_without_a_number_is_a_new_order_unless_it_is_put_back(bench, folder):
    watch = Watch(folder, bench.store)
    for orders in (1, 2):
        (folder / "a.csv").write_text("product_id,quantity\nA20,1\n")
        watch.look()
        kept = next((folder / "done").iterdir())
        kept.rename(folder / kept.name)
        watch.look()
        assert (len(bench.orders.list()), len(names(folder / "done"))) == (orders, orders)


def test_an_empty_file_is_refused_only_after_a_long_wait(bench, folder):
    watch = Watch(folder, bench.store)
    (folder / "a.csv").touch()
    assert watch.look(5) == []
    assert ["empty" in each.cause for each in watch.look(int(UNFINISHED_QUIET_S / QUIET_S))] == [True]


@pytest.mark.parametrize("text", [pick_list("O1", "A20,1") + "O2,A20,x\n", "product_id,quantity\nA20,1\n"])
@pytest.mark.parametrize("where", [(arrivals_module, "import_order"), (Arrivals, "record"), (Path, "replace")])
def test_a_crash_at_any_step_loses_and_doubles_nothing(bench, folder, monkeypatch, where, text):
    (folder / "a.csv").write_text(text)
    before = len(entries(bench.store))
    with monkeypatch.context() as patched, pytest.raises(Crash):
        patched.setattr(*where, crash)
        Watch(folder, bench.store).look()
    refused = Watch(folder, bench.store).look(1)
    assert (len(bench.orders.list()), len(refused)) == (1, text.count("O2"))
    assert len(entries(bench.store)) == before + 1 + len(refused)
    assert (names(folder / ("refused" if refused else "done")), names(folder / "taking")) == (["a.csv"], [])


def test_files_wait_while_the_store_is_lost_and_keep_their_order(bench, folder):
    watch = Watch(folder, bench.store)
    for age, name, quantity in ((200, "z.csv", 1), (100, "a.csv", 2)):
        (folder / name).write_text(pick_list("O1", f"A20,{quantity}"))
        os.utime(folder / name, (1e9 - age, 1e9 - age))
    with lost(bench.store), pytest.raises(StoreError):
        watch.look()
    assert (watch.look(), ordered(bench)) == ([], {"A20": 2})


def test_several_stations_share_one_folder(any_bench, folder):
    for number in range(12):
        (folder / f"{number}.csv").write_text(f"product_id,quantity\nA20,{number}\n")
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda _: Watch(folder, any_bench.store).look(4), range(3)))
    assert (len(any_bench.orders.list()), len(Arrivals(any_bench.store).refused())) == (11, 1)
    assert (len(names(folder / "done")), names(folder / "refused")) == (11, ["0.csv"])


def test_nothing_about_a_patient_goes_on_record(bench, folder):
    (folder / f"{PATIENT}.csv").write_text(pick_list("O1", f"A20,{PATIENT}"))
    (folder / f"{PATIENT}.txt").write_text(f"Dear {PATIENT},\n")
    (folder / f"{PATIENT}.hl7").write_text(rde(rxe="RXE||A20"))
    with (folder / f"{PATIENT}.xlsx").open("wb") as large:
        large.truncate(21_000_000)
    refused = Watch(folder, bench.store).look()
    assert len(refused) == 4 and PATIENT not in repr(entries(bench.store))
    for each in refused:
        assert len(list((folder / "refused").glob(f"{each.reference}_{PATIENT}.*"))) == 1
    (in_list,) = (each for each in refused if each.order_id == "O1")
    assert "row 2: quantity is" in (folder / "refused" / f"{in_list.reference}.txt").read_text()


def test_a_refusal_stands_once_until_it_is_dismissed_or_its_cause_is_gone(any_bench, folder):
    def drop():
        (folder / "a.csv").write_text("order_id,product_id,quantity,colour\nO1,A20,1,red\n")
        return watch.look()

    watch = Watch(folder, any_bench.store)
    (first,) = drop()
    assert drop() == [first] and "'colour'" in first.cause
    watch.arrivals.dismiss(first.id, OPERATOR, "told the ward")
    assert watch.look() == []
    assert [each.id > first.id for each in drop()] == [True]
    any_bench.orders.set_rules(RuleKind.IGNORE, ["colour"], PHARMACIST)
    assert (drop(), len(watch.arrivals.refused(dismissed_too=True))) == ([], 2)


def test_a_file_that_trips_a_reader_holds_up_no_other(bench, folder, monkeypatch):
    read = halting.read_orders
    monkeypatch.setattr(halting, "read_orders", lambda data, *rest: read(data if b"O1" in data else None, *rest))
    (folder / "a.csv").write_text(pick_list("O0", "A20,1"))
    (folder / "b.csv").write_text(pick_list("O1", "A20,1"))
    assert ["met a fault" in each.cause for each in Watch(folder, bench.store).look()] == [True]
    assert ordered(bench) == {"A20": 1}


def test_a_flood_of_refusals_in_one_file_is_summed_up(bench, folder):
    rows = "".join(f"N{number},A20,0\n" for number in range(MOST_REFUSALS_AT_ONCE + 7))
    (folder / "a.csv").write_text(pick_list("") + rows)
    assert Watch(folder, bench.store).look()[0].cause == "7 more of its orders were refused"
