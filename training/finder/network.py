"""The network, what it should answer, and its loss."""

import math

import cv2
import numpy as np
import timm
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.fusion import fuse_conv_bn_eval

from rightpack.domain.picture import Array
from rightpack.imaging import geometry
from rightpack.recognition.locate.items import (
    CELL_PX,
    LOG_SIZE,
    OFFSET,
    ON_ITEM,
    PLANES,
    SQUARENESS,
    STRETCH,
    TRUST,
    USUAL_SIZE_PX,
)

BACKBONE = "mobilenetv4_conv_small.e2400_r224_in1k"
LEAST_AREA_PX = 70  # less of an item is neither required nor forbidden
# Targets have the network's planes, with a weight in place of trust, and then these.
COUNTS, HEADING = PLANES, PLANES + 1


class Backbone(nn.Module):
    """RGB from 0 to 255, to features at strides 4, 8, 16 and 32.

    It stays as photographs taught it, so the finder cannot come to depend on how our scenes are drawn.
    """

    def __init__(self) -> None:
        super().__init__()
        model = timm.create_model(BACKBONE, pretrained=True).eval()
        first = nn.Sequential(fuse_conv_bn_eval(model.conv_stem, model.bn1), nn.ReLU(inplace=True), model.blocks[0])
        self.stages = nn.ModuleList([first, *model.blocks[1:4]])
        for block in list(self.modules()):
            for name in ("bn", "bn1"):
                if isinstance(norm := getattr(block, name, None), nn.BatchNorm2d):
                    block.conv = fuse_conv_bn_eval(block.conv, norm)
                    setattr(block, name, norm.act)
        for name in ("mean", "std"):
            self.register_buffer(name, 255 * torch.tensor(model.pretrained_cfg[name]).view(1, 3, 1, 1))
        self.requires_grad_(False)

    def forward(self, view: Tensor) -> list[Tensor]:
        features = [(view - self.mean) / self.std]
        for stage in self.stages:
            features.append(stage(features[-1]))
        return features[1:]


def _layer(inputs: int, outputs: int, size: int = 3, stride: int = 1, dilation: int = 1) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, size, stride, dilation * (size - 1) // 2, dilation, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class Residual(nn.Sequential):
    def forward(self, features: Tensor) -> Tensor:
        return features + super().forward(features)


class Head(nn.Module):
    """A U-Net on the backbone's features, to the planes that `locate.items` names."""

    def __init__(self) -> None:
        super().__init__()
        self.edges = _layer(32, 48, 4, 2)
        self.taps = nn.ModuleList([_layer(64, 48, 1), _layer(96, 80, 1), _layer(128, 96, 1)])
        self.fine = _layer(48, 48)
        self.to_middle, self.middle = _layer(48, 80, 3, 2), Residual(_layer(80, 80))
        self.to_coarse, self.whole = _layer(80, 96, 3, 2), _layer(96, 96, 1)
        self.coarse = nn.Sequential(
            Residual(_layer(96, 96), _layer(96, 96, dilation=2)), Residual(_layer(96, 96)), _layer(96, 80, 1)
        )
        self.middle_again = nn.Sequential(
            Residual(_layer(80, 80), _layer(80, 80, dilation=2)), _layer(80, 80), _layer(80, 48, 1)
        )
        self.fine_again = Residual(_layer(48, 48), _layer(48, 48))
        self.out = nn.Conv2d(48, PLANES, 1)
        nn.init.zeros_(self.out.weight)

    def forward(self, features: list[Tensor]) -> Tensor:
        fine, middle, coarse = (tap(each) for tap, each in zip(self.taps, features[1:], strict=True))
        fine = self.fine(fine + self.edges(features[0]))
        middle = self.middle(middle + self.to_middle(fine))
        coarse = coarse + self.to_coarse(middle)
        coarse = self.coarse(coarse + self.whole(coarse).mean((2, 3), keepdim=True))
        middle = self.middle_again(middle + functional.interpolate(coarse, scale_factor=2.0))
        return self.out(self.fine_again(fine + functional.interpolate(middle, scale_factor=2.0)))


def targets_of(owners: Array) -> Array:
    """Each cell's vote is the smallest rectangle around what is seen of its item."""
    size = owners.shape[1] // CELL_PX, owners.shape[0] // CELL_PX
    targets = np.zeros((PLANES + 2, *size[::-1]), np.float32)
    targets[COUNTS] = 1
    for number in range(1, int(owners.max()) + 1):
        mask = cv2.compare(owners, number, cv2.CMP_EQ)
        cover = cv2.resize(mask, size, interpolation=cv2.INTER_AREA) / 255
        if cv2.countNonZero(mask) < LEAST_AREA_PX:
            targets[COUNTS][cover > 0] = 0
            continue
        targets[ON_ITEM] += cover
        contours = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
        corners = geometry.clockwise(cv2.boxPoints(cv2.minAreaRect(np.concatenate(contours))))
        (length_px, width_px), radians = np.add(geometry.sides(corners), 1), geometry.heading(corners)
        size_px, (rows, columns) = math.sqrt(length_px * width_px), np.nonzero(cover > 0.5)
        votes = targets[:, rows, columns]
        votes[OFFSET] = (corners.mean(axis=0)[:, None] + 0.5 - (np.array([columns, rows]) + 0.5) * CELL_PX) / size_px
        votes[LOG_SIZE], votes[HEADING] = math.log(size_px / USUAL_SIZE_PX), radians
        votes[STRETCH] = math.log(length_px / width_px) * np.array([[math.cos(2 * radians)], [math.sin(2 * radians)]])
        votes[SQUARENESS] = [[math.cos(4 * radians)], [math.sin(4 * radians)]]
        votes[TRUST] = cover[rows, columns] ** 2 * min(
            2.5, (USUAL_SIZE_PX / size_px) ** 0.7
        )  # or large items would outvote small
        targets[:, rows, columns] = votes
    return targets


def loss_of(planes: Tensor, targets: Tensor) -> Tensor:
    planes = planes.float()
    on_item = functional.binary_cross_entropy_with_logits(
        planes[:, ON_ITEM], targets[:, ON_ITEM].clamp(max=1), targets[:, COUNTS]
    )
    voting = targets[:, TRUST] > 0
    ours, true = planes.permute(0, 2, 3, 1)[voting], targets.permute(0, 2, 3, 1)[voting]
    # A centre's error counts as a share of the item's side that way: thin items lie close together.
    x, y = (
        ours[:, OFFSET] * (ours[:, LOG_SIZE] - true[:, LOG_SIZE]).clamp(-1, 1).exp().detach()[:, None] - true[:, OFFSET]
    ).T
    cos, sin, elongation = true[:, HEADING].cos(), true[:, HEADING].sin(), (true[:, STRETCH].norm(dim=1) / 2).exp()
    error = (
        2 * torch.stack([(x * cos + y * sin) / elongation, (y * cos - x * sin) * elongation], 1).norm(dim=1)
        + (ours[:, LOG_SIZE] - true[:, LOG_SIZE]).abs()
        + 0.5 * (ours[:, STRETCH] - true[:, STRETCH]).norm(dim=1)
    )
    turn = (ours[:, SQUARENESS] - true[:, SQUARENESS]).norm(dim=1)
    trust = functional.binary_cross_entropy_with_logits(ours[:, TRUST], (-error.detach()).exp(), reduction="none")
    return 3 * on_item + (error + 0.25 * turn + trust) @ true[:, TRUST] / true[:, TRUST].sum().clamp(min=1)
