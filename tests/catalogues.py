"""Catalogues made without recognition."""

import zlib

import numpy as np

from rightpack.domain.catalogue import Area, AreaRole, Judgement, Kind, Standing, Survey
from rightpack.domain.people import Person, Role
from rightpack.imaging.clean import clean_photo
from rightpack.imaging.read import encode_jpeg
from rightpack.store.catalogue.changes import Draft, ProductChange, SurveyedPhoto, apply_change

PHARMACIST = Person("pharmacist", Role.PHARMACIST)
AGREES = Judgement(Standing.AGREES)
OUTLINE = ((0.0, 0.0), (64.0, 0.0), (64.0, 48.0), (0.0, 48.0))


def noise_picture(seed):
    return np.random.default_rng(zlib.crc32(str(seed).encode())).integers(0, 256, (48, 64, 3), np.uint8)


def noise_photo(seed):
    return clean_photo(encode_jpeg(noise_picture(seed)), "noise")


def add_product(store, product_id, name, kind=Kind.CARTON, gtin=None, codes=(), units_per_pack=None, **more):
    """Adds one reference, to a new product or to one that is there. `more` is its unit, or that it is controlled."""
    earlier = store.catalogue.references_of(product_id)
    survey = Survey(1, kind or Kind.CARTON, OUTLINE, (Area(OUTLINE, AreaRole.NAME, name),), judgement=AGREES)
    draft = Draft(
        surveyed=SurveyedPhoto(noise_photo((product_id, len(earlier))), survey),
        listed_kind=kind,
        gtin=gtin and gtin.zfill(14),
        codes=tuple(codes),
        units_per_pack=units_per_pack,
        unit=more.get("unit"),
    )
    based_on = max((each.revision for each in earlier), default=0)
    change = ProductChange(product_id, name, [draft], based_on=based_on, controlled=more.get("controlled") or None)
    with store.write() as connection:
        return apply_change(connection, change, "enrolled", PHARMACIST)[0]
