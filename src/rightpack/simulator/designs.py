"""Invented products and their look-alikes. A design says what is printed; it holds no pixels."""

import random
import zlib
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import product
from typing import TypeAlias

from rightpack.domain.catalogue import Kind
from rightpack.domain.errors import InputError

Colour: TypeAlias = tuple[int, int, int]

# In order of hue, so that the ink half-way round the list is a plainly different one.
INKS: tuple[Colour, ...] = (
    (196, 36, 48),
    (208, 96, 16),
    (128, 100, 16),
    (34, 128, 56),
    (0, 122, 132),
    (22, 84, 176),
    (92, 52, 160),
    (176, 32, 120),
)
_ONSETS = ("Bal", "Cor", "Dov", "Fen", "Gal", "Hes", "Jun", "Kel", "Lum", "Mar", "Nov", "Pel", "Quor", "Ruv", "Tav")
_MIDDLES = ("a", "e", "o", "ade", "eno", "ora", "uve", "ami", "ebo", "oku")
_ENDINGS = ("brex", "dane", "fex", "gant", "kor", "mund", "nex", "quen", "ska", "trux", "vand", "zek")
_BRANDS = tuple("".join(parts) for parts in product(_ONSETS, _MIDDLES, _ENDINGS))
_SALTS = ("sodium", "maleate", "citrate", "besilate", "acetate", "fumarate")
_MAKERS = ("Northfen Pharma", "Oakmere Labs", "Brackwater", "Tessary Health", "Halden Moor", "Quillon Generics")
_STRENGTHS = ("2.5 mg", "5 mg", "10 mg", "20 mg", "40 mg", "50 mg", "75 mg", "100 mg", "250 mg", "400 mcg")
_COUNTS = (14, 20, 28, 30, 56, 60, 90)
_ID_LETTERS = {Kind.CARTON: "C", Kind.BLISTER: "B", Kind.BOTTLE: "R"}
_OTHER_DIGIT = str.maketrans("123456789", "248768538")


class Symbol(StrEnum):
    """The barcode on a carton's face."""

    EAN13 = "ean13"
    DATAMATRIX = "datamatrix"


class Difference(StrEnum):
    """All that sets a look-alike apart."""

    STRENGTH = "strength"  # one digit: 20 and 40
    DECIMAL = "decimal"  # 2.5 and 25
    UNIT = "unit"  # mg and mcg
    COUNT = "count"
    SUFFIX = "suffix"  # "XR" after the name
    COLOUR = "colour"
    SHADE = "shade"  # the same hue, darker
    ROUTE = "route"  # IV and IM in the small print
    BADGE = "badge"  # a lone "D", or 50/50 for 70/30
    SIGN = "sign"  # a moon for a sun


class Typeface(StrEnum):
    """Those that come with Pillow and OpenCV. ROUND and ITALIC have Cyrillic too."""

    PLAIN = "plain"
    NARROW = "narrow"
    ROUND = "round"
    ITALIC = "italic"


class Sign(StrEnum):
    SUN = "sun"
    MOON = "moon"


@dataclass(frozen=True, slots=True)
class Design:
    product_id: str
    brand: str
    strength: str  # empty for a product that has none
    kind: Kind = Kind.CARTON
    suffix: str = ""
    ingredient: str = ""
    form: str = "tablets"
    count: int = 28  # units in the pack; grams of a cream
    maker: str = _MAKERS[0]
    ink: Colour = INKS[5]
    artwork: int = 0  # seeds the layout and ornament
    size_mm: tuple[float, float] = (108.0, 56.0)
    symbol: Symbol | None = None
    typeface: Typeface = Typeface.PLAIN
    note: str = ""  # a line of small print
    badge: str = ""  # a letter or number that stands alone
    sign: Sign | None = None

    @property
    def title(self) -> str:
        return f"{self.brand} {self.suffix}".strip()

    @property
    def name(self) -> str:
        """As a catalogue would list it."""
        return " ".join(part for part in (self.title, self.strength, self.form) if part)

    @property
    def contents(self) -> str:
        return f"{self.count} g cream" if self.form == "cream" else f"{self.count} {self.form}"

    @property
    def units_per_pack(self) -> int:
        return 1 if self.form == "cream" else self.count

    @property
    def gtin(self) -> str:
        """14 digits under GS1's prefix 20 for restricted circulation, so that it is no real product's."""
        body = f"020{zlib.crc32(self.product_id.encode()):010d}"
        weighted = sum(int(digit) * (1 if place % 2 else 3) for place, digit in enumerate(body))
        return f"{body}{-weighted % 10}"


def invent(count: int, seed: int = 0, kind: Kind = Kind.CARTON, symbol: Symbol | None = None) -> list[Design]:
    """Products with distinct names, numbered C001... (cartons), B001... (blisters) or R001... (bottles)."""
    brands = _BRANDS[kind is not Kind.CARTON :: 2]
    if not 0 <= count <= len(brands):
        raise InputError(f"the simulator can invent up to {len(brands)} products of a kind, not {count}")
    rng = random.Random(f"{kind} {seed}")
    designs = []
    for number, brand in enumerate(rng.sample(brands, len(brands))[:count], start=1):
        carton = Design(
            product_id=f"{_ID_LETTERS[kind]}{number:03d}",
            brand=brand,
            strength=rng.choice(_STRENGTHS),
            ingredient=f"{rng.choice(_BRANDS).lower()} {rng.choice(_SALTS)}",
            form=rng.choice(("tablets", "tablets", "capsules")),
            count=rng.choice(_COUNTS),
            maker=rng.choice(_MAKERS),
            ink=rng.choice(INKS),
            artwork=rng.randrange(1 << 30),
            size_mm=(rng.randrange(98, 120), rng.randrange(52, 64)),
            symbol=symbol,
        )
        sheet_mm = (rng.randrange(96, 110), rng.randrange(48, 56))
        others = {
            Kind.BLISTER: replace(carton, kind=kind, count=10, size_mm=sheet_mm),
            Kind.BOTTLE: replace(carton, kind=kind, size_mm=(sheet_mm[1] + 14, 64)),  # of its label
        }
        designs.append(others.get(kind, carton))
    return designs


def as_cream(design: Design) -> Design:
    """The same artwork on a product that has no strength."""
    return replace(design, strength="", form="cream", count=30)


def look_alike(design: Design, difference: Difference = Difference.STRENGTH) -> Design:
    """Another product in the same artwork."""
    twin = replace(design, product_id=f"{design.product_id}-{difference}")
    if difference is Difference.COUNT:
        if design.kind is Kind.BLISTER:
            raise InputError("a blister has no printed count")
        return replace(twin, count=int(_change_first_digit(str(design.count))))
    if difference is Difference.SUFFIX:
        return replace(twin, suffix="" if design.suffix else "XR")
    if difference is Difference.COLOUR:
        place = INKS.index(design.ink) if design.ink in INKS else 0
        return replace(twin, ink=INKS[(place + len(INKS) // 2) % len(INKS)])
    if difference is Difference.SHADE:
        red, green, blue = (round(0.55 * part) for part in design.ink)
        return replace(twin, ink=(red, green, blue))
    if difference is Difference.ROUTE:
        return replace(twin, note=design.note.replace("IV", "IM") if "IV" in design.note else "For IV use only")
    if difference is Difference.BADGE:
        return replace(twin, badge={"": "D", "70/30": "50/50"}.get(design.badge, ""))
    if difference is Difference.SIGN:
        return replace(twin, sign=Sign.SUN if design.sign is Sign.MOON else Sign.MOON)
    if not design.strength:
        raise InputError(f"{design.name} has no strength to change")
    amount, unit = design.strength.split()
    if difference is Difference.UNIT:
        unit = "mcg" if unit == "mg" else "mg"
    elif difference is Difference.STRENGTH:
        amount = _change_first_digit(amount)
    else:
        amount = amount.replace(".", "") if "." in amount else f"{amount[:-1] or 0}.{amount[-1]}"
    return replace(twin, strength=f"{amount} {unit}")


def _change_first_digit(number: str) -> str:
    zeros = len(number) - len(number.lstrip("0."))
    return number[:zeros] + number[zeros].translate(_OTHER_DIGIT) + number[zeros + 1 :]
