"""Names the rules that give a verdict, for the record."""

import functools
import hashlib
from pathlib import Path

from rightpack.recognition.text.reader import published_model


@functools.cache
def rules_fingerprint() -> str:
    """A hash of recognition's thresholds, code and models. It changes whenever any of them does."""
    folder, digest = Path(__file__).parent, hashlib.sha256()
    own = [path for path in folder.rglob("*") if path.is_file() and "__pycache__" not in path.parts]
    for path in [*sorted(own, key=Path.as_posix), published_model("det")]:
        data = path.read_bytes()
        # A checkout on Windows may have other line ends.
        digest.update(data if path.suffix == ".onnx" else data.replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:16]
