"""The index by itself at sizes beyond any catalogue at hand, filled with varied copies of a store's references.

    python benchmarks/index_alone.py STORE 10000 100000

Copies show what size costs in time and memory. They say nothing of how often the right product is found.
"""

import argparse
import dataclasses
import statistics
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil

from rightpack.recognition.match.shortlist.index import Index
from rightpack.recognition.reference.features import features_key, load_features
from rightpack.store.store import Store

ORIGINALS = 2000
QUERIES = 100
FLIPPED_SHARE = 0.08  # of a copy's bits


def originals(location: str) -> list:
    with Store(location) as store:
        references = [each for each in store.catalogue.references() if each.survey_sha256][:ORIGINALS]
        cached = store.catalogue.derived([features_key(each.photo_sha256, each.survey_sha256) for each in references])
    return [dataclasses.replace(load_features(data), view_jpeg=None, half_view_jpeg=None) for data in cached.values()]


def varied(features, flips: np.ndarray, rng: np.random.Generator):
    codes = features.keypoints.codes ^ flips[rng.integers(len(flips), size=len(features.keypoints))]
    return dataclasses.replace(features, keypoints=dataclasses.replace(features.keypoints, codes=codes))


def median_ms(look_up, queries: list) -> float:
    seconds = []
    for features in queries:
        start = time.perf_counter()
        look_up(features)
        seconds.append(time.perf_counter() - start)
    return 1000 * statistics.median(seconds)


def seconds_to_load(index: Index) -> float:
    with TemporaryDirectory() as folder:
        index.save(Path(folder) / "index.npz")
        start = time.perf_counter()
        Index.load(Path(folder) / "index.npz")
        return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("store")
    parser.add_argument("sizes", type=int, nargs="+")
    given = parser.parse_args()
    rng = np.random.default_rng(0)
    flips = np.packbits(rng.random((10_000, 256)) < FLIPPED_SHARE, axis=1)
    known = originals(given.store)
    if not known:
        parser.error("the store has no cached features: enrol a catalogue first")
    index, empty_bytes = Index(), psutil.Process().memory_info().rss
    print("| References | By layout, ms | By keypoints, ms | Memory, MB | Loading, s |\n|---|---|---|---|---|")
    for size in sorted(given.sizes):
        for number in range(len(index.entries), size):
            index.add(number, str(number), varied(known[number % len(known)], flips, rng))
        by_layout = median_ms(
            lambda each: index.by_layout(each.layout.cells, each.kind, each.aspect, 8), known[:QUERIES]
        )
        by_keypoints = median_ms(lambda each: index.by_keypoints(each.keypoints.codes, 8), known[:QUERIES])
        megabytes = (psutil.Process().memory_info().rss - empty_bytes) / 1e6
        row = f"{size:,} | {by_layout:.1f} | {by_keypoints:.0f} | {megabytes:.0f} | {seconds_to_load(index):.1f}"
        print(f"| {row} |", flush=True)


if __name__ == "__main__":
    main()
