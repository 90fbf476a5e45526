"""A recognised pack as JSON. Scripts rely on these field names."""

from datetime import date
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, Field

from rightpack.domain.catalogue import Kind
from rightpack.domain.codes import ProductCode
from rightpack.domain.results import Doubt, Outcome, Pack, PocketState, Verdict

_Pixels = Annotated[float, AfterValidator(lambda value: round(value, 1))]
_REAL_LIKENESS = 0.5  # a candidate that was only the nearest in the index scores about 0.1


class CandidateJson(BaseModel):
    product_id: str
    score: Annotated[float, AfterValidator(lambda value: round(value, 4))]
    reference_id: int | None


class CodeJson(BaseModel):
    symbology: str
    text: str
    products: list[ProductCode]
    lot: str | None
    expiry: date | None
    serial: str | None
    problem: str | None = Field(description="Why it was not understood in full.")


class PrintedExpiryJson(BaseModel):
    text: str
    earliest: date | None = Field(
        description="The earliest last good day that it may mean; null if its year is unsure."
    )
    latest: date | None = Field(description="The latest; null unless every character is sure.")


class PrintedLotJson(BaseModel):
    text: str
    sure: bool


class FindingJson(BaseModel):
    subject: str
    outcome: Outcome
    detail: str


class PocketJson(BaseModel):
    outline: list[tuple[_Pixels, _Pixels]]
    state: PocketState


class PackJson(BaseModel):
    verdict: Verdict = Field(description="The machine's, whatever a person has said since.")
    product_id: str | None
    reason: str
    doubt: Doubt | None = Field(description="Of a review: `differs`, or `unclear`, which another view may settle.")
    candidates: list[CandidateJson]
    outline: list[tuple[_Pixels, _Pixels]]
    kind: Kind | None
    whole: bool | None
    units: int | None = Field(description="A blister's tablets, only where their number is proven.")
    units_seen: int | None = Field(description="The best estimate, to offer to a person. Of a stack, the top sheet's.")
    most_units: int | None = Field(description="How many tablets the piece has room for.")
    pockets: list[PocketJson]
    stacked: bool = Field(description="It is under a band or on another sheet, so more may lie beneath it.")
    by_code: bool
    code_conflict: bool
    codes: list[CodeJson]
    printed_expiry: PrintedExpiryJson | None
    printed_lot: PrintedLotJson | None
    findings: list[FindingJson]
    views: int = Field(description="How many pictures of the pack added their evidence.")
    view: int = Field(description="The position, from 0, of the picture that the outline is in.")
    reference_views: list[str] = Field(description="The SHA-256 of the reference's further photos that had a vote.")


def pack_json(pack: Pack) -> dict[str, Any]:
    return PackJson.model_validate(pack, from_attributes=True).model_dump(mode="json")


def likely_product_id(pack: Pack) -> str | None:
    """The first candidate, if the pack really resembles it. Only that one may be suggested to a person."""
    return next((each.product_id for each in pack.candidates[:1] if each.score >= _REAL_LIKENESS), None)
