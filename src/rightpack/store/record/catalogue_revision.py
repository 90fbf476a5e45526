"""The number by which running stations notice that the catalogue has changed."""

import sqlalchemy as sa

from rightpack.store.tables.record import state


def next_revision(connection: sa.Connection) -> int:
    """Raises the catalogue's revision by one, and gives it. For use inside Database.write."""
    revision = int(connection.execute(sa.select(state.c.catalogue_revision)).scalar_one()) + 1
    connection.execute(state.update(), {"catalogue_revision": revision})
    return revision
