import pytest

from rightpack.station.intake.arrivals import Arrival, Arrivals
from rightpack.store.orders.refusals import Channel
from rightpack.store.upkeep.table_faults import table_faults
from tests.orders.bench import OPERATOR, PHARMACIST, Bench, enrol, gs1
from tests.orders.messages import rde

EDITS = {
    "DELETE FROM serial_uses WHERE order_id = 'H1'": "of order H1 was freed",
    "UPDATE serial_uses SET units = 1 WHERE order_id = 'H1'": "of order H1 was freed",
    "UPDATE serial_uses SET direction = 'in' WHERE order_id = 'H1'": "order H1 holds the serial",
    "INSERT INTO serial_uses VALUES ('X/1', 'O2', 'out', NULL)": "order O2 holds the serial X/1",
    "DELETE FROM order_requests WHERE number = 'H1'": "request number H1 was deleted",
    "UPDATE order_requests SET order_id = 'O2' WHERE number = 'H1'": "request number H1 differs",
    "INSERT INTO order_requests VALUES ('H9', 'O2')": "request number H9 has no entry",
    "UPDATE intake_refusals SET is_open = false": "differs from its latest entry",
    "DELETE FROM traced_lots WHERE order_id = 'O1'": "trace has other packs for order O1",
    "UPDATE traced_lots SET reading = 'L2||' WHERE order_id = 'H1'": "trace has other packs for order H1",
    "UPDATE traced_checks SET finished = false WHERE order_id = 'H1'": "trace has other packs for order H1",
}


class UndoError(Exception):
    pass


def a_days_work(store):
    """A delivery, the same again, a split pack, an owing, a pack that waits for its serial, and a return."""
    enrol(store)
    bench, serialised = Bench(store), gs1(serial="1")
    for number, reason in (("D1", None), ("D2", "it came before")):
        bench.delivery("A20,1,", order_id=number)
        bench.type(serialised, number)
        bench.checks.finish(number, PHARMACIST, short_reason=reason)
    bench.send(rde(orc="ORC|NW|H1|F1"))
    bench.type(serialised, "H1")
    bench.checks.count("H1", 1, 20, OPERATOR)
    bench.checks.finish("H1", PHARMACIST, short_reason="the rest is promised")
    for number, serial in (("O1", "2"), ("O2", "2")):
        bench.order("A20,1,", order_id=number)
        bench.type(gs1(serial=serial), number)
    bench.checks.finish("O1", OPERATOR)
    bench.checks.return_packs("O1", PHARMACIST, "not collected")
    Arrivals(store).take(Arrival(Channel.MLLP, "a ward", "1"), b"nothing")


def test_edits_of_serials_request_numbers_and_refusals_are_found(store):
    a_days_work(store)
    with store.read() as connection:
        assert table_faults(connection) == []
    for edit, fault in EDITS.items():
        with pytest.raises(UndoError), store.write() as connection:
            connection.exec_driver_sql(edit)
            assert [fault in found for found in table_faults(connection)] == [True], edit
            raise UndoError
