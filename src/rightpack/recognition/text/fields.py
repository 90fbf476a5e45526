"""Divides a line of batch print into its labels and the values that follow them."""

import re
import unicodedata
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache

from rightpack.recognition.text.dates import MONTH


class Label(StrEnum):
    EXPIRY = "expiry"
    MADE = "made"
    LOT = "lot"
    OTHER = "other"  # a price, a serial or a licence: it ends the value before it


_DATE_WORD = r"(?:[ .]*(?:date|dt|d|on|end(?: of)?))?"
_ENDS = rf"(?:(?![a-z])|(?={MONTH}))"
_LABELS = {
    Label.OTHER: r"(?:mfg[ .]*)?(?<![a-z])lic(?![a-z])|m\.?r\.?p(?![a-z])|(?<![a-z])(?:rs|s/?n|pc|gtin|price)(?![a-z])"
    r"|[$€£¥₹]",
    Label.EXPIRY: r"(?:exp.ry|expi.y|e.piry|xpiry|"  # one letter of so long a word may be misread
    r"exp(?:[il1]r(?:es|ation|e)?)?|(?<![a-z])(?:use ?by|(?:use|best) ?(?:before|by)|e\.d|s\.?k\.?t|"
    rf"(?:ex|b\.?b(?:\.?[de])?|mhd)(?=[ .:]*(?:[o\d]\d?[./-]\w|20\d\d[./-]|{MONTH})|[ .:]+\d\d \d\d)|"
    r"verw(?:endbar)?(?:[ .]*bis)?|cad(?:ucidad)?|venc(?:e|imiento)?|"
    r"val(?:idade)?|scad(?:enza)?|per(?:emption)?(?=[.:])))"
    rf"{_DATE_WORD}{_ENDS}|使用期限|有効期限|有效期至?|失效日?期|사용기한|годен до",
    Label.MADE: r"(?:mfg|mfd|(?<![a-z])(?:mf|mnf|manuf(?:actured?|acturing)?|fab|prod(?:uction)?|pkd|[mp]\.d|dom))"
    rf"{_DATE_WORD}{_ENDS}|製造年月日?|製造日|生产日期",
    Label.LOT: r"(?<![a-z])(?:(?:lot(?:e|to)?|batch|charge)(?:[ .]*(?:number|n[or°]))?(?![a-z])|"
    r"(?:batch|lot|b)[ .]*n[o0](?!t)|b[./]?n(?![a-z])|ch\.?-?b(?![a-z]))|製造番号|批号",
}
_LABEL = re.compile("|".join(f"(?P<{label}>{pattern})" for label, pattern in _LABELS.items()))
_PADDING = " .:,;#-/"


@dataclass(frozen=True, slots=True)
class Field:
    label: Label | None  # None for what stands before a line's first label
    wording: str  # of the label
    value: str  # in lower case
    start: int  # of the value, in the line


def fields_of(text: str) -> list[Field]:
    # Character by character, so that positions stay those of the reading.
    plain = "".join(unicodedata.normalize("NFKC", char).lower()[0] for char in text)
    labels = list(_LABEL.finditer(plain))
    fields = []
    for label, following in zip([None, *labels], [*labels, None], strict=True):
        end = following.start() if following else len(plain)
        value = plain[label.end() if label else 0 : end].lstrip(_PADDING)
        if label or value:
            fields.append(
                Field(label and Label(str(label.lastgroup)), label[0] if label else "", value, end - len(value))
            )
    return fields


@lru_cache(1024)  # a sheet repeats its lines
def labels_in(text: str) -> frozenset[Label]:
    return frozenset(field.label for field in fields_of(text) if field.label)
