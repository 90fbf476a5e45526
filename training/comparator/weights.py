"""Writes a network as ONNX."""

import json
from pathlib import Path

import onnx
import torch
from torch import nn

from training.comparator.pair import SIDE_PX


def export(network: nn.Module, path: Path, validation: dict[str, list[float]]) -> None:
    """The validation's tables go into the file, so that weights and limits cannot come apart."""
    views = tuple(torch.zeros(1, SIDE_PX, SIDE_PX, 3, dtype=torch.uint8) for _ in range(2))
    sizes = {name: {1: "rows", 2: "columns"} for name in ("known", "seen")} | {"logits": {2: "down", 3: "along"}}
    network = network.to("cpu", memory_format=torch.contiguous_format)
    torch.onnx.export(
        network, views, path, input_names=["known", "seen"], output_names=["logits"], dynamic_axes=sizes, dynamo=False
    )
    model = onnx.load(path)
    onnx.helper.set_model_props(model, {"validation": json.dumps(validation)})
    onnx.save(model, path)
