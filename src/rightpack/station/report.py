"""Results as JSON objects. Scripts rely on these field names."""

from collections.abc import Sequence
from typing import Any

from rightpack.domain.codes import Code
from rightpack.domain.picture import Point
from rightpack.domain.results import Pack


def pack_json(pack: Pack) -> dict[str, Any]:
    return {
        "verdict": pack.verdict.value,
        "product_id": pack.product_id,
        "reason": pack.reason,
        "candidates": [
            {"product_id": each.product_id, "score": round(float(each.score), 4), "reference_id": each.reference_id}
            for each in pack.candidates
        ],
        "outline": _points(pack.outline),
        "kind": pack.kind and pack.kind.value,
        "whole": pack.whole,
        "by_code": pack.by_code,
        "code_conflict": pack.code_conflict,
        "codes": [_code_json(code) for code in pack.codes],
        "findings": [
            {"subject": each.subject, "outcome": each.outcome.value, "detail": each.detail} for each in pack.findings
        ],
    }


def _code_json(code: Code) -> dict[str, Any]:
    return {
        "symbology": code.symbology,
        "text": code.text,
        "products": [{"scheme": each.scheme, "value": each.value} for each in code.products],
        "lot": code.lot,
        "expiry": code.expiry and code.expiry.isoformat(),
        "serial": code.serial,
        "problem": code.problem,
    }


def _points(points: Sequence[Point]) -> list[list[float]]:
    return [[round(float(x), 1), round(float(y), 1)] for x, y in points]
