"""Whether each of a product's photos may confirm, and what its face lacks. Every change is saved through this."""

import re
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from rightpack.domain.catalogue import Fact, Standing
from rightpack.recognition.text.names import Name
from rightpack.station.catalogue.contradictions import Contradiction, contradictions, is_misfiled
from rightpack.store.catalogue.drafts import Approval, PhotoAssessment, ProductDraft, ReferenceDraft
from rightpack.store.catalogue.reading import NOT_JUDGED

# A strength in another script: a number alone, or with a unit that may be misread and perhaps a word before it.
_LIKE_A_STRENGTH = re.compile(r"(?:[^\s\d]+ ?(?=.*\D$))?(\d+(?:[.,]\d+)?)(?: ?[^\W\d]{2,3}\.?)?")


def assess_product(product: ProductDraft, by: str, reason: str = "") -> None:
    """Sets each assessment, and retires the photos whose replacements are ready."""
    _assess(product)
    in_use = {each.id: each for each in product.photos if each.id}
    for new in product.photos:
        old = in_use.get(new.replaces_id or 0)
        if old and old.active and _can_take_over(new.assessment, old.assessment):
            # A photo that was never shown to be of this product may be another's, and must not stand in its way.
            old.retire(by, reason, in_error=old.awaits_approval, replaced=True)
            _assess(product)


def facts_to_ask(photo: ReferenceDraft, product: ProductDraft) -> frozenset[Fact]:
    """What an approver must say of this face: the product has several, and on none of them was it read."""
    faces = _Faces(product)
    face = faces.of(photo)
    others = faces.besides(face)
    return face.named_facts.difference(face.read, *(other.shown for other in others)) if others else frozenset()


def _can_take_over(new: PhotoAssessment, old: PhotoAssessment) -> bool:
    return bool(old.problem) or (not new.problem and new.lacks <= old.lacks)


def _assess(product: ProductDraft) -> None:
    faces = _Faces(product)
    for size in product.pack_sizes:
        size.kind = next((each.kind for each in product.photos_of(size)), size.kind)
        size.count_disputed = False
    for photo in product.photos:
        assert photo.survey
        if photo.survey.judgement is None or photo.survey.problem:  # no approval mends a poor photo
            photo.assessment = PhotoAssessment(photo.survey.problem if photo.survey.judgement else NOT_JUDGED)
            continue
        found = list(contradictions(photo, product))
        unsettled = [each for each in found if not _overrules(photo.approval, each, photo)]
        approval = None if unsettled else photo.approval
        photo.pack_size.count_disputed |= bool(unsettled) and all(each.of_count for each in unsettled)
        cause = "; ".join(each.cause for each in unsettled) or photo.survey.judgement.cause
        photo.assessment = PhotoAssessment(
            None if approval else cause,
            Standing.CONTRADICTS if found else photo.survey.judgement.standing,
            "; ".join(each.text for each in found) or None,
            approval.by if approval else None,
            faces.lacks(faces.of(photo), approval),
        )


def _overrules(approval: Approval | None, contradiction: Contradiction, photo: ReferenceDraft) -> bool:
    """Whether the approval covers this contradiction. It covers only what its giver was shown."""
    if approval is None or contradiction.text not in approval.overruled:
        return False
    return not contradiction.of_count or approval.units_per_pack == photo.pack_size.units_per_pack


@dataclass(eq=False)
class _Face:
    photo: ReferenceDraft
    product_name: str

    @cached_property
    def name(self) -> Name:
        """The name as the pack prints it."""
        return Name.parse(self.product_name).as_printed(self.photo.printed_name)

    @property
    def named_facts(self) -> frozenset[Fact]:
        return frozenset([Fact.NAME, Fact.STRENGTH] if self.name.doses else [Fact.NAME])

    @cached_property
    def read(self) -> frozenset[Fact]:
        from rightpack.recognition.reference.judging.facts import facts_read  # slow to import

        assert self.photo.survey
        return facts_read(self.photo.survey, self.name)

    @property
    def has_all_but_its_brand(self) -> bool:
        """Its ingredient and strength were read, as on a face whose brand is in another script."""
        from rightpack.recognition.reference.roles import shows  # slow to import

        assert self.photo.survey
        name, lines = self.name, [area.text for area in self.photo.survey.areas]
        unread = [word for word in (name.brand, *name.words) if not any(shows(word, line) for line in lines)]
        return bool(name.words) and not name.marks and unread == [name.brand] and Fact.STRENGTH in self.read

    @property
    def may_be_front(self) -> bool:
        """False if the name has a strength, and the face has neither its number nor another that was overruled."""
        assert self.photo.survey and self.photo.survey.judgement
        lines = (_LIKE_A_STRENGTH.fullmatch(area.text.strip()) for area in self.photo.survey.areas)
        numbers = {Decimal(line[1].replace(",", ".")) for line in lines if line}
        is_overruled = self.photo.survey.judgement.contradicting_text and not is_misfiled(self.photo)
        if Fact.STRENGTH in self.read or (numbers and is_overruled):
            return True
        return all(dose.number in numbers for dose in self.name.doses)

    @property
    def shown(self) -> frozenset[Fact]:
        return self.read.union(self.photo.approval.shows or ()) if self.photo.approval else self.read


class _Faces:
    """The photos that tell what a product's packs print. A face that was withdrawn still does."""

    def __init__(self, product: ProductDraft) -> None:
        self._faces = {
            each: _Face(each, product.name)
            for each in product.references
            if each.survey and (each.active or not (each.in_error or each.replaced))
        }

    def of(self, photo: ReferenceDraft) -> _Face:
        return self._faces[photo]

    def besides(self, face: _Face) -> list[_Face]:
        """The other faces. The photo that this one is to replace is said to show the same."""
        return [each for each in self._sound_others(face) if each.photo.id != (face.photo.replaces_id or 0)]

    def lacks(self, face: _Face, approval: Approval | None) -> frozenset[Fact]:
        survey, others = face.photo.survey, self._sound_others(face)
        if not others and survey and survey.judgement and survey.judgement.standing is Standing.AGREES:
            return frozenset()
        fellows = [each for each in others if _may_be_one_pack(face.photo, each.photo)]
        needed = face.named_facts.union(*(each.read | (each.shown & {Fact.COUNT}) for each in fellows))
        if approval and approval.shows is not None:
            return needed - face.shown
        if approval is None or not face.may_be_front:
            return needed - face.read
        # With no answer, an approval vouches for name and strength only where no other face is known to have them.
        vouched = face.named_facts.difference(*(each.shown for each in self.besides(face)))
        return needed - face.read - vouched - ({Fact.NAME} if face.has_all_but_its_brand else set())

    def _sound_others(self, face: _Face) -> list[_Face]:
        others = (each for each in self._faces.values() if each is not face and not is_misfiled(each.photo))
        return [each for each in others if each.photo.survey and each.photo.survey.areas]


def _may_be_one_pack(photo: ReferenceDraft, other: ReferenceDraft) -> bool:
    """Whether both may be faces of one pack size. A photo whose size is not known may show any pack of its kind."""
    ours, theirs = photo.pack_size, other.pack_size
    return ours is theirs or (photo.kind is other.kind and None in (ours.units_per_pack, theirs.units_per_pack))
