"""Importing and closing recalls."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from rightpack.domain.errors import ConflictError
from rightpack.domain.people import Person, Role
from rightpack.files import read_file
from rightpack.orders.products import Products
from rightpack.orders.read import MAX_FILE_MB
from rightpack.orders.recall_list import Notice, read_recall_list
from rightpack.orders.recalls import ALL_LOTS, Recall, RecallState, lot_key
from rightpack.station.checks.ledger import Ledger, lot_subjects, stated_reason
from rightpack.station.orders.trace import PastCheck, trace
from rightpack.store import audit, recalls
from rightpack.store.store import Store

_NOTICES_PER_COMMIT = 100  # stations wait while a writer is at work


@dataclass(frozen=True, slots=True)
class RecallImport:
    added: tuple[Recall, ...]
    known: int
    refused: tuple[str, ...]
    past_checks: tuple[PastCheck, ...]  # of every lot in the list, new or known
    understood: tuple[Notice, ...]
    unread_columns: tuple[str, ...]


class Recalls:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._ledger = Ledger(store)

    def import_file(self, path: Path, person: Person, *, exact: bool = False) -> RecallImport:
        return self.import_bytes(read_file(path, MAX_FILE_MB), str(path), person, exact=exact)

    def import_bytes(self, data: bytes, name: str, person: Person, *, exact: bool = False) -> RecallImport:
        """`exact` says that each entry is one lot as it is printed, however it looks."""
        person.require(Role.PHARMACIST, "import recalls")
        # Packs of a retired product may be with patients, or still on a shelf.
        read = read_recall_list(data, name, Products(self._store.catalogue.references(), with_retired=True), exact)
        notices = read.notices
        listed: dict[int, Recall] = {}
        added: list[Recall] = []
        for start in range(0, len(notices), _NOTICES_PER_COMMIT):
            for recall, is_new in self._add(notices[start : start + _NOTICES_PER_COMMIT], person):
                listed[recall.id] = recall
                added += [recall] * is_new
        past_checks = tuple(trace(self._ledger, listed.values()))
        known, unread = len(listed) - len(added), tuple(read.unread_columns)
        return RecallImport(tuple(added), known, tuple(read.refused), past_checks, tuple(notices), unread)

    def past_checks(self, recall_id: int) -> tuple[PastCheck, ...]:
        with self._store.read() as connection:
            recall = recalls.load_recall(connection, recall_id)
        return tuple(trace(self._ledger, [recall]))

    def close(self, recall_id: int, person: Person, reason: str, *, withdraw: bool = False) -> None:
        """A closed recall still bars its lot. One that is withdrawn, as a mistake, bars nothing."""
        person.require(Role.PHARMACIST, "close a recall")
        state, reason = RecallState.WITHDRAWN if withdraw else RecallState.CLOSED, stated_reason(reason)
        with self._store.write() as connection:
            recall = recalls.load_recall(connection, recall_id)
            if recall.state in (state, RecallState.WITHDRAWN):
                raise ConflictError(f"recall {recall_id} is already {recall.state}")
            recalls.save_recall(connection, replace(recall, state=state))
            audit.append(connection, _event(replace(recall, state=state), person, reason))

    def _add(self, notices: Sequence[Notice], person: Person) -> Sequence[tuple[Recall, bool]]:
        """Each notice's recall, and whether it is new."""
        results = []
        with self._store.write() as connection:
            stored = recalls.recalls_of(connection, {notice.product_id for notice in notices})
            known = {
                _subject(recall): recall
                for of_product in stored.values()
                for recall in of_product
                if recall.covers((recall.lot,))
            }
            for notice in notices:
                if is_new := _subject(notice) not in known:
                    recall = Recall(recalls.next_recall_id(connection), notice.product_id, notice.lot, notice.reason)
                    known[_subject(notice)] = recall
                    recalls.save_recall(connection, recall)
                    audit.append(connection, _event(recall, person, notice.reason))
                results.append((known[_subject(notice)], is_new))
        return results

    def list(self) -> Sequence[Recall]:
        with self._store.read() as connection:
            return recalls.list_recalls(connection)


def _subject(recall: Recall | Notice) -> tuple[str, str]:
    return recall.product_id, ALL_LOTS if recall.lot == ALL_LOTS else lot_key(recall.lot)


def _event(recall: Recall, person: Person, reason: str) -> audit.Event:
    action = "recalled" if recall.open else f"recall_{recall.state}"
    lots = () if recall.lot == ALL_LOTS else lot_subjects([recall.lot])
    return audit.Event(action, person, reason, None, [recall.product_id], lots, details=recall)
