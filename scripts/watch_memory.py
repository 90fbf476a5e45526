"""Does memory stay flat while 5,000 packs ride past? Uses the tests' small frames and cheap recogniser. Linux only.

python -m scripts.watch_memory [STORE]    with a store, every pack is also recorded in it
"""

import resource
import sys
from pathlib import Path

from rightpack.station.accounts.people import local_person
from rightpack.station.checks import Checks
from rightpack.station.watch import Watcher
from rightpack.station.watch_events import PackSeen
from rightpack.station.watch_order import CheckTally
from rightpack.store.store import Store
from tests.camera.rig import Box, ByColour, Film, belt

PACKS = 5000
boxes = [Box(("stranger", "like A", "dazzled A")[place % 3], y=50 + place % 90) for place in range(PACKS)]
seen = 0


def on_event(event):
    global seen
    if isinstance(event, PackSeen):
        seen += 1
        if seen % 500 == 0:
            resident_pages = int(Path("/proc/self/statm").read_text().split()[1])
            print(f"{seen:>5} packs  {resident_pages * resource.getpagesize() / 1e6:.1f} MB", flush=True)


tally = CheckTally(Checks(Store(sys.argv[1], create=True)), None, local_person()) if sys.argv[1:] else None
watcher = Watcher(Film(belt(boxes, step=30, spacing=120)), ByColour(), on_event, tally)
watcher.start()
watcher.wait()
print(f"{seen} of {PACKS} packs were reported")
