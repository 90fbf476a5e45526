"""The JSON of packs and checks. It is that of the command line, with its types stated for OpenAPI."""

from datetime import date
from typing import Self

from pydantic import BaseModel, Field

from rightpack.domain.catalogue import Kind
from rightpack.domain.codes import ProductCode
from rightpack.domain.picture import Point
from rightpack.domain.results import Candidate, Outcome, Verdict
from rightpack.orders.steps import Origin
from rightpack.orders.view import Basis, CheckView, LineView, PackView, Problem, ProblemKind, ScanResult, State, Status
from rightpack.station.check_json import check_json, checked_pack_json


class ReadCode(BaseModel):
    symbology: str
    text: str
    products: list[ProductCode]
    lot: str | None
    expiry: date | None
    serial: str | None
    problem: str | None


class Compared(BaseModel):
    subject: str
    outcome: Outcome
    detail: str


class CheckedPack(BaseModel):
    number: int
    origin: Origin
    verdict: Verdict = Field(description="The machine's. A person's word shows in product_id and basis.")
    product_id: str | None
    name: str | None
    reason: str
    basis: Basis | None
    counted: bool = Field(description="It fills a line of the order, and has no problem.")
    problems: list[ProblemKind]
    taken_out: bool
    needs_pharmacist: bool
    candidates: list[Candidate]
    outline: list[Point]
    findings: list[Compared]
    kind: Kind | None
    level: str | None
    whole: bool | None
    units: int | None
    by_code: bool
    code_conflict: bool
    codes: list[ReadCode]
    lot: str | None
    expiry: date | None
    serial: str | None
    photo_sha256: str | None

    @classmethod
    def of(cls, pack: PackView) -> Self:
        return cls.model_validate(checked_pack_json(pack))


class Check(BaseModel):
    order_id: str
    status: Status
    state: State
    stopped: str | None = Field(description="Why the order cannot be filled.")
    lines: list[LineView]
    problems: list[Problem]
    packs: list[CheckedPack]
    last_step: int | None = Field(description="The step that an undo would take back.")

    @classmethod
    def of(cls, view: CheckView) -> Self:
        return cls.model_validate(check_json(view) | {"last_step": view.last_step})


class Scan(BaseModel):
    packs: list[CheckedPack] = Field(description="Those of this scan.")
    check: Check | None

    @classmethod
    def of(cls, result: ScanResult) -> Self:
        check = Check.of(result.check) if result.check else None
        return cls(packs=[CheckedPack.of(pack) for pack in result.packs], check=check)
