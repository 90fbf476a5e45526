"""The name's strength and pack size against the print's."""

import re
from collections.abc import Iterator, Sequence

from rightpack.domain.catalogue import Kind
from rightpack.recognition.reference.judging.printed import Objection, Printed, Subject
from rightpack.recognition.text import terms, vocabulary
from rightpack.recognition.text.names import Name
from rightpack.recognition.text.terms import Quantity

_CLEARLY_TALLER = 1.15
_COUNT = re.compile(rf"(?:qty|quantity)\W*(\d+)$|^(?:{vocabulary.BEFORE_COUNT}) ?(\d+)$")
_DEGREES = re.compile(r"\s*[\xb0\xba\u02da]")
_JOINED = re.compile(r"\s*[/+]\s*")


def stating(face: Sequence[Printed], dose: Quantity, name: Name) -> list[Printed]:
    """The lines that give this dose, tallest first."""
    # 2 mg/ml is 8 mg/4 ml on a pack that also says 4 ml.
    fills = any(each.dimension == "volume" and each.number == dose.per_ml for line in face for each in _sizes(line))
    return [
        line
        for line in face
        if any(
            _same(each, dose) or (fills and each.per_ml == 1 and _is_as_strong(each, dose))
            for each in _sure(line)
            if _is_dose(each, line, name)
        )
    ]


def shown_lines(
    face: Sequence[Printed], dose: Quantity, name: Name, kind: Kind, branded: Sequence[Printed]
) -> list[Printed]:
    """The lines that surely give this dose as the strength."""
    return [line for line in stating(face, dose, name) if not _may_be_speck(line, name, kind, branded)]


def displays_strength(face: Sequence[Printed], branded: Sequence[Printed]) -> bool:
    """Whether any strength stands by itself or with the name, and not only in a list of ingredients."""
    return any(_doses(line) and _is_bare(line, branded) for line in face)


def displays_size(face: Sequence[Printed]) -> bool:
    """Whether the face gives the volume, weight or length that the pack holds."""
    return any(map(_sizes, face))


def printed_counts(face: Sequence[Printed]) -> dict[int, Printed]:
    """Each number that may be the pack's count, and where it stands. A price or a dosage is for some other number."""
    worded: dict[int, Printed] = {}
    labelled: dict[int, Printed] = {}  # a bare "N285" may be some other number, so it counts only if there is no other
    for line in face:
        is_clear = line.is_heading and line.is_readable and all(map(line.digits_are_sure, line.quantities))
        if not is_clear or vocabulary.DOSAGE_WORDS.intersection(line.texts):
            continue
        for match in _COUNT.finditer(line.text.strip()):
            labelled.setdefault(int(match[1] or match[2]), line)
        if line.quantities and len(terms.words(line.text[: line.quantities[0].start])) <= 1:
            mended = re.sub("[a-z]{5,}", lambda word: vocabulary.mended_form(word[0]), line.text)
            # The 40 of "Norvatel-40 Tablets" is its strength.
            strengths = {dose.number for dose in line.name.doses if line.name.brand in line.texts}
            for count in terms.pack_counts(mended) - strengths:
                worded.setdefault(int(count), line)
    return worded or labelled


def objections(face: Sequence[Printed], name: Name, kind: Kind, branded: Sequence[Printed]) -> Iterator[Objection]:
    counts = {} if kind is Kind.BLISTER else printed_counts(face)
    if name.dose_may_be_count and int(name.doses[0].number) in counts and not stating(face, name.doses[0], name):
        if strength := next((line for line in face if _is_bare(line, branded) and _doses(line)), None):
            yield strength.against(Subject.STRENGTH, f"may mean {name.doses[0].text} as the strength", is_sure=False)
    else:
        for dose in name.doses:
            yield from _against_dose(face, dose, name, kind, branded)
    if name.counts and counts and not name.counts & counts.keys():
        yield next(iter(counts.values())).against(Subject.VARIANT, f"says {max(name.counts)}")
    for size in name.sizes:
        printed = [(line, each) for line in face for each in _sizes(line) if each.dimension == size.dimension]
        if printed and not any(each.equals(size) for line in face for each in line.quantities if each.unit):
            yield printed[0][0].against(Subject.VARIANT, f"says {size.text}")


def _against_dose(
    face: Sequence[Printed], dose: Quantity, name: Name, kind: Kind, branded: Sequence[Printed]
) -> Iterator[Objection]:
    lines = shown_lines(face, dose, name, kind, branded)
    rivals = [(line, each) for line in face if (each := _rival(line, dose, name, branded))]
    if kind is Kind.BLISTER:  # a bare number far from the name is a piece of the stamped lot or price
        rivals = [(line, each) for line, each in rivals if each.unit or line.stands_with(branded)]
    if lines:
        shown_px = lines[0].height_px
        rivals = [(line, each) for line, each in rivals if _is_bare(line, branded) and not _is_as_strong(each, dose)]
        rivals = [(line, each) for line, each in rivals if line.height_px > _CLEARLY_TALLER * shown_px]
        if kind is Kind.BLISTER and len(rivals) < len(lines):
            rivals = []  # a repeat that was cut or misread
    says = f"says {dose.text}" + (f" in {dose.per_ml} ml" if dose.per_ml else "")
    for line, each in rivals[:1]:
        yield line.against(Subject.STRENGTH, says, line.is_sure(each) and not _is_as_strong(each, dose))
    if lines:
        yield from _against_combination(lines[0], name)
    elif not rivals:
        yield Objection(Subject.STRENGTH, f"the strength {dose.text} cannot be located on the pack")


def _may_be_speck(line: Printed, name: Name, kind: Kind, branded: Sequence[Printed]) -> bool:
    """Creases, lots and codes have digits too. Only its unit, the name or its display makes a number a strength."""
    if any(each.unit for each in line.quantities) or any(text in (name.brand, *name.words) for text in line.texts):
        return False
    is_code = not all(any(map(each.equals, name.doses)) or each.counts_units for each in line.quantities)
    return (is_code and not _JOINED.search(line.text)) or (bool(branded) and not line.is_displayed(branded, kind))


def _against_combination(line: Printed, name: Name) -> Iterator[Objection]:
    """Strengths that are printed as one, such as 5 mg/10 mg, must be the name's, all of them and in their order."""
    runs: list[list[Quantity]] = []
    for each in line.quantities:
        if runs and _JOINED.fullmatch(line.text[runs[-1][-1].end : each.start]) and not _is_denominator(each, runs[-1]):
            runs[-1].append(each)
        else:
            runs.append([each])
    says = "says " + "/".join(dose.text for dose in name.doses)
    for run in runs:
        if not any(each.equals(dose) for each in run for dose in name.doses):
            continue
        starts = range(len(name.doses) - len(run) + 1)
        if len(run) > 1 and not any(all(map(Quantity.equals, run, name.doses[start:])) for start in starts):
            is_sure = len(name.doses) > 1 or vocabulary.is_ingredient(name.brand)
            yield line.against(Subject.STRENGTH, says, is_sure and all(map(line.is_sure, run)))
        elif len(run) == 1 and len(runs) == 1 and sum(run[0].equals(dose) for dose in name.doses) > 1:
            yield line.against(Subject.STRENGTH, says, is_sure=False)


def _is_denominator(quantity: Quantity, run: Sequence[Quantity]) -> bool:
    """The 5 ml of "125 mg/5 ml", and the 100 g of "1 g/100 g"."""
    return quantity.dimension == "volume" or (quantity.unit == "g" and quantity.number in (1, 100))


def _sure(line: Printed) -> list[Quantity]:
    return [each for each in line.quantities if line.digits_are_sure(each)]


def _doses(line: Printed) -> list[Quantity]:
    return [
        each for each in _sure(line) if each.dimension not in (None, "volume", "length") and each not in _sizes(line)
    ]


def _sizes(line: Printed) -> list[Quantity]:
    """A volume, weight or length that starts its line, as a pack's size does and no dose or ingredient."""
    first = (
        _sure(line)[:1]
        if len(line.words) <= 3 and not line.text[: line.quantities[0].start if line.quantities else 0].strip()
        else []
    )
    return [
        each
        for each in first
        if each is line.quantities[0]
        and (each.dimension in ("volume", "length") or (each.unit in ("g", "gm", "gram") and each.number >= 5))
        and "contain" not in line.text
    ]


def _same(printed: Quantity, dose: Quantity) -> bool:
    return printed.equals(dose) and (printed.per_ml == dose.per_ml or None in (printed.per_ml, dose.per_ml))


def _is_as_strong(printed: Quantity, dose: Quantity) -> bool:
    """50 mg/ml and 250 mg/5 ml may be one bottle, or two sizes of ampoule."""
    if not (printed.per_ml and dose.per_ml):
        return False
    return printed.unit == dose.unit and printed.number * dose.per_ml == dose.number * printed.per_ml


def _is_dose(quantity: Quantity, line: Printed, name: Name) -> bool:
    if quantity.unit:
        return quantity.dimension != "volume"
    if _DEGREES.match(line.text, quantity.end):  # as beside the thermometer on a carton's back
        return False
    with_name = any(text in (name.brand, *name.words) for text in line.texts)
    alone = sum(map(len, terms.words(line.text))) <= 3 and not terms.is_batch_label(line.text)
    in_ratio = bool(_JOINED.match(line.text, quantity.end))
    return with_name or ((alone or in_ratio) and not quantity.counts_units and not _COUNT.search(line.text.strip()))


def _rival(line: Printed, dose: Quantity, name: Name, branded: Sequence[Printed]) -> Quantity | None:
    """Another strength, on a line that gives none of the name's."""
    if not line.is_readable or any(_same(each, known) for each in line.quantities for known in name.doses):
        return None
    prominent = line in branded or (not line.words and any(line.height_px > 0.7 * each.height_px for each in branded))
    for each in line.quantities:
        in_grams = each.unit is not None and vocabulary.UNITS[each.unit] == vocabulary.UNITS["g"]
        comparable = each.dimension == (dose.dimension or "mass") and (
            not in_grams or dose.unit == each.unit or each.number < 5
        )
        is_size = (each.number in name.counts and line not in branded) or any(map(each.equals, name.sizes))
        if (comparable and not any(map(each.equals, name.sizes))) or (
            prominent and not each.unit and not each.counts_units and not is_size
        ):
            return each
    return None


def _is_bare(line: Printed, branded: Sequence[Printed]) -> bool:
    """A strength that stands by itself, with a form or with the name, and not in a list of ingredients."""
    return line in branded or all(vocabulary.describes(text) or text in vocabulary.CONJUNCTIONS for text in line.texts)
