"""Slows the guessing of passwords."""

import math
import threading
import time
from collections import OrderedDict
from collections.abc import Callable

from fastapi import HTTPException

FREE_TRIES = {"name": 5, "address": 20}  # many people may share an address
LONGEST_WAIT_S = 300
FORGOTTEN_AFTER_S = 3600
_MOST_KEPT = 50_000


class Throttle:
    """Slows failed log-ins. After the free tries, each failure doubles the wait for that name and that address."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._failures: OrderedDict[tuple[str, str], tuple[int, float]] = OrderedDict()  # how many, and the last
        self._lock = threading.Lock()

    def begin(self, name: str, address: str) -> None:
        """Counts a try as failed until it has succeeded, so that many at once gain nothing."""
        keys, now_s = [("name", name), ("address", address)], self._clock()
        with self._lock:
            while self._failures and (
                len(self._failures) > _MOST_KEPT or now_s - next(iter(self._failures.values()))[1] > FORGOTTEN_AFTER_S
            ):
                self._failures.popitem(last=False)
            wait_s = math.ceil(max(self._open_again_s(key) for key in keys) - now_s)
            if wait_s > 0:
                raise HTTPException(429, f"too many failed log-ins: wait {wait_s} s", {"Retry-After": str(wait_s)})
            for key in keys:
                self._failures[key] = self._failures.pop(key, (0, 0.0))[0] + 1, now_s

    def succeeded(self, name: str, address: str) -> None:
        """Clears the failures of this name and this address, so that a shift's typos do not add up."""
        with self._lock:
            self._failures.pop(("name", name), None)
            self._failures.pop(("address", address), None)

    def _open_again_s(self, key: tuple[str, str]) -> float:
        failures, last_s = self._failures.get(key, (0, 0.0))
        beyond = failures - FREE_TRIES[key[0]]
        return 0.0 if beyond < 0 else last_s + min(2.0 ** min(beyond + 1, 20), LONGEST_WAIT_S)
