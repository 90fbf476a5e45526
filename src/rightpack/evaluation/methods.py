"""The methods that can be measured, by name."""

from pathlib import Path

from rightpack import papers
from rightpack.domain.catalogue import Catalogue
from rightpack.domain.errors import InputError
from rightpack.domain.results import Recogniser

OURS = "rightpack"
SIFT = "sift"
METHODS = (OURS, *papers.METHODS, SIFT)


def require_known(method: str) -> None:
    if method not in METHODS:
        raise InputError(f"there is no method {method!r}: choose from {', '.join(METHODS)}")


def build_method(method: str, catalogue: Catalogue, cache_dir: Path) -> Recogniser:
    """The method's recogniser, warmed up. Only its own libraries are loaded, so that its memory can be measured."""
    if method == OURS:
        from rightpack.recognition.pipeline import PrintRecogniser

        recogniser = PrintRecogniser(catalogue, cache_dir)
        recogniser.warm_up()
        return recogniser
    if method == SIFT:
        from rightpack.evaluation.sift_peer import SiftPeer

        return SiftPeer(catalogue, cache_dir)
    return papers.build(method, catalogue, cache_dir)
