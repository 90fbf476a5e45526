"""Adding, finding and closing recalls."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from rightpack.domain.errors import ConflictError, NotFoundError
from rightpack.domain.people import Person, Role
from rightpack.exchange.lists.recall_list import Notice, RecallList, read_recall_list
from rightpack.exchange.read import MAX_FILE_MB
from rightpack.files import read_file
from rightpack.orders.lot_lists import lots_in
from rightpack.orders.products import Products
from rightpack.orders.recalls import ALL_LOTS, Recall, RecallState, lot_key
from rightpack.station.checks.ledger import Ledger, lot_subjects, stated_reason
from rightpack.station.orders.trace import PastCheck, trace
from rightpack.store.engine.matching import folded
from rightpack.store.orders import recalls
from rightpack.store.record import audit
from rightpack.store.store import Store

if TYPE_CHECKING:
    from sqlalchemy import Connection

_NOTICES_PER_COMMIT = 100  # stations wait while a writer is at work


@dataclass(frozen=True, slots=True)
class RecallImport:
    added: tuple[Recall, ...]
    known: int
    refused: tuple[str, ...]
    past_checks: tuple[PastCheck, ...]  # of every lot in the list, new or known
    understood: tuple[Notice, ...]
    unread_columns: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class ListedRecall:
    id: int
    product_id: str
    name: str
    lot: str
    reason: str
    state: RecallState
    unclear: bool  # its lot may be a range, a list or a word, so every pack of its product is held back


class Recalls:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._ledger = Ledger(store)

    def import_file(self, path: Path, person: Person, *, exact: bool = False) -> RecallImport:
        return self.import_bytes(read_file(path, MAX_FILE_MB), str(path), person, exact=exact)

    def import_bytes(self, data: bytes, name: str, person: Person, *, exact: bool = False) -> RecallImport:
        """`exact` says that each entry is one lot as it is printed, however it looks."""
        person.require(Role.PHARMACIST, "import recalls")
        return self._import(read_recall_list(data, name, self._products(), exact), person, exact)

    def add(self, product_id: str, lots: str, person: Person, reason: str, *, exact: bool = False) -> RecallImport:
        """`lots` is written as in a list: with commas between them, or * for every lot."""
        person.require(Role.PHARMACIST, "add a recall")
        products, reason = self._products(), stated_reason(reason)
        if not products.references_of(product_id):
            raise NotFoundError(f"the catalogue has no product {product_id}")
        notices = [Notice(product_id, products.name(product_id), lot, reason) for lot in lots_in(lots.strip(), exact)]
        return self._import(RecallList(notices, [], []), person, exact)

    def search(self, text: str = "", state: RecallState | None = None) -> Sequence[ListedRecall]:
        """Those whose product, lot or reason holds the text. Unclear ones come first, and then the newest."""
        with self._store.read() as connection:
            stored, names = recalls.list_recalls(connection), recalls.product_names(connection)
            unclear = recalls.unclear_ids(connection, stored)
        listed = [
            ListedRecall(**asdict(recall), name=names.get(recall.product_id, ""), unclear=recall.id in unclear)
            for recall in stored
            if state in (None, recall.state)
        ]
        found = [each for each in listed if _mentions(each, text)]
        return sorted(found, key=lambda each: (not each.unclear, -each.id))

    def past_checks(self, recall_id: int) -> tuple[PastCheck, ...]:
        """While a recall's lot is unclear, every pack of its product is in doubt."""
        with self._store.read() as connection:
            recall = recalls.load_recall(connection, recall_id)
            is_unclear = bool(recalls.unclear_ids(connection, [recall]))
        if not is_unclear:
            return self._trace([recall])
        return tuple(
            replace(check, lot=recall.lot, packs=0, packs_in_doubt=check.packs)
            for check in self._trace([replace(recall, lot=ALL_LOTS)])
        )

    def confirm_lot(self, recall_id: int, person: Person) -> None:
        """Says that an unclear lot is one lot, just as it is printed on the pack."""
        person.require(Role.PHARMACIST, "confirm a recall's lot")
        with self._store.write() as connection:
            if not _confirm_lots(connection, [recalls.load_recall(connection, recall_id)], person):
                raise ConflictError(f"the lot of recall {recall_id} is not in question")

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

    def _products(self) -> Products:
        """Packs of a retired product may be with patients, or still on a shelf."""
        return Products(self._store.catalogue.references(), with_retired=True)

    def _trace(self, wanted: Iterable[Recall]) -> tuple[PastCheck, ...]:
        found = trace(self._ledger, wanted)
        return tuple(replace(check, last_step_at=check.last_step_at.astimezone()) for check in found)

    def _import(self, read: RecallList, person: Person, exact: bool) -> RecallImport:
        notices = read.notices
        listed: dict[int, Recall] = {}
        added: list[Recall] = []
        for start in range(0, len(notices), _NOTICES_PER_COMMIT):
            for recall, is_new in self._add(notices[start : start + _NOTICES_PER_COMMIT], person, exact):
                listed[recall.id] = recall
                added += [recall] * is_new
        past_checks = self._trace(listed.values())
        known, unread = len(listed) - len(added), tuple(read.unread_columns)
        return RecallImport(tuple(added), known, tuple(read.refused), past_checks, tuple(notices), unread)

    def _add(self, notices: Sequence[Notice], person: Person, exact: bool) -> Sequence[tuple[Recall, bool]]:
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
            if exact:
                _confirm_lots(connection, {recall for recall, _ in results}, person)
        return results

    def list(self) -> Sequence[Recall]:
        with self._store.read() as connection:
            return recalls.list_recalls(connection)


def _confirm_lots(connection: "Connection", stored: Collection[Recall], person: Person) -> int:
    """How many of them were unclear."""
    unclear = recalls.unclear_ids(connection, stored)
    for recall in sorted(stored, key=lambda each: each.id):
        if recall.id in unclear:
            audit.append(connection, replace(_event(recall, person, ""), action=recalls.LOT_CONFIRMED))
    return len(unclear)


def _mentions(recall: ListedRecall, text: str) -> bool:
    in_lot = any(map(str.isalnum, text)) and lot_key(text) in lot_key(recall.lot)
    return in_lot or any(
        folded(text) in folded(each) for each in (recall.product_id, recall.name, recall.lot, recall.reason)
    )


def _subject(recall: Recall | Notice) -> tuple[str, str]:
    return recall.product_id, ALL_LOTS if recall.lot == ALL_LOTS else lot_key(recall.lot)


def _event(recall: Recall, person: Person, reason: str) -> audit.Event:
    action = "recalled" if recall.open else f"recall_{recall.state}"
    lots = () if recall.lot == ALL_LOTS else lot_subjects([recall.lot])
    return audit.Event(action, person, reason, None, [recall.product_id], lots, details=recall)
