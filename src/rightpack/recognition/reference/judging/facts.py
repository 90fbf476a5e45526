"""Which of a pack's name, strength and count were read on a face."""

from collections.abc import Sequence
from dataclasses import replace

from rapidfuzz import fuzz

from rightpack.domain.catalogue import Fact, Kind, Standing, Survey
from rightpack.recognition.reference.judging import amounts, wording
from rightpack.recognition.reference.judging.judge import as_face, lines_of
from rightpack.recognition.reference.judging.printed import Printed
from rightpack.recognition.text.names import Name

_POOR_READING = 60  # of 100


def facts_read(survey: Survey, name: Name) -> frozenset[Fact]:
    """`name` is the name as the pack prints it. Where that gives no strength, any that is displayed counts."""
    face = as_face(lines_of(survey), name)
    branded = wording.brand_lines(face, name)
    agrees = survey.judgement is not None and survey.judgement.standing is Standing.AGREES
    if name.doses:
        with_unit = [each for line in face for each in line.quantities if each.unit]  # however hard to read
        has_strength = agrees or all(
            any(map(dose.equals, with_unit)) or amounts.shown_lines(face, dose, name, survey.kind, branded)
            for dose in name.doses
        )
    else:
        has_strength = amounts.displays_strength(face, branded)
    read = {
        Fact.NAME: agrees or (bool(branded) and not _misses_a_word(face, name, branded, survey.kind)),
        Fact.STRENGTH: has_strength,
        Fact.COUNT: bool(survey.pack_counts) or (survey.kind is not Kind.BLISTER and amounts.displays_size(face)),
    }
    return frozenset(fact for fact, is_read in read.items() if is_read)


def _misses_a_word(face: Sequence[Printed], name: Name, branded: Sequence[Printed], kind: Kind) -> bool:
    """A long word that is there, but was hard to read, is not missing. The photo needs approval all the same."""
    unsure = [word.text for line in face for word in line.words if not line.is_sure(word)]
    unread = tuple(
        word
        for word in name.words
        if len(word) < 7 or not any(fuzz.ratio(word, text) >= _POOR_READING for text in unsure)
    )
    return any(wording.missing_words(face, replace(name, words=unread), branded, kind))
