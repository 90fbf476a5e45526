"""Decides which lines of a reference identify the product."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from rapidfuzz import fuzz

from rightpack.domain.catalogue import AreaRole, Judgement, Kind, Standing
from rightpack.imaging import geometry
from rightpack.recognition.reference.judging import amounts, judge, wording
from rightpack.recognition.reference.judging.printed import Subject
from rightpack.recognition.text import terms
from rightpack.recognition.text.lines import Line
from rightpack.recognition.text.names import Name

__all__ = ["Casting", "Name", "cast", "shows"]


@dataclass(frozen=True, slots=True)
class Casting:
    roles: list[tuple[Line, AreaRole]]  # a line with both name and strength stands twice
    judgement: Judgement
    variant_problem: str | None  # the suffix, form, salt, maker or pack size is not the name's

    @property
    def problem(self) -> str | None:
        return self.judgement.cause

    @property
    def contradicts(self) -> bool:
        return self.judgement.standing is Standing.CONTRADICTS


def shows(word: str, text: str) -> bool:
    """Whether the text holds the word, allowing for a slip of the reader."""
    letters = "".join(terms.words(text))
    if len(word) <= 3 and word.isascii():
        return word in terms.words(text)
    return len(letters) >= 0.7 * len(word) and fuzz.partial_ratio(word, letters) >= (80 if word.isascii() else 66)


def cast(lines: Sequence[Line], name_text: str, kind: Kind, printed_name: str | None = None) -> Casting:
    name = Name.parse(name_text).as_printed(printed_name)
    lines = sorted(lines, key=lambda line: -line.height_px)
    variable = _batch_print(lines, name)
    fixed = [line for line in lines if line not in variable]
    names, strengths = _name_lines(fixed, name, kind), _strength_lines(fixed, name, kind)
    roles = [(line, AreaRole.NAME) for line in names] + [(line, AreaRole.STRENGTH) for line in strengths]
    maker = _maker_line(fixed, name, names[0]) if names and kind is not Kind.BLISTER else None
    for line in fixed:
        if not any(line is other for other, _ in roles):
            detail = kind is not Kind.BLISTER and bool(names) and _is_detail(line, name, names[0])
            detail |= line is maker or _is_lone_mark(line, name, names)
            roles.append((line, AreaRole.DETAIL if detail else AreaRole.OTHER))
    roles += [(line, AreaRole.VARIABLE) for line in variable]
    objections = judge.objections(fixed, Name.parse(name_text), kind, printed_name)
    variant_problem = next((each.cause for each in objections if each.subject is Subject.VARIANT), None)
    return Casting(roles, judge.judgement(objections), variant_problem)


def _batch_print(lines: Sequence[Line], name: Name) -> list[Line]:
    labels = [line for line in lines if terms.is_batch_label(line.text) and terms.varies_by_batch(line.text)]

    def beside_label(line: Line) -> bool:
        bare = len(line.text.split()) == 1 and bool(terms.numbers(line.text)) and not terms.has_dose(line.text)
        return bare and any(
            not terms.numbers(label.text)
            and geometry.shared_area(geometry.grown(label.corners, 3 * label.height_px, 0), line.corners) > 0
            for label in labels
        )

    return [
        line
        for line in lines
        if (terms.varies_by_batch(line.text) or beside_label(line))
        and not shows(name.brand, line.text)
        # With no strength in the name, a bare 0.25 may be the strength and not a price.
        and (name.doses or beside_label(line) or not re.fullmatch(r"\d+[.,]\d\d", line.text))
        and not _gives_only_doses(line, name)
    ]


def _gives_only_doses(line: Line, name: Name) -> bool:
    """70/30 is no date if the name has it."""
    stated = terms.quantities(line.text)
    has_words = any(not terms.is_unit(word) for word in terms.words(line.text))
    return bool(stated) and not has_words and all(any(map(each.equals, name.doses)) for each in stated)


def _name_lines(lines: Sequence[Line], name: Name, kind: Kind) -> list[Line]:
    branded = [line for line in lines if shows(name.brand, line.text)]
    if kind is not Kind.BLISTER or not branded:
        # The judge also knows the name in other languages.
        named = [each.line for each in wording.brand_lines(judge.as_face(lines, name), name)] or branded
        if named:
            return named[:1]
    if branded:
        # A repeat that was cut short, misread or run together with other print must not pass for the name.
        flaws = [_name_flaws(line, name) for line in branded]
        tallest = [line for line in branded[:1] if flaws[0] < 100]
        return tallest + [
            line for line, flaw in zip(branded, flaws, strict=True) if flaw <= min(flaws) + 1 and line not in tallest
        ]
    # The name is in a script that the reader lacks, or the pack goes by another.
    return [line for line in lines if geometry.sides(line.corners)[0] > 1.5 * line.height_px][:1]


def _name_flaws(line: Line, name: Name) -> int:
    """100 for each slip in the brand or number that the name lacks, and 1 for each stray letter."""
    words = terms.words(line.text)
    letters = "".join(words)
    slips = round(len(name.brand) * (1 - fuzz.partial_ratio(name.brand, letters.ljust(len(name.brand))) / 100))
    numbers = sum(not any(map(each.equals, (*name.doses, *name.sizes))) for each in terms.quantities(line.text))
    expected = len(name.brand) + sum(
        len(word) for word in words if word in (*name.words, *name.marks) or terms.is_unit(word)
    )
    return 100 * (slips + numbers) + max(0, len(letters) - expected)


def _strength_lines(lines: Sequence[Line], name: Name, kind: Kind) -> list[Line]:
    numbered = [line for line in lines if line.legible and terms.numbers(line.text)]
    if not name.doses:
        return [line for line in numbered if terms.has_dose(line.text) or not terms.words(line.text)]
    face = judge.as_face(lines, name)
    chosen: list[Line] = []
    for dose in name.doses:
        stating = [each.line for each in amounts.stating(face, dose, name)]
        if kind is Kind.BLISTER:
            chosen += [line for line in stating if shows(name.brand, line.text)] or stating
        else:
            chosen += stating[:1]
    return list(dict.fromkeys(chosen)) or [line for line in numbered if terms.has_dose(line.text)][:1]


def _is_detail(line: Line, name: Name, name_line: Line) -> bool:
    if not name.doses and line.legible and terms.numbers(line.text) and not terms.is_product_number(line.text):
        return True  # a strength is never presumed absent
    if not geometry.read_the_same_way(line.corners, name_line.corners):
        return line.legible and any(q.counts_units for q in terms.quantities(line.text))
    words = terms.words(line.text)
    if any(word in name.marks or word in terms.RELEASE_MARKS for word in words) and len(words) <= 2:
        return True
    if re.fullmatch(r"\d{1,3} ?[^\W\d_]{4,12}", line.text):
        return True  # a pack count, however badly its word was read
    if shows(name.brand, line.text) or line.reading.certainty < 0.85:
        return False
    stated = terms.quantities(line.text)
    if any(q.counts_units or any(q.equals(extra) for extra in name.sizes) for q in stated):
        return True
    if stated and all(map(terms.is_unit, words)) and line.legible:
        return True
    if line.reading.certainty < 0.93 or not line.legible:
        return False
    sentence = len(words) > 3 or "each" in words or line.text.endswith(".")
    return not sentence and (
        terms.names_form(line.text)
        or any(shows(word, line.text) for word in name.words)
        or line.height_px > 0.8 * name_line.height_px
    )


def _is_lone_mark(line: Line, name: Name, names: Sequence[Line]) -> bool:
    """A suffix of the name that is printed apart from it."""
    words = terms.words(line.text)
    return len(words) <= 2 and any(
        mark in words and not any(mark in terms.words(each.text) for each in names) for mark in name.marks
    )


def _maker_line(lines: Sequence[Line], name: Name, name_line: Line) -> Line | None:
    """The largest short line that is a company's name or, failing that, a lone proper noun far from the name."""
    short = [
        line
        for line in lines
        if line.reading.certainty > 0.97
        and line.height_px > 0.35 * name_line.height_px
        and 1 <= len(terms.words(line.text)) <= 3
        and geometry.read_the_same_way(line.corners, name_line.corners)
        and not shows(name.brand, line.text)
    ]
    companies = [line for line in short if terms.names_company(line.text)]
    around_name = geometry.grown(name_line.corners, name_line.height_px, 1.5 * name_line.height_px)
    nouns = [
        line
        for line in short
        if re.fullmatch(r"[A-Z][A-Za-z]{3,}", line.text) and not geometry.shared_area(around_name, line.corners)
    ]
    return next(iter(companies or nouns), None)
