"""Saves a small store of the present format as a test fixture: python -m scripts.freeze_format

Run it once for each released format. tests/store/test_formats.py holds every later version to opening it whole.
"""

import gzip
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from rightpack import Area, AreaRole, Kind, Person, Role, Verdict
from rightpack.domain.catalogue import Calibration
from rightpack.station.accounts.accounts import Accounts
from rightpack.station.checks import Checks
from rightpack.station.intake.arrivals import Arrival, Arrivals
from rightpack.station.intake.outbox import Outbox
from rightpack.station.orders import Orders
from rightpack.station.orders.recalls import Recalls
from rightpack.store import schema
from rightpack.store.orders.refusals import Channel
from rightpack.store.record import learnt_views, photos
from rightpack.store.rigs.calibration import save_calibration
from rightpack.store.store import Store
from rightpack.store.upkeep.transfer import back_up
from tests.catalogues import OUTLINE, PHARMACIST, noise_photo, noise_picture
from tests.orders.messages import as_bytes, prescription
from tests.scans import GTIN, OPERATOR, open_order, scan
from tests.stations import plain_station

FORMATS = Path(__file__).parents[1] / "tests/store/formats"


def fill_catalogue(store):
    station = plain_station(store)
    with store.write() as connection:
        save_calibration(connection, "default", Calibration(2.0, 64, 48), PHARMACIST)
    carton = station.enroll_photo(
        "A", "Alpha 20 mg 錠", noise_photo(1).data, gtin=GTIN, units_per_pack=30, by=PHARMACIST
    )
    station.enroll_photo("007", "Saline", None, codes=["BAG5"], by=PHARMACIST)
    station.enroll_photo("OLD", "Beta 5 mg", noise_photo(2).data, kind=Kind.BLISTER, by=PHARMACIST)
    station.retire("OLD", "withdrawn", by=PHARMACIST)
    return station.mark(carton.id, [Area(OUTLINE, AreaRole.STRENGTH, "20 mg")], by=PHARMACIST)


def fill_checks(store, carton):
    orders, checks = Orders(store), Checks(store)
    orders.set_shelf_life_days(30, PHARMACIST)
    orders.import_bytes(as_bytes(prescription("RX1", "A")), "prescription.json", OPERATOR)
    (seen,) = scan(checks, "RX1", carton, "S1").packs
    checks.finish("RX1", OPERATOR)

    open_order(store, "O2", 3)
    doubtful = replace(seen.pack, verdict=Verdict.REVIEW, product_id=None, reason="glare covers the strength", codes=())
    resolved, _ = checks.add_photo("O2", noise_picture(3), OPERATOR, packs=[doubtful, doubtful]).packs
    checks.resolve("O2", 1, "A", PHARMACIST, "read by eye")
    checks.take_out("O2", 2, OPERATOR, "dented")
    checks.give_lot("O2", 1, "L2", OPERATOR)
    checks.count("O2", 1, 10, OPERATOR)
    checks.undo("O2", OPERATOR, "it is whole")
    Recalls(store).import_bytes(b"product_id,lot\nA,L9\nLATER,L8\n", "recalls.csv", PHARMACIST)
    with store.write() as connection:
        view = learnt_views.RecordedPack(
            order_id="O2", pack_number=1, photo_sha256=resolved.photo_sha256, outline=OUTLINE
        )
        learnt_views.add(connection, carton.id, view, "view", PHARMACIST, vouched=True)
        photos.erase(connection, seen.photo_sha256, PHARMACIST, "shows a label")


def fill_intake(store, folder):
    Arrivals(store).take(Arrival(Channel.MLLP, "HL7 from 127.0.0.1", "M1"), b"no order")
    Outbox(folder, store).look()


def fill_accounts(store):
    Accounts(store).add("admin", Role.ADMIN, "a password for a test", Person("admin", Role.ADMIN))


def main():
    fixture = FORMATS / f"{schema.known_formats()[-1]}.db.gz"
    if fixture.exists():
        sys.exit(f"{fixture} exists, and a released format's fixture must never change.")
    with tempfile.TemporaryDirectory() as folder, Store(folder, create=True) as store:
        fill_checks(store, fill_catalogue(store))
        fill_intake(store, Path(folder))
        fill_accounts(store)
        back_up(store, Path(folder, "backup"))
        fixture.write_bytes(gzip.compress(Path(folder, "backup").read_bytes()))
    print(fixture)


if __name__ == "__main__":
    main()
