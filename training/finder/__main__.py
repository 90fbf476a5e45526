"""Trains the finder and writes its weights: python -m training.finder FOLDER... See docs/contributing/finder.md."""

import argparse
import random
import time
from collections import deque
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
import onnx
import torch
from onnx import numpy_helper
from torch import Tensor, nn
from torch.optim.lr_scheduler import LambdaLR

from rightpack.allocator import keep_freed_memory
from rightpack.recognition.locate.items import WEIGHTS
from training.finder.network import Backbone, Head, loss_of, targets_of
from training.finder.photos import outlined_photos
from training.finder.scenes import Props, Scene
from training.muon import Muon

BATCH, FRESH_IN_BATCH = 16, 5
KEPT_SCENES = 1500  # of each size
SIZES = ((256, 192), (256, 192), (192, 256), (320, 160), (160, 320))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, help="where the photos of outlines.json are")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--steps", type=int, default=2119)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--out", type=Path, default=WEIGHTS)
    options = parser.parse_args()
    keep_freed_memory()
    torch.set_num_threads(options.threads)
    cv2.setNumThreads(1)
    torch.manual_seed(options.seed)
    rng = random.Random(options.seed)
    backbone, head = (each.to(memory_format=torch.channels_last) for each in (Backbone(), Head()))
    batches = _batches(rng, Props(rng, outlined_photos(options.folders)), backbone)
    for _ in train(head, batches, options.steps):
        export(nn.Sequential(backbone, head), options.out)


def train(head: Head, batches: Iterator[list[Tensor]], steps: int) -> Iterator[None]:
    """Pauses after each tenth of the steps."""
    kernels = [each for each in head.parameters() if each.ndim == 4 and each is not head.out.weight]
    others = [each for each in head.parameters() if all(each is not kernel for kernel in kernels)]
    optimisers = [Muon(kernels, 0.011, 0.02), torch.optim.AdamW(others, 4e-3, weight_decay=0, fused=True)]
    schedules = [LambdaLR(each, lambda step: _rate_share(step, steps)) for each in optimisers]
    losses = deque[float](maxlen=200)
    for step in range(1, steps + 1):
        *features, targets = next(batches)
        with torch.autocast("cpu", torch.bfloat16):
            planes = head.train()(features)
        loss = loss_of(planes, targets)
        head.zero_grad()
        loss.backward()
        with torch.autocast("cpu", torch.bfloat16):  # for Muon's products of matrices
            for each in (*optimisers, *schedules):
                each.step()
        losses.append(loss.item())
        if step % max(1, steps // 10) == 0 or step == steps:
            print(f"step {step}: loss {np.mean(losses):.3f} after {time.process_time():.0f} core-seconds", flush=True)
            yield


def _rate_share(step: int, steps: int) -> float:
    return min((step + 1) / 50, 1, (steps - step) / (0.3 * steps))


def _batches(rng: random.Random, props: Props, backbone: Backbone) -> Iterator[list[Tensor]]:
    """Features and targets. A scene's features cost more than a lesson from them, so each is used a few times."""
    kept = {size: deque[list[Tensor]](maxlen=KEPT_SCENES) for size in SIZES}
    while True:
        size = rng.choice(SIZES)
        scenes = [Scene(rng, props, *size) for _ in range(FRESH_IN_BATCH if kept[size] else BATCH)]
        with torch.autocast("cpu", torch.bfloat16):
            features = backbone(torch.from_numpy(np.stack([each.picture for each in scenes])).permute(0, 3, 1, 2))
        targets = torch.from_numpy(np.stack([targets_of(each.owners) for each in scenes]))
        fresh = list(zip(*(each.permute(0, 2, 3, 1) for each in (*features, targets)), strict=True))
        rows = [*fresh, *rng.sample(kept[size], BATCH - len(fresh))]
        kept[size].extend(fresh)
        yield [torch.stack(column).permute(0, 3, 1, 2) for column in zip(*rows, strict=True)]


def export(model: nn.Module, path: Path) -> None:
    """With the weights stored in 16 bits, which halves the file. They are widened once, on loading."""
    sizes = {name: {2: f"{name}_rows", 3: f"{name}_columns"} for name in ("view", "planes")}
    example = (torch.zeros(1, 3, 192, 256),)
    torch.onnx.export(
        model.eval(), example, path, input_names=["view"], output_names=["planes"], dynamic_axes=sizes, dynamo=False
    )
    saved = onnx.load(path)
    for tensor in saved.graph.initializer:
        if len(tensor.dims) == 4:
            name = tensor.name
            tensor.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(tensor).astype(np.float16), f"{name}.half"))
            saved.graph.node.insert(0, onnx.helper.make_node("Cast", [tensor.name], [name], to=onnx.TensorProto.FLOAT))
    onnx.save(saved, path)


if __name__ == "__main__":
    main()
