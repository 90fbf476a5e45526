"""Writes the networks as ONNX."""

import json
from collections.abc import Sequence
from pathlib import Path

import onnx
import torch
from torch import nn

from training.comparator.eight_bits import round_to_8_bits
from training.comparator.pair import SIDE_PX
from training.comparator.validation import tables


def export(network: nn.Module, path: Path) -> None:
    views = tuple(torch.zeros(1, SIDE_PX, SIDE_PX, 3, dtype=torch.uint8) for _ in range(2))
    sizes = {name: {1: "rows", 2: "columns"} for name in ("known", "seen")} | {"logits": {2: "down", 3: "along"}}
    network = network.to("cpu", memory_format=torch.contiguous_format)
    torch.onnx.export(
        network, views, path, input_names=["known", "seen"], output_names=["logits"], dynamic_axes=sizes, dynamo=False
    )


def finish(files: Sequence[Path], chunks: Sequence[list]) -> None:
    """Rounds the comparators, and writes the validation's tables into the files: weights and limits stay together."""
    for file in files[1:]:  # the screen would gain nothing
        round_to_8_bits(file, zip(*chunks[0][:2], strict=True))
    for file, validation in zip(files, tables(files, chunks), strict=True):
        print(file.name, json.dumps(validation))
        model = onnx.load(file)
        onnx.helper.set_model_props(model, {"validation": json.dumps(validation)})
        onnx.save(model, file)
