"""The name's words against the print's. Each side must account for the other."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

from rightpack.domain.catalogue import Kind
from rightpack.imaging import geometry
from rightpack.recognition.reference.judging.printed import Objection, Printed, Subject
from rightpack.recognition.text import terms, vocabulary
from rightpack.recognition.text.names import Name, Word, is_suffix
from rightpack.recognition.text.vocabulary import CONJUNCTIONS, FORMS, MAKERS, MARKS, RELEASE_MARKS, SALTS

# Heights, as shares of the brand's line or, where that is sought, of the tallest line of words.
_PROMINENT = 0.5
_NOT_FINE_PRINT = 0.3
_SAME_SIZE = 0.75
_RESEMBLING_SPELLING = 65  # of 100
_SLIPPED_SPELLING = 75  # enough for a word other than the brand, which is often small


def brand_lines(face: Sequence[Printed], name: Name) -> list[Printed]:
    """Tallest first. Fine print does not count: it also names what must not be taken with the medicine."""
    tallest_px = _tallest_words_px(face)
    return [
        each
        for each in face
        if name.brand in each.texts
        and each.height_px >= (_NOT_FINE_PRINT if each.is_heading else _SAME_SIZE) * tallest_px
    ]


def objections(face: Sequence[Printed], name: Name, kind: Kind) -> Iterator[Objection]:
    branded = brand_lines(face, name)
    if not branded:
        yield _why_no_brand(face, name)
        return
    yield from _longer_brands(face, name, branded)
    yield from missing_words(face, name, branded, kind)
    yield from _further_ingredients(face, name, branded)
    yield from _further_words(face, name, branded)
    yield from _other_salts(face, name, branded)
    yield from _other_descriptions(face, name, branded)


def _tallest_words_px(face: Sequence[Printed]) -> float:
    return max((each.height_px for each in face if each.is_readable and _long_words(each, 4)), default=0.0)


def _long_words(line: Printed, letters: int) -> list[Word]:
    return [word for word in line.words if len(word.text) >= letters and not vocabulary.describes(word.text)]


def _why_no_brand(face: Sequence[Printed], name: Name) -> Objection:
    tallest_px = _tallest_words_px(face)
    headings = [each for each in face if each.is_heading]
    for line in headings:
        for word in _long_words(line, 5):
            if (
                line.is_sure(word)
                and word.text not in name.words
                and _is_another_medicine(word.text, line, name, tallest_px)
            ):
                return line.against(Subject.NAME, f'says "{name.brand}"')
    largest = next((each for each in headings if each.is_readable and _long_words(each, 4)), None)
    instead = f', whose largest print reads "{largest.line.text}"' if largest else ""
    return Objection(Subject.NAME, f'the name "{name.brand}" cannot be located on the pack{instead}')


def _is_another_medicine(word: str, line: Printed, name: Name, tallest_px: float) -> bool:
    ours, theirs = vocabulary.international(name.brand), vocabulary.international(word)
    if word.startswith(name.brand) or Levenshtein.distance(ours, theirs) < 2 or name.brand.startswith(word):
        return False  # an abbreviation, or a slip of the typist or the reader
    if vocabulary.is_ingredient(word):  # which a brand often resembles
        return vocabulary.is_ingredient(name.brand)
    return (
        word.isascii()
        and line.height_px >= _SAME_SIZE * tallest_px
        and fuzz.ratio(ours, theirs) >= _RESEMBLING_SPELLING
    )


def _longer_brands(face: Sequence[Printed], name: Name, branded: Sequence[Printed]) -> Iterator[Objection]:
    """A fold or the edge of a sheet can cut "esomeprazole" down to "omeprazole"."""
    longer = [
        (line, word)
        for line in face
        for word in line.words
        if word.text.endswith(name.brand) and len(word.text) > len(name.brand) + 1 and not _is_named(word.text, name)
    ]
    times = Counter(word.text for _, word in longer)
    for line, word in longer:
        if line.is_sure(word) and 2 * times[word.text] >= len(branded):
            yield line.against(Subject.NAME, f'says "{name.brand}"', is_sure=False)


def missing_words(face: Sequence[Printed], name: Name, branded: Sequence[Printed], kind: Kind) -> Iterator[Objection]:
    printed = {text for each in face for text in each.texts}
    for word in name.words:
        # A maker is often a logo that cannot be read.
        if word not in name.likely_makers and not any(_stands_for(word, text) for text in printed):
            yield Objection(Subject.NAME, f'"{word}" is in the name, but cannot be located on the pack')
    shown = {text for each in face for text in _shown_marks(each, name, branded, kind)}
    spelt_out = bool(printed & vocabulary.RELEASE_PHRASES)
    for mark in name.marks:
        in_full = any(_is_short_for(mark, text) for text in printed)
        if (
            mark not in shown
            and not in_full
            and not (mark in RELEASE_MARKS and spelt_out and not shown & RELEASE_MARKS)
        ):
            yield Objection(Subject.VARIANT, f'"{mark.upper()}" is in the name, but cannot be located on the pack')
    if name.releases_slowly and not spelt_out and not shown & RELEASE_MARKS:
        yield Objection(
            Subject.VARIANT, "the name says that it is released slowly, which cannot be located on the pack"
        )


def _shown_marks(line: Printed, name: Name, branded: Sequence[Printed], kind: Kind) -> list[str]:
    """A letter is a suffix only with the brand. Elsewhere it is the C of 25 °C, the x of 3x10, a speck or a ®."""
    if line not in branded and not line.is_displayed(branded, kind):
        return []
    letters = line.text.strip(" -.").split("+")  # "A+D"
    is_letter = all(len(each) == 1 for each in letters) and line.texts != ["r"]
    is_alone = is_letter and kind is not Kind.BLISTER and line.stands_with(branded)
    has_name = any(text in (name.brand, *name.words) for text in line.texts)
    return [word.text for word in line.words if len(word.text) > 1 or ((has_name or is_alone) and line.is_sure(word))]


def _stands_for(word: str, text: str) -> bool:
    """A word other than the brand may be cut short in the name, and misread on the pack, unless it is an ingredient."""
    if text.startswith(word):
        return True
    if vocabulary.is_ingredient(word):
        return Levenshtein.distance(vocabulary.international(word), vocabulary.international(text)) < 2
    return len(word) > 4 and fuzz.ratio(word, text) >= _SLIPPED_SPELLING


def _is_short_for(mark: str, text: str) -> bool:
    return mark in vocabulary.ABBREVIATIONS and _stands_for(vocabulary.ABBREVIATIONS[mark], text)


def _is_named(text: str, name: Name) -> bool:
    return (
        text in (name.brand, *name.marks, *name.descriptions)
        or any(_stands_for(word, text) for word in name.words)
        or any(_is_short_for(mark, text) for mark in name.marks)
    )


def _further_ingredients(face: Sequence[Printed], name: Name, branded: Sequence[Printed]) -> Iterator[Objection]:
    """A combination must not pass for one of its ingredients."""
    first = branded[0]
    for line in (each for each in branded if each.height_px >= _SAME_SIZE * first.height_px):
        neighbours = [each for each in face if each is not line and _is_next_line(line, each)]
        for other in (line, *neighbours):
            texts = [*line.texts, *other.texts] if other is not line else line.texts
            joined = _is_joined(texts, name) or (other is not line and _is_joined([*other.texts, *line.texts], name))
            if joined and other.is_readable:
                is_sure = any(
                    vocabulary.is_ingredient(w.text) and other.is_sure(w) for w in _strange_words(other, name)
                )
                yield other.against(Subject.NAME, "does not give that ingredient", is_sure)
    if not vocabulary.is_ingredient(name.brand) or set(name.marks) - RELEASE_MARKS - vocabulary.ABBREVIATIONS.keys():
        return  # the name does not claim to list its ingredients
    for line in face:
        if _is_ingredient_of_brand(line, first, name):
            continue
        strange = [word for word in _strange_words(line, name) if len(word.text) > 6 and line.is_readable]
        strange = [word for word in strange if fuzz.ratio(word.text, name.brand) < _SLIPPED_SPELLING]
        stands_alone = len(_strange_words(line, name)) == 1 and line.height_px >= 0.9 * first.height_px
        is_second_heading = stands_alone and _is_next_line(first, line)
        if line.is_heading and any(is_second_heading or vocabulary.is_ingredient(word.text) for word in strange):
            yield line.against(Subject.NAME, "does not give that ingredient", is_sure=False)


def _is_ingredient_of_brand(line: Printed, brand_line: Printed, name: Name) -> bool:
    """Many brands end as ingredients do. One that is bracketed or far smaller is what such a brand holds."""
    is_joined = bool(CONJUNCTIONS.intersection([*line.texts[:1], *brand_line.texts]))
    is_lesser = line.height_px < _SAME_SIZE * brand_line.height_px or line.text.strip().startswith("(")
    return is_lesser and not (is_joined or name.brand in line.texts or vocabulary.is_listed_ingredient(name.brand))


def _is_joined(texts: Sequence[str], name: Name) -> bool:
    """Whether a conjunction links one of the name's words to a word that the name lacks."""
    kept = [text for text in texts if text in CONJUNCTIONS or not vocabulary.describes(text)]
    return any(
        link in CONJUNCTIONS
        and name.brand in sides
        and any(len(side) > 3 and not _is_named(side, name) for side in sides)
        for before, link, after in zip(kept, kept[1:], kept[2:], strict=False)
        for sides in [(before, after)]
    )


def _strange_words(line: Printed, name: Name) -> list[Word]:
    return [
        word
        for before, word in zip(["", *line.texts], line.words, strict=False)
        if not _is_named(word.text, name)
        and (_may_be_mark(before, word.text, name) or not vocabulary.describes(word.text))
        and (word.text not in CONJUNCTIONS or (_is_letter(word.text) and word is line.words[-1]))
    ]


def _may_be_mark(before: str, text: str, name: Name) -> bool:
    return text in MARKS or _is_letter(text) or (before == name.brand and is_suffix(before, text))


def _is_letter(text: str) -> bool:
    return len(text) == 1 and text.isalpha() and text.isascii()


def _is_next_line(line: Printed, other: Printed) -> bool:
    """Directly above, below or beside it, and of its size."""
    return (
        _SAME_SIZE <= other.height_px / line.height_px <= 1 / _SAME_SIZE
        and geometry.read_the_same_way(line.line.corners, other.line.corners)
        and geometry.shared_area(line.next_lines_reach, other.line.corners) > 0
    )


def _follows(line: Printed, other: Printed) -> bool:
    """In the same row, as a suffix that was taken for a line of its own."""
    row = geometry.grown(line.line.corners, 2 * line.height_px, 0)
    return _is_next_line(line, other) and bool(geometry.inside(row, other.line.corners.mean(axis=0)[None])[0])


def _further_words(face: Sequence[Printed], name: Name, branded: Sequence[Printed]) -> Iterator[Objection]:
    """Whatever stands with the brand is part of it, until the name or the vocabulary explains it."""
    first = branded[0]
    repeats = [each for each in branded if each.height_px >= _SAME_SIZE * first.height_px]
    added = [(line, word) for line in repeats for word in _unexplained(line, face, name)]
    times = Counter(word.text for _, word in added)
    for line, word in added:
        # On foil, a word that stands with few of the repeats is a misreading, or the next repeat.
        is_mark = line.is_sure(word) and word.text in MARKS
        if (
            (is_mark and len(repeats) < 3)
            or times[word.text] > 1 + len(repeats) // 4
            or (len(repeats) < 3 and line is first)
        ):
            is_sure = is_mark or (line.is_sure(word) and len(word.text) <= 2)
            yield line.against(Subject.VARIANT, f'has no "{word.text.upper()}"', is_sure)
    for line in face:
        if line in branded or line.height_px < _PROMINENT * first.height_px or len(line.words) > 2:
            continue
        for word in _unexplained(line, face, name):
            is_suffix = len(line.text.strip()) <= 2 and line.line.text.isupper() and _follows(first, line)
            is_mark = word.text in MARKS and len(_strange_words(line, name)) == 1 and not terms.names_company(line.text)
            if line.is_sure(word) and (is_mark or is_suffix) and not line.quantities:
                yield line.against(Subject.VARIANT, f'has no "{word.text.upper()}"', is_mark)


def _unexplained(line: Printed, face: Sequence[Printed], name: Name) -> list[Word]:
    strange = _strange_words(line, name)
    return [word for word in strange if not _explains(word, line, name) and not _is_schedule_sign(word, line, face)]


def _is_schedule_sign(word: Word, line: Printed, face: Sequence[Printed]) -> bool:
    """The C that ends a line on an American pack of a controlled drug. On any other pack it is a suffix."""
    if not re.fullmatch(vocabulary.SCHEDULE_SIGN, word.text) or line.text[: word.start].endswith("-"):
        return False
    printed = {text for each in face for text in each.texts}
    return word is line.words[-1] and "ndc" in printed and bool(printed & vocabulary.SCHEDULED_INGREDIENTS)


def _explains(word: Word, line: Printed, name: Name) -> bool:
    """Whether it is a brand's ingredient, a piece of the next repeat, a misread form, or a mark that is spelt out."""
    is_repeat = len(word.text) > 2 and (name.brand.startswith(word.text) or name.brand.endswith(word.text))
    in_brackets = line.text[: word.start].count("(") > line.text[: word.start].count(")") and len(word.text) > 5
    after = line.texts[line.words.index(word) + 1 :]
    leads_in = bool(after) and after[0] in FORMS and name.brand in after  # "Pantoprazole Tablets Norvatel"
    is_listed = (
        "," in line.text or not (line.texts[0] == name.brand or leads_in) or vocabulary.is_ingredient(name.brand)
    )
    has_salt = len(word.text) > 6 and bool(after) and after[0] in SALTS and len(after[0]) > 2
    is_ingredient = (vocabulary.is_ingredient(word.text) or in_brackets or has_salt) and not is_listed
    if vocabulary.mended_form(word.text) != word.text:
        return True
    is_spelt_out = word.text in RELEASE_MARKS and name.releases_slowly and not RELEASE_MARKS.intersection(name.marks)
    return is_repeat or is_ingredient or is_spelt_out or (word.text == "x" and bool(line.quantities))


def _other_salts(face: Sequence[Printed], name: Name, branded: Sequence[Printed]) -> Iterator[Objection]:
    """The face need not give the salt. Sodium phosphate is not sodium succinate, though both have sodium."""
    printed = [(line, word) for line in face for word in _salt_words(line, name, branded[0])]
    salts = {salt for _, word in printed for salt in SALTS[word.text]}
    if not name.salts <= salts:
        for line, word in printed:
            if name.salts and not SALTS[word.text] & name.salts:
                yield line.against(Subject.VARIANT, "gives another salt", line.is_sure(word))


def _salt_words(line: Printed, name: Name, brand_line: Printed) -> list[Word]:
    """Those of the medicine, and not of an excipient: in a heading with the name, alone, or after an ingredient."""
    named = (name.brand, *name.words)
    with_name = any(text in named for text in line.texts) or _is_next_line(brand_line, line)
    all_count = line.is_heading and (with_name or all(map(vocabulary.describes, line.texts)))
    words, ingredient = [], ""
    for word in line.words:
        if word.text in SALTS and len(word.text) > 2 and word.text not in named:
            words += [word] if all_count or ingredient in named or vocabulary.is_ingredient(ingredient) else []
        elif word.text != "as":
            ingredient = word.text
    return words


def _other_descriptions(face: Sequence[Printed], name: Name, branded: Sequence[Printed]) -> Iterator[Objection]:
    """The face need not give form, site or maker, but it must not give only others."""
    sure = [(line, word.text) for line in face if line.is_heading for word in line.words if line.is_sure(word)]
    described = {
        "form": (
            name.forms,
            [(line, FORMS[text]) for line, text in sure if text in FORMS and len(text) > 2 and text != "lot"],
        ),
        "site of use": (name.sites, [(line, vocabulary.SITES[t]) for line, t in sure if t in vocabulary.SITES]),
        "maker": (name.makers, [(line, frozenset([t])) for line, t in sure if t in MAKERS and line in branded]),
    }
    read = {text for line in face for text in line.texts}
    if any(name.forms & FORMS[text] for text in read & FORMS.keys()):
        del described["form"]  # the name's form may have been hard to read
    for what, (ours, theirs) in described.items():
        if ours and theirs and not any(ours & each for _, each in theirs):
            yield theirs[0][0].against(Subject.VARIANT, f"gives another {what}", is_sure=what == "maker")
    slow = next((line for line, text in sure if text in vocabulary.RELEASE_PHRASES), None)
    if slow and vocabulary.is_ingredient(name.brand) and not name.releases_slowly:
        yield slow.against(Subject.VARIANT, "does not say that it is released slowly", is_sure=False)
