"""Two published methods, for comparison only: no check of an order uses them. See docs/contributing/papers.md."""

from pathlib import Path

from rightpack.domain.catalogue import Catalogue
from rightpack.domain.errors import InputError
from rightpack.domain.results import Recogniser

METHODS = ("pujol", "pujol-384", "saitoh", "saitoh-ranking")


def build(method: str, catalogue: Catalogue, cache_dir: Path) -> Recogniser:
    """Learn the catalogue's stored photos by one of METHODS. Their features are kept in `cache_dir`."""
    if method not in METHODS:
        raise InputError(f"there is no published method {method!r}: choose from {', '.join(METHODS)}")
    if method.startswith("pujol"):
        from rightpack.papers.pujol.recogniser import FULL_FRAME, PAPER_FRAME, PujolRecogniser

        return PujolRecogniser(catalogue, cache_dir, PAPER_FRAME if method == "pujol-384" else FULL_FRAME)
    from rightpack.papers.saitoh.recogniser import SaitohRecogniser

    return SaitohRecogniser(catalogue, cache_dir, ranking_alone=method == "saitoh-ranking")
