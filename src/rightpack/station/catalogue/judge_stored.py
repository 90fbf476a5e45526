"""Judging the references that an earlier version of rightpack stored. It needs no new photos."""

import logging
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from rightpack.domain.catalogue import Reference, Standing, Survey
from rightpack.domain.errors import InputError
from rightpack.domain.people import Person, Role
from rightpack.station.catalogue.steps import draft_of, newest_revision
from rightpack.store.catalogue.changes import ProductChange, apply_change
from rightpack.store.catalogue.reading import read_enrolled, read_survey, read_unjudged_products
from rightpack.store.catalogue.standing import NOT_JUDGED
from rightpack.store.record import photos
from rightpack.store.store import Store

if TYPE_CHECKING:
    from sqlalchemy import Connection

_UPGRADE = Person("rightpack upgrade", Role.PHARMACIST)
_PRODUCTS_AT_ONCE = 100  # other stations wait meanwhile
_MOST_LOGGED = 50

logger = logging.getLogger(__name__)


def judge_stored_references(store: Store) -> None:
    """Until it is judged, such a reference confirms nothing. Those that fail are logged, and need attention."""
    with store.database.connect() as connection:
        pending = read_unjudged_products(connection, 1)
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
    known = read_enrolled(connection, product_id)
    unjudged = [each for each in known if each.reference.active and each.reference.problem == NOT_JUDGED]
    drafts = [replace(draft_of(each), rejudged=_new_survey(connection, each.reference)) for each in unjudged]
    based_on = newest_revision(each.reference for each in known)
    change = ProductChange(product_id, known[0].reference.product_name, drafts, based_on=based_on)
    return apply_change(connection, change, "reference_judged", _UPGRADE)


def _new_survey(connection: "Connection", reference: Reference) -> Survey:
    from rightpack.imaging.read import decode_picture
    from rightpack.recognition.reference.survey import judge_again, read_barcodes

    survey = judge_again(read_survey(connection, reference.id), reference.product_name)
    unsettled = survey.judgement and survey.judgement.standing is Standing.UNSETTLED
    if unsettled and reference.photo_sha256 and (reference.gtin or reference.codes):
        with suppress(InputError):  # a lost photo must not lock the store; doctor reports it
            picture = decode_picture(photos.load(connection, reference.photo_sha256), "the stored photo")
            return replace(survey, barcodes=read_barcodes(picture, survey.outline))
    return survey
