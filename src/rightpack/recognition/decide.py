"""Turns the inspections of one pack into its verdict."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from rightpack.domain.catalogue import Calibration, Kind
from rightpack.domain.picture import Array, Picture
from rightpack.domain.results import Candidate, Finding, Outcome, Pack, Verdict
from rightpack.imaging import geometry
from rightpack.recognition import limits
from rightpack.recognition.calibration import check_size
from rightpack.recognition.inspecting import align
from rightpack.recognition.inspecting.align import Placement
from rightpack.recognition.inspecting.blister import BlisterInspection
from rightpack.recognition.inspecting.carton import CartonInspection
from rightpack.recognition.inspecting.face import Face
from rightpack.recognition.inspecting.inspection import Inspection
from rightpack.recognition.inspecting.pockets import is_whole
from rightpack.recognition.inspecting.sighting import Sighting
from rightpack.recognition.locating.cutouts import Cutout
from rightpack.recognition.reading import terms
from rightpack.recognition.shortlisting.shelf import Shelf

SETTINGS_VERSION = "1"
MAX_CANDIDATES = 5
MAX_READ_CANDIDATES = 3


@dataclass(frozen=True, slots=True)
class Sighted:
    """One pack in view, with all that was tried on it."""

    outline: Array
    inspections: Sequence[Inspection]  # best first; empty if it resembles nothing enrolled
    shortlist: Sequence[tuple[int, float]] = ()  # references, and their standing as a share of the best's
    region: Cutout | None = None  # its own edge, if that was seen
    printed: bool = True


def inspect(placement: Placement, picture: Picture, sheet: Array) -> Inspection:
    if placement.face.survey.kind is Kind.BLISTER:
        return BlisterInspection(placement, picture, sheet)
    return CartonInspection(placement, picture)


def inspect_like(inspection: Inspection, other: Face) -> Inspection | None:
    """Inspects the same pack against a similar artwork, laid on it by way of the first."""
    overlay = align.place(other, inspection.face.features.keypoints, repeats=3)
    if overlay is None:
        return None
    placement = Placement(
        other, inspection.alignment @ overlay.to_picture, overlay.support, inspection.placement.points
    )
    return inspect(placement, inspection.picture, inspection.outline)


def until_proven(inspections: Iterable[Inspection]) -> list[Inspection]:
    """Best first. Stops drawing candidates at one that is close and then proven; its rivals are checked later."""
    tried: list[Inspection] = []
    for inspection in inspections:
        if inspection.is_close and inspection.passed:
            return [inspection]
        tried.append(inspection)
    return sorted(tried, key=lambda each: -each.score)


def decide(sighted: Sighted, picture: Picture, shelf: Shelf, calibration: Calibration | None) -> Pack:
    outline = geometry.as_quad(sighted.outline)
    if not sighted.inspections:
        candidates = _candidates([], sighted, shelf)
        if sighted.printed:
            return Pack(Verdict.UNKNOWN, None, "it resembles nothing enrolled", candidates, outline)
        return Pack(Verdict.REVIEW, None, "no legible print is in view: turn the pack over", candidates, outline)

    def size_findings(inspection: Inspection) -> list[Finding]:
        own_edge = sighted.region if inspection.face.survey.kind is Kind.CARTON else None
        return check_size(
            inspection.face.survey, picture, own_edge.corners if own_edge else inspection.placement.outline, calibration
        )

    ranked = _ranked([each for each in sighted.inspections if not _failed(size_findings(each))] or sighted.inspections)
    best = ranked[0]
    findings = [*best.findings, *size_findings(best)]
    if all(finding.outcome is Outcome.PASSED for finding in findings):
        rivals = [each for each in _rivals(best, sighted, shelf) if not _failed(size_findings(each))]
        ranked[1:1] = rivals
        findings += [
            Finding(
                "look-alike",
                Outcome.NOT_VISIBLE,
                f"{each.face.reference.product_name} ({each.face.reference.product_id}) looks the same",
            )
            for each in rivals[:1]
        ]
    doubts = _failed(findings) or [finding for finding in findings if finding.outcome is Outcome.NOT_VISIBLE]
    doubts.sort(key=lambda finding: finding.subject != "reference")
    blister = best.face.survey.kind is Kind.BLISTER
    return Pack(
        Verdict.REVIEW if doubts else Verdict.CONFIRMED,
        None if doubts else best.face.reference.product_id,
        doubts[0].detail if doubts else "name and strength match" if blister else "all print matches",
        _candidates(ranked, sighted, shelf),
        geometry.as_quad(sighted.region.corners if sighted.region else best.outline),
        kind=best.face.survey.kind,
        whole=is_whole(best.placement, picture, sighted.region) if blister else None,
        findings=tuple(findings),
        reference_to_picture=tuple(best.alignment.ravel().tolist()),
    )


def _failed(findings: Iterable[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.outcome is Outcome.FAILED]


def _ranked(inspections: Sequence[Inspection]) -> list[Inspection]:
    """Reads the close candidates in turn. One that is proven comes first, then one that nothing speaks against."""
    close = [
        each for each in inspections[:MAX_READ_CANDIDATES] if each.score > inspections[0].score - limits.CLOSE_SCORE
    ]
    best = next((each for each in close if each.passed), None) or next(
        (each for each in close if not each.failed), close[0]
    )
    if close[0].failed and not best.passed and best.score < close[0].score - 0.02:
        best = close[0]
    if best.failed:  # one that scores less because part of it is hidden may still be the right one
        unread = (each for each in inspections[len(close) : MAX_READ_CANDIDATES] if _looks_alike_where_seen(each))
        best = next((each for each in unread if not each.failed), best)
    return [best, *(each for each in inspections if each is not best)]


def _looks_alike_where_seen(inspection: Inspection) -> bool:
    return bool(inspection.sightings) and all(
        each.comparison.likeness > limits.NAMESAKE_LIKENESS
        and not (each.plainly_differs and terms.numbers(each.area.text))
        for each in inspection.sightings
    )


def _rivals(proven: Inspection, sighted: Sighted, shelf: Shelf) -> list[Inspection]:
    """Other products, or other pack sizes of this one, that nothing in the picture rules out."""
    face = proven.face
    tried = {each.face.reference.id: each for each in sighted.inspections}
    printed_numbers = {number for area in face.survey.areas for number in terms.numbers(area.text)}
    close = [reference_id for reference_id, standing in sighted.shortlist if standing > limits.RIVAL_STANDING]
    rivals = []
    for reference_id in dict.fromkeys([*shelf.index.namesakes(face.reference.id), *close]):
        other = shelf.references[reference_id]
        sizes = {other.units_per_pack, face.reference.units_per_pack} - {None}
        if other.product_id == face.reference.product_id and len(sizes) < 2:
            continue
        if not set(shelf.index.entries[reference_id].numbers.split()) <= printed_numbers:
            continue
        rival = tried.get(reference_id) or inspect_like(proven, shelf.face(reference_id))
        if rival and _fits_too(rival, proven):
            rivals.append(rival)
    return rivals


def _fits_too(rival: Inspection, proven: Inspection) -> bool:
    if not rival.sightings or rival.likeness < proven.likeness - 0.25:
        return False
    if proven.is_plain and any(map(_rules_out, rival.sightings)):
        return False
    return not rival.failed


def _rules_out(sighting: Sighting) -> bool:
    """Given that another reference's name, strength and the space beside them were seen clearly in the same place."""
    worst = max(sighting.comparison.mismatch * sighting.stands_out, sighting.beside.after, sighting.beside.missing)
    return worst > limits.PLAINLY_OTHER_MISMATCH if sighting.is_key else sighting.plainly_differs


def _candidates(ranked: Sequence[Inspection], sighted: Sighted, shelf: Shelf) -> tuple[Candidate, ...]:
    scored = [(each.face.reference.id, each.score) for each in [*ranked, *sighted.inspections]]
    # Those that were only shortlisted rank below all that were inspected.
    scored += [(reference_id, 0.1 * standing) for reference_id, standing in sighted.shortlist]
    candidates: dict[str, Candidate] = {}
    ceiling = 1.0
    for reference_id, score in scored:
        product_id = shelf.references[reference_id].product_id
        if product_id not in candidates and len(candidates) < MAX_CANDIDATES:
            ceiling = float(np.clip(score, 0, ceiling))
            candidates[product_id] = Candidate(product_id, round(ceiling, 3), reference_id)
    return tuple(candidates.values())
