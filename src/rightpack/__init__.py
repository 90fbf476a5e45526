"""Check medicine cartons, blister packs and bottles by camera, and never confirm a look-alike."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from rightpack.domain.errors import InputError, RightpackError, StoreError
from rightpack.domain.people import Person, Role

if TYPE_CHECKING:
    from rightpack.domain.catalogue import Area, AreaRole, Fact, Kind, Reference, Standing
    from rightpack.domain.results import Pack, Recognition, Verdict
    from rightpack.station.station import Station

__all__ = [
    "Area",
    "AreaRole",
    "Fact",
    "InputError",
    "Kind",
    "Pack",
    "Person",
    "Recognition",
    "Reference",
    "RightpackError",
    "Role",
    "Standing",
    "Station",
    "StoreError",
    "Verdict",
]

# Loaded on first use, so that a command pays only for the libraries that it needs.
_HOMES = {
    **dict.fromkeys(("Area", "AreaRole", "Fact", "Kind", "Reference", "Standing"), "domain.catalogue"),
    **dict.fromkeys(("Pack", "Recognition", "Verdict"), "domain.results"),
    "Station": "station.station",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'rightpack' has no attribute {name!r}")
    return getattr(import_module(f"rightpack.{_HOMES[name]}"), name)
