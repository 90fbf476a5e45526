"""Which packs might be one pack that was shown twice."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from rightpack.checking.check import CheckedPack
from rightpack.checking.steps import Origin
from rightpack.checking.view import Problem, ProblemKind
from rightpack.domain.catalogue import Kind

_NUMBERS_SHOWN = 12
_Proofs = frozenset[str]
_Look = tuple[str, bool]  # a product, and whether these are its sheets


@dataclass(frozen=True, slots=True)
class _Group:
    """Packs that look alike. Two that share a proof are certainly two."""

    numbers: tuple[int, ...] = ()
    proofs: frozenset[_Proofs] = frozenset()  # each set that any of them has
    common: _Proofs | None = None  # what all of them have
    in_doubt: bool = False
    # A person who has said that a run's packs are new is not asked again for each further one.
    answers: Mapping[str, frozenset[int]] = field(default_factory=dict)

    def with_packs(self, items: Sequence[CheckedPack]) -> "_Group":
        answers, in_scan = dict(self.answers), Counter(item.scan.first_pack_number for item in items)
        for item in items:
            if item.scan.run and item.acknowledgements:
                answers[item.scan.run] = item.acknowledgements.union(answers.get(item.scan.run, ()))
        seen, common, in_doubt = set(self.proofs), self.common, self.in_doubt
        for item in items:
            said = answers.get(item.scan.run, ()) if item.scan.run else item.acknowledgements
            proofs = _proofs(item, in_scan[item.scan.first_pack_number] > 1, said)
            common = proofs if common is None else common & proofs
            in_doubt = in_doubt or (not common and any(proofs.isdisjoint(other) for other in seen))
            seen.add(proofs)
        return _Group((*self.numbers, *(item.number for item in items)), frozenset(seen), common, in_doubt, answers)


@dataclass(frozen=True, slots=True)
class ShownTwice:
    _groups: Mapping[_Look, _Group] = field(default_factory=dict)
    _doubted: tuple[_Look, ...] = ()

    def with_packs(self, items: Sequence[CheckedPack]) -> "ShownTwice":
        """A copy with these packs added. The packs of one scan must come together."""
        alike = defaultdict(list)
        for item in items:
            if item.identity and not item.scan.distinct and item.scan.origin not in (Origin.HAND, Origin.GAP):
                level = item.identity.level
                for is_sheet in (
                    (False, True) if level.kind is None and not item.is_case else (level.kind is Kind.BLISTER,)
                ):
                    alike[item.identity.product_id, is_sheet].append(item)
        changed = {look: self._groups.get(look, _Group()).with_packs(group) for look, group in alike.items()}
        doubted = {*self._doubted, *(look for look, group in changed.items() if group.in_doubt)}
        groups = {**self._groups, **changed}
        return ShownTwice(groups, tuple(sorted(doubted, key=lambda look: (groups[look].numbers[0], look))))

    def doubted(self) -> Iterator[tuple[str, tuple[int, ...]]]:
        """A product id, and the packs among which one might be another turned over."""
        return iter(dict.fromkeys((look[0], self._groups[look].numbers) for look in self._doubted))

    def problems(self) -> Iterator[Problem]:
        for product_id, numbers in self.doubted():
            more = f" and {len(numbers) - _NUMBERS_SHOWN:,} more" if len(numbers) > _NUMBERS_SHOWN else ""
            listed = ", ".join(map(str, numbers[:_NUMBERS_SHOWN])) + more
            message = f"packs {listed} were shown separately, and might be one pack shown again"
            yield Problem(ProblemKind.MAYBE_REPEATED, message, product_id, numbers[-1])


def _proofs(item: CheckedPack, shares_its_scan: bool, acknowledgements: Collection[int]) -> _Proofs:
    proofs = {f"acknowledged in step {number}" for number in acknowledgements}
    if shares_its_scan:
        proofs.add(f"seen with pack {item.scan.first_pack_number}")
    if item.scan.run or item.scan.origin is Origin.CAMERA:
        proofs.add(f"in run {item.scan.run}")
    if item.batch.serial:
        proofs.add("has a serial")
    if item.ssccs:
        proofs.add("has an SSCC")
    return frozenset(proofs)
