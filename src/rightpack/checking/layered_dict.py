"""An immutable dictionary that is cheap to extend."""

from collections.abc import Iterator, Mapping
from typing import TypeVar

_Key = TypeVar("_Key")
_Value = TypeVar("_Value")
_MOST_RECENT = 128


class LayeredDict(Mapping[_Key, _Value]):
    """Its versions share all but their most recent entries, so a long check is not copied at each scan."""

    def __init__(
        self, shared: Mapping[_Key, _Value] | None = None, recent: Mapping[_Key, _Value] | None = None
    ) -> None:
        self._shared, self._recent = shared or {}, recent or {}

    def __or__(self, added: Mapping[_Key, _Value]) -> "LayeredDict[_Key, _Value]":
        recent = {**self._recent, **added}
        return (
            LayeredDict({**self._shared, **recent}) if len(recent) > _MOST_RECENT else LayeredDict(self._shared, recent)
        )

    def __getitem__(self, key: _Key) -> _Value:
        return self._recent[key] if key in self._recent else self._shared[key]

    def __iter__(self) -> Iterator[_Key]:
        return iter({**self._shared, **self._recent})

    def __len__(self) -> int:
        return len(self._shared) + sum(key not in self._shared for key in self._recent)
