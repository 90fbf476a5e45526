"""What a product's name says, as pharmacy systems write it: "LOSARTAN POT 50MG TABS C/30"."""

import functools
import math
import re
from dataclasses import dataclass, replace

from rightpack.recognition.text import terms, vocabulary
from rightpack.recognition.text.terms import Quantity, any_of
from rightpack.recognition.text.vocabulary import FORMS, SALTS, UNITS

_JOINED_FORM = any_of(word for word in FORMS if re.match(r"[\u3000-\u9fff]", word))  # in scripts without spaces
_PHRASE = any_of(vocabulary.PHRASES).replace(r"\ ", "[ .-]*")
_WORD = re.compile(
    rf"(?<![^\W_])(?:{_PHRASE})(?![^\W_])"
    r"|(?<![^\W_])(?:[a-z]\.)+[a-z](?![^\W\d_])"  # N.N.
    r"|(?<![^\W_])[a-wyz]\d\d?(?![^\W_]|[.,]\d| ?(?:mg|%))"  # B12
    rf"|[a-z]+|{_JOINED_FORM}|(?:(?!{_JOINED_FORM})[^\W\d_a-z])+|[+&/]"
)
_PHRASES = {phrase.replace(" ", ""): phrase for phrase in vocabulary.PHRASES}
_WHOLE = r"(?<!\d[.,])(?<!\d)\d{1,4}(?![.,]?\d)"
_NO_UNIT = rf"(?! ?(?:(?:{any_of(UNITS)})(?![^\W\d_])|/ ?\d))"
_COUNT = re.compile(
    rf"{_WHOLE}(?: ?[x*] ?{_WHOLE})+{_NO_UNIT}(?: ?(?:{vocabulary.AFTER_COUNT})\b)?"
    rf"|(?:(?<![^\W\d_])(?:{vocabulary.BEFORE_COUNT})|(?<=mg|ml)x) ?{_WHOLE}{_NO_UNIT}(?! ?[x*] ?\d)"
    rf"|(?<![a-z]){_WHOLE}(?: ?(?:{vocabulary.AFTER_COUNT})\b| ?x(?= ?\d))"
)
_SIZE_CLASS = re.compile(r"\bn[123]\b")  # German packs come in three
_NUMBER_THEN_FORM = re.compile(rf" ?(?:[^\W\d_]+[ .-]+){{0,3}}?(?:{any_of(FORMS)})(?![^\W\d_])")
_FORM_THEN_NUMBER = re.compile(rf"(?<![^\W\d_])(?:{any_of(FORMS)})[ .,(-]*$")
_LIGHTEST_TUBE_G = 5


@dataclass(frozen=True, slots=True)
class Word:
    text: str
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Name:
    """What a product's name says that its pack should say too. All of it is folded, and without accents."""

    text: str
    brand: str  # or the first ingredient
    words: tuple[str, ...]  # the others that name it
    marks: tuple[str, ...]  # "xr", "d"
    doses: tuple[Quantity, ...]
    counts: frozenset[int]  # 3X10 gives 10 and 30
    sizes: tuple[Quantity, ...]  # "120 ml", "30 g", "5 cm", which not every face states
    descriptions: tuple[str, ...]  # of form, salt, maker and packing, which a face need not repeat
    dose_may_be_count: bool  # "Tegral 200 tablets"
    likely_makers: frozenset[str]  # those of `words` that stand where lists put a maker

    @classmethod
    @functools.lru_cache(256)
    def parse(cls, name: str) -> "Name":
        text = plain(name)
        counted = [match for match in _COUNT.finditer(text) if not _SIZE_CLASS.match(match[0]) and _follows_name(match)]
        rest = _blanked(text, [match.span() for match in counted])
        found = split_words(rest)
        stated = terms.quantities(_blanked(rest, [(each.start, each.end) for each in found if _has_digit(each.text)]))
        found = [each for each in found if not any(q.start <= each.start < q.end for q in stated)]
        texts = [vocabulary.in_full(each.text) if at else each.text for at, each in enumerate(found)]
        naming, marks, descriptions = _sort_words(texts, rest)
        sizes = [each for each in stated if _is_size(each, stated, descriptions, rest)]
        stated = [each for each in stated if each not in sizes and each.dimension != "volume"]
        bare_counts, may_be_count = _bare_counts(stated, rest, bool(counted))
        counts = {count for match in counted for count in _counts_in(match[0])}
        ends = [match.end() for match in counted] + [each.end for each in bare_counts]
        doses = tuple(each for each in stated if not any(each is count for count in bare_counts))
        return cls(
            text=text,
            brand=naming[0] if naming else "",
            words=tuple(naming[1:]),
            marks=tuple(marks),
            doses=doses,
            counts=frozenset(counts | {int(each.number) for each in bare_counts}),
            sizes=tuple(sizes),
            descriptions=tuple(descriptions),
            dose_may_be_count=may_be_count,
            likely_makers=_likely_makers(found, naming, doses, min(ends, default=len(text))),
        )

    @property
    def forms(self) -> frozenset[str]:
        return frozenset(form for word in self.descriptions for form in FORMS.get(word, ()))

    @property
    def sites(self) -> frozenset[str]:
        return frozenset(site for word in self.descriptions for site in vocabulary.SITES.get(word, ()))

    @property
    def salts(self) -> frozenset[str]:
        return frozenset(salt for word in self.descriptions for salt in SALTS.get(word, ()))

    @property
    def makers(self) -> frozenset[str]:
        return vocabulary.MAKERS.intersection(self.descriptions)

    @property
    def releases_slowly(self) -> bool:
        return any(word in vocabulary.RELEASE_PHRASES for word in self.descriptions) or any(
            mark in vocabulary.RELEASE_MARKS for mark in self.marks
        )

    def as_printed(self, printed_name: str | None) -> "Name":
        """The printed name's words, with this name's numbers where it gives none."""
        if not printed_name:
            return self
        printed = Name.parse(printed_name)
        numbered = printed if printed.doses else self
        return replace(
            printed,
            doses=numbered.doses,
            dose_may_be_count=numbered.dose_may_be_count,
            counts=printed.counts or self.counts,
            sizes=printed.sizes or self.sizes,
        )

    def is_same_medicine(self, other: "Name") -> bool:
        """Only wording, packing or a description that the other leaves out may differ."""
        ours, theirs = (
            {vocabulary.international(word) for word in (each.brand, *each.words)} for each in (self, other)
        )
        described = ((self.forms, other.forms), (self.sites, other.sites), (self.makers, other.makers))
        return (
            ours == theirs
            and (set(self.marks), self.releases_slowly) == (set(other.marks), other.releases_slowly)
            and _same_amounts(self.doses, other.doses)
            and all(first & second or not (first and second) for first, second in described)
            and (self.salts <= other.salts or other.salts <= self.salts)
            and (_same_amounts(self.sizes, other.sizes) or not (self.sizes and other.sizes))
        )


def is_same_medicine(first_name: str, second_name: str) -> bool:
    return first_name == second_name or Name.parse(first_name).is_same_medicine(Name.parse(second_name))


def plain(text: str) -> str:
    return "".join(map(vocabulary.plain, terms.fold(text)))


def split_words(plain_text: str) -> list[Word]:
    """Words, the vocabulary's phrases, and the signs that join ingredients."""
    words = []
    for match in _WORD.finditer(plain_text):
        text = re.sub("[ .-]", "", match[0])
        *heads, last = vocabulary.parts(_PHRASES.get(text, text))
        joint = match.start() + sum(map(len, heads))
        words += [*(Word(head, match.start(), joint) for head in heads), Word(last, joint, match.end())]
    return [replace(word, text=vocabulary.SYNONYMS.get(word.text, word.text)) for word in words]


def is_suffix(brand: str, next_word: str) -> bool:
    """MK is a maker after an ingredient, and K a salt. After a brand they make another medicine."""
    is_short = len(next_word) <= 2 and next_word.isascii() and next_word.isalpha()
    is_known = any(next_word in known for known in (vocabulary.MAKERS, vocabulary.PACKING, SALTS))
    return is_short and is_known and not vocabulary.is_ingredient(brand)


def _same_amounts(ours: tuple[Quantity, ...], theirs: tuple[Quantity, ...]) -> bool:
    return len(ours) == len(theirs) and all(
        first.equals(second) and first.per_ml == second.per_ml for first, second in zip(ours, theirs, strict=True)
    )


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))


def _blanked(text: str, spans: list[tuple[int, int]]) -> str:
    for start, end in spans:
        text = text[:start] + "|" * (end - start) + text[end:]
    return text


def _follows_name(match: re.Match[str]) -> bool:
    """A letter straight after a brand is its suffix: neither "Betnovate-N15" nor "Betnovate N 15" has a count."""
    before = match.string[: match.start()]
    stands_apart = before.strip().isalpha() and re.match("[a-z] ", match[0])
    return bool(before) and not stands_apart and not (before.endswith("-") and match[0][0].isalpha())


def _counts_in(text: str) -> set[int]:
    factors = [int(digits) for digits in re.findall(r"\d+", text)]
    return {factors[-1], math.prod(factors)}


def _sort_words(found: list[str], text: str) -> tuple[list[str], list[str], list[str]]:
    """Those that name the medicine, its marks, and the descriptions."""
    naming: list[str] = []
    marks, descriptions = [], []
    for at, (before, word) in enumerate(zip(["", *found], found, strict=False)):
        is_letter = len(word) == 1 and word.isascii() and word.isalpha()
        if word in vocabulary.CONJUNCTIONS and not (is_letter and _stands_as_mark(word, text)):
            continue
        # A salt stands after its ingredient, or before it as in "sulfato de morfina". Elsewhere it is an ingredient.
        leads = found[at + 1 : at + 2] == ["de"] and any(map(vocabulary.is_ingredient, found[at + 2 : at + 3]))
        own_salt = word in SALTS and not leads and (not naming or before in (*vocabulary.CONJUNCTIONS, "vitamin"))
        is_mark = (is_letter and word not in SALTS and _stands_as_mark(word, text)) or (
            naming == [before] and is_suffix(before, word)
        )
        if vocabulary.describes(word) and not own_salt and not is_mark:
            descriptions.append(word)
        elif word in vocabulary.MARKS or _has_digit(word) or (len(word) <= 2 and word.isascii()):
            marks.append(word)
        else:
            naming.append(word)
    if not naming and (spare := marks or descriptions):
        first = spare.pop(0)
        naming.append(vocabulary.ABBREVIATIONS.get(first, first))
    return naming, marks, descriptions


def _likely_makers(found: list[Word], naming: list[str], doses: tuple[Quantity, ...], count_end: int) -> frozenset[str]:
    """After the pack count, and in a generic's name, as in "Losartan Acme 50 mg"."""
    others = [word for word in found if word.text in naming[1:] or word.text in vocabulary.CONJUNCTIONS]
    placed = [word for word in others if word.start >= count_end]
    if len(doses) == 1 and naming and vocabulary.is_ingredient(naming[0]):
        between = [word for word in others if word.end <= doses[0].start]
        placed += between if len(between) == 1 else []
    return frozenset(word.text for word in placed if not vocabulary.may_tell_apart(word.text))


def _stands_as_mark(letter: str, text: str) -> bool:
    """The C of "Vitamin C" and the N of "Betnovate-N", but not the y of "losartan y hidroclorotiazida" or "c/"."""
    match = re.search(rf"(?<![^\W\d_])(?<!['\d]){letter}(?![^\W_]|/)[ .]*([^\W\d_]*)", text)
    joins = letter in vocabulary.CONJUNCTIONS and match and match[1] and not vocabulary.describes(match[1])
    return bool(match) and not joins


def _is_size(quantity: Quantity, stated: list[Quantity], descriptions: list[str], text: str) -> bool:
    if quantity.dimension == "volume":
        return not any(each.per_ml == quantity.number and 0 <= quantity.start - each.end <= 5 for each in stated)
    if quantity.unit is None or quantity.dimension != "mass" or UNITS[quantity.unit].size != UNITS["g"].size:
        return quantity.dimension == "length"
    spread = any(FORMS.get(word, frozenset()) & {"cream", "ointment", "gel"} for word in descriptions)
    weighed = any(each.dimension == "share" for each in stated) or (spread and quantity.number >= _LIGHTEST_TUBE_G)
    is_denominator = any(text[each.end : quantity.start].strip() == "/" for each in stated)
    return weighed and not is_denominator


def _bare_counts(stated: list[Quantity], text: str, is_counted: bool) -> tuple[list[Quantity], bool]:
    """The numbers that only their place shows to be a pack count, and whether the only dose may be one too."""
    counts = []
    for at, each in enumerate(stated):
        before, after = text[: each.start], text[each.end :]
        in_ratio = before.rstrip().endswith(("/", "+")) or after.lstrip().startswith(("/", "+"))
        if each.unit or each.number % 1 or in_ratio or each.per_ml or is_counted:
            continue
        by_form = bool(_NUMBER_THEN_FORM.match(after) or _FORM_THEN_NUMBER.search(before))
        is_last = at == len(stated) - 1
        if len(stated) == 1 and not re.search(r"(?:[,(]|\d ?(?:ml|g)\b.*) ?$", before):
            return [], by_form
        if is_last and (by_form or len(stated) == 1 or any(other.unit for other in stated)):
            counts.append(each)
    return counts, False
