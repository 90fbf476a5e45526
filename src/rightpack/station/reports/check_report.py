"""A check's report and its list of discrepancies, as pages to print."""

import base64
from dataclasses import dataclass, replace
from datetime import UTC, datetime

import cv2
import numpy as np

from rightpack.checking.check import Check
from rightpack.checking.steps import describe
from rightpack.checking.view import PackInCheck, State
from rightpack.domain.errors import NotFoundError
from rightpack.imaging.read import decode_picture, encode_jpeg
from rightpack.orders.model import Order
from rightpack.station.checks.ledger import Ledger
from rightpack.station.reports.local_time import zone_name
from rightpack.station.reports.lost_photos import lost_photos
from rightpack.station.reports.pack_records import every_pack, pack_records
from rightpack.station.reports.summaries import sequel_text
from rightpack.station.reports.templates import page_template
from rightpack.store.record import audit
from rightpack.store.store import Store

_PHOTO_WIDTH_PX = 900


@dataclass(frozen=True, slots=True)
class _Figure:
    sha256: str
    pack_numbers: tuple[int, ...]
    jpeg_base64: str | None  # None if the photo is gone
    fate: str  # why it is


def html_report(store: Store, order_id: str) -> str:
    """The check as one HTML file with its photos inside. A check that is not finished says so at the top."""
    order, check, view = Ledger(store).read(order_id)
    with store.read() as connection:
        (latest,) = audit.search(connection, audit.EntryFilter(order_id=order.order_id, newest_first=True, limit=1))
    packs = every_pack(view)
    return page_template("check_report.html").render(
        printed_at=datetime.now(UTC),
        order=order,
        view=view,
        finish=check.finish_step(order.version) if view.state is State.FINISHED else None,
        steps=check.steps,
        describe=describe,
        sequel=view.sequel_of and sequel_text(view.sequel_of),
        second_checkers=_second_checkers(order, check),
        packs=list(zip(packs, pack_records(check, view), strict=True)),
        figures=_figures(store, packs),
        latest=latest,
        time_zone=zone_name(),
    )


def discrepancy_list(store: Store, order_id: str) -> str:
    """A page with what was amiss in a delivery, or what an order still owes. An open check says so at the top."""
    assessment = Ledger(store).assessment(order_id)
    return page_template("discrepancy_list.html").render(
        printed_at=datetime.now(UTC),
        view=assessment.view(),
        ssccs=assessment.order.ssccs,
        discrepancies=assessment.discrepancies(),
        finish=assessment.check.finish_step(assessment.order.version),
    )


def _second_checkers(order: Order, check: Check) -> list[str]:
    """Those whose second check stood when the order was finished, or stands now."""
    finish = check.finish_step(order.version)
    before_finish = replace(check, steps=check.steps[: finish.number - 1]) if finish else check
    return sorted(before_finish.second_checkers(order.version))


def _figures(store: Store, packs: list[PackInCheck]) -> list[_Figure]:
    shown: dict[str, list[PackInCheck]] = {}
    for pack in packs:
        for sha256 in dict.fromkeys(pack.view_sha256s):
            shown.setdefault(sha256, []).append(pack)
    pictures = {sha256: _numbered_photo(store, sha256, in_photo) for sha256, in_photo in shown.items()}
    fates = lost_photos(store, shown)
    return [
        _Figure(sha256, tuple(pack.number for pack in in_photo), pictures[sha256], fates.get(sha256, ""))
        for sha256, in_photo in shown.items()
    ]


def _numbered_photo(store: Store, sha256: str, packs: list[PackInCheck]) -> str | None:
    try:
        picture = decode_picture(store.catalogue.photo(sha256), "a pack's photo")
    except NotFoundError:
        return None
    scale = min(1.0, _PHOTO_WIDTH_PX / max(picture.shape))
    height, width = (max(1, round(side * scale)) for side in picture.shape[:2])
    picture = cv2.resize(picture, (width, height), interpolation=cv2.INTER_AREA)
    for pack in packs:
        if pack.pack.outline and pack.photo_sha256 == sha256:
            outline = (np.array(pack.pack.outline) * scale).astype(np.int32)
            x, y = outline[outline[:, 1].argmin()]
            label_at = (int(np.clip(x, 0, width - 40)), max(int(y) - 8, 26))
            for colour, thickness in (((0, 0, 0), 5), ((255, 255, 255), 2)):  # legible on any ground, and in grey
                cv2.polylines(picture, [outline], True, colour, thickness - 1, cv2.LINE_AA)
                cv2.putText(picture, str(pack.number), label_at, cv2.FONT_HERSHEY_SIMPLEX, 0.9, colour, thickness)
    return base64.b64encode(encode_jpeg(picture, quality=80)).decode()
