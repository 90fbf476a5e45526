"""The network, and its loss."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from rightpack.recognition.compare.network import OUTPUTS
from training.comparator.pair import CHANGED, MOST_CHANGES, RECOLOURED, YES


def _layer(inputs: int, outputs: int, size: int = 3, stride: int = 1, dilation: int = 1) -> nn.Module:
    padding = dilation * (size - 1) // 2
    convolution = nn.Conv2d(inputs, outputs, size, stride, padding, dilation, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class Comparator(nn.Module):
    """Two views as `network.planes` gives them, to a logit for each output and cell."""

    def __init__(self) -> None:
        super().__init__()
        self.strokes = nn.Sequential(_layer(6, 16, 4, 2), _layer(16, 16))
        self.fine = nn.Sequential(_layer(32, 16, 1), _layer(16, 48, 4, 2))
        self.both = _layer(32, 48, 2, 2)
        self.near = _layer(48, 48)
        self.wide = nn.Sequential(_layer(48, 64, 4, 2), _layer(64, 64), _layer(64, 64, dilation=2), _layer(64, 48, 1))
        self.head = nn.Sequential(_layer(48, 32), nn.Conv2d(32, len(OUTPUTS), 1))
        nn.init.constant_(self.head[-1].bias, -4)

    def forward(self, known: Tensor, seen: Tensor) -> Tensor:
        ours, theirs = self.strokes(torch.cat([known, seen])).chunk(2)
        apart = torch.cat([functional.relu(ours - theirs), functional.relu(theirs - ours)], 1)
        near = self.near(self.fine(apart) + self.both(torch.cat([ours, theirs], 1)))
        return self.head(near + functional.interpolate(self.wide(near), scale_factor=2.0))


def false_alarms(logits: Tensor, labels: Tensor) -> Tensor:
    """For each example and output, the highest logit among the cells that should say no."""
    return logits.masked_fill(labels != 0, -30)[..., 1:-1, 1:-1].flatten(2).amax(2)


def _found(logits: Tensor, wanted: Tensor) -> Tensor:
    """The highest logit on each wanted change, or a high one where there is no such change."""
    return logits.masked_fill(~wanted, -30).flatten(2).amax(2).masked_fill(~wanted.flatten(2).any(2), 30)


def hardness(logits: Tensor, labels: Tensor, changes: Tensor) -> Tensor:
    """For each example, from 0 to 1: how near it comes to a false alarm of changed print, or to a miss."""
    wanted = torch.stack([changes == number + 1 for number in range(MOST_CHANGES)], 1)
    missed = -_found(logits[:, [CHANGED] * MOST_CHANGES], wanted).amin(1)
    return (torch.maximum(false_alarms(logits, labels)[:, CHANGED], missed) + 1).sigmoid()


def loss_of(logits: Tensor, labels: Tensor, changes: Tensor) -> Tensor:
    """Each cell counts, and so does each view's worst cell, since the worst cell decides a verdict."""
    per_cell = functional.binary_cross_entropy_with_logits(logits, labels.clamp(min=0) / YES, reduction="none")
    per_cell = (per_cell * (labels >= 0)).mean((0, 2, 3)) @ torch.tensor([6.0, 2.0, 4.0, 4.0, 2.0])
    alarmed = functional.softplus(false_alarms(logits, labels)).mean(0) @ torch.tensor([1.5, 0.4, 0.3, 0.3, 0])
    wanted = torch.stack([changes == number + 1 for number in range(MOST_CHANGES)] + [labels[:, RECOLOURED] > 0], 1)
    found = _found(logits[:, [CHANGED] * MOST_CHANGES + [RECOLOURED]], wanted)
    missed = functional.softplus(-found).mean(0) @ torch.tensor([1.3, 1, 1, 0.5])
    return per_cell + alarmed + missed
