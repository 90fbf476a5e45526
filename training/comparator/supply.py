"""Makes examples on the spare cores while the networks learn from those that are ready."""

import functools
import multiprocessing
import os
import random
import shutil
import tempfile
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from dataclasses import fields
from pathlib import Path

import cv2
import numpy as np

from rightpack.domain.picture import Array
from training.comparator.drawn import drawn_pair
from training.comparator.pair import Pair
from training.comparator.real import Album, real_pair

CHUNK = 250
REAL_SHARE = 0.17


class Supply:
    """Chunks of examples, each as a stack for every field of a `Pair`. The seed fixes them and their order."""

    def __init__(self, albums: Sequence[Path], seed: str) -> None:
        workers = max(1, len(os.sched_getaffinity(0)) - 1)
        self._pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), os.nice, (10,))
        self._folder = Path(tempfile.mkdtemp(prefix="rightpack-"))  # a pipe would hold up the training thread
        self._albums, self._seed, self._ordered = tuple(albums), seed, 0
        self._coming: deque[Future[Path]] = deque(self._order() for _ in range(10 * workers))

    def is_ready(self) -> bool:
        return self._coming[0].done()

    def take(self) -> list[Array]:
        self._coming.append(self._order())
        return columns_of(self._coming.popleft().result())

    def validation(self, albums: Sequence[Path], count: int, real_share: float) -> list[Future[Path]]:
        """Examples from other albums and another seed, which are never trained on."""
        seeds = (f"{self._seed}-validation-{real_share}-{at}" for at in range(count // CHUNK))
        return [self._pool.submit(_chunk, tuple(albums), self._folder / seed, real_share) for seed in seeds]

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)
        shutil.rmtree(self._folder)

    def _order(self) -> Future[Path]:
        self._ordered += 1
        return self._pool.submit(_chunk, self._albums, self._folder / f"{self._seed}-{self._ordered}", REAL_SHARE)


def _chunk(paths: tuple[Path, ...], file: Path, real_share: float) -> Path:
    """The file's name is the seed."""
    cv2.setNumThreads(1)
    rng, albums = random.Random(file.name), list(map(_album, paths))
    pairs = [(real_pair if rng.random() < real_share else drawn_pair)(albums, rng) for _ in range(CHUNK)]
    with file.open("wb") as saved:
        for each in fields(Pair):
            np.save(saved, np.stack([getattr(pair, each.name) for pair in pairs]))
    return file


def columns_of(file: Path) -> list[Array]:
    """A chunk, whose file is then deleted."""
    with file.open("rb") as saved:
        columns = [np.load(saved) for _ in fields(Pair)]
    file.unlink()
    return columns


_album = functools.cache(Album.load)
