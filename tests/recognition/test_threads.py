"""Spare cores and callers on several threads change no verdict."""

import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from rightpack import simulator as sim
from rightpack.recognition import threads
from tests.recognition.stock import CODED, SHEET, STRANGER, STRONGER, TABLETS, WEAKER, confirmed_ids, enrol


@pytest.fixture
def two_cores(monkeypatch):
    monkeypatch.setattr(threads, "_cores", 2)


def test_a_tray_gets_the_same_verdicts_on_two_cores(stocked, monkeypatch):
    tray = sim.pile([TABLETS, sim.look_alike(TABLETS), WEAKER, STRONGER, CODED, SHEET])
    monkeypatch.setattr(threads, "_cores", 1)
    alone = stocked.identify(tray).packs
    monkeypatch.setattr(threads, "_cores", 2)
    assert stocked.identify(tray).packs == alone
    assert sum(pack.product_id is not None for pack in alone) == 5


def test_pictures_are_recognised_while_the_catalogue_changes(own_copy, two_cores):
    picture = sim.shoot(TABLETS)
    with ThreadPoolExecutor(3) as pool:
        answers = [pool.submit(confirmed_ids, own_copy, picture) for _ in range(9)]
        enrol(own_copy, STRANGER)
        assert confirmed_ids(own_copy, sim.shoot(STRANGER)) == [STRANGER.product_id]
    assert [each.result() for each in answers] == [[TABLETS.product_id]] * 9


def test_the_caller_does_an_errand_that_no_spare_core_has_begun(two_cores):
    release = threading.Event()
    blocking = [threads.Errand(release.wait) for _ in range(4)]
    assert threads.Errand(threading.current_thread).result is threading.current_thread()
    release.set()
    assert all(each.result for each in blocking)


def test_a_caller_that_waits_does_what_the_errand_hands_out(two_cores):
    """Every spare core is held, so nobody else could."""
    release, begun, helped = threading.Event(), threading.Event(), threading.Event()

    def hand_out():
        begun.set()
        part = threads.Errand(lambda: (helped.set(), threading.current_thread())[1])
        helped.wait()
        return part.result

    errand = threads.Errand(hand_out)
    blocking = [threads.Errand(release.wait) for _ in range(4)]
    begun.wait()
    assert threads.idle_cores() == 1
    assert errand.result is threading.current_thread()
    release.set()
    assert all(each.result for each in blocking)


def test_an_errands_fault_reaches_its_caller_and_one_that_was_put_off_is_still_done(two_cores):
    with pytest.raises(ZeroDivisionError):
        threads.on_all_cores(lambda each: 1 / each, [0, 1])
    errand = threads.Errand(lambda: 7)
    errand.put_off()
    assert errand.result == 7


def test_a_new_process_loads_models_without_telemetry_and_on_the_cores_that_it_may_use():
    script = """
import os, sys
os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
from rightpack.recognition.locate.items import WEIGHTS
from rightpack.recognition.model import Model
assert "onnxruntime" not in sys.modules
print(*Model(WEIGHTS)._sessions, os.environ["ORT_DISABLE_TELEMETRY"])
"""
    unset = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    assert subprocess.check_output([sys.executable, "-c", script], env=unset, text=True).split() == ["1", "1"]
