import pytest

from rightpack import Station
from rightpack.station.accounts.people import local_person
from rightpack.station.checks import Checks
from rightpack.station.orders import Orders
from rightpack.station.watch import Watcher
from rightpack.station.watch_order import CheckTally
from tests.camera.rig import ByColour, Enrolled, Events
from tests.catalogues import add_product
from tests.empty_stores import empty_store


@pytest.fixture
def start_watching():
    """Gives the watcher and its events, and stops it after the test."""
    watchers = []

    def start(source, recogniser=None, tally=None):
        events = Events()
        watchers.append(Watcher(source, recogniser or ByColour(), events.append, tally))
        watchers[-1].start()
        return watchers[-1], events

    yield start
    for watcher in watchers:
        watcher.stop()


@pytest.fixture
def pharmacy(tmp_path, monkeypatch):
    """A store with the products A, B and C, in the current folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Station, "recogniser", property(lambda self: Enrolled(self.store.catalogue)))
    (tmp_path / "order.csv").write_text("order_id,product_id,quantity\n7,A,2\n7,B,1\n")
    with empty_store("rightpack-store") as store:
        for product_id in "ABC":
            add_product(store, product_id, f"[bold]Drug {product_id}")
        yield store


@pytest.fixture
def ordered(pharmacy):
    """`ordered(A=2)` gives the tally of a new order for those packs."""

    def order(order_id="9", **quantities):
        rows = "".join(f"{order_id},{product_id},{quantity}\n" for product_id, quantity in quantities.items())
        Orders(pharmacy).import_bytes(f"order_id,product_id,quantity\n{rows}".encode(), "order.csv", local_person())
        return CheckTally(Checks(pharmacy), order_id, local_person())

    return order
