"""Bringing what an earlier version of rightpack stored up to date. It needs no new photos."""

import logging
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from rightpack.domain.catalogue import Reference, Survey
from rightpack.domain.errors import InputError
from rightpack.domain.people import Person, Role
from rightpack.station.catalogue.standing import assess_product, facts_to_ask
from rightpack.store.catalogue import index
from rightpack.store.catalogue.changes import write_draft
from rightpack.store.catalogue.drafts import ReferenceDraft, load_draft
from rightpack.store.catalogue.reading import NOT_JUDGED, read_unjudged_products
from rightpack.store.record import photos
from rightpack.store.store import Store

if TYPE_CHECKING:
    from sqlalchemy import Connection

_UPGRADE = Person("rightpack upgrade", Role.PHARMACIST)
_PRODUCTS_AT_ONCE = 100  # other stations wait meanwhile
_MOST_LOGGED = 50

logger = logging.getLogger(__name__)


def judge_stored_references(store: Store) -> None:
    """Judges each stored reference that has no judgement, and until then confirms nothing.

    Those that fail are logged, and need attention.
    """
    with store.database.connect() as connection:
        is_unindexed, pending = index.has_unindexed_products(connection), read_unjudged_products(connection, 1)
    if is_unindexed:
        with store.write() as connection:
            index.index_stored_products(connection)
    failed: list[Reference] = []
    while pending:
        with store.write() as connection:
            pending = read_unjudged_products(connection, _PRODUCTS_AT_ONCE)
            failed += [each for product_id in pending for each in _judge(connection, product_id) if each.problem]
    if failed:
        listed = (f"\n  {each.product_id} (reference {each.id}): {each.problem}" for each in failed[:_MOST_LOGGED])
        logger.warning(
            "The stored photos were held against their names again. These confirm nothing until they are approved or "
            "replaced (%d in all, which `rightpack products list --attention` shows):%s",
            len(failed),
            "".join(listed),
        )


def _judge(connection: "Connection", product_id: str) -> list[Reference]:
    product = load_draft(connection, product_id)
    assert product
    unjudged = [each for each in product.photos if each.assessment.problem == NOT_JUDGED]
    for photo in unjudged:
        if photo.survey and photo.survey.judgement is None:
            photo.take_survey(_judged(connection, photo, photo.survey, product.name))
    for photo in unjudged:
        if photo.approval and photo.approval.shows is None and facts_to_ask(photo, product):
            photo.approval = None  # one of several faces that cannot be read, so it may be a bare back
    assess_product(product, _UPGRADE.name)
    return [each for each in write_draft(connection, product, "reference_judged", _UPGRADE) if each.active]


def _judged(connection: "Connection", photo: ReferenceDraft, survey: Survey, name: str) -> Survey:
    """The survey with a judgement and barcodes, which one of version 1 lacks."""
    from rightpack.imaging.read import decode_picture
    from rightpack.recognition.reference.survey import judge_again, read_barcodes

    survey = judge_again(survey, name)
    if photo.photo_sha256 and photo.pack_size.gtin:
        with suppress(InputError):  # a lost photo must not lock the store; doctor reports it
            picture = decode_picture(photos.load(connection, photo.photo_sha256), "the stored photo")
            return replace(survey, barcodes=read_barcodes(picture, survey.outline))
    return survey
