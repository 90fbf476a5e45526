"""Reading and writing accounts and their tokens."""

from dataclasses import asdict, dataclass
from datetime import datetime

import sqlalchemy as sa

from rightpack.domain.people import Role
from rightpack.store.engine.database import upsert
from rightpack.store.tables.accounts import accounts, tokens


@dataclass(frozen=True, slots=True)
class StoredAccount:
    key: str
    name: str
    role: Role
    password_hash: str | None
    active: bool


@dataclass(frozen=True, slots=True)
class Token:
    """An API token, without its secret."""

    id: str
    account: str
    label: str
    created_at: datetime


def any_account(connection: sa.Connection) -> bool:
    return connection.scalar(sa.select(accounts.c.key).limit(1)) is not None


def list_accounts(connection: sa.Connection) -> list[StoredAccount]:
    return _read(connection, sa.true())


def find_account(connection: sa.Connection, key: str) -> StoredAccount | None:
    return next(iter(_read(connection, accounts.c.key == key)), None)


def save_account(connection: sa.Connection, account: StoredAccount) -> None:
    upsert(connection, accounts, asdict(account))


def holder_of(connection: sa.Connection, sha256: str, now: datetime) -> StoredAccount | None:
    valid = tokens.c.expires_at.is_(None) | (tokens.c.expires_at > now)
    holder = sa.select(tokens.c.account_key).where(tokens.c.sha256 == sha256, valid)
    return next(iter(_read(connection, accounts.c.key.in_(holder))), None)


def save_token(
    connection: sa.Connection, sha256: str, key: str, label: str | None, now: datetime, expires_at: datetime | None
) -> str:
    """Returns its id. Sessions that have run out are cleared away."""
    connection.execute(tokens.delete().where(tokens.c.expires_at <= now))
    row = {"sha256": sha256, "account_key": key, "label": label, "created_at": now, "expires_at": expires_at}
    connection.execute(tokens.insert(), {"id": sha256[:12], **row})
    return sha256[:12]


def list_tokens(connection: sa.Connection) -> list[Token]:
    query = sa.select(tokens.c.id, accounts.c.name, tokens.c.label, tokens.c.created_at).join_from(tokens, accounts)
    rows = connection.execute(query.where(tokens.c.label.is_not(None)).order_by(tokens.c.created_at))
    return [Token(*row) for row in rows]


def delete_token(connection: sa.Connection, token_id: str) -> None:
    connection.execute(tokens.delete().filter_by(id=token_id))


def delete_session(connection: sa.Connection, sha256: str) -> None:
    connection.execute(tokens.delete().filter_by(sha256=sha256, label=None))


def delete_tokens_of(connection: sa.Connection, key: str) -> None:
    connection.execute(tokens.delete().filter_by(account_key=key))


def _read(connection: sa.Connection, condition: sa.ColumnElement[bool]) -> list[StoredAccount]:
    rows = connection.execute(sa.select(accounts).where(condition).order_by(accounts.c.key))
    return [StoredAccount(row.key, row.name, Role(row.role), row.password_hash, row.active) for row in rows]
