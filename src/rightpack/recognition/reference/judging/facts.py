"""Which of a pack's name, strength and count were read on a face."""

from rightpack.domain.catalogue import Fact, Kind, Standing, Survey
from rightpack.recognition.reference.judging import amounts, wording
from rightpack.recognition.reference.judging.judge import as_face, lines_of
from rightpack.recognition.text.names import Name


def facts_read(survey: Survey, name: Name) -> frozenset[Fact]:
    """`name` is the name as the pack prints it. Where that gives no strength, any that is displayed counts."""
    face = as_face(lines_of(survey), name)
    branded = wording.brand_lines(face, name)
    agrees = survey.judgement is not None and survey.judgement.standing is Standing.AGREES
    if name.doses:
        has_strength = agrees or all(amounts.shown_lines(face, dose, name, survey.kind, branded) for dose in name.doses)
    else:
        has_strength = amounts.displays_strength(face, branded)
    read = {
        Fact.NAME: agrees or (bool(branded) and not any(wording.missing_words(face, name, branded, survey.kind))),
        Fact.STRENGTH: has_strength,
        Fact.COUNT: bool(survey.pack_counts) or (survey.kind is not Kind.BLISTER and amounts.displays_size(face)),
    }
    return frozenset(fact for fact, is_read in read.items() if is_read)
