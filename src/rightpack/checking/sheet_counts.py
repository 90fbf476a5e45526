"""What the camera's view of a blister says about its count."""

from rightpack.checking.steps import Sighting
from rightpack.domain.errors import InputError
from rightpack.domain.results import Pack
from rightpack.orders.model import Identity


def proven_units(sighting: Sighting) -> int | None:
    """The tablets of a cut piece that was confirmed and counted."""
    pack, identity = sighting.pack, sighting.identity
    if identity is None or pack.whole or not pack.units:
        return None
    return pack.units if pack.units <= (identity.level.units_per_pack or 0) else None


def require_room(pack: Pack, identity: Identity, units: int | None) -> None:
    """Refuses more units than a piece has room for. None stands for a whole sheet."""
    was_measured_as_it = bool(pack.candidates) and pack.candidates[0].product_id == identity.product_id
    units = units or identity.level.units_per_pack
    if was_measured_as_it and pack.most_units and units and units > pack.most_units:
        raise InputError(
            f"the piece in the picture has room for {pack.most_units}, and not for {units}: "
            "count it again, and show each further piece by itself"
        )


def why_uncounted(pack: Pack) -> str:
    if pack.stacked:
        return "only the top sheet was seen: say how many there are, or take the band off and spread them"
    return "the sheet was not seen to be whole: count its units"
