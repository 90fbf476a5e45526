"""The days that a printed date may mean. Where a spelling has several meanings, all are kept."""

import calendar
import re
from dataclasses import dataclass
from datetime import date

from rightpack.recognition.text.terms import any_of

_MONTH_NAMES = (
    "jan january janv ene gen",
    "feb february fev",
    "mar march mrz",
    "apr april avr abr",
    "may mai mag",
    "jun june juin giu",
    "jul july juil lug",
    "aug august aou aout ago",
    "sep sept september set",
    "oct october okt ott out",
    "nov november",
    "dec december dez dic",
)
_MONTHS = {name: number for number, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
MONTH = rf"(?:{any_of(_MONTHS)})(?![a-z])"
_PART = rf"\d+|{MONTH}"
_GAP = r"[ ./,:'·年月-]{0,3}"
_PARTS = re.compile(rf"(?<![^\W_])({_PART})(?:({_GAP})({_PART})(?:({_GAP})({_PART}))?)?")
_ORDERS = {2: ("my", "ym"), 3: ("dmy", "mdy", "ymd")}
_RUN_TOGETHER = {4: ((2, 2),), 6: ((2, 4), (4, 2), (2, 2, 2)), 8: ((2, 2, 4), (4, 2, 2))}
_LAST_YEAR = 2059


@dataclass(frozen=True, slots=True)
class SpeltDate:
    start: int  # in the text
    end: int
    days: frozenset[date]  # a month stands for its last day
    year_positions: frozenset[int]  # of the characters that may be its year
    has_day: bool
    may_be_cut: bool  # what follows it, or its last digits, suggest that a part was not read


def find_dates(text: str) -> list[SpeltDate]:
    """`text` is in lower case."""
    found, position = [], 0
    while match := _PARTS.search(text, position):
        if spelt := _longest_date(match):
            found.append(spelt)
        # The rest of a number that is no date must not pass for one: 13/03/28 is not March 2028.
        position = spelt.end if spelt else _end_of_word(match)
    return found


def _end_of_word(match: re.Match[str]) -> int:
    return match.end(next((gap - 1 for gap in (2, 4) if match[gap] is None or " " in match[gap]), 5))


def _longest_date(match: re.Match[str]) -> SpeltDate | None:
    spans = [match.span(group) for group in (1, 3, 5) if match[group]]
    # In "03/27 14.30", the third number is a price.
    if len(spans) == 3 and match[4].isspace() and not match[2].isspace() and (match[1] + match[3]).isdigit():
        spans.pop()
    while True:
        if spelt := _date_of(match.string, spans):
            return spelt
        if len(spans) == 1 or " " not in match[2 * len(spans) - 2]:
            return None
        spans.pop()


def _date_of(text: str, spans: list[tuple[int, int]]) -> SpeltDate | None:
    start, end = spans[0][0], spans[-1][1]
    splits = [spans]
    if len(spans) == 1:
        lengths = _RUN_TOGETHER.get(end - start, ())
        splits = [[(start + sum(each[:n]), start + sum(each[: n + 1])) for n in range(len(each))] for each in lengths]
    meanings = [
        (day, range(*split[order.index("y")]), "d" in order)
        for split in splits
        for order in _ORDERS[len(split)]
        if (day := _day({name: text[slice(*span)] for name, span in zip(order, split, strict=True)}))
    ]
    meanings = [each for each in meanings if len(each[1]) == 4] or meanings
    if len(spans) == 2 and spans[1][1] - spans[1][0] == 1:  # 05/2 is the beginning of a date, not February 2005
        meanings = [each for each in meanings if len(each[1]) == 4]
    if not meanings or (len(spans) == 1 and text[start:end].startswith("20") and end - start == 4):
        return None
    if len(spans) == 2 and text[slice(*spans[0])] in ("1", "2"):  # it may be 11 or 12, with a thin 1 lost
        meanings += [(_month_end(day.year, day.month + 10), year, False) for day, year, _ in meanings]
    separator = text[spans[0][1] : spans[1][0]].strip() if len(spans) == 2 else ""
    short_year = len(meanings[0][1]) == 2
    goes_on = bool(separator) and separator in "/-" and text[end:].startswith(separator)
    return SpeltDate(
        start,
        end,
        frozenset(day for day, _, _ in meanings),
        frozenset(position for _, year, _ in meanings for position in year),
        any(has_day for _, _, has_day in meanings),
        short_year and (goes_on or text[end - 2 : end] == "20"),
    )


def _day(parts: dict[str, str]) -> date | None:
    year_text, month_text, day_text = parts["y"], parts["m"], parts.get("d", "0")
    if not (year_text + day_text).isdecimal() or len(year_text) not in (2, 4) or len(day_text) > 2:
        return None
    year = int(year_text) + (2000 if len(year_text) == 2 else 0)
    month = _MONTHS.get(month_text) or (int(month_text) if len(month_text) < 3 else 0)
    if not (1990 <= year <= _LAST_YEAR and 1 <= month <= 12):
        return None
    last = _month_end(year, month)
    return last.replace(day=int(day_text) or last.day) if int(day_text) <= last.day else None


def _month_end(year: int, month: int) -> date:
    return date(year, month, calendar.monthrange(year, month)[1])
