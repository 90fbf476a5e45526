"""A catalogue that a test changes in an instant, in place of the store's."""

from dataclasses import replace

from rightpack.orders.products import Products
from rightpack.station.checks.ledger import Ledger
from tests.orders.bench import STOCK


class Shelf:
    def __init__(self, monkeypatch):
        self._references, self._products = dict(STOCK), Products(STOCK.values())
        monkeypatch.setattr(Ledger, "products", lambda *_: self._products)
        monkeypatch.setattr("tests.orders.bench.STOCK", self._references)  # so that codes are judged by it

    def change(self, name, **changes):
        self.add(name, replace(self._references[name], **changes))

    def add(self, name, reference):
        self._references[name] = reference
        self._products = self._products.updated([reference])
