"""Gives one pack its verdict, from the references that were laid on it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from rightpack.domain.catalogue import Calibration, Kind
from rightpack.domain.picture import Picture
from rightpack.domain.results import Candidate, Finding, Outcome, Pack, Verdict
from rightpack.imaging import geometry
from rightpack.recognition.blister.count import count_sheet
from rightpack.recognition.compare.batch_print import with_batch_print
from rightpack.recognition.compare.fit import Fit, fit_like
from rightpack.recognition.locate.bodies import looks_round
from rightpack.recognition.search.sighted import Sighted
from rightpack.recognition.shortlist.shelf import Shelf
from rightpack.recognition.text import terms
from rightpack.recognition.verdict import limits
from rightpack.recognition.verdict.places import in_real_pictures
from rightpack.recognition.verdict.proof import Proof
from rightpack.recognition.verdict.sizes import check_size

MAX_CANDIDATES = 5
_TURN = "turn it until its name faces the camera"


def decide(sighted: Sighted, picture: Picture, shelf: Shelf, calibration: Calibration | None) -> Pack:
    def size_findings(fit: Fit) -> list[Finding]:
        own_edge = sighted.region if fit.face.survey.kind is Kind.CARTON else None
        return check_size(fit.face.survey, picture, own_edge.corners if own_edge else fit.face_outline, calibration)

    fits = [each for each in sighted.fits if each.face.reference.active]
    if not fits:
        outline, candidates = geometry.as_quad(sighted.outline), _candidates([], sighted, shelf)
        if looks_round(picture, sighted.outline):
            unknown, unprinted = f"this side resembles nothing enrolled: {_TURN}", _TURN
        else:
            unknown, unprinted = "it resembles nothing enrolled", "turn the pack over"
        if sighted.printed:
            return Pack(Verdict.UNKNOWN, None, unknown, candidates, outline)
        return Pack(Verdict.REVIEW, None, f"no legible print is in view: {unprinted}", candidates, outline)
    prove = cache(Proof)
    best = _best_proof([each for each in fits if not _failed(size_findings(each))] or fits, prove)
    if not best.passed or _failed(size_findings(best.fit)):
        fits += [each for each in sighted.more_fits() if each.face.reference.active]
        fits.sort(key=lambda each: -each.score)
        best = _best_proof([each for each in fits if not _failed(size_findings(each))] or fits, prove)
    reference = best.face.reference
    findings = [*best.findings, *size_findings(best.fit)]
    if reference.problem:
        findings.insert(
            0, Finding("reference", Outcome.NOT_VISIBLE, f"the enrolled photo needs attention: {reference.problem}")
        )
    ranked = [best.fit]
    if all(finding.outcome is Outcome.PASSED for finding in findings):
        for rival in (each for each in _rivals(best, sighted, shelf) if not _failed(size_findings(each))):
            other = rival.face.reference
            called = f"{other.product_name} ({other.product_id}){'' if other.active else ', which is retired,'}"
            findings.append(Finding("look-alike", Outcome.NOT_VISIBLE, f"{called} looks the same"))
            ranked.append(rival)
            break
    doubts = _failed(findings) or [finding for finding in findings if finding.outcome is Outcome.NOT_VISIBLE]
    kind, other_artwork = best.face.survey.kind, not best.fit.on_foil and best.fit.likeness < limits.SAME_ARTWORK
    pack = Pack(
        Verdict.REVIEW if doubts else Verdict.CONFIRMED,
        None if doubts else reference.product_id,
        doubts[0].detail if doubts else "all print matches",
        _candidates([*ranked, *fits], sighted, shelf),
        geometry.as_quad(sighted.outline if sighted.region or other_artwork else best.fit.outline),
        kind=kind,
        findings=tuple(findings),
    )
    if kind is Kind.BLISTER:
        count = count_sheet(best.face, picture, best.fit.placement.to_picture, np.array(pack.outline), sighted.region)
        pack = replace(
            pack,
            whole=count.whole,
            units=None if doubts else count.units,
            units_seen=count.units_seen,
            most_units=count.most_units,
            pockets=count.pockets,
            stacked=count.stacked,
        )
    overlay = best.fit.overlay
    on_overlay = replace(pack, outline=geometry.as_quad(best.fit.placement.outline)) if best.fit.unrolled else pack
    dated = with_batch_print(on_overlay, overlay.picture, best.lines_read, overlay, best.other_new_print())
    return in_real_pictures(replace(dated, outline=pack.outline), best.fit)


def _failed(findings: Iterable[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.outcome is Outcome.FAILED]


def _best_proof(fits: Sequence[Fit], prove: Callable[[Fit], Proof]) -> Proof:
    """Compares the close candidates in turn. One that is proven comes first, then the one that differs least."""
    proofs = []
    for fit in fits[: limits.MOST_COMPARED]:
        if fit.score >= fits[0].score - limits.CLOSE_SCORE or fit.name_likeness > limits.NAMESAKE_LIKENESS:
            proofs.append(prove(fit))
            if proofs[-1].passed:
                return proofs[-1]
    possible = [each for each in proofs if not each.differs_at_a_glance]
    return min(possible, key=lambda each: each.different_share) if possible else proofs[0]


def _rivals(proven: Proof, sighted: Sighted, shelf: Shelf) -> Iterator[Fit]:
    """Other products, retired ones too, or other pack sizes of this one, that nothing in the picture rules out."""
    face = proven.face
    tried = {each.face.reference.id: each for each in sighted.fits}
    printed_numbers = {number for area in face.survey.areas for number in terms.numbers(area.text)}
    close = [reference_id for reference_id, standing in sighted.shortlist if standing > limits.RIVAL_STANDING]
    for reference_id in dict.fromkeys([*shelf.index.namesakes(face.reference.id), *close, *tried]):
        other = shelf.references[reference_id]
        sizes = {other.units_per_pack, face.reference.units_per_pack} - {None}
        if other.product_id == face.reference.product_id and (len(sizes) < 2 or not other.active):
            continue
        # A number that the rival has and the proven face lacks rules it out, unless it may lie under a sticker.
        if not proven.hidden_cells and not set(shelf.index.entries[reference_id].numbers.split()) <= printed_numbers:
            continue
        rival = tried.get(reference_id) or fit_like(proven.fit, shelf.face(reference_id))
        if rival and rival.likeness > proven.fit.likeness - limits.RIVAL_LIKENESS_GAP and not Proof(rival).failed:
            yield rival


def _candidates(ranked: Sequence[Fit], sighted: Sighted, shelf: Shelf) -> tuple[Candidate, ...]:
    scored = [(each.face.reference.id, each.score) for each in ranked]
    # Those that were only shortlisted rank below all that were laid on the pack.
    scored += [(reference_id, 0.1 * standing) for reference_id, standing in sighted.shortlist]
    candidates: dict[str, Candidate] = {}
    ceiling = 1.0
    for reference_id, score in scored:
        reference = shelf.references[reference_id]
        if reference.active and reference.product_id not in candidates and len(candidates) < MAX_CANDIDATES:
            ceiling = float(np.clip(score, 0, ceiling))
            candidates[reference.product_id] = Candidate(reference.product_id, round(ceiling, 3), reference_id)
    return tuple(candidates.values())
