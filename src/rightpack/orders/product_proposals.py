"""The products that a notice's free text seems to name. They are held for a pharmacist, who says if it is so."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable

from rightpack.codes.numbers import (
    from_gtin,
    from_ndc,
    from_pzn,
    from_upc_e,
    listed_numbers,
    other_number,
    product_codes,
)
from rightpack.domain.catalogue import Reference
from rightpack.domain.codes import ProductCode
from rightpack.orders.strengths import contradicts_strength

_NUMBER = re.compile(r"(?<![\d-])(?:\d{4,5}-\d{3,4}-\d{1,2}|\d{10,14})(?![\d-])")
_GROUPED_GTIN = re.compile(r"(?:UPC|EAN|GTIN|barcode)\D{0,8}(\d[\d -]{10,18}\d)", re.IGNORECASE)
_PZN = re.compile(r"PZN\D{0,4}(\d{7,8})\b", re.IGNORECASE)
_WORD = re.compile(r"[^\W\d_]{3,}")
_LONGEST_KEY = 100
_NDC_LABELER_DIGITS = 4  # at the least


class ProductProposals:
    """An index of the catalogue by codes and by the first word of each name."""

    def __init__(self, references: Iterable[Reference]) -> None:
        self._by_number: dict[ProductCode, set[str]] = defaultdict(set)
        self._by_word: dict[str, set[tuple[str, str]]] = defaultdict(set)
        self._labelers: dict[str, set[str]] = defaultdict(set)
        for reference in references:
            numbers = product_codes(reference)
            for number in _with_other_pack_sizes(numbers):
                self._by_number[number].add(reference.product_id)
            self._labelers[reference.product_id] |= _labelers(numbers)
            for name in filter(None, (reference.product_name, reference.printed_name)):
                for word in _words(name)[:1]:
                    self._by_word[word].add((reference.product_id, name))

    def named_in(self, description: str, other_text: str = "") -> list[str]:
        """Those whose number is in either text. If there is none, those whose name is in the description."""
        numbers = _numbers_in(f"{description} ; {other_text}")
        by_number = {each for number in _with_other_pack_sizes(numbers) for each in self._by_number.get(number, ())}
        return sorted(by_number or self._by_name(description, _labelers(numbers)))

    def keys_of_notice(self, codes: Iterable[str], description: str, other_text: str) -> set[str]:
        """Keys of which a product that it names, now or once that is enrolled, has at least one."""
        numbers = _numbers_in(f"{description} ; {other_text}")
        is_by_number = any(each in self._by_number for each in _with_other_pack_sizes(numbers))
        for code in codes:
            digits = re.sub(r"[.,]00?$|[ -]", "", code)
            numbers += [*listed_numbers(code), *from_gtin(digits), *from_upc_e(digits.zfill(8))]
        return _keys(numbers, () if is_by_number else _words(description))

    def _by_name(self, description: str, labelers: set[str]) -> set[str]:
        """The products whose name begins with a word of the description, and shares half of its own words with it.

        One with another strength or of another firm is left out.
        """
        words, found = set(_words(description)), set()
        for product_id, name in (each for word in words for each in self._by_word.get(word, ())):
            shared = Counter(word in words for word in _words(name))
            is_another_firms = labelers and self._labelers[product_id] and not labelers & self._labelers[product_id]
            if shared[True] >= shared[False] and not (is_another_firms or contradicts_strength(description, name)):
                found.add(product_id)
        return found


def keys_of_product(references: Iterable[Reference]) -> set[str]:
    keys = set()
    for each in references:
        words = (word for name in (each.product_name, each.printed_name or "") for word in _words(name)[:1])
        keys |= _keys([other_number(each.product_id), *product_codes(each)], words)
    return keys


def _keys(numbers: Iterable[ProductCode], words: Iterable[str]) -> set[str]:
    numbered = (f"{each.scheme} {each.value}" for each in _with_other_pack_sizes(numbers))
    return {key[:_LONGEST_KEY] for key in (*numbered, *words)}


def _numbers_in(text: str) -> list[ProductCode]:
    numbers = [each for found in _NUMBER.findall(text) for each in (*from_ndc(found), *_from_gtin(found))]
    numbers += [each for found in _GROUPED_GTIN.findall(text) for each in _from_gtin(re.sub(r"\D", "", found))]
    return numbers + [each for found in _PZN.findall(text) for each in from_pzn(found)]


def _from_gtin(digits: str) -> tuple[ProductCode, ...]:
    return from_gtin(digits) if digits.isdigit() and 12 <= len(digits) <= 14 else ()


def _with_other_pack_sizes(numbers: Iterable[ProductCode]) -> set[ProductCode]:
    """The numbers, with each NDC cut short of its package digits. A notice often gives only one pack size's."""
    return {ProductCode("ndc", each.value[:-2]) if each.scheme == "ndc" else each for each in numbers}


def _labelers(numbers: Iterable[ProductCode]) -> set[str]:
    return {each.value[:_NDC_LABELER_DIGITS] for each in numbers if each.scheme == "ndc"}


def _words(text: str) -> list[str]:
    return [word.removesuffix("s") for word in _WORD.findall(unicodedata.normalize("NFKC", text).casefold())]
