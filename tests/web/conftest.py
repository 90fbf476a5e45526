import math

import pytest
from argon2 import PasswordHasher
from starlette.testclient import TestClient

from rightpack import Role
from rightpack.station.accounts import passwords
from rightpack.station.watch import watcher
from rightpack.web.app import create_app
from tests.empty_stores import empty_store
from tests.web.rig import LOCAL, add_staff, services_for, stocked_station


@pytest.fixture(autouse=True)
def quick_hashes(monkeypatch):
    monkeypatch.setattr(passwords, "_hasher", PasswordHasher(time_cost=1, memory_cost=8, parallelism=1))


@pytest.fixture(autouse=True)
def patient_with_the_camera(monkeypatch):
    """A machine that stalls is not taken for a lost camera. A test says when silence counts: `rig.heed_silence`."""
    monkeypatch.setattr(watcher, "LOST_AFTER_S", math.inf)
    monkeypatch.setattr(watcher, "BEHIND_AFTER_S", math.inf)


@pytest.fixture
def station(tmp_path):
    with empty_store(tmp_path / "store") as store:
        yield stocked_station(store)


@pytest.fixture
def services(station):
    return services_for(station)


@pytest.fixture
def client(services):
    with TestClient(create_app(services), base_url="http://127.0.0.1") as opened:
        yield opened


@pytest.fixture
def as_role(services):
    """Makes an account for each role, and gives the headers that act as it."""
    add_staff(services)
    secrets = {role.value: services.accounts.issue_token(role, "test", LOCAL).secret for role in Role}
    return {role: {"Authorization": f"Bearer {secret}"} for role, secret in secrets.items()}
