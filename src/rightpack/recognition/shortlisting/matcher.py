"""Finds the references that one pack resembles: by its layout, by keypoints, or by the name that it shows."""

import itertools
import re
from collections.abc import Iterator, Sequence

import numpy as np
from rapidfuzz import fuzz, process

from rightpack.domain.catalogue import AreaRole, Kind
from rightpack.domain.picture import Array, Picture
from rightpack.imaging import geometry
from rightpack.recognition import limits
from rightpack.recognition.decide import Sighted, inspect, inspect_like, until_proven
from rightpack.recognition.inspecting import align
from rightpack.recognition.inspecting.align import Placement
from rightpack.recognition.inspecting.inspection import Inspection
from rightpack.recognition.locating.cutouts import Cutout
from rightpack.recognition.locating.sheets import region_at, sheet_outline, upright_sheet
from rightpack.recognition.reading import terms
from rightpack.recognition.shortlisting.keypoints import Keypoints
from rightpack.recognition.shortlisting.layout import layout_of
from rightpack.recognition.shortlisting.shelf import Shelf
from rightpack.recognition.stopwatch import Stopwatch
from rightpack.recognition.surveying.transcribe import Line

SHORTLIST = 8
MAX_CONTENDERS = 4
MAX_NAMESAKES = 24


class Matcher:
    def __init__(self, picture: Picture, shelf: Shelf, stopwatch: Stopwatch) -> None:
        self._picture = picture
        self._shelf = shelf
        self._stopwatch = stopwatch
        self._upright: dict[tuple[str, bytes], Array] = {}  # a sheet's corners, for each name that was tried on it

    def by_layout(self, cutout: Cutout) -> Sighted | None:
        with self._stopwatch.stage("shortlist"):
            matches = self._layout_matches(cutout.corners, Kind.CARTON)
            if not matches or matches[0][0] < limits.CLEAR_LAYOUT_SCORE:
                sheets = self._layout_matches(cutout.corners, Kind.BLISTER)
                matches = max(matches, sheets, key=lambda each: each[0][0] if each else 0)
        if not matches or matches[0][0] < limits.LAYOUT_SCORE:
            return None
        top_score = matches[0][0]
        close = [(each, corners) for score, each, corners in matches if score > top_score - limits.CLOSE_LAYOUT]
        with self._stopwatch.stage("inspect"):
            tried = until_proven(self._with_namesakes(self._likeliest_first(close)))
            if (
                tried[0].name_likeness < limits.FOUND_LIKENESS
                or tried[0].likeness < limits.LAYOUT_LIKENESS
                or not tried[0].resembles
            ):
                return None
        # Layouts of one maker are all close, so their standing falls off steeply.
        shortlist = [(reference_id, max(0.0, score / top_score) ** 6) for score, reference_id, _ in matches]
        return Sighted(cutout.corners, tried, shortlist, cutout)

    def by_keypoints(self, seen: Keypoints, regions: Sequence[Cutout]) -> tuple[Sighted | None, Placement | None]:
        """The pack that most keypoints agree on, if it resembles a reference; and that placement, if any."""
        shortlist = self.shortlist(seen)
        with self._stopwatch.stage("align"):
            faces = [self._shelf.face(each) for each, standing in shortlist if standing > 0.35]
            found = (align.place(face, seen, repeats=4 if face.survey.kind is Kind.BLISTER else 2) for face in faces)
            placements = sorted(filter(None, found), key=lambda each: -each.support)
        if not placements:
            return None, None
        with self._stopwatch.stage("inspect"):
            tried = until_proven(self._with_namesakes(self._contenders(placements, regions)))
            best = tried[0]
            if not best.resembles:
                return None, placements[0]
        region = region_at(best.placement, regions)
        if region and region.is_rectangle and 0.8 < geometry.area(region.corners) / geometry.area(best.outline) < 1.3:
            return Sighted(region.corners, tried, shortlist, region), placements[0]
        return Sighted(best.outline, tried, shortlist), placements[0]

    def by_name(self, region: Cutout, lines: Sequence[Line], seen: Keypoints) -> Sighted:
        """The last resort: crumpled foil and new artwork may share nothing with their reference but the name."""
        with self._stopwatch.stage("inspect"):
            tried = until_proven(self._inspect(each, [region]) for each in self._place_by_name(lines))
            resembling = [each for each in tried if each.resembles]
        return Sighted(region.corners, resembling, self.shortlist(seen), region if region.is_rectangle else None)

    def shortlist(self, seen: Keypoints) -> list[tuple[int, float]]:
        with self._stopwatch.stage("shortlist"):
            votes = self._shelf.index.by_keypoints(seen.codes, SHORTLIST)
            return [(reference_id, count / votes[0][1]) for reference_id, count in votes]

    def _layout_matches(self, corners: Array, kind: Kind) -> list[tuple[float, int, Array]]:
        """Scores, references, and the corners in the order that matches each; best first."""
        width, height = geometry.sides(corners)
        matches = []
        for pose in [corners, np.roll(corners, -1, axis=0)][: 1 + (width < 1.06 * height)]:
            hits = self._shelf.index.by_layout(layout_of(self._picture, pose, kind), kind, width / height, SHORTLIST)
            matches += [(score, each, pose[[2, 3, 0, 1]] if turned else pose) for each, turned, score in hits]
        return sorted(matches, key=lambda match: -match[0])[:SHORTLIST]

    def _likeliest_first(self, matches: Sequence[tuple[int, Array]]) -> Iterator[Inspection]:
        """A layout hardly shows a digit, so the numbers that fitted one candidate, or did not, choose the next."""
        left = list(matches)
        clues: list[tuple[set[str], bool]] = []

        def promise(at: int) -> int:
            printed = set(self._shelf.index.entries[left[at][0]].numbers.split())
            return sum(1 if there else -1 for numbers, there in clues if numbers <= printed)

        while left:
            inspection = self._inspect_cutout(*left.pop(max(range(len(left)), key=promise)))
            yield inspection
            clues += inspection.number_clues()

    def _place_by_name(self, lines: Sequence[Line]) -> Iterator[Placement]:
        keys = self._shelf.index.name_keys()
        matches = [
            (match[1], line.part(word.start(), len(line.reading.text)), match[0])
            for line in lines
            for word in itertools.islice(re.finditer(r"[^\W\d_]{4,}", line.reading.text), 3)
            if (match := process.extractOne(terms.fold(word[0]), keys, scorer=fuzz.ratio, score_cutoff=86))
        ]
        matches.sort(key=lambda match: -match[0])
        pairs = [(line, each) for _, line, key in matches for each in self._shelf.index.named(key)]
        for line, reference_id in pairs[:SHORTLIST]:
            face = self._shelf.face(reference_id)
            names = [area for area in face.survey.areas if area.role is AreaRole.NAME]
            area = max(names, key=lambda each: fuzz.ratio(terms.fold(each.text), terms.fold(line.text)))
            name = line.part(0, min(len(area.text), len(line.reading.text)))
            yield align.place_line(face, area, name.corners, same_length=fuzz.ratio(area.text, name.text) > 85)

    def _contenders(self, placements: Sequence[Placement], regions: Sequence[Cutout]) -> Iterator[Inspection]:
        """The references that claim the same place as the best one."""
        lead = self._inspect(placements[0], regions)
        yield lead
        where = geometry.grown(lead.outline, 8, 8)
        for placement in placements[1:MAX_CONTENDERS]:
            if (
                placement.support > 0.6 * placements[0].support
                and geometry.inside(where, placement.points).mean() > 0.6
            ):
                yield self._inspect(placement, regions)

    def _with_namesakes(self, inspections: Iterator[Inspection]) -> Iterator[Inspection]:
        """Those, and then the best one's other strengths and sizes, which a shortlist cannot tell apart."""
        tried = []
        for inspection in inspections:
            tried.append(inspection)
            yield inspection
        best = max(tried, key=lambda each: each.score)
        if best.name_likeness > limits.RESEMBLING_LIKENESS:
            done = {each.face.reference.id for each in tried}
            missed = [each for each in self._shelf.index.namesakes(best.face.reference.id) if each not in done]
            yield from filter(None, (inspect_like(best, self._shelf.face(each)) for each in missed[:MAX_NAMESAKES]))

    def _inspect_cutout(self, reference_id: int, corners: Array) -> Inspection:
        face = self._shelf.face(reference_id)
        if face.survey.kind is Kind.BLISTER:
            key = face.features.name_key or str(reference_id), corners.tobytes()
            if key not in self._upright:
                self._upright[key] = upright_sheet(face, self._picture, corners)
            corners = self._upright[key]
        return inspect(align.place_corners(face, corners), self._picture, corners)

    def _inspect(self, placement: Placement, regions: Sequence[Cutout]) -> Inspection:
        if placement.face.survey.kind is Kind.BLISTER:
            return inspect(placement, self._picture, sheet_outline(placement, regions))
        placement = align.refine(placement, self._picture)
        return inspect(placement, self._picture, placement.outline)
