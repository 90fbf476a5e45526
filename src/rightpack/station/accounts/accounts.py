"""Who may use a station, and how they prove it. Accounts belong to the store, so all its stations share them."""

import hashlib
import secrets
import unicodedata
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING

from rightpack.domain.errors import ConflictError, InputError, NotFoundError
from rightpack.domain.people import Person, Role
from rightpack.station.accounts.passwords import hash_password, password_fits
from rightpack.store import accounts
from rightpack.store.accounts import StoredAccount, Token
from rightpack.store.record import audit
from rightpack.store.store import Store

if TYPE_CHECKING:
    from sqlalchemy import Connection

SESSION_LASTS = timedelta(hours=12)
LONGEST_NAME = 80


@dataclass(frozen=True, slots=True)
class Account:
    name: str
    role: Role
    active: bool
    has_password: bool


@dataclass(frozen=True, slots=True)
class IssuedToken:
    token: Token
    secret: str  # shown this once


def name_key(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


class Accounts:
    def __init__(self, store: Store) -> None:
        self._store = store

    def exist(self) -> bool:
        with self._store.database.connect() as connection:
            return accounts.any_account(connection)

    def all(self, by: Person) -> list[Account]:
        by.require(Role.ADMIN, "see the accounts")
        with self._store.read() as connection:
            return [_shown(each) for each in accounts.list_accounts(connection)]

    def add(self, name: str, role: Role, password: str | None, by: Person) -> Account:
        """Adds an account. One without a password is for a program, and works only through its tokens."""
        by.require(Role.ADMIN, "manage accounts")
        name = _tidied(name, "a name")
        if ":" in name:
            raise InputError("a name cannot hold a colon")
        account = StoredAccount(name_key(name), name, role, None if password is None else hash_password(password), True)
        with self._store.write() as connection:
            if taken := accounts.find_account(connection, account.key):
                raise ConflictError(f"there is already an account {taken.name}")
            what = f"added as {role}" + ("" if password else ", for tokens only")
            return _save(connection, account, "account_added", what, by)

    def change(self, name: str, by: Person, *, role: Role | None = None, active: bool | None = None) -> Account:
        """Changes an account's role, or whether it is active. Disabling it ends its sessions and revokes its tokens."""
        by.require(Role.ADMIN, "manage accounts")
        with self._store.write() as connection:
            before = _find(connection, name)
            account = replace(before, role=role or before.role, active=before.active if active is None else active)
            changes = []
            if account.role is not before.role:
                changes.append(f"role changed from {before.role} to {account.role}")
            if account.active != before.active:
                changes.append("enabled" if account.active else "disabled" + _end_access(connection, account))
            if not changes:
                return _shown(account)
            return _save(connection, account, "account_changed", ", ".join(changes), by)

    def set_password(self, name: str, password: str, by: Person) -> Account:
        """Ends the account's sessions and revokes its tokens: whoever knew the old password may have got one."""
        is_own = name_key(name) == name_key(by.name)
        if not is_own:
            by.require(Role.ADMIN, "set another's password")
        password_hash = hash_password(password)
        with self._store.write() as connection:
            account = replace(_find(connection, name), password_hash=password_hash)
            what = ("password changed" if is_own else "password reset") + _end_access(connection, account)
            return _save(connection, account, "password_set", what, by)

    def with_name(self, name: str) -> Person | None:
        """The person as their account stands now. This proves nothing of who is asking."""
        with self._store.database.connect() as connection:
            return _person(accounts.find_account(connection, name_key(name)))

    def with_password(self, name: str, password: str) -> Person | None:
        with self._store.database.connect() as connection:
            account = accounts.find_account(connection, name_key(name))
        return _person(account) if password_fits(password, account.password_hash if account else None) else None

    def with_secret(self, secret: str) -> Person | None:
        """Whose token or session this is."""
        with self._store.database.connect() as connection:
            return _person(accounts.holder_of(connection, _sha256(secret), datetime.now(UTC)))

    def open_session(self, person: Person) -> str:
        secret, now = secrets.token_urlsafe(32), datetime.now(UTC)
        with self._store.write() as connection:
            accounts.save_token(connection, _sha256(secret), name_key(person.name), None, now, now + SESSION_LASTS)
            audit.append(connection, audit.Event("logged_in", person))
        return secret

    def end_session(self, secret: str) -> None:
        with self._store.write() as connection:
            accounts.delete_session(connection, _sha256(secret))

    def tokens(self, by: Person) -> list[Token]:
        by.require(Role.ADMIN, "see the tokens")
        with self._store.read() as connection:
            return accounts.list_tokens(connection)

    def issue_token(self, name: str, label: str, by: Person) -> IssuedToken:
        """The token acts as that account, until it is revoked."""
        by.require(Role.ADMIN, "manage tokens")
        secret, now, label = "rightpack_" + secrets.token_urlsafe(32), datetime.now(UTC), _tidied(label, "a label")
        with self._store.write() as connection:
            account = _find(connection, name)
            if not account.active:
                raise ConflictError(f"the account {account.name} is disabled")
            token_id = accounts.save_token(connection, _sha256(secret), account.key, label, now, None)
            token = Token(token_id, account.name, label, now)
            audit.append(connection, audit.Event("token_issued", by, _about(token, "issued"), details=token))
        return IssuedToken(token, secret)

    def revoke_token(self, token_id: str, by: Person) -> None:
        by.require(Role.ADMIN, "manage tokens")
        with self._store.write() as connection:
            token = next((each for each in accounts.list_tokens(connection) if each.id == token_id), None)
            if token is None:
                raise NotFoundError(f"there is no token {token_id}")
            accounts.delete_token(connection, token_id)
            audit.append(connection, audit.Event("token_revoked", by, _about(token, "revoked"), details=token))


def _about(token: Token, what: str) -> str:
    return f'{token.account}: token {token.id} ("{token.label}") {what}'


def _end_access(connection: "Connection", account: StoredAccount) -> str:
    """Ends its sessions and revokes its tokens. Gives the words that tell the record which tokens those were."""
    revoked = [each.id for each in accounts.list_tokens(connection) if each.account == account.name]
    accounts.delete_tokens_of(connection, account.key)
    return f"; tokens revoked: {', '.join(revoked)}" if revoked else ""


def _save(connection: "Connection", account: StoredAccount, action: str, what: str, by: Person) -> Account:
    accounts.save_account(connection, account)
    if not any(
        each.role is Role.ADMIN and each.active and each.password_hash for each in accounts.list_accounts(connection)
    ):
        raise ConflictError("that would leave no admin who can log in: add an admin with a password first")
    audit.append(connection, audit.Event(action, by, f"{account.name}: {what}", details=_shown(account)))
    return _shown(account)


def _find(connection: "Connection", name: str) -> StoredAccount:
    account = accounts.find_account(connection, name_key(name))
    if account is None:
        raise NotFoundError(f"there is no account {name}")
    return account


def _tidied(text: str, what: str) -> str:
    text = " ".join(text.split())
    if not (0 < len(text) <= LONGEST_NAME and text.isprintable()):
        raise InputError(f"{what} has 1 to {LONGEST_NAME} printable characters")
    return text


def _shown(account: StoredAccount) -> Account:
    return Account(account.name, account.role, account.active, account.password_hash is not None)


def _person(account: StoredAccount | None) -> Person | None:
    return Person(account.name, account.role) if account and account.active else None


def _sha256(secret: str) -> str:
    """The hash under which a secret is stored. A random secret of 256 bits needs no slow hash."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
