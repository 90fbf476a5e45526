"""Mending the numbers in a list's `codes` whose leading zeros a spreadsheet has dropped."""

from collections.abc import Callable, Iterable

from rightpack.codes.numbers import from_aic, from_gtin, from_pzn, spelled_numbers

# The lengths that a number of each kind may be left with, its full length, and its check.
_SHORT_KINDS: tuple[tuple[range, int, Callable[[str], object]], ...] = (
    (range(4, 9), 8, from_pzn),
    (range(6, 10), 9, from_aic),
    (range(6, 9), 8, from_gtin),
)
_SHORTENED_GTIN = range(9, 12)
_CONVINCING_SHARE = 0.9


def mended_codes(column: Iterable[str]) -> dict[str, str]:
    """The full form of each code that has lost zeros.

    One in ten of a pharmacy's own numbers passes a check digit by chance, and a short one could then be taken for
    another medicine's barcode. So a short number is mended only if the column's other numbers are of its kind too.
    """
    numbers = {code for code in column if code.isascii() and code.isdigit()}
    mended = {
        code: code.zfill(12)
        for code in numbers
        if len(code) in _SHORTENED_GTIN and from_gtin(code) and not spelled_numbers(code)
    }
    short = [code for code in numbers if 4 <= len(code) <= 9 and code not in mended]
    for lengths, full_length, check in _SHORT_KINDS:
        fitting = [code for code in short if len(code) in lengths and check(code.zfill(full_length))]
        if len(fitting) >= _CONVINCING_SHARE * len(short):
            return mended | {code: code.zfill(full_length) for code in fitting if len(code) < full_length}
    return mended
