"""Whether a reference may confirm, from its survey, its codes and a pharmacist's word. Every write goes through it."""

from collections.abc import Sequence
from dataclasses import dataclass

from rightpack.codes.numbers import from_gtin, listed_numbers
from rightpack.domain.catalogue import Judgement, Standing, Survey

NOT_JUDGED = "the photo has not yet been held against the name"  # as migration 0004 writes it


@dataclass(frozen=True, slots=True)
class Approval:
    by: str
    overruled_text: str | None = None  # the contradicting text that the pharmacist was shown


@dataclass(frozen=True, slots=True)
class Assessment:
    """The fields of a Reference that have these names."""

    problem: str | None
    standing: Standing | None = None
    contradicting_text: str | None = None
    approved_by: str | None = None


def assess(survey: Survey, gtin: str | None, codes: Sequence[str], approval: Approval | None) -> Assessment:
    """No approval mends a poor photo, or covers a contradiction that its giver was not shown."""
    if survey.judgement is None or survey.problem:
        return Assessment(survey.problem if survey.judgement else NOT_JUDGED)
    found = _with_barcodes(survey.judgement, survey, gtin, codes)
    if approval and found.contradicting_text in (None, approval.overruled_text):
        return Assessment(None, found.standing, found.contradicting_text, approval.by)
    return Assessment(found.cause, found.standing, found.contradicting_text)


def _with_barcodes(by_print: Judgement, survey: Survey, gtin: str | None, codes: Sequence[str]) -> Judgement:
    """A barcode settles what the print could not, and never overrules it."""
    if by_print.standing is Standing.CONTRADICTS:
        return by_print
    own = from_gtin(gtin) if gtin else ()
    listed = {*own, *(number for code in codes for number in listed_numbers(code))}
    if listed.intersection(survey.barcodes):
        return Judgement(Standing.AGREES)
    if gtin and (other := next((each.value for each in survey.barcodes if each.scheme == "gtin"), None)):
        return Judgement(Standing.CONTRADICTS, f"the photo's barcode is {other}, but the GTIN given is {gtin}", other)
    return by_print
