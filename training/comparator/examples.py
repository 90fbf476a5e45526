"""Makes the examples on all cores, and keeps them in a work folder, so that a second run starts at once."""

import multiprocessing
import random
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import fields
from pathlib import Path

import cv2
import numpy as np

from rightpack.domain.picture import Array
from training.comparator.pair import Pair

CHUNK = 1000


class Examples:
    def __init__(self, make: Callable[[random.Random], Pair], count: int, seed: str, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        paths = [folder / f"{seed}-{chunk}.npz" for chunk in range(count // CHUNK)]
        with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
            for job in [pool.submit(_write_chunk, make, path) for path in paths if not path.exists()]:
                job.result()
        self._chunks = [dict(np.load(path)) for path in paths]

    def __len__(self) -> int:
        return len(self._chunks) * CHUNK

    def __getitem__(self, position: int) -> list[Array]:
        """The fields of a Pair."""
        return [column[position % CHUNK] for column in self._chunks[position // CHUNK].values()]


def _write_chunk(make: Callable[[random.Random], Pair], path: Path) -> None:
    cv2.setNumThreads(1)
    rng = random.Random(path.stem)
    pairs = [make(rng) for _ in range(CHUNK)]
    draft = path.with_suffix(".draft.npz")
    np.savez(draft, **{each.name: np.stack([getattr(pair, each.name) for pair in pairs]) for each in fields(Pair)})
    draft.replace(path)
