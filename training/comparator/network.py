"""The networks. Each takes two views as they are stored: batch x height x width x RGB, uint8."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from rightpack.recognition.compare.networks import OUTPUTS


def _layer(inputs: int, outputs: int, size: int = 3, stride: int = 1, dilation: int = 1) -> nn.Module:
    padding = dilation * (size - 1) // 2
    convolution = nn.Conv2d(inputs, outputs, size, stride, padding, dilation, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class _Residual(nn.Module):
    def __init__(self, channels: int, dilation: int = 1) -> None:
        super().__init__()
        self.first = _layer(channels, channels)
        self.second = _layer(channels, channels, dilation=dilation)[:2]

    def forward(self, planes: Tensor) -> Tensor:
        return functional.relu(planes + self.second(self.first(planes)))


def _planes(view: Tensor) -> Tensor:
    return view.permute(0, 3, 1, 2).float()


class _LocalMean(nn.Module):
    """Over 20 pixels, at a quarter of the scale. onnxruntime runs convolutions far faster than it pools."""

    def __init__(self, mixing: Tensor) -> None:
        super().__init__()
        self.register_buffer("block", mixing[..., None, None] * torch.full((4, 4), 1 / 16))
        self.register_buffer("around", torch.eye(len(mixing))[..., None, None] * torch.full((5, 5), 1 / 25))

    def forward(self, planes: Tensor) -> Tensor:
        blocks = functional.conv2d(planes, self.block, stride=4)
        return functional.conv2d(functional.pad(blocks, (2, 2, 2, 2), "replicate"), self.around)


def _enlarged(planes: Tensor, factor: float) -> Tensor:
    return functional.interpolate(planes, scale_factor=factor, mode="bilinear")


class Comparator(nn.Module):
    """Gives a logit for each output and each cell of 4 x 4 pixels. The quick one has size 1, and the close one 2."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.ground, self.contrast = _LocalMean(torch.eye(3)), _LocalMean(torch.full((1, 3), 1 / 3))
        fine, near, wide = 16 * size, 48 * size, 64 * size
        self.strokes = nn.Sequential(_layer(6, fine, 4, 2), _layer(fine, fine))
        self.joint = nn.Sequential(_layer(2 * fine, fine), *(_layer(fine, fine) for _ in range(size - 1)))
        self.near = nn.Sequential(_layer(2 * fine, near, 4, 2), *(_Residual(near) for _ in range(size)))
        self.wide = nn.Sequential(_layer(near, wide, 4, 2), _Residual(wide, dilation=2), _layer(wide, near, 1))
        self.head = nn.Sequential(_layer(near, 32), nn.Conv2d(32, len(OUTPUTS), 1))
        nn.init.constant_(self.head[-1].bias, -4)

    def forward(self, known: Tensor, seen: Tensor) -> Tensor:
        colours = _planes(torch.cat([known, seen]))
        # Strokes get one contrast everywhere, so that faint print counts as much as bold.
        with torch.autocast(colours.device.type, enabled=False):
            detail = colours - _enlarged(self.ground(colours), 4.0)
            gain = _enlarged(1 / (self.contrast(detail.abs()) + 5), 4.0)
        ours, theirs = self.strokes(torch.cat([detail * gain, colours * (1 / 96) - 1.5], 1)).chunk(2)
        both = ours + theirs
        near = self.near(torch.cat([self.joint(torch.cat([ours - theirs, both], 1)), both], 1))
        return self.head(near + functional.interpolate(self.wide(near), scale_factor=2.0))


class Screen(nn.Module):
    """Gives one logit for each block of 8 x 8 pixels: that the comparator would find something there."""

    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(_layer(6, 16, 4, 2), _layer(16, 16, 4, 2), _layer(16, 16))
        self.near = nn.Sequential(_layer(16, 32, 4, 2), _Residual(32), nn.Conv2d(32, 1, 1))
        nn.init.constant_(self.near[-1].bias, -2)

    def forward(self, known: Tensor, seen: Tensor) -> Tensor:
        ours, theirs = _planes(known), _planes(seen)
        our_light, their_light = (functional.adaptive_avg_pool2d(each, 1) + 8 for each in (ours, theirs))
        our_gain = 2 / (our_light.mean(1, keepdim=True) + 30)
        their_gain = our_gain * our_light / their_light
        if self.training:  # a patch is lit otherwise than its face is as a whole
            both = (0.3 * torch.randn_like(our_gain)).exp()
            tint = 0.12 * torch.randn_like(our_gain) + 0.03 * torch.randn_like(their_gain)
            our_gain, their_gain = our_gain * both, their_gain * both * tint.exp()
        ours = ours * our_gain
        return self.near(self.fine(torch.cat([ours - 1.5, theirs * their_gain - ours], 1)))


class Networks(nn.Module):
    """All three, in the order in which a place passes through them."""

    def __init__(self) -> None:
        super().__init__()
        self.screen, self.quick, self.close = Screen(), Comparator(1), Comparator(2)

    def forward(self, known: Tensor, seen: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        return self.screen(known, seen).float(), self.quick(known, seen).float(), self.close(known, seen).float()
