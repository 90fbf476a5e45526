"""What the networks are punished for. Labels and changes are as a `Pair` holds them, with the batch first."""

import torch
from torch import Tensor
from torch.nn import functional

from training.comparator.pair import CHANGED, COVERED, MOST_CHANGES, PEN, RECOLOURED, YES

NOTHING, EVERYTHING = -30.0, 30.0  # logits that stand for "there is no such cell"
# For each output, how much a wrong cell counts, and how much an example's worst false alarm.
_CELL_WEIGHTS, _ALARM_WEIGHTS = (6.0, 2.0, 4.0, 4.0, 2.0), (1.5, 0.4, 0.4, 0.3, 0.0)
_SCREEN_MARGIN = 2.5  # the screen passes on whatever comes this near to an alarm of the comparator


def false_alarms(logits: Tensor, labels: Tensor) -> Tensor:
    """For each example and output, the highest logit among the cells that should say no."""
    return logits.masked_fill(labels != 0, NOTHING)[..., 1:-1, 1:-1].flatten(2).amax(2)


def found(logits: Tensor, wanted: Tensor) -> Tensor:
    """For each example and mask of wanted cells, their highest logit."""
    return torch.where(wanted, logits, NOTHING).flatten(2).amax(2).masked_fill(~wanted.flatten(2).any(2), EVERYTHING)


def each_change(changes: Tensor) -> Tensor:
    return torch.stack([changes == number + 1 for number in range(MOST_CHANGES)], 1)


def hardness(logits: Tensor, labels: Tensor, changes: Tensor) -> Tensor:
    """For each example, from 0 to 1: how near it comes to a false alarm of changed print, or to a miss."""
    missed = -found(logits[:, CHANGED, None], each_change(changes)).amin(1)
    return (torch.maximum(false_alarms(logits, labels)[:, CHANGED], missed) + 1).sigmoid()


def comparator_loss(logits: Tensor, labels: Tensor, changes: Tensor) -> Tensor:
    """Each cell counts, and so does each view's worst cell, since the worst cell decides a verdict."""
    per_cell = functional.binary_cross_entropy_with_logits(logits, labels.clamp(min=0) / YES, reduction="none")
    per_cell, alarms = (per_cell * (labels >= 0)).mean((0, 2, 3)), functional.softplus(false_alarms(logits, labels))
    wrong = sum(each * weight for each, weight in zip(per_cell, _CELL_WEIGHTS, strict=True))
    wrong += sum(each * weight for each, weight in zip(alarms.mean(0), _ALARM_WEIGHTS, strict=True))
    missed = functional.softplus(-found(logits[:, CHANGED, None], each_change(changes))).sum(1).mean()
    others = slice(RECOLOURED, COVERED + 1)
    return (
        wrong + 1.3 * missed + 0.3 * functional.softplus(-found(logits[:, others], labels[:, others] > 0)).sum(1).mean()
    )


def pupil_loss(logits: Tensor, teacher: Tensor) -> Tensor:
    """The quick comparator also learns the close one's answers, most of all where either suspects something."""
    interest = torch.maximum(logits.detach(), teacher).add(3).sigmoid()
    return 3 * (interest * functional.smooth_l1_loss(logits, teacher.clamp(-8, 10), reduction="none")).mean()


def screen_loss(blocks: Tensor, logits: Tensor, labels: Tensor, changes: Tensor) -> Tensor:
    """The screen learns the comparator's worst output in each block. A miss costs far more than a false alarm."""
    sure = (labels[:, : PEN + 1] > 0).any(1, keepdim=True)
    target = functional.max_pool2d(torch.maximum((logits.amax(1, keepdim=True) + _SCREEN_MARGIN).sigmoid(), sure), 2)
    per_block = 4 * target * functional.softplus(-blocks) + (1 - target) * functional.softplus(blocks)
    missed = functional.softplus(1 - found(as_cells(blocks), each_change(changes))).sum(1).mean()
    return per_block.mean() + missed


def as_cells(blocks: Tensor) -> Tensor:
    return functional.interpolate(blocks, scale_factor=2.0)
