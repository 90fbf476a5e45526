"""Gives one pack its verdict, from what was found on each of its faces that was shown."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rightpack.domain.catalogue import Fact, Reference
from rightpack.domain.picture import Point
from rightpack.domain.results import Candidate, Finding, Outcome, Pack, Verdict
from rightpack.recognition.verdict.findings import tells_apart

_TURN = "turn it until its name faces the camera"


@dataclass(frozen=True, slots=True)
class ShownFace:
    """One face of a pack, held against the reference that it fits best."""

    reference: Reference
    findings: tuple[Finding, ...]
    rivals: tuple[Reference, ...] = ()  # other products or sizes that nothing on this face rules out

    @property
    def passed(self) -> bool:
        return not self.reference.problem and all(each.outcome is Outcome.PASSED for each in self.findings)

    def fits(self, reference: Reference) -> bool:
        return any(is_same_pack(reference, each) for each in (self.reference, *self.rivals))


def is_same_pack(first: Reference, second: Reference) -> bool:
    sizes = {first.units_per_pack, second.units_per_pack} - {None}
    return first.product_id == second.product_id and len(sizes) < 2


def decide(
    main: ShownFace,
    others: Sequence[ShownFace],
    strangers: int,
    candidates: tuple[Candidate, ...],
    outline: tuple[Point, ...],
) -> Pack:
    """`others` are the pack's other faces, and `strangers` the views with print that resembles nothing enrolled."""
    reference, findings = main.reference, list(main.findings)
    if reference.problem:
        detail = f"the enrolled photo needs attention: {reference.problem}"
        findings.insert(0, Finding("reference", Outcome.NOT_VISIBLE, detail))
    findings += [each for other in others for each in _against_the_main_face(other, reference)]
    if strangers:
        findings.append(
            Finding("print", Outcome.NOT_VISIBLE, "another view shows print that resembles nothing enrolled")
        )
    if main.passed:
        findings += _still_lacking(main, [each for each in others if each.passed and each.fits(reference)])
    failed = [each for each in findings if each.outcome is Outcome.FAILED]
    doubts = failed or [each for each in findings if each.outcome is Outcome.NOT_VISIBLE]
    return Pack(
        Verdict.REVIEW if doubts else Verdict.CONFIRMED,
        None if doubts else reference.product_id,
        doubts[0].detail if doubts else "all print matches",
        candidates,
        outline,
        kind=reference.kind,
        findings=tuple(findings),
    )


def unmatched(printed: bool, is_round: bool, candidates: tuple[Candidate, ...], outline: tuple[Point, ...]) -> Pack:
    """An item that resembles no reference."""
    if not printed:
        advice = _TURN if is_round else "turn the pack over"
        return Pack(Verdict.REVIEW, None, f"no legible print is in view: {advice}", candidates, outline)
    reason = f"this side resembles nothing enrolled: {_TURN}" if is_round else "it resembles nothing enrolled"
    return Pack(Verdict.UNKNOWN, None, reason, candidates, outline)


def retired(reference: Reference, outline: tuple[Point, ...]) -> Pack:
    reason = f"it looks like {reference.product_name} ({reference.product_id}), which is retired"
    return Pack(Verdict.REVIEW, None, reason, (), outline, findings=(Finding("reference", Outcome.FAILED, reason),))


def _against_the_main_face(other: ShownFace, reference: Reference) -> Iterator[Finding]:
    """Another face may be unclear, unless in its name or numbers. It may not differ, nor be another pack's."""
    for finding in other.findings:
        if tells_apart(finding):
            detail = f"on another face, {finding.detail}"
            yield Finding(
                finding.subject, finding.outcome, detail, quoted=finding.quoted, looked_changed=finding.looked_changed
            )
    if not other.fits(reference):
        shown = f"{other.reference.product_name} ({other.reference.product_id})"
        yield Finding("look-alike", Outcome.FAILED, f"the views show different packs: one looks like {shown}")


def _still_lacking(main: ShownFace, proven: Sequence[ShownFace]) -> Iterator[Finding]:
    own = [each.reference for each in proven if is_same_pack(each.reference, main.reference)]
    if lacks := main.reference.lacks.intersection(*(each.lacks for each in own)):
        facts = " or ".join("pack count" if each is Fact.COUNT else each for each in Fact if each in lacks)
        yield Finding("reference", Outcome.NOT_VISIBLE, f"this face does not show the {facts}: turn it over")
    for rival in main.rivals:
        if all(each.fits(rival) for each in proven):
            called = f"{rival.product_name} ({rival.product_id}){'' if rival.active else ', which is retired,'}"
            yield Finding("look-alike", Outcome.NOT_VISIBLE, f"{called} looks the same")
            return
