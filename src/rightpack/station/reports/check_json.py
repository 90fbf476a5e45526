"""A check as JSON, for the command line and the HTTP API alike. Scripts rely on these field names."""

from bisect import bisect_left
from dataclasses import fields, replace
from datetime import date
from itertools import chain, islice
from typing import Self

from pydantic import BaseModel, Field

from rightpack.checking.gate import finish_objection
from rightpack.checking.steps import Discrepancy, Origin
from rightpack.checking.view import (
    Basis,
    CheckView,
    LaterEvent,
    LineView,
    PackInCheck,
    Problem,
    ProblemKind,
    ScanResult,
    State,
    Status,
)
from rightpack.domain.codes import Detail
from rightpack.orders.model import Direction, Sequel
from rightpack.station.reports.pack_json import PackJson, likely_product_id, pack_json


class CheckedPackJson(PackJson):
    """The pack object of `identify`, with its place in the check. Its `product_id` may be a person's word."""

    number: int
    origin: Origin
    name: str | None
    basis: Basis | None
    level: str | None
    units: int | None
    lot: str | None
    lot_basis: Basis | None
    expiry: date | None
    expiry_basis: Basis | None
    serial: str | None
    doubts: list[Detail] = Field(
        description="What must be learnt to settle a code_doubt, or a printed expiry in doubt."
    )
    taken_out: bool
    counted: bool = Field(description="It fills a line of the order, and has no problem.")
    problems: list[ProblemKind]
    needs_pharmacist: bool
    photo_sha256: str | None
    view_sha256s: list[str] = Field(description="All the photos that its verdict rests on, in their order.")
    may_see_again: bool = Field(description="It is unclear, and a further photo may settle it.")
    packs: int = Field(description="How many packs it stands for: more than one for a case.")
    is_case: bool = Field(description="It can be counted in packs.")
    amount: int = Field(description="What it adds to its line, in that line's unit.")
    damage: str | None
    returned: bool = Field(description="It went back after the check was finished.")
    substitute_for: str | None = Field(description="The product that was ordered, if a pharmacist supplied this one.")
    outdated: bool = Field(description="The catalogue has changed since it was checked.")
    units_left: int | None = Field(description="What other orders have left of a split pack that has a problem.")
    has_slight_doubt: bool = Field(description="Once it is resolved, a pharmacist can have it learnt as a view.")
    likely_product_id: str | None = Field(description="Its first candidate, if it really resembles that.")

    @classmethod
    def of(cls, pack: PackInCheck) -> Self:
        in_check = {field.name: getattr(pack, field.name) for field in fields(pack)}
        derived: dict[str, object] = {
            "level": pack.level and str(pack.level),
            "likely_product_id": likely_product_id(pack.pack),
        }
        derived["has_slight_doubt"] = pack.pack.has_slight_doubt
        return cls.model_validate(pack_json(pack.pack) | in_check | derived)


class Totals(BaseModel):
    """The lengths of a check's lists, which `limit` may have cut short."""

    lines: int
    problems: int
    packs: int
    undone_packs: int


class CheckJson(BaseModel):
    status: Status
    order_id: str
    state: State
    stopped: str | None = Field(description="Why the order cannot be filled.")
    lines: list[LineView]
    problems: list[Problem]
    packs: list[CheckedPackJson]
    last_step: int | None = Field(description="The step that an undo would take back.")
    revision: str = Field(description="It changes with the order, its steps, and which of its drugs are controlled.")
    undone_packs: list[CheckedPackJson] = Field(description="Those of scans that were undone.")
    later: list[LaterEvent] = Field(description="What has happened since a finished check was sealed.")
    direction: Direction
    sequel_of: Sequel | None = Field(description="The order of which this one is the owing or a repeat.")
    owed_order_id: str | None = Field(description="The order for what this one was closed without.")
    repeats: int | None = Field(description="The most repeats that any line allows; null if none says.")
    closing_reason: str | None
    discrepancies: list[Discrepancy] = Field(description="Of a finished check, as they were sealed.")
    may_close_short: bool = Field(description="It is not complete, and nothing prevents finishing it short.")
    needs_second_person: bool = Field(description="A controlled drug waits for its second check.")
    totals: Totals

    @classmethod
    def of(cls, view: CheckView, limit: int | None = None, before_pack: int | None = None) -> Self:
        """With a `limit`, its size does not grow with the check. `before_pack` then pages back through packs."""
        shown = view if limit is None else _excerpt(view, limit, before_pack)
        given = {field.name: getattr(shown, field.name) for field in fields(shown)}
        packs = {name: list(map(CheckedPackJson.of, given[name])) for name in ("packs", "undone_packs")}
        of_order = (problem.kind for problem in view.problems if problem.pack_number is None)
        derived = {
            "may_close_short": bool(view.problems) and finish_objection(view, short=True) is None,
            "needs_second_person": ProblemKind.NEEDS_SECOND_CHECK in of_order,
            "totals": {name: len(getattr(view, name)) for name in Totals.model_fields},
        }
        return cls.model_validate(given | packs | derived)


def _excerpt(view: CheckView, limit: int, before_pack: int | None) -> CheckView:
    """The latest packs, the first problems with their packs, and the lines that are being worked on."""
    end = len(view.packs) if before_pack is None else bisect_left(view.packs, before_pack, key=lambda each: each.number)
    latest = view.packs[max(0, end - limit) : end]
    packs = {pack.number: pack for pack in latest}
    numbers = {problem.pack_number for problem in view.problems[:limit] if problem.pack_number}
    packs |= {pack.number: pack for pack in map(view.pack, numbers if before_pack is None else ()) if pack}
    rest = (each for each in view.problems[limit:] if each.pack_number in packs)

    products = {pack.product_id for pack in latest}
    in_work = (place for place, line in enumerate(view.lines) if line.product_id in products)
    unfilled = (place for place, line in enumerate(view.lines) if line.confirmed < line.ordered)
    places = dict.fromkeys(chain(islice(in_work, limit), islice(unfilled, limit), range(min(limit, len(view.lines)))))
    lines = (view.lines[place] for place in sorted(islice(places, limit)))
    return replace(
        view,
        lines=tuple(replace(line, pack_numbers=line.pack_numbers[-limit:]) for line in lines),
        problems=(*view.problems[:limit], *rest),
        packs=tuple(packs[number] for number in sorted(packs)),
        undone_packs=view.undone_packs[-limit:],
        discrepancies=view.discrepancies[:limit],
    )


class ScanJson(BaseModel):
    packs: list[CheckedPackJson] = Field(description="Those of this scan.")
    check: CheckJson | None
    delivery_id: str | None = Field(description="The delivery that a scanned SSCC calls up. It added no pack.")

    @classmethod
    def of(cls, result: ScanResult, limit: int | None = None) -> Self:
        check = CheckJson.of(result.check, limit) if result.check else None
        return cls(packs=list(map(CheckedPackJson.of, result.packs)), check=check, delivery_id=result.delivery_id)
