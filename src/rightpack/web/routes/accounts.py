"""Logging in, accounts and API tokens."""

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, Field

from rightpack.domain.people import Person, Role
from rightpack.station.accounts.accounts import SESSION_LASTS, Account, IssuedToken
from rightpack.station.accounts.passwords import LONGEST_PASSWORD
from rightpack.store.accounts import Token
from rightpack.web import access
from rightpack.web.access import SESSION_COOKIE, Admin, Operator
from rightpack.web.bodies import Sent
from rightpack.web.services import Parts, Services

router = APIRouter(prefix="/api", tags=["Accounts"])


class Session(BaseModel):
    person: Person | None = Field(description="null if the caller must log in.")
    accounts: bool = Field(description="False while the station runs without any, for this machine alone.")


class Credentials(Sent):
    name: str = Field(max_length=LONGEST_PASSWORD)
    password: str = Field(max_length=LONGEST_PASSWORD)


class NewPassword(Sent):
    old_password: str = Field(max_length=LONGEST_PASSWORD)
    password: str


class NewAccount(Sent):
    name: str
    role: Role
    password: str | None = Field(description="null for a program, which uses only tokens.")


class AccountChange(Sent):
    role: Role | None = None
    active: bool | None = None


class Reset(Sent):
    password: str


class NewToken(Sent):
    account: str
    label: str


@router.get("/session")
def get_session(request: Request, services: Parts) -> Session:
    """Who the caller is."""
    return Session(person=access.caller(request, services), accounts=access.needs_login(services))


@router.post("/session")
def log_in(request: Request, response: Response, services: Parts, sent: Credentials) -> Session:
    """Sets a cookie that lasts 12 hours. It ends the session that it replaces. Failed tries are slowed."""
    person = access.log_in(request, services, sent.name, sent.password)
    if replaced := request.cookies.get(SESSION_COOKIE):
        services.accounts.end_session(replaced)
    _open_session(request, response, services, person)
    return Session(person=person, accounts=True)


@router.delete("/session", status_code=204)
def log_out(request: Request, response: Response, services: Parts) -> None:
    """Ends the session. If the caller attends the station, it is unattended from now on."""
    if person := access.caller(request, services):
        services.accounts.end_session(request.cookies.get(SESSION_COOKIE, ""))
        services.workstation.leave(person)
    response.delete_cookie(SESSION_COOKIE)


@router.put("/session/password")
def change_password(
    person: Operator, request: Request, response: Response, services: Parts, sent: NewPassword
) -> Session:
    """Changes the caller's own password, ends their other sessions and revokes their API tokens."""
    access.log_in(request, services, person.name, sent.old_password)
    was_attending = services.workstation.attendant == person
    services.accounts.set_password(person.name, sent.password, person)
    secret = _open_session(request, response, services, person)
    if was_attending:
        services.workstation.attend(person, secret)
    return Session(person=person, accounts=True)


@router.get("/accounts")
def list_accounts(person: Admin, services: Parts) -> list[Account]:
    """Lists all accounts, disabled ones included."""
    return services.accounts.all(person)


@router.post("/accounts", status_code=201)
def add_account(person: Admin, services: Parts, sent: NewAccount) -> Account:
    """Adds an account. The first must be an admin, and from then on everybody must log in."""
    return services.accounts.add(sent.name, sent.role, sent.password, person)


@router.patch("/accounts")
def change_account(person: Admin, services: Parts, name: str, sent: AccountChange) -> Account:
    """Changes an account's role, or disables it, which ends its sessions and revokes its tokens."""
    return services.accounts.change(name, person, role=sent.role, active=sent.active)


@router.put("/accounts/password")
def reset_password(person: Admin, services: Parts, name: str, sent: Reset) -> Account:
    """Sets an account's password, ends its sessions and revokes its API tokens."""
    return services.accounts.set_password(name, sent.password, person)


@router.get("/tokens")
def list_tokens(person: Admin, services: Parts) -> list[Token]:
    """Lists the API tokens. Their secrets are not kept."""
    return services.accounts.tokens(person)


@router.post("/tokens", status_code=201)
def issue_token(person: Admin, services: Parts, sent: NewToken) -> IssuedToken:
    """Issues a token that acts as that account. Its secret is shown only in this answer."""
    return services.accounts.issue_token(sent.account, sent.label, person)


@router.delete("/tokens/{token_id}", status_code=204)
def revoke_token(person: Admin, services: Parts, token_id: str) -> None:
    """Revokes a token at once, on every station."""
    services.accounts.revoke_token(token_id, person)


def _open_session(request: Request, response: Response, services: Services, person: Person) -> str:
    """Opens a session, and gives its secret."""
    secret = services.accounts.open_session(person)
    response.set_cookie(
        SESSION_COOKIE,
        secret,
        max_age=int(SESSION_LASTS.total_seconds()),
        secure=request.url.scheme == "https",
        httponly=True,
        samesite="strict",
    )
    return secret
