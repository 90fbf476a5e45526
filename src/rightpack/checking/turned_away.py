"""A pack that was turned away must not come back on weaker evidence, unless a pharmacist vouches for it."""

from collections.abc import Callable
from dataclasses import dataclass

from rightpack.checking.check import Check, CheckedPack
from rightpack.checking.hazards import UNFIT, Facts, hazards
from rightpack.checking.steps import Origin, Sighting
from rightpack.checking.view import Basis, Problem, ProblemKind
from rightpack.domain.codes import Detail
from rightpack.domain.results import Verdict
from rightpack.orders.model import Identity
from rightpack.orders.wording import leading_word

_LEAST_LIKENESS = 0.2  # of a candidate's score. Each pack gets five candidates, however unlike it they are


@dataclass(frozen=True, slots=True)
class _Fault:
    words: str
    detail: Detail | None = None  # the one detail that would tell another pack from it


class TurnedAway:
    """The packs that were taken out of a check, or undone."""

    def __init__(self, check: Check, facts: Facts, has_wrong_lot: Callable[[CheckedPack], bool]) -> None:
        self._removed, self._catalogue = check.removed, facts.catalogue
        self.serials = {serial for item in self._removed for serial in item.serials}
        present = {serial for item in check.present for serial in item.serials} if self.serials else set()
        in_use = present.union(facts.serials_elsewhere)
        faults = ((item, _batch_fault(item, facts, in_use, has_wrong_lot(item))) for item in self._removed)
        self._damaged = {serial: item.number for item in self._removed if item.damage for serial in item.serials}
        self._faulty = [(item, fault) for item, fault in faults if fault]

    def problem(self, item: CheckedPack) -> Problem | None:
        if not (self._removed and item.identity) or item.is_vouched_for:
            return None
        damaged = (f"pack {self._damaged[each]} was damaged" for each in item.serials if each in self._damaged)
        if (
            cause := next(damaged, None)
            or self._same_batch(item, item.identity)
            or self._same_print(item, item.identity)
        ):
            message = f"{cause}, and this may be that pack: a pharmacist must say what it is"
            return Problem(ProblemKind.NEEDS_SECOND_CHECK, message, item.identity.product_id, item.number)
        return None

    def _same_batch(self, item: CheckedPack, identity: Identity) -> str | None:
        """Which faulty pack this one may be, in words, or None.

        A face without its code says nothing of lot or expiry, however surely it is confirmed.
        """
        if any((code.lot or code.serial) and code.expiry for code in item.sighting.pack.codes):
            return None
        for other, fault in self._faulty:
            # A symbol that names no product and has joined no pack may be the second one of any pack.
            is_like = identity.product_id in other.product_ids or _is_stray_symbol(other)
            if is_like and not _were_seen_apart(item, other) and not _reads_otherwise(item, other, fault.detail):
                return f"pack {other.number} {fault.words}"
        return None

    def _same_print(self, item: CheckedPack, identity: Identity) -> str | None:
        product_id, by_word = identity.product_id, item.scan.origin is Origin.HAND or item.resolution is not None
        for other in self._removed if by_word or item.scan.origin is Origin.SCANNER else ():
            seen = other.sighting
            if by_word and seen.speaks_against(identity) and self._looks_like(seen, identity):
                return f"pack {other.number} was read as something else"
            if seen.pack.differs and product_id in seen.coded_product_ids:
                return f"pack {other.number} had this product's code and other print"
        return None

    def _looks_like(self, seen: Sighting, identity: Identity) -> bool:
        """Whether the identity was a likely candidate for the pack, or shares a name with one, as strengths do."""
        candidates = seen.pack.candidates
        least = max(_LEAST_LIKENESS, candidates[0].score / 2) if candidates else 0
        likely = {each.product_id for each in candidates if each.score >= least}
        likely.update(seen.coded_product_ids)
        if candidates and seen.pack.verdict is not Verdict.UNKNOWN:
            likely.add(candidates[0].product_id)
        listed = self._catalogue
        names = (listed.name(each) for each in likely if listed and listed.references_of(each))
        return identity.product_id in likely or leading_word(identity.name) in set(map(leading_word, names)) - {None}


def _is_stray_symbol(item: CheckedPack) -> bool:
    codes = item.sighting.pack.codes
    return item.scan.origin is Origin.SCANNER and not item.identity and not any(code.products for code in codes)


def _were_seen_apart(item: CheckedPack, other: CheckedPack) -> bool:
    """Whether they are surely two: they were in one photo, or one camera passed this pack before the other came."""
    if item.scan.first_pack_number == other.scan.first_pack_number:
        return True
    is_tracked = item.scan.origin is other.scan.origin is Origin.CAMERA and item.scan.run == other.scan.run
    return is_tracked and item.number < other.number


def _reads_otherwise(item: CheckedPack, other: CheckedPack, detail: Detail | None) -> bool:
    """Whether its own code or print shows that it lacks the other's fault, and the other did not show the same."""
    if detail is Detail.SERIAL:
        return bool(item.batch.serial or item.ssccs)  # which is compared with the others in its own right
    mine, theirs = item.sighting.pack, other.sighting.pack
    if detail is Detail.EXPIRY and item.batch.expiry_basis is Basis.PRINT:
        return not (mine.printed_expiry and theirs.printed_expiry) or (
            mine.printed_expiry.earliest != theirs.printed_expiry.earliest
        )
    if detail is Detail.LOT and item.batch.lot_basis in (Basis.PRINT, Basis.CODE):
        return other.batch.is_of(item.batch.lots[0]) is False and not (
            theirs.printed_lot and item.batch.is_of(theirs.printed_lot.text)
        )
    return False


def _batch_fault(item: CheckedPack, facts: Facts, serials_in_use: set[str], has_wrong_lot: bool) -> _Fault | None:
    problems = {problem.kind for problem in hazards(item, facts)}
    if unfit := problems.intersection(UNFIT):
        detail = None if len(unfit) > 1 else Detail.EXPIRY if ProblemKind.EXPIRED in unfit else Detail.LOT
        return _Fault(f"was {min(unfit)}", detail)
    if ProblemKind.CODE_DOUBT in problems and item.batch.doubts != (Detail.COUNT,):
        return _Fault("had a code in doubt")
    if ProblemKind.REVIEW in problems and item.identity:
        return _Fault("had a printed expiry in doubt", Detail.EXPIRY)
    if has_wrong_lot:
        return _Fault("was of another lot", Detail.LOT)
    is_counted = serials_in_use.intersection(item.serials)
    return _Fault("had a serial that was already counted", Detail.SERIAL) if is_counted else None
