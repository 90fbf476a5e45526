"""The steps of checks. They are read from the audit chain itself, so a check cannot differ from its record."""

import threading
from collections import OrderedDict, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from typing import Annotated, Any, get_args

import sqlalchemy as sa
from pydantic import Field, TypeAdapter, ValidationError

from rightpack.checking.check import Check, replay
from rightpack.checking.steps import Action, Step
from rightpack.domain.errors import ConflictError, StoreError
from rightpack.domain.people import Role
from rightpack.domain.quoted_words import masked
from rightpack.domain.results import Verdict
from rightpack.store.record.masking import masked_details
from rightpack.store.tables.orders import request_keys, verdicts
from rightpack.store.tables.record import audit_entries, audit_subjects

STEP_ACTIONS = tuple(action.__dataclass_fields__["kind"].default for action in get_args(Action))
_CHECKS_KEPT = 8
_STEPS = (
    sa.select(*audit_entries.c["sequence", "at", "actor", "role", "reason", "details", "hash"])
    .join(audit_subjects)
    .where(audit_subjects.c.kind == "order", audit_entries.c.action.in_(STEP_ACTIONS))
    .order_by(audit_subjects.c.value, audit_subjects.c.sequence)
)


@dataclass(frozen=True, slots=True)
class _Replayed:
    check: Check
    last_sequence: int = 0
    last_hash: str = ""


class CheckCache:
    """Remembers the last few checks, so that each step of a long one reads only what is new."""

    def __init__(self) -> None:
        self._kept: OrderedDict[str, _Replayed] = OrderedDict()
        self._lock = threading.Lock()

    def load(self, connection: sa.Connection, order_id: str) -> Check:
        """The order's check.

        Call it before the transaction appends anything: what it reads is remembered as committed.
        """
        with self._lock:
            known = self._kept.pop(order_id, None)
        rows = _step_rows(connection, order_id, known.last_sequence if known else 0)
        if known and rows and rows[0].hash == known.last_hash:
            check, new = known.check, rows[1:]
        else:  # not seen before, or seen in a later snapshot or before a restore
            check, new = Check(), _step_rows(connection, order_id, 0) if known else rows
        check = _replayed(new, check)
        if last := (new or rows)[-1:]:
            with self._lock:
                self._kept[order_id] = _Replayed(check, last[0].sequence, last[0].hash)
                if len(self._kept) > _CHECKS_KEPT:
                    self._kept.popitem(last=False)
        return check


def load_checks(connection: sa.Connection, order_ids: Sequence[str]) -> dict[str, Check]:
    """The checks of up to a few hundred orders, by order id."""
    rows = defaultdict(list)
    of_these = _STEPS.add_columns(audit_subjects.c.value).where(audit_subjects.c.value.in_(order_ids))
    for row in connection.execute(of_these).all():
        rows[row[-1]].append(row)
    return {order_id: _replayed(rows[order_id], Check()) for order_id in order_ids}


def _replayed(rows: Sequence[Any], check: Check) -> Check:
    steps = [
        Step(number, at, actor, masked(reason), read_action(details), _role(role))
        for number, (_, at, actor, role, reason, details, *_) in enumerate(rows, start=len(check.steps) + 1)
    ]
    try:
        return replay(steps, check) if steps else check
    except KeyError:
        raise _damaged() from None


def _step_rows(connection: sa.Connection, order_id: str, first_sequence: int) -> Sequence[Any]:
    about = audit_subjects.c
    return connection.execute(_STEPS.where(about.value == order_id, about.sequence >= first_sequence)).all()


def read_action(details: str) -> Action:
    try:
        return _action_reader().validate_json(masked_details(details))
    except ValidationError:
        raise _damaged() from None


def _role(text: str) -> Role:
    try:
        return Role(text)
    except ValueError:
        raise _damaged() from None


def _damaged() -> StoreError:
    return StoreError("a step of this check was edited or removed: run rightpack audit verify")


def earlier_action(connection: sa.Connection, key: str, request_sha256: str) -> Action | None:
    """What the request with this idempotency key did, if it has been here before."""
    joined = request_keys.join(audit_entries, audit_entries.c.sequence == request_keys.c.sequence)
    query = sa.select(request_keys.c.request_sha256, audit_entries.c.details).select_from(joined)
    row = connection.execute(query.where(request_keys.c.key == key)).first()
    if row and row.request_sha256 != request_sha256:
        raise ConflictError(f"the idempotency key {key} was already used for another request")
    return read_action(row.details) if row else None


def save_key(connection: sa.Connection, key: str, request_sha256: str, sequence: int) -> None:
    connection.execute(request_keys.insert(), {"key": key, "request_sha256": request_sha256, "sequence": sequence})


def save_verdict(
    connection: sa.Connection, sequence: int, place: int, at: datetime, verdict: Verdict, cause: str | None
) -> None:
    row = {"sequence": sequence, "place": place, "at": at, "verdict": verdict, "cause": cause}
    connection.execute(verdicts.insert(), row)


def count_verdicts(connection: sa.Connection, since: datetime, until: datetime) -> list[tuple[Verdict, str, int]]:
    """Verdict, cause and number of packs, most frequent first."""
    query = (
        sa.select(verdicts.c.verdict, verdicts.c.cause, sa.func.count())
        .where(verdicts.c.at >= since, verdicts.c.at < until)
        .group_by(verdicts.c.verdict, verdicts.c.cause)
        .order_by(sa.func.count().desc(), verdicts.c.cause)
    )
    return [(Verdict(verdict), cause or "", packs) for verdict, cause, packs in connection.execute(query)]


@cache
def _action_reader() -> TypeAdapter[Action]:
    return TypeAdapter(Annotated[Action, Field(discriminator="kind")])
