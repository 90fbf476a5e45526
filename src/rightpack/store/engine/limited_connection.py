"""A PostgreSQL connection that never waits without limit.

The kernel of a server that is frozen, paused or stuck on its disk still answers keepalives, so only the client can
set that limit.
"""

import time
from typing import Any, TypeVar

import psycopg
from psycopg.abc import PQGen

PING_WAIT_S = 3
T = TypeVar("T")


class LimitedConnection(psycopg.Connection[Any]):
    answer_wait_s: float = PING_WAIT_S  # whoever takes it from the pool allows more

    def wait(self, gen: PQGen[T], interval: float = 0.1, timeout: float | None = None) -> T:
        """Waits at most `answer_wait_s`, and then drops the connection. psycopg does all its waiting here."""
        limit_s, started_s = self.answer_wait_s, time.monotonic()
        try:
            return super().wait(gen, interval, limit_s)
        except psycopg.OperationalError:
            if time.monotonic() - started_s < limit_s:
                raise
            self.pgconn.finish()  # its late answer must not be taken for that of the next statement
            raise psycopg.OperationalError(f"the server has not answered for {limit_s:g} s") from None
