"""A station that knows a plain card by its colour, so that the page and the API are tested without OCR."""

import base64
import math
import re
import threading
import time
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from importlib.resources import files

import cv2
import numpy as np
import sqlalchemy as sa
from starlette.responses import Response

from rightpack import Person, Role, Station
from rightpack.camera.push import PushSource
from rightpack.codes.numbers import product_codes
from rightpack.domain.results import Candidate, Finding, Outcome, Pack, Recognition, Verdict
from rightpack.imaging.read import decode_picture, encode_jpeg
from rightpack.station.watch import watcher
from rightpack.station.workstation import Workstation
from rightpack.web.server import Server
from rightpack.web.services import Services
from rightpack.web.settings import Settings
from tests.stations import examine_plainly
from tests.viewing import WeighsViews

LOCAL = Person("local", Role.ADMIN)
PASSWORD = "correct horse"
GTIN = "04006381333931"
SIZE_PX = (480, 360)
PATIENCE_S = 30

# What the recogniser says of a plain card of each colour. Alpha and Beta are enrolled from theirs.
ALPHA, BETA, LOOKALIKE, SMUDGED, STRANGER = (230, 60, 60), (60, 220, 60), (240, 230, 60), (70, 200, 240), (235, 90, 235)


@cache
def _grain():
    return np.random.default_rng(0).integers(0, 5, (8, SIZE_PX[1], SIZE_PX[0], 1), np.uint8)


def frame(colour=None, number=0, left=150):
    picture = np.full((SIZE_PX[1], SIZE_PX[0], 3), 50, np.uint8)
    if colour:
        cv2.rectangle(picture, (left, 120), (left + 180, 230), colour, -1)
        cv2.putText(picture, "20 mg", (left + 25, 190), cv2.FONT_HERSHEY_SIMPLEX, 1.2, (20, 20, 20), 3)
    return picture + _grain()[number % 8]


def photo(colour=None, left=150):
    return encode_jpeg(frame(colour, left=left))


class ColourRecogniser(WeighsViews):
    def __init__(self, catalogue):
        self.catalogue = catalogue

    def recognise(self, picture):
        self.catalogue.revision()  # as the real one does, so that it fails with the store
        packs = []
        for colour in (ALPHA, BETA, LOOKALIKE, SMUDGED, STRANGER):
            mask = cv2.inRange(picture, np.subtract(colour, 20), np.add(colour, 20))
            if cv2.countNonZero(mask) > 2000:
                packs.append(self._pack(colour, *cv2.boundingRect(mask)))
        return Recognition(tuple(packs))

    def _pack(self, colour, x, y, width, height):
        outline = ((x, y), (x + width, y), (x + width, y + height), (x, y + height))
        references = self.catalogue.references_of("B" if colour == BETA else "A")
        if colour == STRANGER or not references:
            return Pack(Verdict.UNKNOWN, None, "resembles nothing enrolled", (), outline)
        pack = replace(
            _confirmed(references[0]), outline=outline, reference_to_picture=(1, 0, x - 150, 0, 1, y - 120, 0, 0, 1)
        )
        if colour in (ALPHA, BETA):
            return pack
        differs = colour == LOOKALIKE
        reason = "strength reads 40 mg, enrolled is 20 mg" if differs else "strength is not visible"
        area = ((170, 155), (300, 155), (300, 200), (170, 200))
        finding = Finding("strength", Outcome.FAILED if differs else Outcome.NOT_VISIBLE, reason, area)
        return replace(pack, verdict=Verdict.REVIEW, product_id=None, reason=reason, findings=(finding,))

    def with_code(self, pack, code, picture=None):
        coded = [each for each in self.catalogue.references() if set(product_codes(each)) & set(code.products)]
        if not coded:
            return Pack(Verdict.UNKNOWN, None, "no enrolled product has this code", (), (), codes=(code,))
        return replace(_confirmed(coded[0]), outline=pack.outline if pack else (), codes=(code,), by_code=True)

    def lookalikes(self):
        return []

    def refresh(self):
        pass

    def warm_up(self):
        pass


def _confirmed(reference):
    candidates = (Candidate(reference.product_id, 0.9, reference.id),)
    return Pack(Verdict.CONFIRMED, reference.product_id, "all print matches", candidates, (), reference.kind)


def examine(job):
    surveyed = examine_plainly(job)
    height, width = decode_picture(job.data, "").shape[:2]
    outline = ((0.0, 0.0), (width, 0.0), (width, height), (0.0, height))
    return replace(surveyed, survey=replace(surveyed.survey, outline=outline))


def stocked_station(store):
    station = Station(store, recogniser=ColourRecogniser(store.catalogue), examine=examine)
    station.enroll_photo("A", "Alpha 20 mg", photo(ALPHA), gtin=GTIN, units_per_pack=30)
    station.enroll_photo("B", "Beta 5 mg", photo(BETA))
    return station


def services_for(station, source=None, **settings):
    return Services(Workstation(station, source, LOCAL), Settings(**settings), LOCAL)


def add_staff(services):
    for role in reversed(Role):
        services.accounts.add(role.value, role, PASSWORD, LOCAL)


def basic(name):
    return {"Authorization": "Basic " + base64.b64encode(f"{name}:{PASSWORD}".encode()).decode()}


def _with_more_patience(app):
    """No verdict or message lapses, and no request times out, however slowly a test runs.

    Tests do wait for the pause that ends a scan with no Enter, so that is only long enough to outlast a stall.
    A message that stays must not be in the way of a tap. Tests tap faster than people, so no tap counts as the
    second of a double tap unless the test sets `isTappedTwice`.
    """
    script = files("rightpack.web").joinpath("static/js/patience.js").read_text()
    factors = {"SCAN_PAUSE_MS": 5, "DOUBLE_TAP_MS": "(globalThis.isTappedTwice ? 200 : 0)"}
    longer = re.sub(r"(\w+) = \d+", lambda each: f"{each[0]} * {factors.get(each[1], 200)}", script)
    longer += """
        const sheet = new CSSStyleSheet();
        sheet.replaceSync("#toasts, #toasts .toast { pointer-events: none !important }");
        document.adoptedStyleSheets = [sheet];"""

    async def patient_app(scope, receive, send):
        is_asked_for = scope.get("path") == "/static/js/patience.js"
        await (Response(longer, media_type="text/javascript") if is_asked_for else app)(scope, receive, send)

    return patient_app


@contextmanager
def running(services):
    """Gives the address of a real server, on a free port of the loopback."""
    server = Server(services)
    server.config.loaded_app = _with_more_patience(server.config.loaded_app)
    thread = threading.Thread(target=server.serve_until_stopped)
    thread.start()
    try:
        yield server.url
    finally:
        server.should_exit = True
        thread.join()


def place_order(services, *lines, order_id="O/1"):
    """A line is "product,quantity"."""
    text = "order_id,product_id,quantity\n" + "".join(f"{order_id},{line}\n" for line in lines)
    (result,) = services.orders.import_bytes(text.encode(), "order.csv", LOCAL)
    assert result.cause is None
    return {"order_id": order_id}


@contextmanager
def lost(store):
    """Every attempt to reach the database fails, as the driver would report it."""

    def refuse(*_arguments):
        raise sa.exc.OperationalError("", None, OSError("connection refused"))

    sa.event.listen(store.database.engine, "engine_connect", refuse)
    try:
        yield
    finally:
        sa.event.remove(store.database.engine, "engine_connect", refuse)


def wait_until(condition, patience_s=PATIENCE_S):
    until_s = time.monotonic() + patience_s
    while not (found := condition()):
        assert time.monotonic() < until_s
        time.sleep(0.02)
    return found


def heed_silence(heeded=True):
    watcher.LOST_AFTER_S = 0.3 if heeded else math.inf


class Plate(threading.Thread):
    """A camera over a plate, on which a test puts a card of some `colour`, or none."""

    def __init__(self):
        super().__init__(daemon=True)
        self.source, self.colour, self.plugged_in = PushSource("the plate"), None, True
        self._stopping = threading.Event()

    def run(self):
        number = 0
        while not self._stopping.wait(0.06):
            if self.plugged_in:
                self.source.push(frame(self.colour, number := number + 1), 0.06 * number)

    def plug(self, plugged_in):
        self.plugged_in = plugged_in
        heed_silence(not plugged_in)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_exception):
        self._stopping.set()
        self.join()
