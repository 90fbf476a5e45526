"""The secret that keys patients' fingerprints, so that nobody can find a patient by trying names against a backup."""

import os
from secrets import token_hex

import sqlalchemy as sa

from rightpack.store.engine.database import Database
from rightpack.store.tables.record import secrets

_NAME = "patient"
_STORED = sa.select(secrets.c.value).filter_by(name=_NAME)


def patient_secret(database: Database) -> str:
    """RIGHTPACK_PATIENT_SECRET, or else the store's own, which is made when it is first needed."""
    if given := os.environ.get("RIGHTPACK_PATIENT_SECRET"):
        return given
    with database.read() as connection:
        secret: str | None = connection.scalar(_STORED)
    if secret is None:
        with database.write() as connection:
            if (secret := connection.scalar(_STORED)) is None:  # another station may have been quicker
                connection.execute(secrets.insert(), {"name": _NAME, "value": (secret := token_hex(32))})
    return secret
