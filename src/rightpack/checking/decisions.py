"""What a person can say about a check. Each is written here once: its command and its route are made from it."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING, Annotated, Any, TypeVar, get_args

from rightpack.checking.view import CheckView
from rightpack.domain.catalogue import Kind
from rightpack.domain.people import Person

if TYPE_CHECKING:  # the command line starts without the rules, which are slow to load
    from rightpack.checking.rules import Rules
    from rightpack.checking.steps import Action

_Method = TypeVar("_Method", bound=Callable[..., CheckView])


@dataclass(frozen=True, slots=True)
class Asked:
    """Describes a parameter that a person gives."""

    help: str
    name: str | None = None  # outside Python, if it differs
    is_argument: bool = False  # on the command line. Otherwise it is an option
    is_optional: bool = False  # although Python wants it given
    in_query: bool = False  # over HTTP. Otherwise it is in the body


@dataclass(frozen=True, slots=True)
class Input:
    parameter: str
    name: str
    type: Any
    default: Any  # `inspect.Parameter.empty` if it must be given
    asked: Asked


@dataclass(frozen=True, slots=True)
class Decision:
    command: str | None  # of `rightpack orders`. None if that is written by hand
    path: str
    method: Callable[..., CheckView]
    is_pharmacists: bool  # nobody else ever takes it

    @property
    def inputs(self) -> list[Input]:
        found = []
        for each in inspect.signature(self.method).parameters.values():
            kind, *notes = get_args(each.annotation) or [None]
            if notes and isinstance(asked := notes[0], Asked):
                default = None if asked.is_optional else each.default
                found.append(Input(each.name, asked.name or each.name, kind, default, asked))
        return found


DECISIONS: list[Decision] = []


def _offered(command: str | None, path: str, is_pharmacists: bool = False) -> Callable[[_Method], _Method]:
    def register(method: _Method) -> _Method:
        DECISIONS.append(Decision(command, path, method, is_pharmacists))
        return method

    return register


PackNumber = Annotated[int, Asked("The pack's number in the check.", "pack", is_argument=True)]
Reason = Annotated[str, Asked("Why, for the record.")]


class Decisions(ABC):
    @abstractmethod
    def _decide(
        self,
        order_id: str,
        person: Person,
        key: str | None,
        request: tuple[object, ...],
        decide: Callable[["Rules"], "Action"],
        reason: str | None = None,
    ) -> CheckView:
        """Records the step that `decide` gives. One `key` must not stand for two different `request`s."""

    @_offered("resolve", "packs/{number}/resolve")
    def resolve(
        self,
        order_id: str,
        pack_number: PackNumber,
        product_id: Annotated[str, Asked("A product id.", is_argument=True)],
        person: Person,
        reason: Reason,
        *,
        kind: Annotated[Kind | None, Asked("Which pack, if the product has several.")] = None,
        units_per_pack: Annotated[int | None, Asked("Which pack, if the product has several of one kind.")] = None,
        key: str | None = None,
    ) -> CheckView:
        """Say what a pack is. Only a pharmacist may overrule print or a code that was read as different."""
        said = (pack_number, product_id, kind, units_per_pack)
        return self._decide(order_id, person, key, ("resolve", *said), lambda rules: rules.resolve(*said), reason)

    @_offered("substitute", "packs/{number}/substitute")
    def substitute(
        self,
        order_id: str,
        pack_number: PackNumber,
        product_id: Annotated[str, Asked("The id of the product that was ordered.", is_argument=True)],
        person: Person,
        reason: Reason,
        *,
        name: Annotated[str | None, Asked("The pack's name, strength and maker, if the catalogue lacks it.")] = None,
        units_per_pack: Annotated[int | None, Asked("With a name: the units in a whole pack.")] = None,
        key: str | None = None,
    ) -> CheckView:
        """As a pharmacist, supply a pack in place of the product that was ordered."""
        said = (pack_number, product_id, name, units_per_pack)
        return self._decide(order_id, person, key, ("substitute", *said), lambda rules: rules.substitute(*said), reason)

    @_offered("take-out", "packs/{number}/take-out")
    def take_out(
        self,
        order_id: str,
        pack_number: PackNumber,
        person: Person,
        reason: Reason,
        *,
        by_mistake: Annotated[bool, Asked("It was only scanned twice, or is no part of this delivery.")] = False,
        key: str | None = None,
    ) -> CheckView:
        """Record that a pack was taken out, or that a gap was looked into."""
        said = (pack_number, by_mistake)
        return self._decide(order_id, person, key, ("take out", *said), lambda rules: rules.take_out(*said), reason)

    @_offered(None, "packs/{number}/count")
    def count(
        self,
        order_id: str,
        pack_number: PackNumber,
        units: Annotated[int | None, Asked("null if the pack is whole, or is counted in packs.")],
        person: Person,
        *,
        packs: Annotated[int | None, Asked("Of a case: the whole packs that are taken from it.")] = None,
        key: str | None = None,
    ) -> CheckView:
        """Give the units in a cut sheet, a bundle of sheets or an opened pack, or the packs in a case."""
        said = (pack_number, units, packs)
        return self._decide(order_id, person, key, ("count", *said), lambda rules: rules.count(*said))

    @_offered("damaged", "packs/{number}/damaged")
    def mark_damaged(
        self,
        order_id: str,
        pack_number: PackNumber,
        person: Person,
        reason: Reason,
        *,
        packs: Annotated[int | None, Asked("How many more packs of a delivered case. By default all.")] = None,
        key: str | None = None,
    ) -> CheckView:
        """Record that a pack is damaged. It no longer counts, and goes on its delivery's list of discrepancies."""
        said = (pack_number, packs)
        return self._decide(order_id, person, key, ("damaged", *said), lambda rules: rules.mark_damaged(*said), reason)

    @_offered("lot", "packs/{number}/lot")
    def give_lot(
        self,
        order_id: str,
        pack_number: PackNumber,
        lot: Annotated[str | None, Asked("As it is printed on the pack.", is_argument=True, is_optional=True)],
        person: Person,
        *,
        expiry: Annotated[date | None, Asked("Its last good day, as YYYY-MM-DD.")] = None,
        key: str | None = None,
    ) -> CheckView:
        """Give a pack's lot, its expiry or both, where they were not read or are in doubt."""
        said = (pack_number, lot, expiry)
        return self._decide(order_id, person, key, ("lot", *said), lambda rules: rules.give_lot(*said))

    @_offered("acknowledge", "check/acknowledge")
    def acknowledge(
        self,
        order_id: str,
        person: Person,
        product_id: Annotated[str | None, Asked("Only this product's packs.", is_argument=True, in_query=True)] = None,
        *,
        key: str | None = None,
    ) -> CheckView:
        """Say that packs which might be one pack shown again are separate packs."""
        request = ("acknowledge", product_id)
        return self._decide(order_id, person, key, request, lambda rules: rules.acknowledge(product_id))

    @_offered("judge-again", "check/judge-again")
    def judge_again(self, order_id: str, person: Person, *, key: str | None = None) -> CheckView:
        """Judge the packs that a change of the catalogue has put in review again, from what was read of them."""
        return self._decide(order_id, person, key, ("judge again",), lambda rules: rules.judge_again())

    @_offered("second-check", "check/second-check")
    def second_check(
        self,
        order_id: str,
        person: Person,
        *,
        seen: Annotated[
            str | None,
            Asked("The revision that was shown. It is refused if anything has changed since.", in_query=True),
        ] = None,
        key: str | None = None,
    ) -> CheckView:
        """Confirm the controlled drugs, as another person than the one who handled them. Any later step voids it."""
        return self._decide(order_id, person, key, ("second check",), lambda rules: rules.second_check(seen))

    @_offered("undo", "check/undo")
    def undo(
        self,
        order_id: str,
        person: Person,
        reason: Reason,
        step_number: Annotated[int | None, Asked("By default the latest.", "step")] = None,
        *,
        key: str | None = None,
    ) -> CheckView:
        """Take a step back. On a finished check, which needs a pharmacist, that reopens it."""
        return self._decide(order_id, person, key, ("undo", step_number), lambda rules: rules.undo(step_number), reason)

    @_offered("return", "check/return", is_pharmacists=True)
    def return_packs(
        self,
        order_id: str,
        person: Person,
        reason: Reason,
        pack_numbers: Annotated[list[int] | None, Asked("By default all that are left.", is_argument=True)] = None,
        *,
        key: str | None = None,
    ) -> CheckView:
        """As a pharmacist, record that packs of a finished check went back to stock, or to their supplier."""
        numbers = tuple(pack_numbers or ())
        request = ("return", *numbers)
        return self._decide(order_id, person, key, request, lambda rules: rules.return_packs(numbers), reason)
