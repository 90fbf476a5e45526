"""The rightpack command."""

import glob
import io
import os
import sys
from importlib.metadata import version
from typing import Annotated

import typer

from rightpack.allocator import keep_freed_memory
from rightpack.cli import demo, identify, prove, watch
from rightpack.cli.admin import accounts, audit, calibrate, serve, upkeep
from rightpack.cli.catalogue import enroll, lookalikes, products
from rightpack.cli.measure import benchmark, evaluate
from rightpack.cli.orders import check, intake, orders, recalls
from rightpack.cli.output import BAD_INPUT, say, warn
from rightpack.domain.errors import RightpackError

# In the order of the help. Each has register(app), and imports what is slow to load only inside its commands.
COMMAND_MODULES = [
    demo,
    enroll,
    identify,
    check,
    orders,
    intake,
    recalls,
    audit,
    watch,
    prove,
    serve,
    accounts,
    products,
    lookalikes,
    calibrate,
    evaluate,
    benchmark,
    upkeep,
]


def build_app() -> typer.Typer:
    app = typer.Typer(name="rightpack", no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)

    @app.callback()
    def rightpack(
        _version: Annotated[
            bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
        ] = False,
    ) -> None:
        """Check medicines by camera. An aid to a pharmacist, not a certified medical device.

        Exit status: 0 done, 1 the order is not complete or a fault was found, 2 bad input or usage.
        """

    for module in COMMAND_MODULES:
        module.register(app)
    return app


def _show_version(wanted: bool) -> None:
    if wanted:
        say(f"rightpack {version('rightpack')}")
        raise typer.Exit


def expand_for_windows(arguments: list[str]) -> list[str]:
    """The arguments with `*.jpg` and `~` expanded, which Windows's shells leave to the program.

    Typer's own expansion would also change the `$` and `%` of a password.
    """
    expanded = []
    for argument in arguments:
        path = os.path.expanduser(argument) if argument.startswith(("~/", "~\\")) else argument  # noqa: PTH111
        is_pattern = "://" not in path and not {"*", "?"}.isdisjoint(path)
        matches = glob.glob(path.replace("[", "[[]"), recursive=True) if is_pattern else []  # noqa: PTH207
        expanded += sorted(matches) or [path]
    return expanded


def main(arguments: list[str] | None = None) -> None:
    keep_freed_memory()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name that the terminal cannot show must not stop a job
    if arguments is None:
        arguments = expand_for_windows(sys.argv[1:]) if sys.platform == "win32" else sys.argv[1:]
    try:
        build_app()(arguments, prog_name="rightpack")
    except RightpackError as error:
        warn(f"error: {error}", "red")
        sys.exit(BAD_INPUT)
    except OSError as error:
        warn(f"error: {error.filename}: {error.strerror}" if error.filename else f"error: {error}", "red")
        sys.exit(BAD_INPUT)
