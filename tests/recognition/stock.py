"""What the shared catalogue holds. No look-alike of these is enrolled, unless it is listed here."""

from dataclasses import replace

from hypothesis import Phase, settings

from rightpack import simulator as sim
from rightpack.domain.catalogue import Kind
from rightpack.domain.results import Verdict


def _named(kind, *brands):
    """Invented names share syllables, and here only what is meant to be confusable may be."""
    designs = sim.invent(len(brands), seed=21, kind=kind)
    return [replace(design, brand=brand) for design, brand in zip(designs, brands, strict=True)]


_CARTONS = _named(
    Kind.CARTON, "Fenovand", "Tuvaska", "Lumokrex", "Galdemir", "Pryzafol", "Dobequen", "Hestigant", "Wixburl"
)
_BLISTERS = _named(Kind.BLISTER, "Coramund", "Belitrux", "Junozek")

TABLETS = replace(_CARTONS[0], strength="20 mg")
DECIMAL = replace(_CARTONS[1], strength="2.5 mg")
SLOW_RELEASE = replace(_CARTONS[2], strength="25 mg", suffix="XR")
CREAM = sim.as_cream(_CARTONS[3])
WEAKER = replace(_CARTONS[4], strength="50 mcg")
STRONGER = sim.look_alike(WEAKER)
CODED = replace(_CARTONS[5], strength="10 mg", symbol=sim.Symbol.DATAMATRIX)
STRIPED = replace(_CARTONS[6], strength="75 mg", symbol=sim.Symbol.EAN13)
SHEET = replace(_BLISTERS[0], strength="20 mg")
DECIMAL_SHEET = replace(_BLISTERS[1], strength="2.5 mg")
STOCK = (TABLETS, DECIMAL, SLOW_RELEASE, CREAM, WEAKER, STRONGER, CODED, STRIPED, SHEET, DECIMAL_SHEET)

STRANGER = _CARTONS[7]
STRANGE_SHEET = _BLISTERS[2]


def seeded(examples):
    # Shrinking would recognise hundreds of pictures, and an angle or a seed has no simpler form.
    return settings(max_examples=examples, derandomize=True, database=None, deadline=None, phases=[Phase.generate])


def only_pack(station, picture):
    packs = station.identify(picture).packs
    assert len(packs) == 1, [pack.reason for pack in packs]
    return packs[0]


def assert_confirmed(station, picture, design):
    pack = only_pack(station, picture)
    assert (pack.verdict, pack.product_id) == (Verdict.CONFIRMED, design.product_id), pack.reason
    return pack


def assert_referred(station, picture, design):
    """A person must look, and the design is the first candidate."""
    pack = only_pack(station, picture)
    assert (pack.verdict, pack.product_id) == (Verdict.REVIEW, None), pack.reason
    assert pack.candidates[0].product_id == design.product_id
    return pack


def confirmed_ids(station, picture):
    return sorted(pack.product_id for pack in station.identify(picture).packs if pack.verdict is Verdict.CONFIRMED)


def enrol(station, design, photo=None, **listed):
    photo = sim.reference_photo(design) if photo is None else photo
    return station.enroll_photo(design.product_id, design.name, photo, **listed)


def label(value):
    """A test's id."""
    return value.name if isinstance(value, sim.Design) else str(value)
