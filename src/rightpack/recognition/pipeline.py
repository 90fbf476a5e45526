"""From pictures to a verdict for each pack in them: locate, match, compare, decide."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from rightpack.codes.read import read_codes
from rightpack.domain.catalogue import Calibration, Catalogue, LearntView
from rightpack.domain.codes import Code
from rightpack.domain.errors import InputError
from rightpack.domain.picture import Picture
from rightpack.domain.results import Pack, Recognition, Verdict
from rightpack.imaging import geometry
from rightpack.recognition.compare import networks
from rightpack.recognition.compare.code_print import CodePrint
from rightpack.recognition.compare.reference_views import align_view, further_views, learnt_view_key
from rightpack.recognition.locate import items
from rightpack.recognition.locate.fixtures import EmptyRig
from rightpack.recognition.locate.inventory import Inventory
from rightpack.recognition.lookalikes import LookalikeGroup, find_lookalikes
from rightpack.recognition.match.scene import MAX_PACKS, Search
from rightpack.recognition.match.shortlist.shelf import Shelf
from rightpack.recognition.pack_view import PackView
from rightpack.recognition.reporting import pack_of
from rightpack.recognition.settings import CANDIDATES, VIEWS
from rightpack.recognition.stopwatch import Stopwatch
from rightpack.recognition.text import reader
from rightpack.recognition.threads import Errand, on_all_cores, serial_matrices
from rightpack.recognition.verdict.barcodes import weigh_codes
from rightpack.recognition.verdict.overlaps import each_proven_once
from rightpack.recognition.viewing import Viewing, lying_within
from rightpack.recognition.weighing import Weighing

_NO_SUCH_CODE = "no enrolled product has this code"


class PrintRecogniser:
    """Confirms a pack only when its whole face is accounted for. Thread-safe."""

    def __init__(
        self,
        catalogue: Catalogue,
        cache_dir: Path,
        calibration: Calibration | None = None,
        empty_rig: EmptyRig | None = None,
    ) -> None:
        self.shelf = Shelf(catalogue, cache_dir)
        self.calibration = calibration
        self._empty_rig = empty_rig

    def recognise(self, picture: Picture) -> Recognition:
        """A verdict for each item in one picture."""
        stopwatch = Stopwatch()
        with serial_matrices(), self.shelf.up_to_date():
            views = self.locate(picture, stopwatch)
            with stopwatch.stage("compare"):
                packs = on_all_cores(self.judge, [[each] for each in views])
            with stopwatch.stage("codes"):
                packs = each_proven_once(packs) or self._code_alone(picture)
        return Recognition(tuple(packs), dict(stopwatch.stage_ms))

    def recognise_views(self, pictures: Iterable[Picture]) -> Recognition:
        """One verdict from several pictures of one pack. It comes first, and any other items in view follow it."""
        viewing = self.viewing()
        recognitions = [viewing.add(picture) for picture in pictures]
        if not recognitions:
            raise InputError("there is no picture of the pack")
        stage_ms = sum((Counter(each.stage_ms) for each in recognitions), Counter[str]())
        return Recognition(recognitions[-1].packs, dict(stage_ms))

    def viewing(self) -> Viewing:
        """For a pack whose pictures come one by one."""
        return Viewing(self)

    def items_in(self, picture: Picture) -> list[PackView]:
        """Located and not yet compared, for a caller that knows which `Viewing` each belongs to."""
        with serial_matrices(), self.shelf.up_to_date():
            return self.locate(picture, Stopwatch())

    def with_code(self, pack: Pack | None, code: Code, picture: Picture | None = None) -> Pack:
        """Attaches a scanner's code to a pack or, with no pack, judges the code alone."""
        pack = pack or Pack(Verdict.UNKNOWN, None, code.problem or _NO_SUCH_CODE, (), ())
        with self.shelf.up_to_date():
            return self._with_codes(pack, [*pack.codes, code], picture)

    def why_not_learnable(self, picture: Picture, pack: Pack, reference_id: int, resolved: bool) -> str | None:
        """None if the pack in that picture may become a view of the reference.

        It is judged against the enrolled photos alone, so that learnt views cannot drift by small steps. One that a
        pharmacist has `resolved` may be unclear, and any other must be confirmed by its print with nothing excused.
        """
        with serial_matrices(), self.shelf.up_to_date():
            reference = self.shelf.references.get(reference_id)
            if reference is None or not reference.active or reference.problem or not reference.photo_sha256:
                return "the reference confirms nothing"
            face = self.shelf.face(reference_id)
            if not resolved and len(further_views(face, self.shelf)) >= VIEWS.most_of_reference:
                return "the reference has as many views as are asked"
            views = lying_within(self.locate(picture, Stopwatch()), pack.outline)
            fit = views[0].fit_of(face) if len(views) == 1 and views[0].sighted.fits else None
            if fit is None or fit.likeness < CANDIDATES.same_artwork:
                return "the pack does not show this face"
            trial = Weighing(self.shelf, self.calibration, learnt=False).trial(face, views)
        if trial.differs:
            return f"it differs from the enrolled photo: {trial.findings[0].detail}"
        if any(each.evidence.excused for _, each in trial.compared) and not resolved:
            return "it has a sticker, a mark or batch print that the enrolled photo lacks"
        return None if trial.passed or resolved else f"it is not proven: {trial.findings[0].detail}"

    def aligned_view(self, picture: Picture, view: LearntView, reference_id: int) -> tuple[str, bytes] | None:
        """The key and data to cache, so that no verdict waits for a view to be aligned. None if it has no vote."""
        with serial_matrices(), self.shelf.up_to_date():
            face = self.shelf.face(reference_id) if reference_id in self.shelf.references else None
            data = face and align_view(face, view, picture)
        return (learnt_view_key(face, view), data) if face and data else None

    def lookalikes(self) -> list[LookalikeGroup]:
        with self.shelf.up_to_date():
            return find_lookalikes(self.shelf)

    def refresh(self) -> None:
        """Catches up with the catalogue and saves the index, so that the next start is quick."""
        with self.shelf.up_to_date():
            self.shelf.save()

    def warm_up(self) -> None:
        """Loads now what the first doubtful pack would wait for."""
        models = Errand(_load_models)
        self.refresh()
        _ = models.result

    def locate(self, picture: Picture, stopwatch: Stopwatch) -> list[PackView]:
        """Every item in the picture, with the references that it resembles. A spare core reads its codes meanwhile."""
        with stopwatch.stage("locate"):
            inventory = Inventory(picture)
        codes_in = cache(lambda outline: Errand(partial(read_codes, picture, outline)))
        if inventory.is_bare:  # the outlines are final, and the finder leaves the spare core free
            for cutout in inventory.cutouts[:MAX_PACKS]:
                codes_in(geometry.as_quad(cutout.corners))
        sighted = Search(picture, self.shelf, stopwatch).run(inventory)
        if empty_rig := self._empty_rig:
            sighted = [each for each in sighted if each.fits or not empty_rig.shows_the_same(picture, each.outline)]
        outlines = [geometry.clockwise(each.outline) for each in sighted]
        return [PackView(picture, each, codes_in(geometry.as_quad(each.outline)), outlines) for each in sighted]

    def judge(self, views: Sequence[PackView], side_codes: Sequence[Code] = ()) -> Pack:
        """The verdict on one pack, by its print and then by its codes."""
        pack = pack_of(views, Weighing(self.shelf, self.calibration))
        reported = next(each for each in views if each.position == pack.view)
        read = [*(code for each in views for code in each.codes), *side_codes]
        codes = {code.text: replace(code, centre=None) for code in read}
        codes |= {code.text: code for code in reported.codes}
        return self._with_codes(pack, list(codes.values()), reported.picture) if codes else pack

    def _with_codes(self, pack: Pack, codes: Sequence[Code], picture: Picture | None) -> Pack:
        return weigh_codes(pack, codes, self.shelf, CodePrint(picture, self.shelf).examine)

    def _code_alone(self, picture: Picture) -> list[Pack]:
        """A close-up of a code shows no outline."""
        frame = geometry.as_quad(geometry.frame_of(picture))
        codes = read_codes(picture, frame)
        return (
            [self._with_codes(Pack(Verdict.UNKNOWN, None, _NO_SUCH_CODE, (), frame), codes, picture)] if codes else []
        )


def _load_models() -> None:
    networks.load_models()
    items.load_model()
    reader.load_models()
