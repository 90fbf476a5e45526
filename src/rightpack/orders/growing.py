"""A mapping that is cheap to extend into a new one, while the old one stays as it was."""

from collections.abc import Iterator, Mapping
from typing import TypeVar

_Key = TypeVar("_Key")
_Value = TypeVar("_Value")
_MOST_RECENT = 128


class Growing(Mapping[_Key, _Value]):
    """Its versions share all but their most recent entries, so a long check is not copied at each scan."""

    def __init__(
        self, shared: Mapping[_Key, _Value] | None = None, recent: Mapping[_Key, _Value] | None = None
    ) -> None:
        self._shared, self._recent = shared or {}, recent or {}

    def __or__(self, added: Mapping[_Key, _Value]) -> "Growing[_Key, _Value]":
        recent = {**self._recent, **added}
        return Growing({**self._shared, **recent}) if len(recent) > _MOST_RECENT else Growing(self._shared, recent)

    def __getitem__(self, key: _Key) -> _Value:
        return self._recent[key] if key in self._recent else self._shared[key]

    def __iter__(self) -> Iterator[_Key]:
        return iter({**self._shared, **self._recent})

    def __len__(self) -> int:
        return len(self._shared) + sum(key not in self._shared for key in self._recent)
