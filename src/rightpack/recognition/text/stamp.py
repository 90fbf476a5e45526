"""Reads a labelled lot and expiry. A value is sure only if several readings of its line agree on every character."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import TypeVar

import cv2
import numpy as np

from rightpack.domain.picture import Array, Picture, Quad
from rightpack.domain.printed import PrintedExpiry, PrintedLot
from rightpack.imaging import geometry
from rightpack.recognition.text import reader
from rightpack.recognition.text.batch import has_only_batch_words
from rightpack.recognition.text.dates import MONTH, SpeltDate, find_dates
from rightpack.recognition.text.fields import Field, Label, fields_of
from rightpack.recognition.text.lines import Line
from rightpack.recognition.text.reader import Reading
from rightpack.recognition.threads import on_all_cores

_Printed = TypeVar("_Printed", PrintedExpiry, PrintedLot)
SURE_CHARACTER = 0.9
LONGEST_SHELF_LIFE = timedelta(days=6 * 366)
_EARLIEST_EXPIRY_YEAR = 2015  # 10.00 and 5/10 are no dates
_REACH_HEIGHTS = 12  # from a printed label to the value that was stamped beside it
_LOT = re.compile(r"(?=[a-z/.-]*\d)[a-z\d]+(?:[/.-][a-z\d]+)*|[a-z]{3,8}(?=\s*$)")
_ILLEGIBLE_DATE = re.compile(r"(?!\d+ ?(?:month|year|day|week|mg|ml|%))(?=.{0,5}\d.{0,4}\d)")


@dataclass(frozen=True, slots=True)
class _Value:
    """A field that may hold the value of a label, which is in its own line or a neighbour."""

    line: Line
    field: Field


class Stamp:
    """The lines of print at a place that may show batch print. Their corners are in the picture."""

    def __init__(self, picture: Picture, lines: Sequence[Line], readings: dict[Line, list[Reading]]) -> None:
        """`readings` keeps the further readings of each line, for other stamps in the picture."""
        self._picture = picture
        self._fields = [_Value(line, field) for line in lines for field in fields_of(line.reading.text)]
        self._readings = readings

    def expiries(self, sure: Sequence[PrintedExpiry] = ()) -> list[PrintedExpiry]:
        """One that another view has made `sure` needs no second and third reading."""
        labels = self._labelled(Label.EXPIRY)
        return [found for label in labels if (found := _seen_again(label, sure) or self._expiry(label))]

    def unlabelled_dates(self, anywhere: bool = False) -> list[PrintedExpiry]:
        """Dates that no known label explains, beside other batch print or `anywhere`. Each may be the expiry.

        None is sure to be, so none has a latest day. Of two that are spelt alike, the earlier is the day of making.
        """
        labels = [each for each in self._fields if each.field.label]
        explained = [
            each
            for label in labels
            if not label.field.value
            for each in self._beside(label)[:1]
            if self._explains(label, each)
        ]
        found = []
        for value in (each for each in self._fields if each not in explained):
            is_placed = anywhere or any(each.line is value.line or _is_near(each, value) for each in labels)
            if is_placed and has_only_batch_words(_without_short_labels(value.line.text)):
                found += [(value, spelt) for spelt in _unexplained_dates(value.field)]
        dates = [
            PrintedExpiry(_spelling(*each), self._bounds(*each)[0], None, _around(each[0], each[0])) for each in found
        ]
        days = sorted(each.earliest for each in dates if each.earliest)
        if (
            len(dates) == len(days) == 2
            and len(dates[0].text) == len(dates[1].text)
            and days[1] - days[0] <= LONGEST_SHELF_LIFE
        ):
            return [each for each in dates if each.earliest == days[1]]
        return dates

    @staticmethod
    def _explains(label: _Value, value: _Value) -> bool:
        """A bare value beside a label that has none. A lot or a price is not spelt with a slash and a year."""
        is_bare = bool(_dates(value.field))
        return is_bare and (label.field.label is Label.MADE or not re.search(r"[/ a-z]", value.field.value.strip()))

    def lots(self, sure: Sequence[PrintedLot] = ()) -> list[PrintedLot]:
        labels = self._labelled(Label.LOT)
        return [found for label in labels if (found := _seen_again(label, sure) or self._lot(label))]

    def _expiry(self, label: _Value) -> PrintedExpiry | None:
        values = [label] if label.field.value else self._beside(label)
        dated = [(value, spelt) for value in values for spelt in _dates(value.field)]
        if not dated:
            dated = self._dates_read_again(label) if label.field.value else []
        if not dated:
            if values and _ILLEGIBLE_DATE.match(values[0].field.value):
                return PrintedExpiry(_spelling(values[0]), None, None, _around(label, values[0]))
            return None
        # Where both labels stand apart from their values, a stamp that sits too high or low must not swap them.
        shared = any(not each.field.value and _is_near(each, label) for each in self._labelled(Label.MADE))
        value, spelt = max(dated, key=lambda each: max(each[1].days)) if shared and len(dated) == 2 else dated[0]
        earliest, latest = self._bounds(value, spelt)
        if len(dated) != 1 + shared:
            others = [day for _, each in dated for day in each.days]
            earliest, latest = earliest and min(earliest, *others), None
        if earliest and not self._suits_making(earliest):
            earliest = latest = None
        if earliest and not spelt.has_day and label.field.wording.endswith("before"):
            earliest = earliest.replace(day=1) - timedelta(days=1)
        return PrintedExpiry(_spelling(value, spelt), earliest, latest, _around(label, value))

    def _dates_read_again(self, label: _Value) -> list[tuple[_Value, SpeltDate]]:
        if not any(map(str.isdigit, label.field.value)):
            return []
        again = [
            _Value(Line(label.line.corners, reading), field)
            for reading in self._read_again(label.line)[1:]
            for field in fields_of(reading.text)
            if field.label is Label.EXPIRY
        ]
        return next(([(each, spelt) for spelt in dates] for each in again if (dates := _dates(each.field))), [])

    def _bounds(self, value: _Value, spelt: SpeltDate) -> tuple[date | None, date | None]:
        """One reading that gives another year leaves the year open, however sure the others are."""
        sure, sure_of_year, days = 0, 0, set(spelt.days)
        for reading in self._read_again(value.line):
            fields = [each for each in fields_of(reading.text) if each.label in (value.field.label, None)]
            fields = [each for each in fields if each.label is value.field.label] or fields
            found = [
                (field, each) for field in fields for each in (_dates(field) if spelt.start == 0 else _all_dates(field))
            ]
            if found:
                field, same = next((each for each in found if each[1].days == spelt.days), found[0])
                days |= same.days
                if not same.may_be_cut:
                    sure += _is_sure(reading, field, range(same.start, same.end))
                    sure_of_year += _is_sure(reading, field, sorted(same.year_positions))
        if sure >= 2 and days == spelt.days:
            return min(days), max(days)
        if sure_of_year >= 2 and {day.year for day in days} == {day.year for day in spelt.days}:
            return date(min(days).year, 1, 1), None
        return None, None

    def _suits_making(self, expiry: date) -> bool:
        made = [spelt.days for each in self._labelled(Label.MADE) for spelt in _dates(each.field)[:1]]
        return all(any(timedelta() < expiry - day <= LONGEST_SHELF_LIFE for day in days) for days in made)

    def _lot(self, label: _Value) -> PrintedLot | None:
        values = [label] if label.field.value else self._beside(label)
        for value in values[:1]:
            if not (match := _LOT.match(value.field.value)) or (value is not label and match[0].isalpha()):
                return None
            again = [
                (reading, field)
                for reading in self._read_again(value.line)
                for field in fields_of(reading.text)
                if field.label is value.field.label
            ]
            # Anything after it may be the rest of the lot, and a value beside a label may be another label's.
            whole = {field.value.rstrip(" .,;-") for _, field in again} == {match[0]}
            placed = value is label or (len(values) == 1 and not _dates(value.field))
            sure = sum(_is_sure(reading, field, range(len(match[0]))) for reading, field in again if whole) >= 2
            return PrintedLot(match[0].upper(), sure and placed and not match[0].isalpha(), _around(label, value))
        return None

    def _labelled(self, label: Label) -> list[_Value]:
        return [each for each in self._fields if each.field.label is label]

    def _beside(self, label: _Value) -> list[_Value]:
        """Values without a label of their own, first those in the label's row, then those below it."""
        values = [each for each in self._fields if each.field.label is None and each.line is not label.line]
        near = [each for each in values if _is_near(label, each)]
        return sorted(near, key=lambda each: abs(_offset(label.line, each.line)[1] - 0.1))

    def _read_again(self, line: Line) -> list[Reading]:
        """With room for a character that the box has cut off; and softened, which joins dot-matrix print."""
        if line not in self._readings:
            box = geometry.grown(line.corners, 0.6 * line.height_px, 0)
            patch = geometry.straighten(self._picture, box, reader.LINE_HEIGHT_PX / max(line.height_px, 1))[0]
            soft = cv2.GaussianBlur(patch, (0, 0), reader.LINE_HEIGHT_PX / 40)
            again = on_all_cores(lambda each: reader.read_patch(*each), [(patch, False), (soft, True)])
            self._readings[line] = [line.reading, *again]
        return self._readings[line]


def _seen_again(label: _Value, sure: Sequence[_Printed]) -> _Printed | None:
    same = (each for each in sure if each.text.lower() == label.field.value.strip())
    return next((replace(each, seen_at=_around(label, label)) for each in same), None)


def _dates(field: Field) -> list[SpeltDate]:
    """Only if the value begins with one: what stands before it may be a part of it that was misread."""
    found = find_dates(field.value)
    return found if found and found[0].start == 0 else []


def _all_dates(field: Field) -> list[SpeltDate]:
    """Also those that an unknown label is joined to, as in "ut05/25"."""
    return find_dates(
        re.sub(rf"(?<![^\W_])(?!{MONTH})[a-z]{{1,4}}(?=\d\d?[./-]\d)", lambda found: " " * len(found[0]), field.value)
    )


def _unexplained_dates(field: Field) -> list[SpeltDate]:
    """Those after the label's own value. Bare digits need a full year, or every lot and price would be a date."""
    first_word_end = len(field.value.partition(" ")[0]) if field.label else 0
    own_end = next((each.end for each in _dates(field) if field.label is Label.MADE), first_word_end)
    return [
        each
        for each in _all_dates(field)
        if each.start >= own_end
        and max(each.days).year >= _EARLIEST_EXPIRY_YEAR
        and (len(each.year_positions) == 4 or not field.value[each.start : each.end].isdigit())
    ]


def _without_short_labels(text: str) -> str:
    return re.sub(r"(?<![^\W_])[^\W\d_]{1,4}[ .:]*(?=\d)", " ", text)


def _is_sure(reading: Reading, field: Field, positions: Sequence[int]) -> bool:
    return all(reading.certainties[field.start + n] >= SURE_CHARACTER for n in positions if field.value[n].isalnum())


def _offset(line: Line, other: Line) -> Array:
    """From the start of one line to that of another, along and across the first, in its heights."""
    step = (other.corners[0] + other.corners[3] - line.corners[0] - line.corners[3]) / 2
    return np.asarray(
        geometry.project(geometry.turn(-geometry.heading(line.corners)), step)[0] / max(line.height_px, 1)
    )


def _is_near(label: _Value, other: _Value) -> bool:
    along, across = _offset(label.line, other.line)
    length = geometry.sides(label.line.corners)[0] / max(label.line.height_px, 1)
    same_way = geometry.read_the_same_way(label.line.corners, other.line.corners)
    return bool(same_way and -3 < along < length + _REACH_HEIGHTS and abs(across) < 2.2)


def _spelling(value: _Value, spelt: SpeltDate | None = None) -> str:
    start, end = (spelt.start, spelt.end) if spelt else (0, len(value.field.value))
    return value.line.reading.text[value.field.start + start : value.field.start + end].strip()


def _around(label: _Value, value: _Value) -> Quad:
    corners = np.vstack([label.line.corners, value.line.corners])
    return geometry.as_quad(geometry.bounds_along(corners, geometry.heading(value.line.corners)))
