"""Tells lot, expiry, serial number and price from other print. A value alone is never enough: 70/30 is no date."""

import re
from collections.abc import Sequence

from rapidfuzz import fuzz, process

from rightpack.domain.picture import Array
from rightpack.imaging import geometry
from rightpack.recognition.text import terms
from rightpack.recognition.text.vocabulary import BATCH_WORDS

_RUN_TOGETHER = re.compile(f"(?:{'|'.join(sorted(BATCH_WORDS))}|no|of|dt|rs)+")
# Its name and its licence are fixed print, although they follow the label of the day of making.
_OF_THE_MAKER = re.compile(r"^\W*(?:mf[gd]|manuf\w*)\W*(?:by|for|at|in|lic\w*)\b|/mfg/")
_PRICE = re.compile(r"[1-9]\d{0,4}[.,]\d\d")


def has_only_batch_words(text: str) -> bool:
    """Labels and values, with nothing that could be a dose, a suffix or a word of the product's."""
    folded = terms.fold(text)
    if any(each.unit not in (None, "l", "g") for each in terms.quantities(folded)):
        return False
    loose = re.findall(r"(?<![^\W_])[^\W\d_]+(?![^\W_])", folded)  # letters that are no part of a lot number
    words = {*loose, *(word for word in terms.words(folded) if len(word) > 4)}
    return all(word not in terms.RELEASE_MARKS and (len(word) < 3 or _is_batch_word(word)) for word in words)


def _is_batch_word(word: str) -> bool:
    """A stamp's spaces and letters are often misread."""
    return bool(
        _RUN_TOGETHER.fullmatch(word[:40]) or process.extractOne(word, BATCH_WORDS, scorer=fuzz.ratio, score_cutoff=75)
    )


def is_labelled(text: str) -> bool:
    """Two letters, as in RS 40, may be a suffix: they are a label only before a long value, or with a colon."""
    return (
        terms.is_batch_label(text)
        and (":" in text or not re.fullmatch(r"[a-z]{2}\W?\s*\d{0,3}", terms.fold(text).strip()))
        and not _OF_THE_MAKER.search(terms.fold(text))
        and has_only_batch_words(text)
    )


def is_price(text: str) -> bool:
    return bool(_PRICE.fullmatch(text.strip()))


def has_price(text: str) -> bool:
    return is_price(text) or (terms.names_price(text) and bool(terms.numbers(text)) and not terms.has_dose(text))


def batch_lines(lines: Sequence[tuple[Array, str]]) -> list[bool]:
    """For each box and text: whether it is labelled, or is the value that a label without one points to."""
    labelled = [is_labelled(text) for _, text in lines]
    reaches = []
    for (box, text), label in zip(lines, labelled, strict=True):
        if label:
            height = geometry.sides(box)[1]
            # A label that has its value leads only to more words of the stamp, such as "inclusive of all taxes".
            reaches.append((geometry.grown(box, 3 * height, 0.8 * height), bool(terms.numbers(text))))
    return [
        label
        or (
            len(text.strip()) > 3
            and any(
                geometry.shared_area(reach, box) and not (has_value and not terms.words(text))
                for reach, has_value in reaches
            )
            and has_only_batch_words(text)
        )
        for (box, text), label in zip(lines, labelled, strict=True)
    ]
