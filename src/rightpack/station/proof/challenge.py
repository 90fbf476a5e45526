"""The list of challenge packs, and whether a run of them met the criteria."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

from rightpack.domain.errors import InputError
from rightpack.domain.results import Pack
from rightpack.tabular import read_table

MOST_PACKS = 2000
NOT_CONFIRMED = "none"
_COLUMNS = {"expected": ("product_id", "product"), "note": ("description", "comment")}


@dataclass(frozen=True, slots=True)
class ChallengePack:
    product_id: str | None  # what it should be confirmed as; None if it must not be confirmed at all
    note: str


@dataclass(frozen=True, slots=True)
class ShownPack:
    pack: Pack
    latency_ms: float
    jpeg: bytes


@dataclass(frozen=True, slots=True)
class ChallengeRow:
    expected: ChallengePack | None  # None: more packs were seen than listed
    shown: ShownPack | None

    @property
    def confirmed_as(self) -> str | None:
        return self.shown.pack.product_id if self.shown else None

    @property
    def is_wrongly_confirmed(self) -> bool:
        return self.confirmed_as not in (None, self.expected and self.expected.product_id)

    @property
    def is_as_expected(self) -> bool:
        return bool(self.expected and self.shown and self.confirmed_as == self.expected.product_id)


@dataclass(frozen=True, slots=True)
class Criterion:
    demand: str
    found: str
    is_met: bool


def read_challenge(path: Path, enrolled: Collection[str]) -> list[ChallengePack]:
    """A row for each pack, in the order in which they are shown."""
    packs = []
    for row in read_table(path, _COLUMNS, ["expected"]):
        try:
            expected, note = row.text("expected"), row.text("note")
            is_wrong = expected not in enrolled and expected.casefold() == NOT_CONFIRMED
            if not (is_wrong or expected in enrolled):
                known = f"{expected} is not enrolled" if expected else "expected is empty"
                raise InputError(f"{known}: write a product's id, or {NOT_CONFIRMED} for a pack that must be referred")
        except InputError as error:
            raise InputError(f"{path}, row {row.number}: {error}") from None
        packs.append(ChallengePack(None if is_wrong else expected, note))
    if len(packs) > MOST_PACKS:
        raise InputError(f"{path} is too long: the limit is {MOST_PACKS:,} packs")
    if len({pack.product_id is None for pack in packs}) < 2:
        raise InputError(f"{path} must list both right packs and wrong ones, for which expected is {NOT_CONFIRMED}")
    return packs


def rows_of(challenge: Sequence[ChallengePack], shown: Sequence[ShownPack]) -> list[ChallengeRow]:
    return [ChallengeRow(*pair) for pair in zip_longest(challenge, shown)]


def criteria(rows: Sequence[ChallengeRow], faults: Sequence[str], least_percent: float) -> list[Criterion]:
    listed, seen = sum(row.expected is not None for row in rows), sum(row.shown is not None for row in rows)
    wrong = sum(row.is_wrongly_confirmed for row in rows)
    right = [row.is_as_expected for row in rows if row.expected and row.expected.product_id]
    return [
        Criterion("No pack is confirmed as what it is not", f"wrongly confirmed: {wrong} of {seen}", wrong == 0),
        Criterion("Each pack is reported once", f"listed: {listed}, reported: {seen}", listed == seen),
        Criterion(
            f"At least {least_percent:g}% of the right packs are confirmed",
            f"confirmed: {sum(right)} of {len(right)}",
            100 * sum(right) >= least_percent * len(right),
        ),
        Criterion("The camera and the rig have no fault", "; ".join(faults) or "none was found", not faults),
    ]
