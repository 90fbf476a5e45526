"""Decides which lines of a reference identify the product, and whether they agree with its name."""

import functools
import re
from collections.abc import Sequence
from dataclasses import dataclass

from rapidfuzz import fuzz

from rightpack.domain.catalogue import AreaRole, Kind
from rightpack.imaging import geometry
from rightpack.recognition.reading import terms
from rightpack.recognition.reading.terms import Quantity
from rightpack.recognition.surveying.transcribe import Line

_LINKING_WORDS = frozenset({"and", "per", "for", "of", "in", "with", "oral", "usp", "bp", "ip", "iv", "im"})


@dataclass(frozen=True, slots=True)
class Name:
    """What a product's name says that its pack should say too."""

    brand: str
    words: tuple[str, ...]
    marks: tuple[str, ...]  # "xr", "d"
    doses: tuple[Quantity, ...]
    extras: tuple[Quantity, ...]  # pack count and volume, which not every face states

    @classmethod
    @functools.lru_cache(256)
    def parse(cls, name: str) -> "Name":
        plain = [word for word in terms.words(name) if not terms.is_unit(word) and word not in _LINKING_WORDS]
        long = [word for word in plain if len(word) > 2 or not word.isascii()] or plain
        capitals = {terms.fold(word) for word in re.findall(r"(?<![^\W_])[A-Z]{1,3}(?![^\W_]|\.\w)", name)}
        marks = [word for word in plain[1:] if word in terms.RELEASE_MARKS or (word in capitals and not name.isupper())]
        folded = terms.fold(name)
        # The 12 of "B12" belongs to a word.
        stated = terms.quantities(re.sub(r"\b[a-z]\d+\b", " ", folded))
        extras = [q for q in stated if q.counts_units or q.dimension == "volume"]
        if len(stated) == 1 and stated[0].counts_units and not re.search(r"[,(]|\d\s*x\s*\d", folded):
            extras = []  # in "Tegral 200 tablets" the number may well be the strength
        doses = [q for q in stated if q not in extras]
        words = [word for word in long[1:] if not terms.names_form(word)]
        return cls(long[0] if long else "", tuple(words), tuple(marks), tuple(doses), tuple(extras))


@dataclass(frozen=True, slots=True)
class Casting:
    roles: list[tuple[Line, AreaRole]]  # a line with both name and strength stands twice
    problem: str | None
    variant_problem: str | None  # the suffix or the pack count is not the name's
    missing_strength: bool
    contradicts: bool  # the strength was read, and is not what the name says


def shows(word: str, text: str) -> bool:
    """Whether the text holds the word, allowing for a slip of the reader."""
    letters = "".join(terms.words(text))
    if len(word) <= 3 and word.isascii():
        return word in terms.words(text)
    return len(letters) >= 0.7 * len(word) and fuzz.partial_ratio(word, letters) >= (80 if word.isascii() else 66)


def cast(lines: Sequence[Line], name_text: str, kind: Kind) -> Casting:
    name = Name.parse(name_text)
    lines = sorted(lines, key=lambda line: -line.height_px)
    variable = _batch_print(lines, name)
    fixed = [line for line in lines if line not in variable]
    names, name_problem = _name_lines(fixed, name, kind)
    strengths, strength_problem, contradicts = _strength_lines(fixed, name, kind, names)
    roles = [(line, AreaRole.NAME) for line in names] + [(line, AreaRole.STRENGTH) for line in strengths]
    maker = _maker_line(fixed, name, names[0]) if names and kind is Kind.CARTON else None
    for line in fixed:
        if not any(line is other for other, _ in roles):
            detail = kind is Kind.CARTON and bool(names) and _is_detail(line, name, names[0])
            detail |= line is maker or _is_lone_mark(line, name, names)
            roles.append((line, AreaRole.DETAIL if detail else AreaRole.OTHER))
    roles += [(line, AreaRole.VARIABLE) for line in variable]
    problem = strength_problem if contradicts else name_problem or strength_problem
    variant_problem = _mark_problem(fixed, names, name) or _count_problem(fixed, name, kind)
    return Casting(roles, problem or variant_problem, variant_problem, strength_problem is not None, contradicts)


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
        and not any(dose.text == terms.fold(line.text) or [str(dose.number)] == [line.text] for dose in name.doses)
    ]


def _name_lines(lines: Sequence[Line], name: Name, kind: Kind) -> tuple[list[Line], str | None]:
    branded = [line for line in lines if shows(name.brand, line.text)]
    if branded and kind is Kind.CARTON:
        return branded[:1], None
    if branded:
        # A repeat that was cut short, misread or run together with other print must not pass for the name.
        flaws = [_name_flaws(line, name) for line in branded]
        tallest = [line for line in branded[:1] if flaws[0] < 100]
        return tallest + [
            line for line, flaw in zip(branded, flaws, strict=True) if flaw <= min(flaws) + 1 and line not in tallest
        ], None
    worded = [line for line in lines if geometry.sides(line.corners)[0] > 1.5 * line.height_px]
    if not worded:
        return [], "the name cannot be located on the pack"
    largest = worded[0]
    if not any(shows(word, line.text) for word in name.words for line in lines):
        return [largest], f'the name "{name.brand}" cannot be located on the pack'
    if largest.reading.certainty > 0.95 and not any(shows(word, largest.text) for word in name.words):
        return [
            largest
        ], f'the name "{name.brand}" cannot be located on the pack, whose largest print is "{largest.text}"'
    # The brand is in a script that the reader lacks; it is compared as a picture.
    return [largest], None


def _name_flaws(line: Line, name: Name) -> int:
    """100 for each slip in the brand or number that the name lacks, and 1 for each stray letter."""
    words = terms.words(line.text)
    letters = "".join(words)
    slips = round(len(name.brand) * (1 - fuzz.partial_ratio(name.brand, letters.ljust(len(name.brand))) / 100))
    numbers = sum(not any(map(each.equals, (*name.doses, *name.extras))) for each in terms.quantities(line.text))
    expected = len(name.brand) + sum(
        len(word) for word in words if word in (*name.words, *name.marks) or terms.is_unit(word)
    )
    return 100 * (slips + numbers) + max(0, len(letters) - expected)


def _strength_lines(
    lines: Sequence[Line], name: Name, kind: Kind, names: Sequence[Line]
) -> tuple[list[Line], str | None, bool]:
    if not name.doses:
        numbered = [line for line in lines if line.legible and terms.numbers(line.text)]
        return [line for line in numbered if terms.has_dose(line.text) or not terms.words(line.text)], None, False
    dosed = [line for line in lines if line.legible and any(q.dimension == "mass" for q in terms.quantities(line.text))]
    chosen: list[Line] = []
    for dose in name.doses:
        stating = [line for line in lines if _states(line, dose, name)]
        rivals = [line for line in lines if line.legible and _states_other(line, dose, name, names)]
        if kind is Kind.BLISTER:  # a bare number far from the name is a piece of the stamped lot or price
            rivals = [line for line in rivals if terms.has_dose(line.text) or _stands_with(line, names)]
        if rivals and (
            not stating or (rivals[0].height_px > 1.5 * stating[0].height_px and _is_bare(rivals[0], names))
        ):
            return rivals[:1], f'the photo shows "{rivals[0].text}", but the name says {dose.text}', True
        if not stating:
            return dosed[:1], f"the strength {dose.text} cannot be located on the pack", False
        if kind is Kind.BLISTER:
            stating = [line for line in stating if line in names] or stating
        chosen += [line for line in (stating if kind is Kind.BLISTER else stating[:1]) if line not in chosen]
    return chosen, None, False


def _states(line: Line, dose: Quantity, name: Name) -> bool:
    if line.reading.certainty < 0.7:
        return False
    named = any(shows(word, line.text) for word in (name.brand, *name.words))
    alone = sum(map(len, terms.words(line.text))) <= 3
    return any(
        q.equals(dose) and (q.unit is not None or named or (alone and not q.counts_units))
        for q in terms.quantities(line.text)
    )


def _states_other(line: Line, dose: Quantity, name: Name, names: Sequence[Line]) -> bool:
    stated = terms.quantities(line.text)
    if any(q.equals(known) for q in stated for known in name.doses):
        return False
    prominent = any(
        line is other or (not terms.words(line.text) and line.height_px > 0.7 * other.height_px) for other in names
    )
    return any(
        (q.dimension == (dose.dimension or "mass") and (q.unit not in ("g", "gm") or dose.unit == q.unit))
        or (prominent and q.unit is None and not q.counts_units)
        for q in stated
        if not any(q.equals(extra) for extra in name.extras)
    )


def _stands_with(line: Line, names: Sequence[Line]) -> bool:
    return any(
        geometry.read_the_same_way(line.corners, each.corners)
        and geometry.shared_area(geometry.grown(each.corners, 3 * each.height_px, 2 * each.height_px), line.corners)
        for each in names
    )


def _is_bare(line: Line, names: Sequence[Line]) -> bool:
    """A strength that stands by itself or with the name, and not in a list of ingredients."""
    return all(map(terms.is_unit, terms.words(line.text))) or line in names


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
    if any(q.counts_units or any(q.equals(extra) for extra in name.extras) for q in stated):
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


def _mark_problem(lines: Sequence[Line], names: Sequence[Line], name: Name) -> str | None:
    """A suffix such as XR makes another medicine, so name and photo must agree on it."""
    for mark in name.marks:
        if not any(
            mark in terms.words(line.text)
            or (shows(name.brand, line.text) and mark in "".join(terms.words(line.text)).replace(name.brand, " "))
            for line in lines
        ):
            return f'"{mark.upper()}" is in the name, but cannot be located on the pack'
    for line in names[:1]:
        for word in terms.words(line.text)[1:]:
            if line.legible and word in terms.RELEASE_MARKS and word not in (*name.marks, name.brand):
                return f'the photo shows "{line.text}", but the name has no "{word.upper()}"'
    return None


def _count_problem(lines: Sequence[Line], name: Name, kind: Kind) -> str | None:
    counts = [q.number for q in name.extras if q.counts_units]
    printed = [line for line in lines if line.reading.certainty > 0.95 and terms.pack_counts(line.text)]
    if (
        kind is Kind.CARTON
        and counts
        and printed
        and not any(terms.pack_counts(line.text) & set(counts) for line in printed)
    ):
        return f'the photo shows "{printed[0].text}", but the name says {counts[-1]}'
    return None
