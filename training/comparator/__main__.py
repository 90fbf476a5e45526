"""Trains the comparator and writes its weights: python -m training.comparator SET... See docs/comparator.md."""

import argparse
import functools
import random
import time
from pathlib import Path

import cv2
import numpy as np
import torch
from torch.optim.lr_scheduler import LambdaLR

from rightpack.recognition.compare.network import WEIGHTS, planes
from training.comparator.drawn import drawn_pair
from training.comparator.examples import Examples
from training.comparator.network import Comparator, false_alarms, loss_of
from training.comparator.pair import CHANGED, COVERED
from training.comparator.real import albums_of, real_pair
from training.muon import Muon

BATCH, REAL_IN_BATCH = 24, 5


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="+", type=Path, help="test sets of real photos whose licence allows training")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--steps", type=int, default=22_000)
    parser.add_argument("--drawn", type=int, default=100_000, help="how many examples to draw")
    parser.add_argument("--real", type=int, default=30_000, help="how many to cut from the photos")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--work", type=Path, default=Path("training-work"), help="keeps the examples between runs")
    parser.add_argument("--out", type=Path, default=WEIGHTS)
    options = parser.parse_args()
    pools = [Examples(drawn_pair, options.drawn, f"drawn-{options.seed}", options.work)]
    albums = [album for each in options.sets for album in albums_of(each, options.work / f"store-{each.name}")]
    pools.append(Examples(functools.partial(real_pair, albums), options.real, f"real-{options.seed}", options.work))
    torch.set_num_threads(options.threads)
    cv2.setNumThreads(1)
    export(train(pools, options.steps, options.seed), options.out)


def train(pools: list[Examples], steps: int, seed: int) -> Comparator:
    torch.manual_seed(seed)
    rng, alarms = random.Random(seed), np.full(len(pools[1]), 0.5)
    model = Comparator().to(memory_format=torch.channels_last)
    kernels = [each for each in model.parameters() if each.ndim == 4 and each is not model.head[-1].weight]
    others = [each for each in model.parameters() if all(each is not kernel for kernel in kernels)]
    optimisers = [Muon(kernels, 0.014, 0.02), torch.optim.AdamW(others, 6e-3, weight_decay=0)]
    schedules = [
        LambdaLR(each, lambda step: min((step + 1) / 100, 1, (steps - step) / (0.8 * steps))) for each in optimisers
    ]
    forward, start, losses = torch.compile(model), time.monotonic(), []
    for step in range(1, steps + 1):
        drawn = [pools[0][rng.randrange(len(pools[0]))] for _ in range(BATCH - REAL_IN_BATCH)]
        # Few places of the real photos raise a false alarm, and those are the ones to learn from.
        chosen = rng.choices(range(len(alarms)), cum_weights=np.cumsum(alarms), k=REAL_IN_BATCH)
        known, seen, labels, changes = _batch([*drawn, *(pools[1][each] for each in chosen)], rng)
        with torch.autocast("cpu", torch.bfloat16):
            logits = forward(known, seen)
        loss = loss_of(logits, labels, changes)
        model.zero_grad()
        loss.backward()
        for each in (*optimisers, *schedules):
            each.step()
        alarms[chosen] = 0.15 + false_alarms(logits.detach(), labels)[-REAL_IN_BATCH:, CHANGED].sigmoid().numpy()
        losses.append(loss.item())
        if step % 500 == 0:
            print(f"step {step}: loss {np.mean(losses[-500:]):.3f} after {time.monotonic() - start:.0f} s", flush=True)
    return model.eval()


def _batch(examples: list[list[np.ndarray]], rng: random.Random) -> list[torch.Tensor]:
    """Print may stand any way up, and a mirrored glyph is as good as another script's."""
    rows = []
    for known, seen, labels, changes in examples:
        turns, mirror = rng.choice((0, 0, 0, 1, 2, 3)), rng.choice((1, 1, -1))
        views = (known, seen) if labels[COVERED].any() or rng.random() < 0.5 else (seen, known)
        rows.append(
            [
                *(planes(np.ascontiguousarray(np.rot90(view, turns)[:, ::mirror])) for view in views),
                *(np.rot90(each, turns, (-2, -1))[..., ::mirror] for each in (labels, changes)),
            ]
        )
    known, seen, labels, changes = (torch.from_numpy(np.stack(column)) for column in zip(*rows, strict=True))
    return [known.permute(0, 3, 1, 2), seen.permute(0, 3, 1, 2), labels, changes]


def export(model: Comparator, path: Path) -> None:
    views = torch.zeros(1, 6, 96, 96), torch.zeros(1, 6, 96, 96)
    sizes = {name: {2: f"{name}_rows", 3: f"{name}_columns"} for name in ("known", "seen", "logits")}
    model = model.to(memory_format=torch.contiguous_format)
    torch.onnx.export(
        model, views, path, input_names=["known", "seen"], output_names=["logits"], dynamic_axes=sizes, dynamo=False
    )


if __name__ == "__main__":
    main()
