"""Makes look-alikes from a set's own photos, so that a pharmacy can test on its stock that none is confirmed."""

import random
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from rightpack.domain.catalogue import Area, AreaRole, Catalogue, Kind
from rightpack.domain.picture import Array, Picture, Quad
from rightpack.domain.results import Pack
from rightpack.evaluation.answers import ask
from rightpack.evaluation.methods import OURS, build_method
from rightpack.evaluation.queries import Query
from rightpack.evaluation.reprinted import in_every_repeat
from rightpack.imaging import geometry, retouch
from rightpack.imaging.read import read_picture
from rightpack.recognition.text.lines import Line
from rightpack.recognition.text.reader import Reading
from rightpack.recognition.unprotected import unprotected_print

ADDED, ERASED, DROPPED = "print-added", "print-erased", "letter-dropped"
LINE_EDITS = {
    "letters-moved": retouch.with_letters_moved,
    ERASED: retouch.with_letters_erased,
    "point-added": retouch.with_point,
    "accent-added": retouch.with_accent,
    "rule-added": retouch.with_rule,
    DROPPED: retouch.with_letter_dropped,
}
NUMBER_EDITS = {"number-pointed": retouch.with_point, "number-ruled": retouch.with_rule}
TRIES = 40


def altered_queries(catalogue: Catalogue, cache_dir: Path, queries: Sequence[Query], folder: Path) -> Iterator[Query]:
    """One of each kind for each pack, saved in the folder. Any other packs in its photo stay as they are.

    Only packs that are confirmed as they are get altered: one that is referred anyway would test nothing.
    """
    recogniser = build_method(OURS, catalogue, cache_dir)
    references = {each.id: each for each in catalogue.references()}
    for number, query in enumerate(queries):
        packs = ask(recogniser, query).packs if query.confirmable else ()
        rng = random.Random(number)
        for at, pack in enumerate(packs):
            if pack.product_id not in query.confirmable or pack.by_code:
                continue
            reference, others = references[pack.reference_id or 0], list(query.confirmable)
            others.remove(reference.product_id)
            left_out = unprotected_print(catalogue, cache_dir, reference)
            survey = catalogue.survey(reference.id)
            areas = [area for area in survey.areas if area not in left_out]
            picture = read_picture(query.image)
            for case in (*LINE_EDITS, ADDED, *NUMBER_EDITS):
                for name, altered in _altered(picture, pack, survey.outline, areas, case, rng):
                    path = folder / f"{number + 1}-{query.image.stem}-{at + 1}-{name}.png"
                    Image.fromarray(altered).save(path, compress_level=1)
                    yield Query(path, tuple(others), name)


def _altered(
    picture: Picture, pack: Pack, face: Quad, areas: Sequence[Area], case: str, rng: random.Random
) -> Iterator[tuple[str, Picture]]:
    """The picture with one such change and, for a sheet, with that change in every repeat. Each has its case."""
    to_picture, outline = np.reshape(pack.reference_to_picture or np.eye(3), (3, 3)), np.array(pack.outline, np.float32)
    # A pack's outline may take in a side or its shadow, and print there is no look-alike's.
    bounds = outline, geometry.clockwise(geometry.project(to_picture, face))
    inner = geometry.common(
        [
            *(geometry.grown(each, *np.multiply(-0.05, geometry.sides(each))) for each in bounds),
            geometry.frame_of(picture),
        ]
    )
    legible = [area for area in areas if area.role is not AreaRole.VARIABLE and Reading.of(area).weight > 3]
    places = _numbers(legible) if case in NUMBER_EDITS else [area.corners for area in legible]
    boxes = [box for each in places if _lies_in(inner, box := geometry.project(to_picture, each))]
    for _ in range(TRIES if boxes else 0):
        box = rng.choice(boxes)
        line = geometry.straighten(picture, box)[0]
        if case == ADDED:
            word, spot = (
                line[:, : 3 * len(line)],
                geometry.project(geometry.onto(outline, 1, 1), [(rng.random(), rng.random())]),
            )
            box = geometry.project(
                geometry.onto(box, *geometry.sides_px(line)), geometry.rectangle(*geometry.sides_px(word))
            )
            box += spot - box.mean(axis=0)
            line = geometry.cut(picture, geometry.onto(box, *geometry.sides_px(word)), *geometry.sides_px(word))
            edited = (
                retouch.with_print_of(line, word) if _lies_in(inner, box) and line.std(axis=(0, 1)).max() < 8 else None
            )
        else:
            edited = (LINE_EDITS | NUMBER_EDITS)[case](line, rng)
        if edited is not None:
            altered = (_with_ground_put_back if case in (ERASED, DROPPED) else _put_back)(picture, box, line, edited)
            yield case, altered
            repeats = pack.kind is Kind.BLISTER and case not in (ADDED, DROPPED)  # those have no one place in a line
            if repeats and (reprinted := in_every_repeat(picture, altered, box, outline)) is not None:
                yield f"repeated-{case}", reprinted
            return


def _numbers(areas: Sequence[Area]) -> list[Quad]:
    """The corners of each number in a strength or count, as far as its line's text places it."""
    lines = [Line(np.array(area.corners, np.float32), Reading.of(area)) for area in areas if area.role.identifying]
    return [
        geometry.as_quad(line.part(*number.span()).corners)
        for line in lines
        for number in re.finditer(r"\d+", line.reading.text)
    ]


def _lies_in(polygon: Array, box: Array) -> bool:
    return geometry.shared_area(polygon, box) > 0.99 * geometry.area(box)


def _put_back(picture: Picture, box: Array, before: Picture, after: Picture) -> Picture:
    """Only the change is resampled, so that the rest of the line keeps its sharpness."""
    to_picture = geometry.onto(box, *geometry.sides_px(before))
    change = cv2.warpPerspective(after.astype(np.float32) - before, to_picture, geometry.sides_px(picture))
    return cv2.add(picture, change, dtype=cv2.CV_8U)


def _with_ground_put_back(picture: Picture, box: Array, before: Picture, after: Picture) -> Picture:
    """To take the resampled letters away would leave their outlines, which are still legible."""
    to_picture, size = geometry.onto(box, *geometry.sides_px(before)), geometry.sides_px(picture)
    cover = cv2.warpPerspective((after != before).any(axis=2).astype(np.float32), to_picture, size)
    ground = cv2.warpPerspective(after, to_picture, size, borderMode=cv2.BORDER_REPLICATE)
    return cv2.blendLinear(ground, picture, cover, 1 - cover)
