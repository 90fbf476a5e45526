"""A store from before serials were marked gets the marks that its checks would have left."""

from importlib import import_module

import sqlalchemy as sa
from alembic.migration import MigrationContext
from alembic.operations import Operations

from rightpack.store.tables.orders import serial_marks
from rightpack.store.upkeep.table_faults import table_faults
from tests.orders.bench import OPERATOR, PHARMACIST, Bench, enrol, gs1


def test_the_migration_finds_them_in_the_record(store):
    enrol(store)
    bench = Bench(store)
    bench.delivery("A20,4,")
    for serial in ("e1", "B2", "C3", "D4"):
        bench.type(gs1(serial=serial), "D1")
    bench.checks.mark_damaged("D1", 4, OPERATOR, "wet")
    bench.checks.undo("D1", PHARMACIST, "it is dry")
    bench.checks.mark_damaged("D1", 1, OPERATOR, "wet")
    bench.checks.take_out("D1", 2, OPERATOR, "refused")
    bench.checks.finish("D1", OPERATOR, short_reason="signed")
    bench.checks.return_packs("D1", PHARMACIST, "not wanted", [3])
    with store.write() as connection:
        left = set(connection.execute(sa.select(serial_marks)))
        connection.execute(serial_marks.delete())
        assert "no longer marked as damaged" in table_faults(connection)[0]
        serial_marks.drop(connection)
        with Operations.context(MigrationContext.configure(connection)):
            import_module("rightpack.store.migrations.versions.0014_serial_marks").upgrade()
        assert set(connection.execute(sa.select(serial_marks))) == left and len(left) == 3
