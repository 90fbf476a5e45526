"""Reading a file that a user named."""

from pathlib import Path

from rightpack.domain.errors import InputError


def read_file(path: Path, limit_mb: int) -> bytes:
    try:
        if path.is_dir():
            raise InputError(f"{path} is a folder with no file to read")
        if not path.is_file():
            raise InputError(f"{path} is not an ordinary file" if path.exists() else f"{path} does not exist")
        if path.stat().st_size > limit_mb * 1_000_000:
            raise InputError(f"{path} is too large: the limit is {limit_mb} MB")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}") from None
