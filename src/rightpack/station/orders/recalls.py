"""Adding, finding, settling and closing recalls."""

from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from rightpack.checking.batch import lots_meant
from rightpack.codes.parse import parse_scan
from rightpack.domain.errors import ConflictError, InputError, NotFoundError
from rightpack.domain.people import Person, Role
from rightpack.exchange.lists.recall_list import RecallList, RecallNotice, RefusedRow, read_recall_list
from rightpack.exchange.read import MAX_FILE_MB
from rightpack.files import read_file
from rightpack.orders.lot_lists import lots_in
from rightpack.orders.lot_proposals import proposed_lots
from rightpack.orders.products import Products
from rightpack.orders.recalls import ALL_LOTS, Recall, RecallState, lot_key, twin_shapes
from rightpack.orders.unlisted import as_references, enrolled_as
from rightpack.station.barring import bar, confirm_lots, hold, record_recall
from rightpack.station.catalogue.product_index import current_products
from rightpack.station.checks.ledger import stated_reason
from rightpack.station.checks.scanners import known_scanner
from rightpack.station.orders.trace import PastCheck, trace, unlisted_substitutes
from rightpack.store.engine.text_search import folded
from rightpack.store.orders import recall_rows, recalls
from rightpack.store.orders.recall_rows import KeptRow
from rightpack.store.store import Store

if TYPE_CHECKING:
    pass

_NOTICES_PER_COMMIT = 100  # stations wait while a writer is at work


@dataclass(frozen=True, slots=True)
class ListedRecall:
    id: int
    product_id: str
    name: str
    lot: str
    reason: str
    state: RecallState
    unclear: bool  # `lot` is a notice's words, so every pack of its product is held back
    proposed_lots: tuple[str, ...]  # what those words seem to name

    @staticmethod
    def of(recall: Recall, name: str, unclear: bool) -> "ListedRecall":
        proposed = tuple(proposed_lots(recall.lot)) if unclear else ()
        return ListedRecall(**asdict(recall), name=name, unclear=unclear, proposed_lots=proposed)


@dataclass(frozen=True, slots=True)
class RecallImport:
    added: tuple[Recall, ...]  # also those that were closed, and are now open again
    known: int
    refused: tuple[str, ...]
    past_checks: tuple[PastCheck, ...]  # of every lot in the list, new or known
    understood: tuple[RecallNotice, ...]
    unread_columns: tuple[str, ...]
    held: tuple[ListedRecall, ...] = ()  # for the products that refused rows name, until a pharmacist settles them


class Recalls:
    def __init__(self, store: Store) -> None:
        self._store = store

    def import_file(self, path: Path, person: Person, *, exact: bool = False) -> RecallImport:
        return self.import_bytes(read_file(path, MAX_FILE_MB), str(path), person, exact=exact)

    def import_bytes(self, data: bytes, name: str, person: Person, *, exact: bool = False) -> RecallImport:
        """Adds the recalls in a list. `exact` says that each entry is one lot as it is printed, however it looks."""
        person.require(Role.PHARMACIST, "import recalls")
        products, unlisted = self._products(), unlisted_substitutes(self._store)
        read = read_recall_list(data, name, _with_unlisted(products, unlisted), exact)
        result = self._import(read, person)
        self._keep(read, exact)
        now = self._products(), unlisted_substitutes(self._store)
        if now != (products, unlisted):  # a product that came meanwhile found no rows yet
            self._import(read := read_recall_list(data, name, _with_unlisted(*now), exact), person)
            self._keep(read, exact)
        return result

    def add(self, product_id: str, lots: str, person: Person, reason: str, *, exact: bool = False) -> RecallImport:
        """Recalls lots of one product. `lots` is written as in a list: with commas between them, or * for every lot."""
        person.require(Role.PHARMACIST, "add a recall")
        products = Products(self._store.catalogue.references_of(product_id), with_retired=True)
        reason = stated_reason(reason)
        if not products.references_of(product_id):
            raise NotFoundError(f"the catalogue has no product {product_id}")
        notices = [
            RecallNotice(product_id, products.name(product_id), lot, reason) for lot in lots_in(lots.strip(), exact)
        ]
        return self._import(RecallList(notices, [], []), person)

    def search(
        self, text: str = "", state: RecallState | None = None, scanner: str | None = None
    ) -> Sequence[ListedRecall]:
        """Those whose product, lot or reason holds the text, or that concern the pack whose scan it is.

        Unclear ones come first, and then the newest. `scanner` is the tested one that may have typed the text.
        """
        with self._store.read() as connection:
            stored, names = recalls.list_recalls(connection), recalls.product_names(connection)
            unclear = recalls.unclear_ids(connection, stored)
        scanned = self._of_scanned_pack(text, scanner, stored, unclear)
        found = [
            ListedRecall.of(recall, name, recall.id in unclear)
            for recall in stored
            for name in [names.get(recall.product_id, "")]
            if state in (None, recall.state) and (recall.id in scanned or _mentions(recall, name, text))
        ]
        return sorted(found, key=lambda each: (not each.unclear, -each.id))

    def get(self, recall_id: int) -> ListedRecall:
        with self._store.read() as connection:
            recall = recalls.load_recall(connection, recall_id)
            name = recalls.product_names(connection).get(recall.product_id, "")
            return ListedRecall.of(recall, name, bool(recalls.unclear_ids(connection, [recall])))

    def past_checks(self, recall_id: int) -> tuple[PastCheck, ...]:
        """The checks that held the recall's lot. While that is unclear, every pack of its product is in doubt."""
        listed = self.get(recall_id)
        recall = Recall(listed.id, listed.product_id, listed.lot)
        if not listed.unclear:
            return trace(self._store, [recall])
        return tuple(
            replace(check, lot=recall.short_lot, packs=0, packs_in_doubt=check.packs)
            for check in trace(self._store, [replace(recall, lot=ALL_LOTS)])
        )

    def settle(self, recall_id: int, person: Person, lots: str | None = None, *, exact: bool = False) -> RecallImport:
        """Replaces an unclear recall with one for each of these lots, or else for each lot that was proposed."""
        person.require(Role.PHARMACIST, "settle a recall")
        listed = self.get(recall_id)
        chosen = list(listed.proposed_lots) if lots is None else _typed_lots(lots, listed.proposed_lots, exact)
        notices = [RecallNotice(listed.product_id, listed.name, lot, listed.reason) for lot in chosen]
        with self._store.write() as connection:
            recall = recalls.load_recall(connection, recall_id)
            if not recalls.unclear_ids(connection, [recall]):
                raise ConflictError(f"the lots of recall {recall_id} are not in question")
            record_recall(
                connection, replace(recall, state=RecallState.WITHDRAWN), person, "it is replaced by its lots"
            )
            barred = bar(connection, notices, person)
        return self._result(RecallList(notices, [], []), barred)

    def confirm_lot(self, recall_id: int, person: Person) -> None:
        """Says that an unclear lot is one lot, just as it is printed on the pack."""
        person.require(Role.PHARMACIST, "confirm a recall's lot")
        with self._store.write() as connection:
            recall = recalls.load_recall(connection, recall_id)
            if not confirm_lots(connection, [recall], person):
                raise ConflictError(f"the lot of recall {recall_id} is not in question")
            if lots_in(recall.lot, exact=True) != [recall.lot]:
                raise ConflictError(f"recall {recall_id} does not name one lot: settle it, and give its lots")

    def close(self, recall_id: int, person: Person, reason: str, *, withdraw: bool = False) -> None:
        """A closed recall still bars what it names, even if that is every lot. One that is withdrawn bars nothing."""
        person.require(Role.PHARMACIST, "close a recall")
        state, reason = RecallState.WITHDRAWN if withdraw else RecallState.CLOSED, stated_reason(reason)
        with self._store.write() as connection:
            recall = recalls.load_recall(connection, recall_id)
            if recall.state in (state, RecallState.WITHDRAWN):
                raise ConflictError(f"recall {recall_id} is already {recall.state}")
            record_recall(connection, replace(recall, state=state), person, reason)

    def _products(self) -> Products:
        """The catalogue with its retired products, whose packs may be with patients or still on a shelf."""
        return current_products(self._store, with_retired=True)

    def _of_scanned_pack(
        self, text: str, scanner: str | None, stored: Iterable[Recall], unclear: Collection[int]
    ) -> set[int]:
        """The ids of the recalls that bar or may bar the pack. Without a sure lot, those are all of its product's."""
        with suppress(InputError):
            code = parse_scan(text, known_scanner(self._store, scanner))
            if not code.products and code.expiry:  # a second symbol, which gives only lot and expiry
                shapes = {each for lot in lots_meant(code) for each in twin_shapes(lot)}
                return {each.id for each in stored if twin_shapes(each.lot) & shapes}
            if any(number.scheme != "other" for number in code.products):
                product_ids = {each.product_id for each in self._products().numbered(code.products)}
                shapes = set() if code.problem else {each for lot in lots_meant(code) for each in twin_shapes(lot)}
                return {
                    each.id
                    for each in stored
                    if each.product_id in product_ids
                    and (not shapes or each.id in unclear or each.lot == ALL_LOTS or twin_shapes(each.lot) & shapes)
                }
        return set()

    def _import(self, read: RecallList, person: Person) -> RecallImport:
        barred: dict[Recall, bool] = {}
        for start in range(0, len(read.notices), _NOTICES_PER_COMMIT):
            with self._store.write() as connection:
                barred |= bar(connection, read.notices[start : start + _NOTICES_PER_COMMIT], person, barred)
        holds, held = (
            list(dict.fromkeys(each for row in read.refused for each in row.holds)),
            dict[RecallNotice, Recall](),
        )
        for start in range(0, len(holds), _NOTICES_PER_COMMIT):
            with self._store.write() as connection:
                held |= hold(connection, holds[start : start + _NOTICES_PER_COMMIT], person)
        listed = {recall.id: ListedRecall.of(recall, notice.name, True) for notice, recall in held.items()}
        refused = (_with_holds(row, held) for row in read.refused)
        return replace(self._result(read, barred), refused=tuple(refused), held=tuple(listed.values()))

    def _keep(self, read: RecallList, exact: bool) -> None:
        for start in range(0, len(read.rows), _NOTICES_PER_COMMIT):
            part = read.rows[start : start + _NOTICES_PER_COMMIT]
            rows = [(KeptRow(reading.row, exact, reading.product_ids), keys) for reading, keys in part if keys]
            with self._store.write() as connection:
                recall_rows.keep(connection, [row for row, _ in rows], {row.sha256: keys for row, keys in rows})

    def _result(self, read: RecallList, barred: dict[Recall, bool]) -> RecallImport:
        added = tuple(recall for recall, is_new in barred.items() if is_new)
        past_checks = trace(self._store, barred)
        unread = tuple(read.unread_columns)
        return RecallImport(added, len(barred) - len(added), (), past_checks, tuple(read.notices), unread)

    def list(self) -> Sequence[Recall]:
        with self._store.read() as connection:
            return recalls.list_recalls(connection)


def _with_unlisted(products: Products, unlisted_ids: Iterable[str]) -> Products:
    references = as_references(each for each in unlisted_ids if not enrolled_as(each, products))
    return products.updated(references) if references else products


def _typed_lots(text: str, proposed: Collection[str], exact: bool) -> list[str]:
    """The lots that a person typed. One that was proposed passes as it stands, and any other must surely be one lot."""
    lots = lots_in(text.strip(), exact=True)
    return [each for lot in lots for each in lots_in(lot, exact or lot in proposed)]


def _with_holds(row: RefusedRow, held: dict[RecallNotice, Recall]) -> str:
    if found := [f"{each.product_id} (recall {held[each].id})" for each in row.holds if each in held]:
        return f"{row.cause}. Held until a pharmacist settles it: {', '.join(found)}"
    return (
        f"{row.cause}. A pharmacist has settled it before" if row.holds else f"{row.cause}. Nothing of it is barred yet"
    )


def _mentions(recall: Recall, name: str, text: str) -> bool:
    in_lot = any(map(str.isalnum, text)) and lot_key(text) in lot_key(recall.lot)
    return in_lot or any(folded(text) in folded(each) for each in (recall.product_id, name, recall.lot, recall.reason))
