"""The cameras that this program has watching orders, and the watches of others that never ended."""

from rightpack.checking.sightings import unseen
from rightpack.checking.steps import Origin
from rightpack.domain.people import Person
from rightpack.station.checks.ledger import Attempt, Ledger
from rightpack.store.orders import watches
from rightpack.store.record import audit

_BROKEN = "an earlier watch of this order was cut off, or goes on at another station"


class Watches:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self._store = ledger, ledger.store
        self._own: set[tuple[str, str]] = set()  # order and run

    def is_on(self, order_id: str | None, run: str | None) -> bool:
        return (order_id, run) in self._own

    def begin(self, order_id: str, run: str, person: Person) -> None:
        """Notes that a run watches the order.

        Unless `end` follows, the next station to take it up asks for a recount.
        """
        order, check, _ = self._ledger.read(order_id)
        if not check.finish_step(order.version):
            self.note_broken(order_id, person)
            self._own.add((order_id, run))
            with self._store.write() as connection:
                watches.note_run(connection, order.order_id, run)

    def end(self, order_id: str, run: str) -> None:
        with self._store.write() as connection:
            watches.forget_runs(connection, self._ledger.load(connection, order_id)[0].order_id, [run])
        self._own.discard((order_id, run))

    def note_diverted(self, order_id: str, reason: str, person: Person) -> None:
        """A gate threw off a pack that no camera saw. It goes on record, and is no part of the check."""
        with self._store.write() as connection:
            order_id = self._ledger.load(connection, order_id)[0].order_id
            audit.append(connection, audit.Event("diverted_unseen", person, reason, order_id))

    def note_broken(self, order_id: str, person: Person) -> None:
        """Asks for a recount if another program began to watch this order, and has not ended."""
        own_runs = {run for _, run in self._own.copy()}
        with self._store.read() as connection:
            order_id = self._ledger.load(connection, order_id)[0].order_id
            runs = watches.runs_of(connection, order_id)
        # One of its own may begin or end while the store is read.
        if runs := runs - own_runs - {run for _, run in self._own.copy()}:
            self._ledger.record(Attempt(order_id, person), lambda rules: rules.scan(Origin.GAP, (unseen(_BROKEN),)))
            with self._store.write() as connection:
                watches.forget_runs(connection, order_id, runs)
