"""What the commands about products share."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated

import typer

from rightpack.cli.output import counted, show_table

if TYPE_CHECKING:
    from rightpack.domain.catalogue import Area, Reference, Survey
    from rightpack.station.station import Station

ProductArgument = Annotated[str, typer.Argument(help="The product's id.")]
BOX = "LEFT,TOP,RIGHT,BOTTOM"
_LINES_QUOTED = 5


def open_station(store: str) -> "Station":
    from rightpack.station.station import Station

    return Station(store, create=False)


def facts_of(reference: "Reference") -> str:
    from rightpack.domain.catalogue import Fact
    from rightpack.station.catalogue.retiring import retirement_note

    facts = (
        not reference.active and retirement_note(reference),
        reference.kind,
        not reference.photo_sha256 and "by code alone",
        reference.printed_name and f'printed as "{reference.printed_name}"',
        reference.gtin and f"GTIN {reference.gtin}",
        reference.codes and f"codes {' | '.join(reference.codes)}",
        _content(reference),
        reference.active and reference.lacks and f"lacks the {Fact.in_words(reference.lacks)}",
        reference.controlled and "controlled drug",
        reference.approved_by and f"approved by {reference.approved_by}",
    )
    return ", ".join(str(fact) for fact in facts if fact)


def _content(reference: "Reference") -> str | None:
    if reference.units_per_pack is None:
        return reference.unit and f"counted in {reference.unit}"
    if reference.unit:
        return f"{reference.units_per_pack} {reference.unit} a pack"
    return f"{counted(reference.units_per_pack, 'unit')} a pack"


def largest_print(survey: "Survey") -> str:
    """A sentence that quotes a photo's tallest lines, by which a person can tell which face it is."""
    from rightpack.imaging.geometry import sides

    areas = sorted(survey.areas, key=lambda area: -min(sides(area.corners)))
    lines = list(dict.fromkeys(f'"{area.text.strip()}"' for area in areas if area.text.strip()))
    return f"Its largest print reads {', '.join(lines[:_LINES_QUOTED])}." if lines else "None of its print was read."


def show_areas(areas: Iterable["Area"]) -> None:
    show_table(("Print", "Reads", BOX.title()), [(area.role, area.text, _box(area)) for area in areas])


def _box(area: "Area") -> str:
    xs, ys = zip(*area.corners, strict=True)
    return f"{min(xs):.0f},{min(ys):.0f},{max(xs):.0f},{max(ys):.0f}"
