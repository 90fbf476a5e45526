"""Who does a step."""

from dataclasses import dataclass
from enum import StrEnum

from rightpack.domain.errors import NotAllowedError


class Role(StrEnum):
    """Each role may do all that the ones before it may."""

    OPERATOR = "operator"
    PHARMACIST = "pharmacist"
    ADMIN = "admin"


@dataclass(frozen=True, slots=True)
class Person:
    name: str
    role: Role = Role.OPERATOR

    def may_act_as(self, role: Role) -> bool:
        ranks = list(Role)
        return ranks.index(self.role) >= ranks.index(role)

    def require(self, role: Role, step: str) -> None:
        if not self.may_act_as(role):
            raise NotAllowedError(f"{self.name} may not {step}: that needs the role {role}")
