"""The catalogue as recognition holds it: an index that follows the store, and faces loaded on demand."""

import contextlib
import functools
import threading
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar, cast

import cachetools

from rightpack.codes.numbers import product_codes
from rightpack.domain.catalogue import Catalogue, LearntView, Reference
from rightpack.domain.codes import ProductCode
from rightpack.domain.errors import StoreError
from rightpack.domain.picture import Picture
from rightpack.imaging.read import decode_picture
from rightpack.recognition.match.shortlist.index import Index
from rightpack.recognition.reference.face import Face
from rightpack.recognition.reference.features import (
    FEATURES_VERSION,
    Features,
    describe_reference,
    features_key,
    load_features,
)

FACES_IN_MEMORY_BYTES = 350_000_000
LEARNT_VIEWS_IN_MEMORY = 48
BATCH = 200
_T = TypeVar("_T")


class Shelf:
    def __init__(self, catalogue: Catalogue, cache_dir: Path) -> None:
        self._catalogue = catalogue
        self._path = cache_dir / f"index-{FEATURES_VERSION}.npz"
        self._identity: str | None = None
        self._revision = 0
        self._unsaved = 0
        self._index_is_stale = True
        self._by_code: dict[ProductCode, set[int]] = defaultdict(set)
        self._by_product: dict[str, set[int]] = defaultdict(set)
        faces = cachetools.LRUCache[Hashable, Face](FACES_IN_MEMORY_BYTES, lambda face: face.grown_bytes)
        self._load_face = cachetools.cached(faces, lock=threading.Lock())(self.read_face)
        self.references: dict[int, Reference] = {}
        self._learnt_views = cachetools.LRUCache[Hashable, Any](LEARNT_VIEWS_IN_MEMORY)
        self._load_view = cachetools.cached(self._learnt_views, lock=threading.Lock())(_call)
        self._turns = threading.Condition()
        self._users = 0

    @functools.cached_property
    def index(self) -> Index:
        return Index.load(self._path)

    @contextlib.contextmanager
    def up_to_date(self) -> Iterator[None]:
        """Many threads may use the shelf at once, and it changes only while none does.

        Raises StoreError when the store is out of reach, so that nothing is confirmed from a stale catalogue.
        """
        with self._turns:
            while (state := (self._catalogue.identity(), self._catalogue.revision())) != (
                self._identity,
                self._revision,
            ):
                if not self._users:
                    self._catch_up(*state)
                    break
                self._turns.wait()
            self._users += 1
        try:
            yield
        finally:
            with self._turns:
                self._users -= 1
                self._turns.notify_all()

    def _catch_up(self, identity: str, revision: int) -> None:
        if identity != self._identity or revision < self._revision:
            self._forget()
        changed = self._catalogue.references(self._revision)
        self._index_is_stale |= not self._revision or any(self.references.get(each.id) != each for each in changed)
        for reference in changed:
            self._put(reference)
        if self._index_is_stale:
            self._update_index()
        self._identity, self._revision = identity, revision

    def _update_index(self) -> None:
        wanted = {each.id: key for each in self.references.values() if (key := _key(each))}
        self.index.remove([each for each, entry in self.index.entries.items() if wanted.get(each) != entry.key])
        for reference, features in self._features(
            [self.references[each] for each in wanted if each not in self.index.entries]
        ):
            self.index.add(reference.id, wanted[reference.id], features)
            self._unsaved += 1
        self._index_is_stale = False
        if self._unsaved >= BATCH:
            self.save()

    def save(self) -> None:
        # Without its cache file the next start is slower, and no verdict changes.
        with self._turns, contextlib.suppress(OSError):
            if self._unsaved:
                self.index.save(self._path)
            self._unsaved = 0

    def face(self, reference_id: int) -> Face:
        return self._load_face(self.references[reference_id])

    def picture(self, photo_sha256: str) -> Picture:
        return decode_picture(self._catalogue.photo(photo_sha256), f"the stored photo {photo_sha256[:12]}")

    def learnt_view(self, face: Face, view: LearntView, load: Callable[["Shelf", Face, LearntView], _T]) -> _T:
        """What `load` gives, remembered only until a view is removed."""
        return cast(_T, self._load_view(load, self, face, view))

    def derived(self, key: str) -> bytes | None:
        return self._catalogue.derived([key]).get(key)

    def of_product(self, product_id: str) -> list[Reference]:
        return [self.references[each] for each in sorted(self._by_product.get(product_id, ()))]

    def with_code(self, code: ProductCode) -> list[Reference]:
        return [each for each in self.ever_with_code(code) if each.active]

    def ever_with_code(self, code: ProductCode) -> list[Reference]:
        """With those that are retired, and were not entered in error."""
        return [self.references[each] for each in sorted(self._by_code.get(code, ()))]

    def _forget(self) -> None:
        self._revision = 0
        self.references.clear()
        self._learnt_views.clear()
        self._by_code.clear()
        self._by_product.clear()

    def _put(self, reference: Reference) -> None:
        if old := self.references.pop(reference.id, None):
            if not set(old.learnt_views) <= set(reference.learnt_views):
                self._learnt_views.clear()  # its photo may have been erased
            self._by_product[old.product_id].discard(old.id)
            for code in product_codes(old):
                self._by_code[code].discard(old.id)
        # A retired product's packs are still about, so its photo stands in the way of one that looks the same.
        if reference.active or not (reference.in_error or reference.replaced or reference.photo_erased):
            self.references[reference.id] = reference
            for code in product_codes(reference):
                self._by_code[code].add(reference.id)
        if reference.active:
            self._by_product[reference.product_id].add(reference.id)

    def read_face(self, reference: Reference) -> Face:
        """From the store, with no need of the index."""
        _, features = next(self._features([reference]))
        return Face(reference, self._catalogue.survey(reference.id), features)

    def _features(self, references: Sequence[Reference]) -> Iterator[tuple[Reference, Features]]:
        for start in range(0, len(references), BATCH):
            batch = references[start : start + BATCH]
            cached = self._catalogue.derived([_key(reference) for reference in batch])
            for reference in batch:
                yield reference, load_features(cached.get(_key(reference)) or self._derive(reference))

    def _derive(self, reference: Reference) -> bytes:
        data = describe_reference(self.picture(reference.photo_sha256 or ""), self._catalogue.survey(reference.id))
        with contextlib.suppress(StoreError):  # a read-only store can still be recognised against
            self._catalogue.save_derived(_key(reference), data)
        return data


def _call(function: Callable[..., Any], *arguments: object) -> Any:
    return function(*arguments)


def _key(reference: Reference) -> str:
    """Empty for a product that is enrolled by code alone."""
    photo, survey = reference.photo_sha256, reference.survey_sha256
    return features_key(photo, survey) if photo and survey else ""
