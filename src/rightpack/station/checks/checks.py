"""Checking packs against an order."""

import hashlib
import secrets
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Protocol

from rightpack.checking.check import MOST_PHOTOS, Check, CheckedPack
from rightpack.checking.continuation import continued_pack
from rightpack.checking.decisions import Decisions
from rightpack.checking.gate import finish_objection
from rightpack.checking.rules import Rules
from rightpack.checking.sightings import sight, unseen, with_details
from rightpack.checking.steps import Action, Discrepancy, Origin, SeenAgain, Sighting, Step
from rightpack.checking.view import CheckView, PackInCheck, ScanResult, State, Status
from rightpack.codes.gs1 import SEPARATOR, sscc_in
from rightpack.codes.numbers import other_number
from rightpack.codes.parse import parse_scan
from rightpack.domain.catalogue import Kind
from rightpack.domain.codes import Code
from rightpack.domain.errors import ConflictError, InputError, NotFoundError
from rightpack.domain.people import Person
from rightpack.domain.picture import Picture
from rightpack.domain.results import Pack, Verdict, ViewRecogniser
from rightpack.imaging.clean import CleanPhoto
from rightpack.imaging.read import decode_picture, encode_jpeg
from rightpack.station.checks.calling_up import order_to_work_on
from rightpack.station.checks.ledger import LONGEST_REASON, Attempt, Ledger, OnStep, stated_reason
from rightpack.station.checks.scanners import known_scanner
from rightpack.station.checks.watches import Watches
from rightpack.store.orders import orders
from rightpack.store.record import audit
from rightpack.store.store import Store


class CodeRecogniser(ViewRecogniser, Protocol):
    def with_code(self, pack: Pack | None, code: Code, picture: Picture | None = None) -> Pack: ...


class Checks(Decisions):
    """Records the scans and decisions of checks.

    Every step is committed before it returns, and any thread or station may take the next.

    `key` is an idempotency key: a request that is sent again with it changes nothing. A scan without an order is
    recorded as an identification.
    """

    def __init__(self, store: Store, recogniser: CodeRecogniser | None = None, on_step: OnStep | None = None) -> None:
        self._store = store
        self._given_recogniser = recogniser
        self._ledger = Ledger(store, on_step)
        self.watches = Watches(self._ledger)
        self._station = secrets.token_hex(8)
        self._interrupted: set[str] = set()  # the sources whose last scan could not be used

    def view(self, order_id: str) -> CheckView:
        return self._ledger.read(order_id)[2]

    def steps(self, order_id: str) -> tuple[Step, ...]:
        return self._ledger.assessment(order_id).check.steps

    def discrepancies(self, order_id: str) -> tuple[Discrepancy, ...]:
        """What is amiss in a delivery, or short in an order. A finished check gives its sealed list."""
        return self._ledger.assessment(order_id).discrepancies()

    def add_photo(
        self,
        order_id: str | None,
        picture: Picture,
        person: Person,
        *,
        packs: Sequence[Pack] | None = None,
        name: str = "",
        distinct: bool = False,
        run: str | None = None,
        key: str | None = None,
    ) -> ScanResult:
        """Adds the packs in a photo. Give `packs` if it has been recognised already.

        `distinct` says that its packs are in no other scan at all, and `run` that they are in no other of that run.
        """
        sightings = self._sight(self._recogniser.recognise(picture).packs if packs is None else packs)
        if not sightings and order_id is not None:
            sightings = (unseen("no pack was found in the photo"),)
        photo, pixels = _as_photo(picture), _pixels_sha256(picture)
        attempt = Attempt(order_id, person, key=key, request=("photo", pixels))
        try:
            return self._ledger.record(
                attempt, lambda rules: rules.scan(Origin.PHOTO, sightings, photo.sha256, pixels, distinct, run), photo
            )
        except ConflictError as error:
            self._record_refusal(order_id, person, str(error))
            # The name is shown and never stored: people call photos after patients.
            raise ConflictError(f"{name}: {error}" if name else str(error)) from None

    def add_views(
        self,
        order_id: str | None,
        pictures: Sequence[Picture],
        person: Person,
        *,
        distinct: bool = False,
        key: str | None = None,
    ) -> ScanResult:
        """Several stills of one pack, weighed together. It comes first, and any other items in view follow it."""
        if not 1 <= len(pictures) <= MOST_PHOTOS:
            raise InputError(f"give from 1 to {MOST_PHOTOS} photos of the pack, not {len(pictures)}")
        viewing = self._recogniser.viewing()
        packs = [viewing.add(picture) for picture in pictures][-1].packs
        sightings = self._sight(packs) or ((unseen("no pack was found in the photos"),) if order_id else ())
        photos, pixels = list(map(_as_photo, pictures)), list(map(_pixels_sha256, pictures))
        views = tuple(each.sha256 for each in photos)

        def scan(rules: Rules) -> Action:
            # If any of them was given before, the rules refuse that one.
            known = next((each for each in pixels if each in rules.check.stills), pixels[0])
            return rules.scan(Origin.PHOTO, sightings, views[0], known, distinct, view_sha256s=views)

        return self._ledger.record(Attempt(order_id, person, key=key, request=("views", *pixels)), scan, *photos)

    def see_again(
        self, order_id: str, pack_number: int, picture: Picture, person: Person, *, key: str | None = None
    ) -> ScanResult:
        """Weighs a further photo of an unclear pack with its earlier ones. The person vouches that it is that pack."""
        item, photo = self._ledger.assessment(order_id).check.item(pack_number), _as_photo(picture)
        sighting = self._weighed_with(item, picture) if item.may_see_again else item.sighting
        action = SeenAgain(pack_number, sighting, (*item.view_sha256s, photo.sha256), _pixels_sha256(picture))
        attempt = Attempt(order_id, person, key=key, request=("see again", pack_number, action.pixels_sha256))
        return self._ledger.record(attempt, lambda rules: rules.see_again(item, action), photo)

    def add_tracked(
        self,
        order_id: str | None,
        pack: Pack,
        picture: Picture,
        person: Person,
        *,
        run: str | None = None,
        together: str | None = None,
        views: Sequence[Picture] = (),
        key: str | None = None,
    ) -> ScanResult:
        """A pack that was followed through a live view. It is recorded whatever the state of the order.

        Tracking tells packs apart only within one `run` of a camera. On a plate, where a pack may be put down again,
        it does so only among those that lay in view `together`. `views` are all the frames that its verdict rests on.
        """
        sightings, photo = self._sight([pack]), _as_photo(picture)
        watch = run if self.watches.is_on(order_id, run) else None
        attempt = Attempt(order_id, person, key=key, request=("tracked", photo.sha256), watch=watch)
        further = [photo if each is picture else _as_photo(each) for each in views] if len(views) > 1 else []
        hashes = tuple(each.sha256 for each in further)

        def scan(rules: Rules) -> Action:
            return rules.scan(Origin.CAMERA, sightings, photo.sha256, run=together or run, view_sha256s=hashes)

        return self._ledger.record(attempt, scan, *(further or [photo]))

    def preview(self, packs: Sequence[Pack]) -> tuple[PackInCheck, ...]:
        """Judges packs that belong to no order, and records nothing."""
        return self._ledger.preview(self._sight(packs))

    def take_up(self, number: str, person: Person) -> str:
        """The id of an order that a station is about to work on. It must be open."""
        view = self.view(order_to_work_on(self._ledger, number, person))
        if view.state is State.STOPPED:
            raise ConflictError(f"{view.title} is stopped: {view.stopped}")
        if view.state is State.FINISHED:
            raise ConflictError(f"{view.title} is finished: a pharmacist can reopen it")
        self.watches.note_broken(view.order_id, person)
        return view.order_id

    def add_gap(self, order_id: str | None, why: str, person: Person, *, key: str | None = None) -> ScanResult:
        """Packs may have passed unseen. The order stays open until a person takes this entry out or names it."""
        attempt = Attempt(order_id, person, key=key, request=("gap", why))
        return self._ledger.record(attempt, lambda rules: rules.scan(Origin.GAP, (unseen(why[:LONGEST_REASON]),)))

    def add_code(
        self,
        order_id: str | None,
        text: str,
        person: Person,
        *,
        pack_number: int | None = None,
        scanner: str | None = None,
        counter: str | None = None,
        distinct: bool = False,
        run: str | None = None,
        key: str | None = None,
    ) -> ScanResult:
        """A scanner's text: the code of the pack with that number, or else a pack that is checked by code alone.

        `scanner` is the name under which it was tested. A pack's second symbol joins the last scan that the same
        person made here with that scanner. `counter` tells apart the places that share this object. An SSCC alone
        joins a case in that way, or else adds nothing and names the delivery that it belongs to.
        """
        source = hashlib.sha256(ascii((self._station, counter, scanner, person.name)).encode()).hexdigest()[:12]
        may_continue = source not in self._interrupted
        self._interrupted.add(source)
        code = self._usable_code(order_id, text, scanner, person)
        check = Check() if order_id is None else self._ledger.assessment(order_id).check
        if order_id is not None and pack_number is not None:
            item: CheckedPack | None = check.item(pack_number)
        else:
            item = continued_pack(check, code, source) if may_continue else None
        if item is None and code.sscc and not (code.products or code.lot or code.expiry):
            return self._delivery_named(order_id, code.sscc, person)
        attempt = Attempt(order_id, person, key=key, request=("code", text, pack_number))
        if item is None:
            sightings = self._sight([self._recogniser.with_code(None, code)])
            result = self._ledger.record(
                attempt, lambda rules: rules.scan(Origin.SCANNER, sightings, distinct=distinct, run=run, source=source)
            )
        else:
            sighting = self._judged_with(item, code) if code.products else with_details(item.sighting, code)
            result = self._ledger.record(attempt, lambda rules: rules.attach(item.number, item.sighting, sighting))
        self._interrupted.discard(source)
        return result

    def add_by_hand(
        self,
        order_id: str,
        product_id: str,
        person: Person,
        reason: str,
        *,
        kind: Kind | None = None,
        units_per_pack: int | None = None,
        key: str | None = None,
    ) -> ScanResult:
        """A pack that neither camera nor scanner can judge, on a person's word."""
        identity = self._ledger.products().identity(product_id, kind, units_per_pack)
        sighting = Sighting(Pack(Verdict.CONFIRMED, product_id, "checked by hand", (), ()), identity)
        attempt = Attempt(order_id, person, stated_reason(reason), key, ("hand", identity))
        return self._ledger.record(attempt, lambda rules: rules.scan(Origin.HAND, (sighting,)))

    def finish(
        self,
        order_id: str,
        person: Person,
        *,
        short_reason: str | None = None,
        unchecked: str | None = None,
        shown: Sequence[Discrepancy] | None = None,
        key: str | None = None,
    ) -> CheckView:
        """Seals a complete check. `unchecked` names what the caller was given and has not judged, which prevents it.

        With a `short_reason`, it also closes an order with items owed, or a delivery with discrepancies. It is refused
        if those are no longer the ones that the person was `shown`.
        """
        short, reason = short_reason is not None, "" if short_reason is None else stated_reason(short_reason)
        if not finish_objection(self.view(order_id), unchecked, short):
            self.watches.note_broken(order_id, person)
        attempt = Attempt(order_id, person, reason, key, ("finish short" if short else "finish",), afresh=True)

        def seal(rules: Rules) -> Action:
            finished = rules.finish(unchecked, short)
            if shown is not None and finished.discrepancies != tuple(shown):
                raise ConflictError("the check has changed since its list was shown: look at the list again")
            return finished

        return self._recorded(attempt, seal)

    def conclude(self, order_id: str, person: Person, unchecked: str | None = None) -> CheckView:
        """Finishes the check if it may. The status is complete only if it is finished and nothing went unchecked."""
        with suppress(ConflictError):
            return self.finish(order_id, person, unchecked=unchecked)
        view = self.view(order_id)
        return view if view.state is State.FINISHED and not unchecked else replace(view, status=Status.INCOMPLETE)

    @property
    def _recogniser(self) -> CodeRecogniser:
        if self._given_recogniser is None:
            raise ValueError("photos and codes need Checks to be given a recogniser")
        return self._given_recogniser

    def _decide(
        self,
        order_id: str,
        person: Person,
        key: str | None,
        request: tuple[object, ...],
        decide: Callable[[Rules], Action],
        reason: str | None = None,
    ) -> CheckView:
        return self._recorded(
            Attempt(order_id, person, "" if reason is None else stated_reason(reason), key, request), decide
        )

    def _recorded(self, attempt: Attempt, decide: Callable[[Rules], Action]) -> CheckView:
        view = self._ledger.record(attempt, decide).check
        assert view is not None
        return view

    def _sight(self, packs: Sequence[Pack]) -> tuple[Sighting, ...]:
        products = self._ledger.products()
        return tuple(sight(pack, products) for pack in packs)

    def _judged_with(self, item: CheckedPack, code: Code) -> Sighting:
        seen, picture = item.sighting.pack, None
        if item.photo_sha256:
            with suppress(NotFoundError):  # erased
                picture = self._stored(item.photo_sha256)
        judged = self._recogniser.with_code(seen if seen.outline or seen.codes else None, code, picture)
        if seen.kind is Kind.BLISTER and seen.verdict is not Verdict.UNKNOWN:
            judged = replace(judged, kind=Kind.BLISTER)  # the carton's code does not turn a sheet into a carton
        return self._sight([judged])[0]

    def _weighed_with(self, item: CheckedPack, picture: Picture) -> Sighting:
        found = self._recogniser.items_in(picture)
        if len(found) != 1:
            raise InputError(f"the photo shows {len(found) or 'no'} items: take one of pack {item.number} alone")
        viewing, scan = self._recogniser.viewing(), item.scan
        first_outline = None if scan.view_sha256s else scan.sightings[item.number - scan.first_pack_number].pack.outline
        earlier = list(map(self._stored, item.view_sha256s))
        for position, each in enumerate(earlier):
            viewing.add(each, None if position else first_outline)
        pack = viewing.add_item(found[0])
        for code in item.sighting.pack.codes:
            if code.text not in {each.text for each in pack.codes}:  # a scanner gave it
                pack = self._recogniser.with_code(pack, code, [*earlier, picture][pack.view])
        return self._sight([pack])[0]

    def _stored(self, photo_sha256: str) -> Picture:
        return decode_picture(self._store.catalogue.photo(photo_sha256), "the pack's photo")

    def _usable_code(self, order_id: str | None, text: str, scanner: str | None, person: Person) -> Code:
        """Text that is no pack's code stays off the record: it may be a patient's label."""
        code, products = parse_scan(text, known_scanner(self._store, scanner)), self._ledger.products()
        if code.text.startswith("00") and not code.sscc and sscc_in(code.text) and not products.numbered(code.products):
            code = replace(
                parse_scan(SEPARATOR + code.text), layout_known=code.layout_known
            )  # a label without a prefix
        if not code.products and products.numbered([label := other_number(code.text)]):
            return Code(code.symbology, code.text, (label,))  # an in-house label that happens to read like a date
        if (
            code.has_details
            or any(each.scheme != "other" for each in code.products)
            or products.numbered(code.products)
        ):
            return code
        self._record_refusal(order_id, person, "the scanned text holds no valid product code")
        cause = code.problem or "it is no code of any product. If it came from a pack, test the scanner"
        raise InputError(f"the scan cannot be used: {cause}")

    def _delivery_named(self, order_id: str | None, sscc: str, person: Person) -> ScanResult:
        with self._store.read() as connection:
            delivery = orders.find_delivery(connection, sscc)
        view = None if order_id is None else self.view(order_id)
        if delivery and (view is None or view.order_id == delivery.order_id):
            return ScanResult((), view, delivery.order_id)
        cause = f"the SSCC {sscc} belongs to " + (f"delivery {delivery.order_id}" if delivery else "no delivery note")
        self._record_refusal(order_id, person, cause)
        raise InputError(f"the scan cannot be used: {cause}")

    def _record_refusal(self, order_id: str | None, person: Person, cause: str) -> None:
        with self._store.write() as connection:
            own_id = None if order_id is None else self._ledger.load(connection, order_id)[0].order_id
            audit.append(connection, audit.Event("scan_refused", person, cause, own_id))


def _as_photo(picture: Picture) -> CleanPhoto:
    data = encode_jpeg(picture)  # from pixels alone, so it has no metadata
    return CleanPhoto(data, hashlib.sha256(data).hexdigest())


def _pixels_sha256(picture: Picture) -> str:
    return hashlib.sha256(picture.tobytes()).hexdigest()
