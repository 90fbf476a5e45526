"""What a pharmacist has declared about the files that this pharmacy's systems send."""

from dataclasses import dataclass
from enum import StrEnum

from rightpack.tabular import header_key


class RuleKind(StrEnum):
    IGNORE = "ignore"  # a column, sheet or HL7 segment that never changes an order
    OWN_SYSTEM = "own system"  # a coding system whose codes are this catalogue's product ids or codes


@dataclass(frozen=True, slots=True)
class ImportRules:
    ignored: frozenset[str] = frozenset()
    own_systems: frozenset[str] = frozenset()

    def ignores(self, name: str) -> bool:
        return bool(header_key(name)) and header_key(name) in map(header_key, self.ignored)

    def owns(self, system: str) -> bool:
        return system.casefold() in map(str.casefold, self.own_systems)


NO_RULES = ImportRules()
HOW_TO_IGNORE = "if it never changes an order, a pharmacist can say so with: rightpack orders ignore"
