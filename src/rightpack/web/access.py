"""Who is asking, and whether they may."""

import base64
from collections.abc import Callable
from typing import Annotated
from urllib.parse import unquote

from fastapi import Depends, HTTPException, Request
from fastapi.security import HTTPBearer

from rightpack.checking.view import CheckView, State
from rightpack.domain.people import Person, Role
from rightpack.station.accounts.accounts import LONGEST_NAME, name_key
from rightpack.web.services import Parts, Services

SESSION_COOKIE = "rightpack_session"
SHOWN_PERSON = "Rightpack-Person"  # the name that a page shows, percent-encoded

# Only for the OpenAPI document: `caller` reads the header itself, as it takes several schemes.
_TOKEN = HTTPBearer(auto_error=False, scheme_name="token", description="An API token. Not needed without accounts.")


def needs_login(services: Services) -> bool:
    return services.settings.exposed or services.accounts.exist()


def caller(request: Request, services: Services) -> Person | None:
    scheme, _, credential = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "basic":
        return log_in(request, services, *_name_and_password(credential))
    secret = secret_of(request)
    person = services.accounts.with_secret(secret) if secret else None
    if person is None:
        return None if needs_login(services) else services.local
    shown = request.headers.get(SHOWN_PERSON)
    # A browser's tabs share one cookie, so it may no longer be that of the person whom this tab shows.
    if shown is not None and unquote(shown) != person.name:
        raise _unauthorised(f"{person.name} has logged in on this browser meanwhile: log in again")
    return person


def secret_of(request: Request) -> str | None:
    """The token or the session that a request comes with. None if it brings a password, or nothing."""
    scheme, _, credential = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "basic":
        return None
    return credential.strip() if scheme else request.cookies.get(SESSION_COOKIE)


def log_in(request: Request, services: Services, name: str, password: str) -> Person:
    who = name_key(name)[: 4 * LONGEST_NAME], request.client.host if request.client else ""
    services.store.catalogue.revision()  # a lost store is nobody's failed try
    services.throttle.begin(*who)
    person = services.accounts.with_password(name, password)
    if person is None:
        services.metrics.failed_logins.inc()
        raise _unauthorised("the name or the password is wrong")
    services.throttle.succeeded(*who)
    return person


def visible_check(services: Services, order_id: str, person: Person) -> CheckView:
    """The check, if the person may see it. A finished one needs a pharmacist, unless it is still called up."""
    view = services.checks.view(order_id)
    if view.state is State.FINISHED and view.order_id != services.workstation.order_id:
        person.require(Role.PHARMACIST, "see a finished check")
    return view


def _at_least(role: Role) -> Callable[..., Person]:
    def person(request: Request, services: Parts, _token: Annotated[object, Depends(_TOKEN)]) -> Person:
        found = caller(request, services)
        if found is None:
            is_page = SHOWN_PERSON in request.headers
            raise _unauthorised("your log-in has ended" if is_page else "log in, or send a valid API token")
        found.require(role, "do this")
        return found

    return person


def _name_and_password(credential: str) -> tuple[str, str]:
    try:
        name, _, password = base64.b64decode(credential, validate=True).decode().partition(":")
    except ValueError:
        raise _unauthorised("the Authorization header is malformed") from None
    return name, password


def _unauthorised(message: str) -> HTTPException:
    return HTTPException(401, message, {"WWW-Authenticate": "Bearer"})


OPERATORS, PHARMACISTS, ADMINS = (Depends(_at_least(role)) for role in (Role.OPERATOR, Role.PHARMACIST, Role.ADMIN))
Operator = Annotated[Person, OPERATORS]
Pharmacist = Annotated[Person, PHARMACISTS]
Admin = Annotated[Person, ADMINS]
