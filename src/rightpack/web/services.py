"""The parts that the routes work with."""

import threading
from collections.abc import Callable
from typing import Annotated, TypeVar

import anyio
from fastapi import Depends, HTTPException, Request

from rightpack.domain.errors import StoreError
from rightpack.domain.people import Person
from rightpack.orders.products import Products
from rightpack.station.accounts.accounts import Accounts
from rightpack.station.catalogue.list_upload import ListUploads
from rightpack.station.catalogue.lookalike_sheet import Confusable, confusables
from rightpack.station.checks.ledger import Ledger
from rightpack.station.intake.intake import Intake
from rightpack.station.orders import Orders
from rightpack.station.station import Station
from rightpack.station.workstation import Changed, Workstation
from rightpack.web.events import Broadcast
from rightpack.web.metrics import Metrics
from rightpack.web.settings import Settings
from rightpack.web.throttle import Throttle

MOST_WAITING = 16
_SLOW_JOBS_AT_ONCE = 2
T = TypeVar("T")


class Services:
    """The station's parts, shared by all requests. While there are no accounts, steps are recorded under `local`."""

    def __init__(self, workstation: Workstation, settings: Settings, local: Person) -> None:
        self.workstation, self.settings, self.local = workstation, settings, local
        self.station, self.store, self.checks = workstation.station, workstation.station.store, workstation.checks
        self.accounts, self.orders = Accounts(self.store), Orders(self.store)
        self.uploads = ListUploads(self.station)
        self.broadcast, self.metrics, self.throttle = Broadcast(), Metrics(), Throttle()
        self.intake = Intake(self.store, settings.intake, lambda order_id: self.broadcast.publish(Changed(order_id)))
        workstation.listen(self.broadcast.publish)
        workstation.listen(self.metrics.count)
        self._slow_jobs = anyio.CapacityLimiter(_SLOW_JOBS_AT_ONCE)
        self._slow_jobs_taken = 0
        self._lookalikes: tuple[int, list[Confusable]] | None = None
        self._comparing = threading.Lock()

    async def in_turn(self, job: Callable[[], T]) -> T:
        """Runs a slow job on threads of its own, so that other requests are answered however many photos wait."""
        if self._slow_jobs_taken >= _SLOW_JOBS_AT_ONCE + MOST_WAITING:
            raise HTTPException(429, f"{MOST_WAITING} photos are waiting already: try again", {"Retry-After": "1"})
        self._slow_jobs_taken += 1
        try:
            return await anyio.to_thread.run_sync(job, limiter=self._slow_jobs)
        finally:
            self._slow_jobs_taken -= 1

    def products(self) -> Products:
        return Ledger(self.store).products()

    def store_answers(self) -> bool:
        try:
            self.store.catalogue.revision()
        except StoreError:
            return False
        return True

    def lookalikes(self) -> list[Confusable]:
        with self._comparing:
            revision = self.store.catalogue.facts_revision()
            if self._lookalikes is None or self._lookalikes[0] != revision:
                # Comparing a large catalogue takes long, and the camera's recogniser must not wait for it.
                groups = Station(self.store, learn=False).recogniser.lookalikes()
                self._lookalikes = revision, confusables(self.store.catalogue, groups)
            return self._lookalikes[1]


async def _services(request: Request) -> Services:
    services: Services = request.app.state.services
    return services


Parts = Annotated[Services, Depends(_services)]
