"""Rounds a comparator to whole numbers of 8 bits, in which it runs about twice as fast."""

from collections.abc import Iterable
from pathlib import Path

import onnx
from onnxruntime.quantization import CalibrationDataReader, QuantType, quantize_static

from rightpack.domain.picture import Array


class _Examples(CalibrationDataReader):
    def __init__(self, pairs: Iterable[tuple[Array, Array]]) -> None:
        self._inputs = ({"known": known[None], "seen": seen[None]} for known, seen in pairs)

    def get_next(self) -> dict[str, Array] | None:
        return next(self._inputs, None)


def round_to_8_bits(path: Path, pairs: Iterable[tuple[Array, Array]]) -> None:
    """In place. The pairs show each layer's range of values. The levelling of contrast and the logits stay exact."""
    names = [node.name for node in onnx.load(path).graph.node]
    first = next(at for at, name in enumerate(names) if name.startswith("/strokes/"))
    quantize_static(
        path,
        path,
        _Examples(pairs),
        nodes_to_quantize=names[first:-1],
        per_channel=True,
        reduce_range=True,  # a processor without VNNI would overflow on weights of a full 8 bits
        activation_type=QuantType.QUInt8,
    )
