"""Shortlists references by keypoints, by layout and by printed name.

Nothing here is trained on the catalogue, so adding a reference is quick and a rebuilt index equals the old one.
"""

import contextlib
import os
import string
import tempfile
import zipfile
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import cast

import cv2
import faiss
import numpy as np

from rightpack.domain.catalogue import Kind
from rightpack.domain.picture import Array
from rightpack.recognition.describe import keypoints
from rightpack.recognition.describe.layout import LAYOUT_SIZE, UNIT_LENGTH, half_turned, shifted_likeness
from rightpack.recognition.reference.features import Features

CELLS = 4096
NEIGHBOURS = 16
COMPARISONS_PER_KEYPOINT = 3000
ASPECT_TOLERANCE, ROUGH_ASPECT_TOLERANCE = 0.06, 0.22


@dataclass(frozen=True, slots=True)
class IndexedReference:
    key: str  # of the features that were indexed
    kind: Kind
    name_key: str
    numbers: str
    aspect: float
    layout: Array
    tint: complex


class Index:
    def __init__(
        self, codes: faiss.IndexBinaryIVF | None = None, entries: Mapping[int, IndexedReference] | None = None
    ) -> None:
        self._codes = codes or _empty_code_index()
        self.entries = dict(entries or {})
        self._tables: dict[Kind, tuple[Array, Array, Array]] = {}
        self._by_name: dict[str, set[int]] = defaultdict(set)
        for reference_id, entry in self.entries.items():
            self._by_name[entry.name_key].add(reference_id)

    def add(self, reference_id: int, key: str, features: Features) -> None:
        codes = np.ascontiguousarray(features.keypoints.codes[features.indexed])
        faiss.omp_set_num_threads(1)
        self._codes.add_with_ids(codes, np.full(len(codes), reference_id, np.int64))
        self.entries[reference_id] = IndexedReference(
            key,
            features.kind,
            features.name_key,
            features.numbers,
            features.aspect,
            features.layout.cells.ravel(),
            features.layout.tint,
        )
        self._by_name[features.name_key].add(reference_id)
        self._tables.clear()

    def remove(self, reference_ids: Collection[int]) -> None:
        if not reference_ids:
            return
        self._codes.remove_ids(faiss.IDSelectorBatch(np.array(list(reference_ids), np.int64)))
        for reference_id in reference_ids:
            self._by_name[self.entries.pop(reference_id).name_key].discard(reference_id)
        self._tables.clear()

    def name_keys(self) -> list[str]:
        return [key for key, members in self._by_name.items() if key and members]

    def named(self, name_key: str) -> list[int]:
        return sorted(self._by_name.get(name_key, ())) if name_key else []

    def namesakes(self, reference_id: int) -> list[int]:
        return [other for other in self.named(self.entries[reference_id].name_key) if other != reference_id]

    def by_keypoints(self, codes: Array, count: int) -> list[tuple[int, float]]:
        """References and their votes, best first."""
        if not len(codes) or not self._codes.ntotal:
            return []
        faiss.omp_set_num_threads(1)  # per calling thread; waking a pool costs more than the search
        self._codes.nprobe = int(np.clip(COMPARISONS_PER_KEYPOINT * CELLS / 3 / self._codes.ntotal, 3, 10))
        distances, owners = self._codes.search(np.ascontiguousarray(codes), NEIGHBOURS)
        # A match counts by its lead over the last neighbour, so shapes that many packs share count little.
        chance = np.minimum(distances[:, -1:], 72)
        lead = np.maximum(chance - distances, 0).astype(np.float64) ** 1.5
        repeated = np.tril(owners[:, :, None] == owners[:, None, :], -1).any(axis=2)
        counted = (owners >= 0) & ~repeated & (lead > 0)
        ids, slots = np.unique(owners[counted], return_inverse=True)
        votes = np.bincount(slots, lead[counted])
        return [(int(ids[slot]), float(votes[slot])) for slot in np.argsort(-votes, kind="stable")[:count]]

    def by_layout(
        self, layout: Array, kind: Kind, aspect: float, count: int, rough: bool = False
    ) -> list[tuple[int, bool, float]]:
        """References of that shape, whether each matches after a half turn, and how well; best first.

        A `rough` aspect is the finder's, perhaps of a pack that is seen at a slant.
        """
        ids, aspects, layouts = self._sorted_by_aspect(kind)
        tolerance = ROUGH_ASPECT_TOLERANCE if rough else ASPECT_TOLERANCE
        start, end = np.searchsorted(aspects, [aspect * (1 - tolerance), aspect * (1 + tolerance)])
        turns = np.stack([layout.ravel(), half_turned(layout, kind).ravel()]).astype(np.float32)
        scores = np.column_stack([layouts[start:end] @ each for each in turns]) / UNIT_LENGTH**2
        best = scores.max(axis=1, initial=-1)
        rows = np.argsort(-best, kind="stable")[: 4 * count]
        turned, best = scores[rows].argmax(axis=1), best[rows]
        if kind is Kind.CARTON:
            others = layouts[start + rows].reshape(-1, *layout.shape)
            others[turned > 0] = half_turned(others[turned > 0], kind)
            best = shifted_likeness(layout, others) * (best > 0)
        return [
            (int(ids[start + rows[at]]), bool(turned[at]), float(best[at]))
            for at in np.argsort(-best, kind="stable")[:count]
        ]

    def _sorted_by_aspect(self, kind: Kind) -> tuple[Array, Array, Array]:
        if kind not in self._tables:
            order = sorted((entry.aspect, each) for each, entry in self.entries.items() if entry.kind is kind)
            layouts = np.array([self.entries[each].layout for _, each in order], np.float32).reshape(-1, LAYOUT_SIZE)
            self._tables[kind] = (
                np.array([each for _, each in order]),
                np.array([aspect for aspect, _ in order]),
                layouts,
            )
        return self._tables[kind]

    def save(self, path: Path) -> None:
        entries = self.entries.values()
        path.parent.mkdir(parents=True, exist_ok=True)
        handle, draft = tempfile.mkstemp(dir=path.parent, suffix=".draft")
        try:
            with os.fdopen(handle, "wb") as file:
                np.savez(
                    file,
                    codes=faiss.serialize_index_binary(self._codes),
                    ids=np.array(list(self.entries), np.int64),
                    text=np.frombuffer(
                        "\n".join(f"{e.key}\t{e.kind}\t{e.name_key}\t{e.numbers}" for e in entries).encode(), np.uint8
                    ),
                    aspects=np.array([entry.aspect for entry in entries]),
                    layouts=np.array([entry.layout for entry in entries], np.int8),
                    tints=np.array([entry.tint for entry in entries], np.complex64),
                )
            Path(draft).replace(path)
        finally:
            Path(draft).unlink(missing_ok=True)

    @classmethod
    def load(cls, path: Path) -> "Index":
        """An empty index if the file is missing or damaged; the archive's checksums expose damage."""
        faults = OSError, ValueError, KeyError, EOFError, RuntimeError, zipfile.BadZipFile
        with contextlib.suppress(*faults), path.open("rb") as opened, np.load(opened, allow_pickle=False) as file:
            rows = zip(
                file["ids"].tolist(),
                file["text"].tobytes().decode().splitlines(),
                file["aspects"].tolist(),
                file["layouts"],
                file["tints"].tolist(),
                strict=True,
            )
            entries = {}
            for reference_id, text, aspect, layout, tint in rows:
                key, kind, name_key, numbers = text.split("\t")
                entries[reference_id] = IndexedReference(key, Kind(kind), name_key, numbers, aspect, layout, tint)
            return cls(cast(faiss.IndexBinaryIVF, faiss.deserialize_index_binary(file["codes"])), entries)
        return cls()


def _empty_code_index() -> faiss.IndexBinaryIVF:
    centres = faiss.IndexBinaryFlat(keypoints.BITS)
    centres.add(_codes_of_any_print())
    return faiss.IndexBinaryIVF(centres, keypoints.BITS, CELLS)


def _codes_of_any_print() -> Array:
    """Cell centres, from a page of random letters. They only have to spread print evenly over the cells."""
    random = np.random.RandomState(0)
    page = np.full((700, 900), 255, np.uint8)
    page[350:] = 0
    baseline = 0
    while baseline < len(page):
        scale = random.uniform(0.45, 1.2)
        baseline += round(30 * scale)
        text = "".join(random.choice(list(string.ascii_letters + string.digits + " " * 12), 110))
        cv2.putText(
            page,
            text,
            (0, baseline),
            random.choice([0, 2, 3]),
            scale,
            (255 * (baseline > 350),),
            random.randint(1, 3),
            cv2.LINE_AA,
        )
    codes = keypoints.detect(cv2.GaussianBlur(page, (0, 0), 0.7), np.eye(3), 0).codes
    return np.ascontiguousarray(codes[random.choice(len(codes), CELLS, replace=len(codes) < CELLS)])
