"""From a picture to a verdict for each pack in it."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import cache
from pathlib import Path

import numpy as np

from rightpack.codes.read import read_codes
from rightpack.domain.catalogue import Calibration, Catalogue
from rightpack.domain.codes import Code
from rightpack.domain.picture import Picture, Point
from rightpack.domain.results import Pack, Recognition, Verdict
from rightpack.imaging import geometry
from rightpack.recognition.compare import network
from rightpack.recognition.locate import items
from rightpack.recognition.locate.fixtures import EmptyRig
from rightpack.recognition.lookalikes import LookalikeGroup, find_lookalikes
from rightpack.recognition.search.scene import Search
from rightpack.recognition.search.sighted import Sighted
from rightpack.recognition.shortlist.shelf import Shelf
from rightpack.recognition.stopwatch import Stopwatch
from rightpack.recognition.text import reader
from rightpack.recognition.threads import Errand, serial_matrices
from rightpack.recognition.verdict.barcodes import weigh_codes
from rightpack.recognition.verdict.decide import decide


class PrintRecogniser:
    """Confirms a pack only when its whole face is accounted for. Thread-safe."""

    def __init__(
        self,
        catalogue: Catalogue,
        cache_dir: Path,
        calibration: Calibration | None = None,
        empty_rig: EmptyRig | None = None,
    ) -> None:
        self._shelf = Shelf(catalogue, cache_dir)
        self.calibration = calibration
        self._empty_rig = empty_rig

    def recognise(self, picture: Picture) -> Recognition:
        """Each pack is judged, and its codes are read, on a spare core while the search goes on."""
        stopwatch = Stopwatch()

        @cache
        def verdict(sighted: Sighted) -> Errand[Pack]:
            return Errand(lambda: decide(sighted, picture, self._shelf, self.calibration))

        @cache
        def codes(outline: tuple[Point, ...]) -> Errand[tuple[Code, ...]]:
            return Errand(lambda: read_codes(picture, outline))

        with serial_matrices(), ExitStack() as using:
            with stopwatch.stage("catalogue"):
                using.enter_context(self._shelf.up_to_date())
            sighted = Search(picture, self._shelf, stopwatch, codes, verdict).run()
            if empty_rig := self._empty_rig:
                sighted = [each for each in sighted if each.fits or not empty_rig.shows_the_same(picture, each.outline)]
            for each in sighted:
                codes(geometry.as_quad(each.outline))
            with stopwatch.stage("compare"):
                # Spare cores take the errands from the front, so this one starts at the back.
                packs = [errand.result for errand in list(map(verdict, sighted))[::-1]][::-1]
            with stopwatch.stage("codes"):
                packs = self._with_printed_codes(packs, picture, lambda outline: codes(outline).result)
        return Recognition(tuple(packs), dict(stopwatch.stage_ms))

    def with_code(self, pack: Pack | None, code: Code, picture: Picture | None = None) -> Pack:
        """Attaches a scanner's code to a pack or, with no pack, judges the code alone."""
        pack = pack or Pack(Verdict.UNKNOWN, None, code.problem or "no enrolled product has this code", (), ())
        with self._shelf.up_to_date():
            return weigh_codes(pack, [*pack.codes, code], picture, self._shelf)

    def lookalikes(self) -> list[LookalikeGroup]:
        with self._shelf.up_to_date():
            return find_lookalikes(self._shelf)

    def refresh(self) -> None:
        """Catches up with the catalogue and saves the index, so that the next start is quick."""
        with self._shelf.up_to_date():
            self._shelf.save()

    def warm_up(self) -> None:
        """Loads now what the first doubtful pack would wait for."""
        self.refresh()
        reader.load_models()
        network.load_model()
        items.load_model()

    def _with_printed_codes(
        self, packs: list[Pack], picture: Picture, codes_within: Callable[[tuple[Point, ...]], Sequence[Code]]
    ) -> list[Pack]:
        if not packs:  # a close-up of a code shows no outline
            frame = geometry.as_quad(geometry.frame_of(picture))
            codes = codes_within(frame)
            unknown = Pack(Verdict.UNKNOWN, None, "no enrolled product has this code", (), frame)
            return [weigh_codes(unknown, codes, picture, self._shelf)] if codes else []
        outlines = [geometry.clockwise(np.array(pack.outline, np.float32)) for pack in packs]

        def owners(code: Code) -> int:
            return (
                sum(bool(geometry.inside(each, np.array([code.centre]))[0]) for each in outlines) if code.centre else 1
            )

        weighed = []
        for pack in packs:
            # Where outlines overlap, a code may be either pack's, and must confirm neither.
            codes = tuple(code for code in codes_within(pack.outline) if owners(code) < 2)
            weighed.append(weigh_codes(pack, codes, picture, self._shelf) if codes else pack)
        return weighed
