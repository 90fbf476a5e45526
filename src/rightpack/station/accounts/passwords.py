"""Passwords, hashed with Argon2id."""

import secrets
import threading
import unicodedata
from functools import cache

from argon2 import PasswordHasher
from argon2.exceptions import InvalidHashError, VerificationError

from rightpack.domain.errors import InputError

SHORTEST_PASSWORD = 10
LONGEST_PASSWORD = 200

_hasher = PasswordHasher()
_turns = threading.Semaphore(2)  # each hash takes 64 MB


def hash_password(password: str) -> str:
    if not SHORTEST_PASSWORD <= len(password) <= LONGEST_PASSWORD:
        raise InputError(f"a password has {SHORTEST_PASSWORD} to {LONGEST_PASSWORD} characters")
    with _turns:
        return _hasher.hash(_as_bytes(password))


def password_fits(password: str, password_hash: str | None) -> bool:
    """Whether it is right. It takes as long without a hash, so that the time does not tell which names exist."""
    try:
        with _turns:
            return _hasher.verify(password_hash or _decoy_hash(), _as_bytes(password))
    except (VerificationError, InvalidHashError):
        return False


def _as_bytes(password: str) -> bytes:
    """The normalised password, as keyboards differ in how they compose the same letter."""
    return unicodedata.normalize("NFKC", password).encode(errors="surrogatepass")


@cache
def _decoy_hash() -> str:
    return _hasher.hash(secrets.token_bytes(32))
