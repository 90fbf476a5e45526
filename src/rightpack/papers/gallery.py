"""The reference photos as a comparison method sees them: described once, cached on disk, and kept up to date."""

import io
import os
import threading
import uuid
import zipfile
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

import numpy as np

from rightpack.domain.catalogue import Catalogue, Reference
from rightpack.domain.picture import Array, Picture
from rightpack.imaging.read import decode_picture

Model = TypeVar("Model")
Description = Sequence[Array]


def describe_all(
    catalogue: Catalogue,
    references: Sequence[Reference],
    folder: Path,
    describe: Callable[[Picture, Reference], Description],
) -> list[Description]:
    """Each reference's description. The folder's name must change whenever `describe` does."""

    def cached(reference: Reference) -> Description:
        path = folder / f"{reference.photo_sha256}-{reference.survey_sha256}.npz"
        with (
            suppress(OSError, ValueError, EOFError, zipfile.BadZipFile),
            np.load(io.BytesIO(path.read_bytes())) as saved,
        ):
            return list(saved.values())
        assert reference.photo_sha256 is not None
        photo = decode_picture(catalogue.photo(reference.photo_sha256), f"the photo of {reference.product_id}")
        description = describe(photo, reference)
        with suppress(OSError):  # a cache that cannot be written only costs time
            folder.mkdir(parents=True, exist_ok=True)
            draft = folder / f"{uuid.uuid4().hex}.npz"
            np.savez(draft, *description)
            draft.replace(path)
        return description

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(cached, references))


@dataclass(frozen=True, slots=True)
class Learned(Generic[Model]):
    model: Model
    references: Sequence[Reference]
    active: Array  # bool, for each reference


class Gallery(Generic[Model]):
    """Follows a catalogue. A new photo means learning afresh; a retired one is only masked."""

    def __init__(self, catalogue: Catalogue, learn: Callable[[Sequence[Reference]], Model]) -> None:
        self._catalogue = catalogue
        self._learn = learn
        self._lock = threading.Lock()
        self._revision = catalogue.revision()
        self._learned = self._learn_afresh(self._photographed())

    def current(self) -> Learned[Model]:
        with self._lock:
            revision = self._catalogue.revision()
            if revision != self._revision:
                self._learned = self._catch_up(self._photographed())
                self._revision = revision
            return self._learned

    def _photographed(self) -> list[Reference]:
        return [reference for reference in self._catalogue.references() if reference.active and reference.photo_sha256]

    def _learn_afresh(self, references: Sequence[Reference]) -> Learned[Model]:
        return Learned(self._learn(references), references, np.ones(len(references), bool))

    def _catch_up(self, references: Sequence[Reference]) -> Learned[Model]:
        wanted = {_content(reference) for reference in references}
        known = [_content(reference) for reference in self._learned.references]
        if not wanted.issubset(known):
            return self._learn_afresh(references)
        active = np.array([content in wanted for content in known], bool)
        return Learned(self._learned.model, self._learned.references, active)


def _content(reference: Reference) -> tuple[object, ...]:
    return reference.id, reference.product_id, reference.product_name, reference.photo_sha256, reference.survey_sha256
