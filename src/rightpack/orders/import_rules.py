"""What a pharmacist has declared about the files that this pharmacy's systems send."""

from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache

from rightpack.domain.errors import InputError
from rightpack.tabular import header_key


class RuleKind(StrEnum):
    IGNORE = "ignore"  # a column, sheet or HL7 segment that never changes an order
    OWN_SYSTEM = "own system"  # a coding system whose codes are this catalogue's product ids or codes


@dataclass(frozen=True, slots=True)
class ImportRules:
    ignored: frozenset[str] = frozenset()
    own_systems: frozenset[str] = frozenset()

    def ignores(self, name: str) -> bool:
        return bool(self.ignored) and _key(name) in _keys(self.ignored)

    def owns(self, system: str) -> bool:
        return system.casefold() in map(str.casefold, self.own_systems)


@dataclass(frozen=True, slots=True)
class UnreadPart:
    """A part of a file that could change an order, unless a pharmacist says that it never does."""

    name: str  # under which it is ignored
    what: str  # such as "the column 'Backorder'"


class UnreadError(InputError):
    def __init__(self, cause: str, parts: tuple[UnreadPart, ...]) -> None:
        super().__init__(cause)
        self.parts = parts


def unread_parts(error: Exception) -> tuple[UnreadPart, ...]:
    return error.parts if isinstance(error, UnreadError) else ()


NO_RULES = ImportRules()
HOW_TO_IGNORE = "if it never changes an order, a pharmacist can say so with: rightpack orders ignore"


def _key(name: str) -> str:
    """The form in which names are compared. A header such as "%" has no letter, and is known by its signs."""
    return header_key(name) or name.strip()


@lru_cache(maxsize=4)
def _keys(names: frozenset[str]) -> frozenset[str]:
    return frozenset(map(_key, names))
