"""Reads a reference's name and strength again where the first reading fell short of the product's name.

A box may clip a letter, and a crease may turn 500 into SOO. Every later picture would then differ from that reading.
"""

from collections.abc import Iterator, Sequence

from rightpack.domain.picture import Picture
from rightpack.imaging import geometry
from rightpack.recognition.reference.roles import Name, shows
from rightpack.recognition.text import reader, terms
from rightpack.recognition.text.lines import Line

MAX_LINES = 3


def reread_name_lines(picture: Picture, lines: Sequence[Line], name: Name) -> list[Line]:
    """The lines, with a better reading for the largest that show the brand and begin to show more of the name."""
    branded = sorted((line for line in lines if shows(name.brand, line.text)), key=lambda line: -line.height_px)
    largest_by_text: dict[str, Line] = {}
    for line in branded:
        largest_by_text.setdefault(line.text, line)
    largest = list(largest_by_text.values())[:MAX_LINES]
    better = {line: _best_reading(picture, line, name) for line in largest if _falls_short(line, name)}
    return [better.get(line, line) for line in lines]


def _falls_short(line: Line, name: Name) -> bool:
    if not line.text.isascii() and not name.brand.isascii():
        return False  # such print has no spaces between its words
    expected = {name.brand, *name.words, *name.marks}
    stray = [word for word in terms.words(line.text) if word not in expected and not terms.is_unit(word)]
    return bool(stray) or (bool(terms.numbers(line.text)) and _agreement(line, name) < _full_agreement(name))


def _best_reading(picture: Picture, line: Line, name: Name) -> Line:
    """No number is ever changed, so that a wrong strength cannot be talked into the right one."""
    numbers = terms.numbers(line.text)
    readings = (
        each for each in _other_readings(picture, line) if each.legible and numbers in ([], terms.numbers(each.text))
    )
    return max([line, *readings], key=lambda each: (_agreement(each, name), _joins_suffix(each, name)))


def _other_readings(picture: Picture, line: Line) -> Iterator[Line]:
    for along, across, ink_only in ((0, 0, True), (0.4, 0, False), (0.2, 0.12, False), (0.4, -0.1, True)):
        corners = geometry.grown(line.corners, along * line.height_px, across * line.height_px)
        yield Line(corners, reader.read_line(picture, corners, ink_only))


def _agreement(line: Line, name: Name) -> int:
    """How many of the name's brand, suffixes, numbers and units the line has."""
    words, stated = terms.words(line.text), terms.quantities(line.text)
    doses = [each for dose in name.doses for each in stated if each.equals(dose)]
    return sum(word in words for word in (name.brand, *name.marks)) + sum(1 + bool(each.unit) for each in doses)


def _joins_suffix(line: Line, name: Name) -> bool:
    """A suffix that is printed as a badge is read with no space before it."""
    return any(name.brand + mark in terms.words(line.text) for mark in name.marks)


def _full_agreement(name: Name) -> int:
    return 1 + len(name.marks) + sum(1 + bool(dose.unit) for dose in name.doses)
