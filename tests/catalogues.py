"""Catalogues made without recognition."""

import zlib

import numpy as np

from rightpack.domain.catalogue import Area, AreaRole, Judgement, Kind, Standing, Survey
from rightpack.domain.people import Person, Role
from rightpack.imaging.clean import clean_photo
from rightpack.imaging.read import encode_jpeg
from rightpack.station.catalogue.standing import assess_product
from rightpack.store.catalogue.changes import write_draft
from rightpack.store.catalogue.drafts import PackSize, ProductDraft, ReferenceDraft, SurveyedPhoto, load_draft

PHARMACIST = Person("pharmacist", Role.PHARMACIST)
AGREES = Judgement(Standing.AGREES)
OUTLINE = ((0.0, 0.0), (64.0, 0.0), (64.0, 48.0), (0.0, 48.0))


def noise_picture(seed):
    return np.random.default_rng(zlib.crc32(str(seed).encode())).integers(0, 256, (48, 64, 3), np.uint8)


def noise_photo(seed):
    return clean_photo(encode_jpeg(noise_picture(seed)), "noise")


def add_product(store, product_id, name, kind=Kind.CARTON, gtin=None, codes=(), units_per_pack=None, **more):
    """Adds one reference, to a new product or to one that is there. `more` is its unit, or that it is controlled."""
    with store.read() as connection:
        product = load_draft(connection, product_id) or ProductDraft(product_id, name)
    product.name, product.controlled = name, more.get("controlled") or product.controlled
    survey = Survey(1, kind or Kind.CARTON, OUTLINE, (Area(OUTLINE, AreaRole.NAME, name),), judgement=AGREES)
    size = PackSize(survey.kind, gtin and gtin.zfill(14), tuple(codes), (), units_per_pack, more.get("unit"))
    photo = noise_photo((product_id, len(product.references)))
    return add_photo(store, product, SurveyedPhoto(photo, survey), size, kind)


def add_photo(store, product, surveyed, size, listed_kind=None):
    product.references.append(draft := ReferenceDraft(size, listed_kind=listed_kind))
    draft.take_photo(surveyed)
    assess_product(product, PHARMACIST.name)
    with store.write() as connection:
        return write_draft(connection, product, "enrolled", PHARMACIST)[-1]
