"""Finding the photos that a catalogue list names."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path, PureWindowsPath

from rightpack.domain.errors import InputError


def folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()


class ImageFinder:
    """Finds the file that a row's `image` means.

    A list written on Windows or macOS may differ from the files' names in slashes, case and Unicode form.

    `confined` is for a list from the network, which must reach nothing outside its folder. A browser that is given
    single files sends them without their folders, so there a name will do, if none of the list's other `paths` has it.
    """

    def __init__(self, folder: Path, confined: bool, paths: Iterable[str]) -> None:
        self._folder = folder
        self._confined = confined
        self._contents: dict[Path, dict[str, list[Path]]] = {}
        self._paths_by_name: dict[str, set[PureWindowsPath]] = defaultdict(set)
        if confined and not any(child.is_dir() for child in folder.iterdir()):
            for path in map(PureWindowsPath, paths):
                self._paths_by_name[folded(path.name)].add(path)

    def find(self, text: str) -> Path:
        written = Path(text.replace("\\", "/"))
        if self._paths_by_name and self._named_like(self._folder, written.name):
            if len(self._paths_by_name[folded(written.name)]) > 1:
                raise InputError(
                    f"the list has a {written.name} in several folders: choose the folder, and not its files"
                )
            written = Path(written.name)
        elif self._confined and (written.anchor or PureWindowsPath(text).anchor or ".." in written.parts):
            raise InputError(f"the image {text} is outside the list's folder")
        path = self._folder
        try:
            for part in written.parts:
                matches = [path / part] if (path / part).exists() else self._named_like(path, part)
                if len(matches) != 1:
                    cause = "fits several files that differ only in letter case" if matches else "does not exist"
                    raise InputError(f"the image {text} {cause} (paths start from {self._folder.absolute()})")
                path = matches[0]
        except OSError as error:
            raise InputError(f"the image {text} cannot be read: {error.strerror}") from None
        return path

    def _named_like(self, folder: Path, name: str) -> list[Path]:
        if folder not in self._contents:
            contents = defaultdict(list)
            for child in folder.iterdir():
                contents[folded(child.name)].append(child)
            self._contents[folder] = contents
        return self._contents[folder].get(folded(name), [])
