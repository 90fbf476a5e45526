"""The training loop. The networks learn side by side, from the same batches."""

import time
from collections.abc import Callable

import torch
from torch import Tensor

from training.comparator.loss import comparator_loss, hardness, pupil_loss, screen_loss
from training.comparator.network import Networks
from training.comparator.pair import COVERED
from training.comparator.supply import CHUNK, Supply
from training.muon import Muon

ON_GPU = torch.cuda.is_available()
DEVICE = torch.device("cuda" if ON_GPU else "cpu")
LEAST_WEIGHT = 0.25  # an example is drawn up to five times as often while the comparator finds it hard
WARM_UP_STEPS = 200
KERNEL_RATE, OTHER_RATE = 0.008, 3e-3
# For each eighth of a batch. Print may stand any way up, and a mirrored glyph is as good as another script's.
TURNS_AND_MIRRORS = (0, False), (0, False), (0, False), (0, True), (1, False), (2, False), (3, False), (1, True)


class Pool:
    """The newest examples, kept where the networks run."""

    def __init__(self, size: int, first: list) -> None:
        size, self.added = size // CHUNK * CHUNK, 0
        self._columns = [torch.from_numpy(each).to(DEVICE).new_empty((size, *each.shape[1:])) for each in first]
        self.weights = torch.zeros(size, device=DEVICE)
        self.add(first)

    def add(self, chunk: list) -> None:
        start = self.added % len(self.weights)
        for column, values in zip(self._columns, chunk, strict=True):
            column[start : start + CHUNK] = torch.from_numpy(values).to(DEVICE)
        self.weights[start : start + CHUNK] = 1 + LEAST_WEIGHT
        self.added += CHUNK

    def batch(self, size: int) -> tuple[Tensor, list[Tensor]]:
        """The places of some examples, and their known and seen views, labels and changes."""
        totals = self.weights.double().cumsum(0)
        chosen = torch.searchsorted(totals, torch.rand(size, device=DEVICE) * totals[-1])
        known, seen, labels, changes = (
            _turned(each[chosen], axes)
            for each, axes in zip(self._columns, ((1, 2), (1, 2), (2, 3), (1, 2)), strict=True)
        )
        # A cover lies on the pack. All else is true of the two views in either order.
        swap = (torch.rand(size, device=DEVICE) < 0.5) & (labels[:, COVERED] == 0).flatten(1).all(1)
        swap = swap[:, None, None, None]
        views = torch.where(swap, seen, known), torch.where(swap, known, seen)
        return chosen, [*map(_toned, views), labels, changes]


def _toned(views: Tensor) -> Tensor:
    """With a little other tone curves, so that no example comes twice."""
    curves = (
        0.08 * torch.randn(len(views), 1, 1, 1, device=DEVICE) + 0.02 * torch.randn(len(views), 1, 1, 3, device=DEVICE)
    ).exp()
    return (255 * (views / 255) ** curves).round().to(torch.uint8)


def _turned(values: Tensor, axes: tuple[int, int]) -> Tensor:
    parts = zip(values.tensor_split(len(TURNS_AND_MIRRORS)), TURNS_AND_MIRRORS, strict=True)
    return torch.cat([(part.flip(axes[1]) if mirror else part).rot90(turns, axes) for part, (turns, mirror) in parts])


def train(supply: Supply, minutes: float, batch_size: int, pool_size: int, seed: int) -> Networks:
    end_s = time.monotonic() + 60 * minutes
    torch.manual_seed(seed)
    torch.backends.cudnn.benchmark = True
    networks = Networks().to(DEVICE, memory_format=torch.channels_last)
    last = networks.screen.near[-1].weight, networks.quick.head[-1].weight, networks.close.head[-1].weight
    kernels = [each for each in networks.parameters() if each.ndim == 4 and all(each is not layer for layer in last)]
    others = [each for each in networks.parameters() if all(each is not kernel for kernel in kernels)]
    kernel_rate, other_rate, mean_losses = (torch.zeros(size, device=DEVICE) for size in ((), (), 3))
    optimisers = (
        Muon(kernels, kernel_rate, 0.02),
        torch.optim.AdamW(others, other_rate, weight_decay=0, capturable=ON_GPU),
    )
    pool = Pool(pool_size, supply.take())

    @torch.compile(disable=not ON_GPU)
    def judge(known: Tensor, seen: Tensor, labels: Tensor, changes: Tensor) -> tuple[Tensor, Tensor]:
        with torch.autocast(DEVICE.type, torch.bfloat16, enabled=ON_GPU):
            blocks, quick, close = networks(known, seen)
        teacher = close.detach()
        losses = (
            screen_loss(blocks, teacher, labels, changes),
            comparator_loss(quick, labels, changes) + pupil_loss(quick, teacher),
            comparator_loss(close, labels, changes),
        )
        return torch.stack(losses), hardness(teacher, labels, changes)

    def learn() -> None:
        chosen, batch = pool.batch(batch_size)
        losses, hard = judge(*batch)
        networks.zero_grad()
        losses.sum().backward()
        for each in optimisers:
            each.step()
        pool.weights[chosen] = LEAST_WEIGHT + hard
        mean_losses.lerp_(losses.detach(), 0.002)

    one_step, start_s, step = _recorded(learn) if ON_GPU else learn, time.monotonic(), 0
    while (left := (end_s - time.monotonic()) / (end_s - start_s)) > 0:
        step += 1
        while supply.is_ready() and pool.added < step * batch_size:
            pool.add(supply.take())
        pace = min(step / WARM_UP_STEPS, 1, left / 0.8)
        kernel_rate.fill_(KERNEL_RATE * pace)
        other_rate.fill_(OTHER_RATE * pace)
        one_step()
        if step % 2000 == 0:
            print(f"{1 - left:.0%}: step {step}, {pool.added} examples, losses {mean_losses.tolist()}", flush=True)
    return networks.eval()


def _recorded(work: Callable[[], None]) -> Callable[[], None]:
    """The same work as one CUDA graph. In networks so small, a kernel takes longer to launch than to run."""
    with torch.cuda.stream(stream := torch.cuda.Stream()):
        stream.wait_stream(torch.cuda.default_stream())
        for _ in range(3):
            work()
    torch.cuda.synchronize()
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph(), stream=stream):
        work()
    return graph.replay
