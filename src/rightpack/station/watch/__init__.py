"""Following a camera, and reporting each pack once."""

from rightpack.station.watch.watcher import Watcher

__all__ = ["Watcher"]
