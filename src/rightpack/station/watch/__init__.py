"""Following a camera, and reporting each pack once."""

from rightpack.station.watch.setup import WatchSetup
from rightpack.station.watch.watcher import Watcher

__all__ = ["WatchSetup", "Watcher"]
