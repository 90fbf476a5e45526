"""Looks for print that the pack has and its reference lacks."""

import cv2
import numpy as np
from rapidfuzz import fuzz

from rightpack.domain.catalogue import AreaRole
from rightpack.domain.picture import Array, Picture
from rightpack.domain.results import Finding, Outcome
from rightpack.imaging import geometry
from rightpack.recognition import limits
from rightpack.recognition.inspecting.align import Views
from rightpack.recognition.inspecting.face import Face
from rightpack.recognition.reading import reader, terms
from rightpack.recognition.reading.reader import Reading


def check_added_print(face: Face, picture: Picture, to_picture: Array, pair: Views) -> Finding | None:
    boxes = _added_ink(face, pair)
    batch_rows: list[Array] = []
    for box in boxes[: limits.MAX_EXTRA_READINGS]:
        reading = _read_any_way(picture, geometry.project(to_picture @ pair.to_photo, box))
        if terms.varies_by_batch(reading.text):
            height = min(geometry.sides(box))
            batch_rows.append(geometry.grown(box, 3 * height, 0.8 * height))
        elif _is_new_print(reading, face) and (
            terms.has_dose(reading.text)
            or not terms.numbers(reading.text)
            or not any(geometry.shared_area(row, box) for row in batch_rows)
        ):
            area = geometry.as_quad(geometry.project(pair.to_photo, box))
            return Finding("print", Outcome.FAILED, f'the pack has added print: "{reading.text.strip()}"', area)
        elif finding := _changed_number(face, picture, to_picture, pair, box):
            return finding
    if len(boxes) > limits.MAX_EXTRA_READINGS:
        return Finding("print", Outcome.NOT_VISIBLE, "the pack has many marks that its reference lacks")
    return None


def _changed_number(face: Face, picture: Picture, to_picture: Array, pair: Views, box: Array) -> Finding | None:
    """New strokes within lettering that the survey took for a drawing, such as a large and ornate strength."""
    place = geometry.project(pair.to_photo, box)
    if any(
        geometry.shared_area(np.array(area.corners), place) > 0.5 * geometry.area(place) for area in face.survey.areas
    ):
        return None
    strokes = cv2.morphologyEx((_edges(pair.known) > 30).astype(np.uint8), cv2.MORPH_CLOSE, np.ones((3, 13), np.uint8))
    _, labels, stats, _ = cv2.connectedComponentsWithStats(strokes)
    touched = np.bincount(labels[geometry.filled([box], labels.shape) > 0], minlength=2)[1:]
    if not touched.any():
        return None
    left, top, width, height, _ = stats[touched.argmax() + 1].tolist()
    if height > 0.6 * labels.shape[0] or width > 6 * height:
        return None
    line = geometry.project(
        pair.to_photo, geometry.grown(geometry.rectangle(width, height, left, top), *[0.15 * height] * 2)
    )
    seen = reader.read_line(picture, geometry.project(to_picture, line))
    known = (
        reader.read_line(face.picture, geometry.project(face.from_photo, line)) if terms.numbers(seen.text) else seen
    )
    if seen.certainty < reader.SURE or terms.numbers(seen.text) == terms.numbers(known.text):
        return None
    return Finding(
        "print",
        Outcome.FAILED,
        f"print reads {seen.text}, enrolled is {known.text or 'different'}",
        geometry.as_quad(line),
    )


def _is_new_print(reading: Reading, face: Face) -> bool:
    length = sum(char.isalnum() or char == "%" for char in reading.text)
    if length < 2 or reading.certainty < (0.95 if reading.text.strip().isdigit() else 0.88):
        return False
    # Print that the reference has elsewhere, such as the name on a side of the carton, says nothing new.
    known = " ".join(area.text for area in face.survey.areas)
    words, stated = terms.words(known), terms.quantities(known)
    # The 20 of "20 tablets" does not explain an added "20" or "20 mg".
    return any(
        not any(each.equals(other) and (each.counts_units or not other.counts_units) for other in stated)
        for each in terms.quantities(reading.text)
    ) or any(
        not any(fuzz.ratio(word, other) >= 80 or (len(word) > 2 and word in other) for other in words)
        for word in terms.words(reading.text)
    )


def _read_any_way(picture: Picture, box: Array) -> Reading:
    width, height = geometry.sides(box)
    turns = (0, 2) if width > 0.6 * height else (1, 3)
    best = reader.read_line(picture, np.roll(box, turns[0], axis=0))
    if best.certainty < 0.95 and best.text.strip():
        best = max(best, reader.read_line(picture, np.roll(box, turns[1], axis=0)), key=lambda each: each.weight)
    return best


def _edges(view: Picture) -> Array:
    steps = cv2.morphologyEx(cv2.GaussianBlur(view, (3, 3), 0.7), cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    return geometry.strongest_channel(steps)


def _opened(mask: Array, height: int, width: int) -> Array:
    return cv2.morphologyEx(mask, cv2.MORPH_OPEN, np.ones((height, width), np.uint8))


def _added_ink(face: Face, pair: Views) -> list[Array]:
    """Boxes around glyph-like marks where the reference is blank, largest first."""
    known, seen = _edges(pair.known), _edges(pair.seen)
    strong = (known > 30).view(np.uint8)
    ours, theirs = (cv2.mean(each, strong)[0] for each in (known, seen))
    gain = min(max(theirs / ours, 0.4), 2) if ours else 1.0
    near = cv2.dilate(known, np.ones((5, 5), np.uint8))
    fresh: Array = (seen > cv2.addWeighted(near, 1.8 * gain, near, 0, 22 * min(gain, 1.2))).astype(np.uint8)
    fresh[cv2.erode(pair.in_picture, np.ones((7, 7), np.uint8), borderValue=(0,)) == 0] = 0
    if cv2.countNonZero(fresh) < 30:
        return []
    # Long straight edges are a sticker's, a shadow's or the pack's own, and would swallow the print near them.
    rules = _opened(fresh, 1, 23) | _opened(fresh, 23, 1)
    fresh[(rules > 0) & (cv2.dilate(_opened(fresh, 6, 6), np.ones((5, 5), np.uint8)) == 0)] = 0
    _, _, stats, _ = cv2.connectedComponentsWithStats(
        cv2.morphologyEx(fresh, cv2.MORPH_CLOSE, np.ones((1, 9), np.uint8))
    )
    to_view = np.linalg.inv(pair.to_photo)
    variable = [geometry.project(to_view, area.corners) for area in face.survey.areas if area.role is AreaRole.VARIABLE]
    boxes = []
    for left, top, width, height, count in sorted(stats[1:].tolist(), key=lambda row: -row[4]):
        if min(width, height) < 6 or count < max(55, 0.3 * width * height):
            continue
        box = geometry.grown(geometry.rectangle(width, height, left, top), *[0.2 * min(width, height)] * 2)
        if not any(geometry.shared_area(other, box) > 0.5 * geometry.area(box) for other in variable):
            boxes.append(box)
    return boxes
