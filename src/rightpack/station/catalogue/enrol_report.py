"""What an enrolment did, or would do."""

from collections.abc import Iterator
from dataclasses import dataclass

from rightpack.domain.catalogue import Fact, Reference
from rightpack.orders.model import Level
from rightpack.station.catalogue.catalogue_list import RowFault


@dataclass(frozen=True, slots=True)
class Change:
    row: int | None  # None if it follows from another row
    product_id: str
    what: str

    def __str__(self) -> str:
        return f"row {self.row} ({self.product_id}): {self.what}" if self.row else f"{self.product_id}: {self.what}"


@dataclass(frozen=True, slots=True)
class EnrolmentReport:
    """The counts are of references."""

    added: int
    updated: int
    unchanged: int
    changes: tuple[Change, ...]
    retired: tuple[Reference, ...]  # poor or misfiled photos that new ones replaced
    refused: tuple[RowFault, ...]  # not enrolled
    held: tuple[RowFault, ...]  # not enrolled, since they might make an id or a code into another medicine
    unusable: tuple[RowFault, ...]  # enrolled, but confirm nothing until approved or replaced
    warnings: tuple[RowFault, ...]
    ignored_columns: tuple[str, ...]
    dry_run: bool = False

    @property
    def ok(self) -> bool:
        return not (self.refused or self.held or self.unusable)


def describe_new(reference: Reference) -> str:
    facts = (f"{label} {value}" for label, value in _facts(reference).items() if value and label != "kind")
    what = f"a photo of a {reference.kind}" if reference.photo_sha256 else "a code with no photo"
    return f"added {reference.product_name!r}: {', '.join((what, *facts))}"


def describe_changes(before: Reference, after: Reference) -> Iterator[str]:
    """Each change to a reference and its pack size, in words. The product's name and control are left out."""
    was, now = _facts(before), _facts(after)
    pack = Level(before.kind, before.units_per_pack)
    for label in was:
        if was[label] != now[label]:
            yield f"{label} of the {pack} changed from {was[label] or 'none'} to {now[label] or 'none'}"
    if bool(before.problem) != bool(after.problem):
        yield f"a photo of the {pack} {'stops' if after.problem else 'starts'} confirming"
    elif missing := after.lacks - before.lacks:
        yield f"a photo of the {pack} no longer confirms alone, as it lacks the {Fact.in_words(missing)}"
    elif was == now and before.product_name == after.product_name and before.survey_sha256 != after.survey_sha256:
        yield f"a photo of the {pack} was examined again"


def _facts(reference: Reference) -> dict[str, object]:
    return {
        "kind": reference.kind,
        "GTIN": reference.gtin,
        "codes": "|".join(reference.codes),
        "units per pack": reference.units_per_pack,
        "unit": reference.unit,
        "printed name": reference.printed_name and repr(reference.printed_name),
    }
