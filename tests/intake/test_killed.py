import random
import subprocess
import sys
import time

import pytest

from rightpack.checking.view import State
from rightpack.station.intake.arrivals import Arrivals
from rightpack.station.intake.inbox import QUIET_S, Inbox
from rightpack.station.intake.outbox import Outbox
from tests.intake.test_outbox import collect, finished

STATION = """
import sys
from pathlib import Path
from rightpack.station.intake import inbox
from rightpack.station.intake.intake import Intake, IntakeSettings
from rightpack.store.store import Store

inbox.QUIET_S = 0
with Intake(Store(sys.argv[1]), IntakeSettings(*map(Path, sys.argv[2:])), lambda _: print(flush=True)):
    sys.stdin.read()
"""


@pytest.mark.slow
def test_a_station_that_is_killed_at_work_loses_and_doubles_nothing(bench, folder, tmp_path):
    (outgoing := tmp_path / "out").mkdir()
    results, chance = [], random.Random(0)
    for turn in range(2):
        for number in range(8):
            (folder / f"{turn}-{number}.csv").write_text(f"product_id,quantity\nA40,{number or -turn}\n")
            finished(bench, f"F{turn}-{number}")
        command = [sys.executable, "-c", STATION, bench.store.label, folder, outgoing]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as station:
            assert station.stdout.readline()
            time.sleep(chance.uniform(0, 0.05))
            station.kill()
        results += collect(outgoing)

    inbox = Inbox(folder, Arrivals(bench.store))
    for now_s in (0, QUIET_S):
        inbox.look(now_s)
    Outbox(outgoing, bench.store).look()
    numbers = [result["order_id"] for result in results + collect(outgoing)]
    assert (len(numbers), len(set(numbers))) == (16, 16)
    assert len(bench.orders.list(State.OPEN)) == len(list((folder / "done").iterdir())) == 14
    assert len(Arrivals(bench.store).refused()) == len(list((folder / "refused").glob("*.csv"))) == 2
