"""rightpack accounts"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from rightpack.cli.options import DEFAULT_STORE, ActorOption, StoreOption, acting
from rightpack.cli.output import say, show_table, warn
from rightpack.domain.people import Role

if TYPE_CHECKING:
    from rightpack.station.accounts.accounts import Accounts

Name = Annotated[str, typer.Argument(help="The name to log in with, and on the record.")]


def register(app: typer.Typer) -> None:
    group = typer.Typer(no_args_is_help=True, help="Manage who may use the station page and the HTTP API.")
    group.command("list")(list_accounts)
    for command in (add, role, password, disable, enable, token, revoke):
        group.command()(command)
    app.add_typer(group, name="accounts")


def list_accounts(store: StoreOption = DEFAULT_STORE) -> None:
    """List the accounts and their API tokens."""
    with _opened(store) as accounts:
        admin = acting(None, Role.ADMIN)
        found, tokens = accounts.all(admin), accounts.tokens(admin)
    if not found:
        say("There are no accounts, so the station serves only this machine. Add an admin to change that.")
        return
    states = ["disabled" if not each.active else "active" if each.has_password else "tokens only" for each in found]
    show_table(
        ("Name", "Role", "State"), ((each.name, each.role, state) for each, state in zip(found, states, strict=True))
    )
    if tokens:
        say()
        rows = ((each.id, each.account, each.label, f"{each.created_at:%Y-%m-%d}") for each in tokens)
        show_table(("Token", "Account", "Label", "Issued"), rows)


def add(
    name: Name,
    role: Annotated[Role, typer.Option(help="The first account must be an admin.")] = Role.OPERATOR,
    tokens_only: Annotated[bool, typer.Option("--tokens-only", help="For a program: it has no password.")] = False,
    store: StoreOption = DEFAULT_STORE,
    by: ActorOption = None,
) -> None:
    """Add an account. The password is asked for, or read from standard input."""
    with _opened(store, create=True) as accounts:
        added = accounts.add(name, role, None if tokens_only else _new_password(), acting(by, Role.ADMIN))
    say(f"Added {added.name} as {added.role}.")


def role(name: Name, role: Role, store: StoreOption = DEFAULT_STORE, by: ActorOption = None) -> None:
    """Give an account another role."""
    with _opened(store) as accounts:
        say(f"{accounts.change(name, acting(by, Role.ADMIN), role=role).name} is now {role}.")


def password(name: Name, store: StoreOption = DEFAULT_STORE, by: ActorOption = None) -> None:
    """Set a new password. That ends the account's sessions and revokes its API tokens."""
    with _opened(store) as accounts:
        say(f"{accounts.set_password(name, _new_password(), acting(by, Role.ADMIN)).name} has a new password.")


def disable(name: Name, store: StoreOption = DEFAULT_STORE, by: ActorOption = None) -> None:
    """Shut an account out, and revoke its tokens."""
    with _opened(store) as accounts:
        say(f"{accounts.change(name, acting(by, Role.ADMIN), active=False).name} is disabled.")


def enable(name: Name, store: StoreOption = DEFAULT_STORE, by: ActorOption = None) -> None:
    """Let a disabled account log in again."""
    with _opened(store) as accounts:
        say(f"{accounts.change(name, acting(by, Role.ADMIN), active=True).name} is enabled.")


def token(
    name: Name,
    label: Annotated[str, typer.Option(help="What the token is for.")] = "API token",
    store: StoreOption = DEFAULT_STORE,
    by: ActorOption = None,
) -> None:
    """Print a new API token that acts as the account."""
    with _opened(store) as accounts:
        issued = accounts.issue_token(name, label, acting(by, Role.ADMIN))
    warn(f"Token {issued.token.id} acts as {issued.token.account}. It is shown only now.", "dim")
    say(issued.secret)


def revoke(token_id: str, store: StoreOption = DEFAULT_STORE, by: ActorOption = None) -> None:
    """Revoke an API token, by the id in the list."""
    with _opened(store) as accounts:
        accounts.revoke_token(token_id, acting(by, Role.ADMIN))
    say(f"Token {token_id} is revoked.")


@contextmanager
def _opened(location: str, create: bool = False) -> Iterator["Accounts"]:
    from rightpack.station.accounts.accounts import Accounts
    from rightpack.store.store import Store

    with Store(location, create) as store:
        yield Accounts(store)


def _new_password() -> str:
    """The password from a prompt or standard input. An argument would show in the process list and the history."""
    if sys.stdin.isatty():
        return str(typer.prompt("Password", hide_input=True, confirmation_prompt=True))
    return sys.stdin.readline().rstrip("\r\n")
