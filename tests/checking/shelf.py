"""A catalogue that a test changes in an instant, in place of the store's."""

from dataclasses import replace

from rightpack.station.checks import ledger
from tests.orders.bench import STOCK


class Shelf:
    def __init__(self, monkeypatch):
        self.references, self.revision = dict(STOCK), 1000
        monkeypatch.setattr(ledger, "read_references", lambda _: list(self.references.values()))
        monkeypatch.setattr(ledger, "read_revision", lambda _: self.revision)
        monkeypatch.setattr("tests.orders.bench.STOCK", self.references)  # so that codes are judged by it

    def change(self, name, **changes):
        self.references[name] = replace(self.references[name], **changes)
        self.revision += 1

    def add(self, name, reference):
        self.references[name] = reference
        self.revision += 1
