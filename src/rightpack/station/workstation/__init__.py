"""A station at work: the order that it is checking, who attends it, and its camera."""

from rightpack.station.workstation.attendance import NOBODY
from rightpack.station.workstation.workstation import Changed, Recognised, Workstation, WorkstationEvent

__all__ = ["NOBODY", "Changed", "Recognised", "Workstation", "WorkstationEvent"]
