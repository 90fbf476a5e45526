"""Testing a barcode scanner, so that its scans can be corrected and trusted."""

from dataclasses import dataclass

from rightpack.codes.parse import LONGEST_SCAN
from rightpack.codes.scanner import Scanner, learn_scanner
from rightpack.domain.errors import InputError
from rightpack.domain.people import Person
from rightpack.store.record import audit
from rightpack.store.rigs import scanners
from rightpack.store.store import Store

LONGEST_NAME = 60


@dataclass(frozen=True, slots=True)
class ScannerReport:
    name: str
    corrected: list[str]
    advice: str | None  # how to set the scanner, where no correction is possible


@dataclass(frozen=True, slots=True)
class _Tested:
    name: str
    scanner: Scanner


def record_scanner_test(store: Store, name: str, typed: str, person: Person) -> ScannerReport:
    """Saves and reports what the test scan shows, in place of the last. `name` is one scanner on one computer."""
    if not name.strip() or len(name) > LONGEST_NAME or not name.isprintable():
        raise InputError(f"a scanner's name is one line of 1 to {LONGEST_NAME} characters")
    if len(typed) > LONGEST_SCAN or typed.encode(errors="replace").decode() != typed:
        raise InputError("that is not the test code: scan the code on the screen")
    scanner = learn_scanner(typed)
    with store.write() as connection:
        scanners.save_scanner(connection, name, scanner)
        audit.append(connection, audit.Event("scanner_tested", person, details=_Tested(name, scanner)))
    return ScannerReport(name, scanner.findings(), scanner.advice())


def known_scanner(store: Store, name: str | None) -> Scanner | None:
    """What the test of that scanner showed. None if it was never tested."""
    if name is None:
        return None
    with store.read() as connection:
        return scanners.find_scanner(connection, name)
