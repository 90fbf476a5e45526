"""A folder that gets one file for each finish of a check, even if its reader removes the files at once.

A result is first written as a draft, out of the reader's sight. The store then chooses one draft for the finish, and
only that draft is renamed into the folder. A file can be renamed only once, whoever tries and however often.
"""

import re
import secrets
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from rightpack.files import flush_folder, write_durably
from rightpack.station.intake.result import ReturnJson, result_of
from rightpack.store.orders import outgoing
from rightpack.store.store import Store

FIRST_LOOK_BACK = timedelta(days=1)  # a store's whole history must not flood the first folder that it is given

_DRAFT = re.compile(
    r"(?P<name>\d{8}T\d{6}Z-(?P<sequence>\d{1,18})-.*\.json)(?P<returned>\.return)?\.[0-9a-f]{16}\.draft"
)
_RETURNS = "returns"  # a folder of their own, or a program that expects only finishes would act on one twice


class Outbox:
    def __init__(self, folder: Path, store: Store) -> None:
        self._folder, self._drafts, self._store = folder, folder / ".drafts", store
        self._looked_up_to = 0

    def look(self) -> None:
        """Writes every result that is due. One that fails is raised after the others, and tried again next time."""
        since = datetime.now(UTC) - FIRST_LOOK_BACK
        self._looked_up_to = outgoing.note_finishes(self._store.database, self._looked_up_to, since)
        self._drafts.mkdir(exist_ok=True)
        self._publish()
        with self._store.read() as connection:
            waiting = outgoing.waiting_finishes(connection)
        failures = []
        for sequence, order_id, at in waiting:
            try:
                result = result_of(self._store, order_id, at)
            except Exception as error:  # one damaged check must not hold back the results of all later ones
                self._store.catalogue.revision()  # but a lost store ends the round
                failures.append(error)
                continue
            name = f"{at:%Y%m%dT%H%M%SZ}-{sequence}-{_as_file_name(order_id)}.json"
            mark = ".return" if isinstance(result, ReturnJson) else ""
            self._offer(sequence, name + mark, result.model_dump_json(indent=2))
            self._publish()
        if failures:
            raise failures[0]

    def _offer(self, sequence: int, name: str, text: str) -> None:
        draft = self._drafts / f"{name}.{secrets.token_hex(8)}.draft"
        try:
            write_durably(draft, f"{text}\n".encode())
        except OSError:
            draft.unlink(missing_ok=True)  # a full disk would gather one at each try
            raise
        with self._store.write() as connection:
            outgoing.choose_draft(connection, sequence, draft.name)

    def _publish(self) -> None:
        """Moves the chosen drafts into the folder and removes the others, whichever station or crash left them."""
        drafts = filter(None, (_DRAFT.fullmatch(path.name) for path in self._drafts.iterdir()))
        for draft in sorted(drafts, key=lambda draft: int(draft["sequence"])):
            with self._store.read() as connection:
                chosen = outgoing.chosen_draft(connection, int(draft["sequence"]))
            folder = self._folder / _RETURNS if draft["returned"] else self._folder
            folder.mkdir(exist_ok=True)
            with suppress(FileNotFoundError):  # another station was quicker
                if chosen == draft.string:
                    (self._drafts / draft.string).rename(folder / draft["name"])
                    flush_folder(folder)
                elif chosen:
                    (self._drafts / draft.string).unlink()


def _as_file_name(order_id: str) -> str:
    return re.sub(r"[^A-Za-z0-9-]", "_", order_id)[:60]
