"""What inspecting a pack against one reference offers, whatever the kind of pack."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cached_property

from rapidfuzz import fuzz

from rightpack.domain.catalogue import AreaRole
from rightpack.domain.picture import Array, Picture
from rightpack.domain.results import Finding, Outcome
from rightpack.recognition import limits
from rightpack.recognition.features import name_key
from rightpack.recognition.inspecting.align import Placement
from rightpack.recognition.inspecting.sighting import Sighting
from rightpack.recognition.reading import terms


class Inspection(ABC):
    """Comparing strokes is cheap and ranks the candidates. `findings` may need the reader, and is lazy."""

    def __init__(self, placement: Placement, picture: Picture) -> None:
        self.placement = placement
        self.face = placement.face
        self.picture = picture

    @abstractmethod
    def _look(self) -> Iterator[Sighting | None]:
        """The best view of each identifying line, or None where there is none; the most telling line first."""

    @cached_property
    def sightings(self) -> list[Sighting]:
        return list(filter(None, self._look()))

    @property
    @abstractmethod
    def colour_findings(self) -> list[Finding]: ...

    @abstractmethod
    def _checks(self) -> Iterator[Finding]: ...

    @property
    def outline(self) -> Array:
        return self.placement.outline

    @property
    def alignment(self) -> Array:
        """From the reference photo to the picture, for showing the two side by side."""
        return self.placement.to_picture

    @cached_property
    def findings(self) -> list[Finding]:
        """Up to the first that fails."""
        findings = []
        if problem := self.face.survey.problem:
            findings.append(Finding("reference", Outcome.NOT_VISIBLE, f"the enrolled photo needs attention: {problem}"))
        elif not any(area.role is AreaRole.NAME for area in self.face.survey.areas):
            findings.append(Finding("reference", Outcome.NOT_VISIBLE, "the enrolled photo has no identifying print"))
        for finding in self._checks():
            findings.append(finding)
            if finding.outcome is Outcome.FAILED:
                break
        return findings

    @property
    def all_findings(self) -> list[Finding]:
        return list(self._checks())

    @property
    def name_likeness(self) -> float:
        return self._name.comparison.likeness if self._name else 0.0

    @property
    @abstractmethod
    def _name(self) -> Sighting | None: ...

    @cached_property
    def resembles(self) -> bool:
        """Whether the pack may be this medicine. A maker's other medicines share all but the name, and are not."""
        if self.name_likeness > limits.NAMESAKE_LIKENESS:
            return True
        if self._name and self._name.reading.certainty > 0.9 and self._name.reading.weight > 2.5:
            seen, known = ("".join(terms.words(text)) for text in (self._name.reading.text, self._name.area.text))
            common = min(len(seen), len(known))
            in_part = self.likeness > limits.FOUND_LIKENESS and seen in known
            return in_part or (
                common > 0.6 * len(name_key(self._name.area.text))
                and fuzz.ratio(seen[:common], known[:common]) > limits.NAMESAKE_SPELLING
            )
        supported = self.placement.support >= limits.RESEMBLING_INLIERS
        if not supported:
            return self.name_likeness > limits.CLOSE_LIKENESS
        return (
            self.name_likeness > limits.RESEMBLING_LIKENESS
            or self.likeness > limits.FOUND_LIKENESS
            or not self.sightings
        )

    @property
    def passed(self) -> bool:
        return all(finding.outcome is Outcome.PASSED for finding in self.findings)

    @property
    def failed(self) -> bool:
        return any(finding.outcome is Outcome.FAILED for finding in self.findings)

    @property
    def is_plain(self) -> bool:
        """Every identifying line is the same without being read."""
        return all(each is not None and each.is_plain for each in self._look()) and bool(self.sightings)

    @property
    def is_close(self) -> bool:
        """So nearly plain that reading it is cheaper than looking at more candidates."""
        return all(each is not None and each.is_close for each in self._look()) and bool(self.sightings)

    def number_clues(self) -> Iterator[tuple[set[str], bool]]:
        """Each line's numbers and whether they seem to be there, for the lines that `is_close` has compared."""
        for sighting in self._look():
            if sighting is None:
                return
            if numbers := set(terms.numbers(sighting.area.text)):
                yield numbers, sighting.is_close
            if not sighting.is_close:
                return

    @cached_property
    def likeness(self) -> float:
        """Of the identifying print, by length of line."""
        widths = [sighting.pattern.width for sighting in self.sightings]
        total = sum(
            max(0, sighting.comparison.likeness) * width for sighting, width in zip(self.sightings, widths, strict=True)
        )
        return len(widths) / len(list(self._look())) * total / sum(widths) if widths else 0.0

    @cached_property
    def score(self) -> float:
        """0 to 1. Likeness tells artworks apart, and the mismatches tell one artwork's strengths apart."""
        if self._name and self.name_likeness < limits.FOUND_LIKENESS:
            return 0.1  # not worth looking at its other lines; the shortlist's order stands
        if not self.sightings:
            return 0.0
        flaws = [min(1.0, s.comparison.mismatch) + 0.3 * min(1.0, max(s.beside.added, 0)) for s in self.sightings]
        score = self.likeness * (1 - 0.3 * sum(flaws) / len(flaws))
        return 0.85 * score if self.likeness > limits.FOUND_LIKENESS and self._has_other_colour else score

    @property
    def _has_other_colour(self) -> bool:
        return any(each.outcome is Outcome.FAILED for each in self.colour_findings)
