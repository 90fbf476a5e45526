"""Importing and closing recalls."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from rightpack.domain.errors import ConflictError
from rightpack.domain.people import Person, Role
from rightpack.files import read_file
from rightpack.orders.read import MAX_FILE_MB
from rightpack.orders.recall_list import Notice, read_recall_list
from rightpack.orders.recalls import ALL_LOTS, Recall, RecallState, lot_key
from rightpack.station.ledger import Ledger, lot_subjects, stated_reason
from rightpack.store import audit, recalls
from rightpack.store.store import Store

_NOTICES_PER_COMMIT = 100  # stations wait while a writer is at work


@dataclass(frozen=True, slots=True)
class PastCheck:
    """A check that still holds, or was finished with, packs of a recalled lot."""

    order_id: str
    product_id: str
    lot: str
    packs: int
    finished: bool
    last_step_at: datetime


@dataclass(frozen=True, slots=True)
class RecallImport:
    added: tuple[Recall, ...]
    known: int
    refused: tuple[str, ...]
    past_checks: tuple[PastCheck, ...]  # of every lot in the list, new or known


class Recalls:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._ledger = Ledger(store)

    def import_file(self, path: Path, person: Person) -> RecallImport:
        return self.import_bytes(read_file(path, MAX_FILE_MB), str(path), person)

    def import_bytes(self, data: bytes, name: str, person: Person) -> RecallImport:
        person.require(Role.PHARMACIST, "import recalls")
        notices, refused = read_recall_list(data, name, self._ledger.products())
        listed: dict[int, Recall] = {}
        added: list[Recall] = []
        for start in range(0, len(notices), _NOTICES_PER_COMMIT):
            for recall, is_new in self._add(notices[start : start + _NOTICES_PER_COMMIT], person):
                listed[recall.id] = recall
                added += [recall] * is_new
        past_checks = tuple(check for recall in listed.values() for check in self._past_checks(recall))
        return RecallImport(tuple(added), len(listed) - len(added), tuple(refused), past_checks)

    def past_checks(self, recall_id: int) -> tuple[PastCheck, ...]:
        with self._store.read() as connection:
            recall = recalls.load_recall(connection, recall_id)
        return tuple(self._past_checks(recall))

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

    def _past_checks(self, recall: Recall) -> Iterator[PastCheck]:
        lot = None if recall.lot == ALL_LOTS else lot_key(recall.lot)
        with self._store.read() as connection:
            entries = audit.search(connection, audit.Query(product_id=recall.product_id, lot=lot))
            for order_id in dict.fromkeys(entry.order_id for entry in entries if entry.order_id):
                tray = self._ledger.trays.load(connection, order_id)
                packs = sum(
                    recall.product_id in item.product_ids and (lot is None or lot in map(lot_key, item.lots))
                    for item in tray.present
                )
                if packs:
                    yield PastCheck(
                        order_id, recall.product_id, recall.lot, packs, tray.was_finished, tray.steps[-1].at
                    )

    def list(self) -> Sequence[Recall]:
        with self._store.read() as connection:
            return recalls.list_recalls(connection)


def _subject(recall: Recall | Notice) -> tuple[str, str]:
    return recall.product_id, ALL_LOTS if recall.lot == ALL_LOTS else lot_key(recall.lot)


def _event(recall: Recall, person: Person, reason: str) -> audit.Event:
    action = "recalled" if recall.open else f"recall_{recall.state}"
    lots = () if recall.lot == ALL_LOTS else lot_subjects([recall.lot])
    return audit.Event(action, person, reason, None, [recall.product_id], lots, details=recall)
