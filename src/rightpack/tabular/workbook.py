"""Tells xlsx, xls and ods workbooks apart, and says why one cannot be read."""

import io
from zipfile import ZipFile

from rightpack.domain.errors import InputError
from rightpack.tabular.sheets import PasswordProtectedError, SizeGuard, Workbook

_ZIP_SIGNATURE, _XLS_SIGNATURE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
MAX_UNPACKED_MB = 200


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP_SIGNATURE, _XLS_SIGNATURE))


def read_workbook(data: bytes, name: str) -> Workbook:
    try:
        return _read(data, name)
    except InputError:
        raise
    except PasswordProtectedError:
        raise InputError(f"{name} is protected by a password: save it without one") from None
    except BaseException as error:
        # The libraries meet damage with errors of any class. Even a panic of Rust code, which is no Exception.
        if not isinstance(error, Exception) and type(error).__name__ != "PanicException":
            raise
        raise InputError(f"{name} is damaged, or is no xlsx, xls or ods workbook") from None


def _read(data: bytes, name: str) -> Workbook:
    """The workbook, read by its kind's library. That is loaded only now, as most lists are text."""
    guard = SizeGuard(name)
    if data.startswith(_XLS_SIGNATURE):
        from rightpack.tabular.xls import read_xls

        return read_xls(data, guard)
    archive = ZipFile(io.BytesIO(data))
    if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_MB * 1_000_000:
        raise InputError(f"{name} is too large: the limit is {MAX_UNPACKED_MB} MB once unpacked")
    if "content.xml" in archive.namelist():
        from rightpack.tabular.ods import read_ods

        return read_ods(data, archive, name, guard)
    from rightpack.tabular.xlsx import read_xlsx

    return read_xlsx(archive, guard)
