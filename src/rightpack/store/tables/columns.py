"""The column types that all tables use, and the metadata that lists the tables."""

from datetime import UTC, datetime

import sqlalchemy as sa

from rightpack.domain.errors import InputError

metadata = sa.MetaData(
    naming_convention={
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "fk": "fk_%(table_name)s_%(column_0_N_name)s",
        "pk": "pk_%(table_name)s",
    }
)


class PlainText(sa.TypeDecorator[str]):
    """Text that both databases can hold, so that a store can always move from one to the other."""

    impl = sa.Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: sa.Dialect) -> str | None:
        if value is None:
            return None
        if "\0" in value or value.encode(errors="replace").decode() != value:
            raise InputError(f"{value[:60]!a} holds a character that is not text")
        return str(value)


class UtcTime(sa.TypeDecorator[datetime]):
    """A moment, kept in UTC whatever the time zone of the station or the server."""

    impl = sa.DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)
