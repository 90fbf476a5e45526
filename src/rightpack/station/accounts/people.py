"""Who is acting, where nobody has logged in."""

import getpass

from rightpack.domain.people import Person, Role


def local_person(name: str | None = None, role: Role = Role.OPERATOR) -> Person:
    """A person with that name, or the login name, taken on trust: whoever can open the store can change it."""
    try:
        return Person((name or "").strip() or getpass.getuser(), role)
    except (KeyError, OSError):  # a container's user may have no name
        return Person("unnamed user", role)
