"""Stores of released formats, made by scripts/freeze_format.py. If one fails to open, mend the code, never the file."""

import gzip
from pathlib import Path

import pytest

from rightpack import Area, AreaRole, Kind, Role
from rightpack.domain.catalogue import Calibration
from rightpack.station.accounts.accounts import Accounts
from rightpack.station.checks import Checks
from rightpack.station.intake.arrivals import Arrivals
from rightpack.station.orders import Orders
from rightpack.station.orders.recalls import Recalls
from rightpack.station.reports.check_report import html_report
from rightpack.station.reports.dispense import dispense_bundle
from rightpack.store.record import audit
from rightpack.store.search_tables import search_terms, serial_rows, term_rows
from rightpack.store.store import DATABASE_FILE, Store
from rightpack.store.upkeep.table_faults import table_faults
from rightpack.store.upkeep.transfer import restore
from rightpack.store.upkeep.verify import database_faults, verify_chain
from tests.catalogues import OUTLINE
from tests.scans import scan
from tests.stations import plain_station

FIXTURES = sorted(Path(__file__).with_name("formats").glob("*.db.gz"))


def test_the_first_format_is_kept():
    assert FIXTURES[0].name == "0003.db.gz"


@pytest.mark.parametrize("fixture", FIXTURES, ids=lambda file: file.name)
def test_it_opens_whole_and_work_goes_on(fixture, store_location, tmp_path):
    folder = tmp_path / "store"
    folder.mkdir()
    (folder / DATABASE_FILE).write_bytes(gzip.decompress(fixture.read_bytes()))
    if store_location != str(folder):
        restore(folder / DATABASE_FILE, store_location)

    with Store(store_location) as store:
        station, checks = plain_station(store), Checks(store)
        carton, bag, retired = store.catalogue.references()
        assert (carton.product_name, carton.gtin, carton.units_per_pack) == ("Alpha 20 mg 錠", "04006381333931", 30)
        assert (bag.product_id, bag.codes, retired.kind, retired.active) == ("007", ("BAG5",), Kind.BLISTER, False)
        assert (retired.in_error, retired.replaced, retired.retirement.by) == (False, False, "pharmacist")
        assert [each.vouched_by for each in carton.learnt_views] == ([] if fixture.name < "0016" else ["pharmacist"])
        survey = store.catalogue.survey(carton.id)
        assert survey.areas == store.catalogue.marks(carton.id) == (Area(OUTLINE, AreaRole.STRENGTH, "20 mg"),)
        assert (survey.marked_by, survey.size_mm, station.calibration) == (
            "pharmacist",
            (32, 24),
            Calibration(2, 64, 48),
        )
        if fixture == FIXTURES[0]:  # its survey holds no name, so judging it again leaves a doubt
            assert "cannot be located" in carton.problem
            (carton,) = station.approve("A", "read by eye")
        assert carton.problem is None
        assert station.identify(store.catalogue.photo(carton.photo_sha256)).packs[0].product_id == "A"

        assert {each.order_id: each.state for each in Orders(store).list()} == {"RX1": "finished", "O2": "open"}
        assert "MedicationDispense" in dispense_bundle(store, "RX1")
        assert "read by eye" in html_report(store, "O2")
        assert [(each.counted, each.taken_out) for each in checks.view("O2").packs] == [(True, False), (False, True)]
        assert (Orders(store).shelf_life_days(), [each.lot for each in Recalls(store).list()]) == (30, ["L9"])
        assert Accounts(store).with_password("admin", "a password for a test").role is Role.ADMIN
        assert [each.reference for each in Arrivals(store).refused()] == ([] if fixture.name < "0006" else ["M1"])

        station.enroll_photo("LATER", "Omega", None, codes=["SHELF-1"])
        assert [each.lot for each in Recalls(store).search("LATER")] == ([] if fixture.name < "0017" else ["L8"])

        assert scan(checks, "O2", carton, "S2").check.lines[0].confirmed == 2
        assert database_faults(store.database) == []
        with store.read() as connection:
            assert verify_chain(connection).faults == ()
            assert table_faults(connection) == []


@pytest.mark.parametrize("fixture", FIXTURES, ids=lambda file: file.name)
def test_its_search_terms_are_those_that_its_entries_would_get_today(fixture, tmp_path):
    (tmp_path / DATABASE_FILE).write_bytes(gzip.decompress(fixture.read_bytes()))
    with Store(tmp_path) as store, store.read() as connection:
        expected = {
            tuple(row.values())
            for entry in audit.search(connection, audit.EntryFilter())
            for serials in [[each["folded"] for each in serial_rows(entry.sequence, entry.details)]]
            for row in term_rows(entry.at, entry.actor, entry.subjects, serials)
        }
        assert set(map(tuple, connection.execute(search_terms.select()))) == expected
