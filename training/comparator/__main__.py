"""Trains the comparator and writes its weights: python -m training.comparator SET... See docs/comparator.md."""

import argparse
import copy
import functools
import random
import time
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
import torch
from torch.optim.lr_scheduler import LambdaLR

from rightpack.recognition.compare.network import WEIGHTS, planes
from training.comparator.drawn import drawn_pair
from training.comparator.examples import Examples
from training.comparator.network import Comparator, hardness, loss_of
from training.comparator.pair import COVERED
from training.comparator.real import albums_of, real_pair
from training.comparator.weights import export, restore
from training.muon import Muon

IN_BATCH = 17, 7  # drawn examples, and real ones
LEAST_WEIGHT = 0.2  # an example is drawn up to six times as often while the network finds it hard


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="+", type=Path, help="test sets of real photos whose licence allows training")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--steps", type=int, default=44_000)
    parser.add_argument("--drawn", type=int, default=100_000, help="how many examples to draw")
    parser.add_argument("--real", type=int, default=30_000, help="how many to cut from the photos")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--work", type=Path, default=Path("training-work"), help="keeps the examples between runs")
    parser.add_argument("--out", type=Path, default=WEIGHTS)
    parser.add_argument("--start", type=Path, help="weights to go on from")
    options = parser.parse_args()
    pools = [Examples(drawn_pair, options.drawn, f"drawn-{options.seed}", options.work)]
    albums = [album for each in options.sets for album in albums_of(each, options.work / f"store-{each.name}")]
    pools.append(Examples(functools.partial(real_pair, albums), options.real, f"real-{options.seed}", options.work))
    torch.set_num_threads(options.threads)
    cv2.setNumThreads(1)
    for model in train(pools, options.steps, options.seed, options.start):
        export(model, options.out)


def train(pools: list[Examples], steps: int, seed: int, start: Path | None) -> Iterator[Comparator]:
    """Gives the network as it stands, from time to time and at the end."""
    torch.manual_seed(seed)
    rng, weights = random.Random(seed), [np.full(len(pool), 1 + LEAST_WEIGHT) for pool in pools]
    model = Comparator().to(memory_format=torch.channels_last)
    if start:
        restore(model, start, *_batch([pool[at] for pool in pools for at in range(100)], rng)[:2])
    pace = min(0.5, steps / 20_000) if start else 1  # a short run must not undo what a long one settled
    kernels = [each for each in model.parameters() if each.ndim == 4 and each is not model.head[-1].weight]
    others = [each for each in model.parameters() if all(each is not kernel for kernel in kernels)]
    optimisers = [Muon(kernels, 0.014 * pace, 0.02), torch.optim.AdamW(others, 6e-3 * pace, weight_decay=0)]
    schedules = [
        LambdaLR(each, lambda step: min((step + 1) / 100, 1, (steps - step) / (0.8 * steps))) for each in optimisers
    ]
    forward, start_s, losses = torch.compile(model), time.monotonic(), []
    for step in range(1, steps + 1):
        chosen = [
            rng.choices(range(len(each)), cum_weights=np.cumsum(each), k=count)
            for each, count in zip(weights, IN_BATCH, strict=True)
        ]
        examples = [pool[at] for pool, positions in zip(pools, chosen, strict=True) for at in positions]
        known, seen, labels, changes = _batch(examples, rng)
        logits = forward(known, seen)
        loss = loss_of(logits, labels, changes)
        model.zero_grad()
        loss.backward()
        for each in (*optimisers, *schedules):
            each.step()
        hard = hardness(logits.detach(), labels, changes).split(IN_BATCH)
        for pool_weights, positions, values in zip(weights, chosen, hard, strict=True):
            pool_weights[positions] = LEAST_WEIGHT + values.numpy()
        losses.append(loss.item())
        if step % 1000 == 0 or step == steps:
            print(
                f"step {step}: loss {np.mean(losses[-1000:]):.3f} after {time.monotonic() - start_s:.0f} s", flush=True
            )
            yield copy.deepcopy(model)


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


if __name__ == "__main__":
    main()
