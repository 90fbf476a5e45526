"""The test of a barcode scanner."""

from fastapi import APIRouter
from pydantic import Field

from rightpack.codes.scanner import draw_test_code
from rightpack.imaging.read import encode_jpeg
from rightpack.station.checks.scanners import ScannerReport, record_scanner_test
from rightpack.web.access import OPERATORS, Operator
from rightpack.web.bodies import Jpeg, Sent
from rightpack.web.services import Parts

router = APIRouter(prefix="/api/scanner", tags=["Checks"], dependencies=[OPERATORS])


class ScannerTest(Sent):
    name: str = Field(description="Any name for this scanner on this computer. Send it with each of its scans.")
    text: str = Field(description="What it typed for the test code.")


@router.get("/code", response_class=Jpeg)
def get_test_code() -> Jpeg:
    """A DataMatrix with every letter and digit, and a separator."""
    return Jpeg(encode_jpeg(draw_test_code(), 95))


@router.post("/test")
def learn_scanner(person: Operator, services: Parts, sent: ScannerTest) -> ScannerReport:
    """Learns what a scanner does to separators, case and keyboard layout."""
    return record_scanner_test(services.store, sent.name, sent.text, person)
