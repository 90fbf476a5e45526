"""Writes the network as ONNX, and reads it back so that training can go on."""

from pathlib import Path

import onnx
import torch
from torch import Tensor, nn

from training.comparator.network import Comparator

FILTER_NORM = 2.0  # about where training leaves it; it sets how far a step turns a filter


def export(model: Comparator, path: Path) -> None:
    views = torch.zeros(1, 6, 96, 96), torch.zeros(1, 6, 96, 96)
    sizes = {name: {2: f"{name}_rows", 3: f"{name}_columns"} for name in ("known", "seen", "logits")}
    model = model.to(memory_format=torch.contiguous_format).eval()
    torch.onnx.export(
        model, views, path, input_names=["known", "seen"], output_names=["logits"], dynamic_axes=sizes, dynamo=False
    )


@torch.no_grad()
def restore(model: Comparator, path: Path, known: Tensor, seen: Tensor) -> None:
    """An export folds each normalisation into its convolution. The sample views give their statistics again."""
    graph = onnx.load(path).graph
    values = {each.name: torch.tensor(onnx.numpy_helper.to_array(each)) for each in graph.initializer}
    folded = iter([values[name] for name in node.input[1:]] for node in graph.node if node.op_type == "Conv")
    pending: list[Tensor] = []

    def fill_convolution(layer: nn.Conv2d, _inputs: tuple[Tensor]) -> None:
        weight, bias = next(folded)
        if layer.bias is not None:
            layer.weight.copy_(weight)
            layer.bias.copy_(bias)
            return
        gain = weight.flatten(1).norm(dim=1).clamp(min=1e-6) / FILTER_NORM
        layer.weight.copy_(weight / gain[:, None, None, None])
        pending[:] = gain, bias

    def fill_normalisation(layer: nn.BatchNorm2d, inputs: tuple[Tensor]) -> None:
        (gain, bias), (variance, mean) = pending, torch.var_mean(inputs[0], (0, 2, 3))
        layer.weight.copy_(gain * (variance + layer.eps).sqrt())
        layer.bias.copy_(bias + gain * mean)

    fillers = {nn.Conv2d: fill_convolution, nn.BatchNorm2d: fill_normalisation}
    hooks = [each.register_forward_pre_hook(fillers[type(each)]) for each in model.modules() if type(each) in fillers]
    model(known, seen)
    for hook in hooks:
        hook.remove()
