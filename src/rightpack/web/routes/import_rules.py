"""The parts of order files that a pharmacist has declared harmless."""

from fastapi import APIRouter
from pydantic import Field

from rightpack.orders.import_rules import RuleKind
from rightpack.web.access import PHARMACISTS, Pharmacist
from rightpack.web.bodies import Sent
from rightpack.web.services import Parts

router = APIRouter(prefix="/api/ignored", tags=["Intake"], dependencies=[PHARMACISTS])


class IgnoredNames(Sent):
    names: list[str] = Field(max_length=500, description="As the `unread` of an import gives them.")
    remove: bool = Field(False, description="They are no longer to be ignored.")


@router.get("")
def list_ignored(services: Parts) -> list[str]:
    """The columns, sheets, segments and wordings of notes that never change an order."""
    return sorted(services.orders.rules().ignored)


@router.post("")
def ignore(person: Pharmacist, services: Parts, sent: IgnoredNames) -> list[str]:
    """Says that these never change an order, for every later import on every station."""
    services.orders.set_rules(RuleKind.IGNORE, sent.names, person, holds=not sent.remove)
    return sorted(services.orders.rules().ignored)
