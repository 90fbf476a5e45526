"""Options that several commands share."""

from typing import Annotated

import typer

from rightpack.station.accounts.people import local_person as acting

__all__ = ["DEFAULT_STORE", "ActorOption", "JsonOption", "ScannerOption", "StoreOption", "acting"]

DEFAULT_STORE = "rightpack-store"

StoreOption = Annotated[
    str, typer.Option("--store", envvar="RIGHTPACK_STORE", metavar="STORE", help="A folder or a postgresql:// URL.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON Lines, and nothing else, to standard output.")]
ActorOption = Annotated[
    str | None,
    typer.Option("--by", envvar="RIGHTPACK_USER", metavar="NAME", help="The name on the record; else the login name."),
]
ScannerOption = Annotated[
    str | None,
    typer.Option("--scanner", envvar="RIGHTPACK_SCANNER", metavar="NAME", help="The scanner's name from its test."),
]
