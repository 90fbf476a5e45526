import pytest

from rightpack.camera import capture, health
from rightpack.station.watch import watcher as watch
from tests.camera.rig import ByColour, Events


@pytest.fixture
def start_watching():
    """Gives the watcher and its events, and stops it after the test."""
    watchers = []

    def start(source, recogniser=None, tally=None):
        events = Events()
        watchers.append(watch.Watcher(source, recogniser or ByColour(), events.append, tally))
        watchers[-1].start()
        return watchers[-1], events

    yield start
    for watcher in watchers:
        watcher.stop()


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(health, "FROZEN_AFTER_S", 0.6)
    monkeypatch.setattr(watch, "LOST_AFTER_S", 0.6)
    monkeypatch.setattr(capture, "READ_TIMEOUT_MS", 800)
    monkeypatch.setattr(capture, "RETRY_S", 0.05)
