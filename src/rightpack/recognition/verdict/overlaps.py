"""Keeps the same print from proving two packs."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rightpack.domain.catalogue import Kind
from rightpack.domain.results import Finding, Outcome, Pack, Verdict
from rightpack.imaging import geometry
from rightpack.recognition.settings import OUTLINE

_REASON = "it may be the pack that it overlaps, seen twice: move them apart"


def each_proven_once(packs: Sequence[Pack]) -> list[Pack]:
    """A confirmed face is in view whole, so no other can lie on it. Of two that do, the later one is referred.

    Sheets do lie on each other, and each is proven by repeats of its own.
    """
    judged: list[Pack] = []
    for pack in packs:
        if pack.product_id and any(each.product_id and _overlap(each, pack) for each in judged):
            findings = (Finding("print", Outcome.NOT_VISIBLE, _REASON), *pack.findings)
            pack = replace(pack, verdict=Verdict.REVIEW, product_id=None, reason=_REASON, findings=findings, units=None)
        judged.append(pack)
    return judged


def _overlap(first: Pack, second: Pack) -> bool:
    ours, theirs = (np.array(each.outline, np.float32) for each in (first, second))
    share = OUTLINE.sheet_overlap_share if first.kind is second.kind is Kind.BLISTER else OUTLINE.overlap_share
    return geometry.shared_area(ours, theirs) > share * min(geometry.area(ours), geometry.area(theirs))
