"""A check as JSON, for the command line and the HTTP API alike. Scripts rely on these field names."""

from dataclasses import fields
from datetime import date
from typing import Self

from pydantic import BaseModel, Field

from rightpack.domain.codes import Detail
from rightpack.orders.steps import Origin
from rightpack.orders.view import (
    Basis,
    CheckView,
    LaterEvent,
    LineView,
    PackView,
    Problem,
    ProblemKind,
    ScanResult,
    State,
    Status,
)
from rightpack.station.reports.pack_json import PackJson, pack_json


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

    @classmethod
    def of(cls, pack: PackView) -> Self:
        in_check = {field.name: getattr(pack, field.name) for field in fields(pack)}
        return cls.model_validate(pack_json(pack.pack) | in_check | {"level": pack.level and str(pack.level)})


class CheckJson(BaseModel):
    status: Status
    order_id: str
    state: State
    stopped: str | None = Field(description="Why the order cannot be filled.")
    lines: list[LineView]
    problems: list[Problem]
    packs: list[CheckedPackJson]
    last_step: int | None = Field(description="The step that an undo would take back.")
    undone_packs: list[CheckedPackJson] = Field(description="Those of scans that were undone.")
    later: list[LaterEvent] = Field(description="What has happened since a finished check was sealed.")

    @classmethod
    def of(cls, view: CheckView) -> Self:
        given = {field.name: getattr(view, field.name) for field in fields(view)}
        packs = {name: list(map(CheckedPackJson.of, given[name])) for name in ("packs", "undone_packs")}
        return cls.model_validate(given | packs)


class ScanJson(BaseModel):
    packs: list[CheckedPackJson] = Field(description="Those of this scan.")
    check: CheckJson | None

    @classmethod
    def of(cls, result: ScanResult) -> Self:
        check = CheckJson.of(result.check) if result.check else None
        return cls(packs=list(map(CheckedPackJson.of, result.packs)), check=check)
