"""Checks that the colours agree, under any lamp."""

import cv2
import numpy as np

from rightpack.domain.picture import Array, Picture
from rightpack.domain.results import Finding, Outcome
from rightpack.imaging import geometry, ranks
from rightpack.recognition import limits
from rightpack.recognition.inspecting.align import Views
from rightpack.recognition.inspecting.sighting import Sighting

SIDE_PX = 90
MIN_PATCH_SHARE = 0.005
VIVID = 0.3  # chroma from which a hue is reliable
MUTED = 0.16  # from here on, a hue can at least be told from its opposite
DULL = 0.1
MAX_TINT = 0.72  # a lamp weakens a channel by no more; beyond it the paper itself is coloured
_CREASE_STEPS_PX = [(0, 0), (0, -3), (0, 3), (-3, 0), (3, 0)]  # a narrow band moves by its own width
_HUE_AXES = np.exp(2j * np.pi * np.arange(3) / 3).astype(np.complex64)
_HUE_NAMES = (
    "red",
    "orange",
    "yellow",
    "green",
    "green",
    "green",
    "turquoise",
    "blue",
    "blue",
    "violet",
    "pink",
    "pink",
)


def check_face_colours(pair: Views, own: Array, crumpled: bool = False) -> Finding:
    known, to_view = geometry.shrink(pair.known, SIDE_PX)
    seen = geometry.shrink(pair.seen, SIDE_PX)[0]
    usable = cv2.erode(geometry.shrink(pair.in_picture, SIDE_PX)[0], np.ones((3, 3), np.uint8), borderValue=(0,)) > 0
    usable &= cv2.resize(own, known.shape[1::-1], interpolation=cv2.INTER_NEAREST) > 0
    if usable.sum() < 20:
        return Finding("colour", Outcome.NOT_VISIBLE, "too little of the pack is in view to check its colours")
    ours, theirs = _balanced(known, seen, usable)
    if _is_grey(seen) and np.mean(np.abs(ours[usable]) > VIVID / 2) > 0.005:
        return Finding("colour", Outcome.NOT_VISIBLE, "the picture is grey, so the colours cannot be checked")
    if _is_grey(known) and np.mean(np.abs(theirs[usable]) > VIVID) > 0.005:
        return Finding("colour", Outcome.NOT_VISIBLE, "the enrolled photo is grey, so the colours cannot be checked")
    usable &= (geometry.strongest_channel(known) > 45) & (geometry.strongest_channel(seen) > 35)
    burnt = geometry.strongest_channel(~seen) < 10
    steps_px = _CREASE_STEPS_PX if crumpled else [(0, 0)]
    for patch in _patches(ours, usable & (np.abs(ours) > VIVID)):
        if not _agrees(patch, ours, theirs, burnt, steps_px) and not _is_excused(patch, ours, theirs):
            return _differs(ours, theirs, patch, pair.to_photo @ to_view, hidden=burnt[patch].mean() > 0.7)
    for patch in _recoloured(ours, theirs, usable & ~burnt):
        if not _agrees(patch, ours, theirs, burnt, steps_px) and not _is_stuck_over(patch, ours, theirs):
            return _differs(ours, theirs, patch, pair.to_photo @ to_view, hidden=False)
    added = usable & (np.abs(theirs) > VIVID) & (cv2.dilate(np.abs(ours), np.ones((3, 3), np.uint8)) < DULL)
    if added.mean() > limits.ADDED_COLOUR_SHARE:
        return _differs(ours, theirs, added, pair.to_photo @ to_view, hidden=False)
    return Finding("colour", Outcome.PASSED, "the colours agree")


def _agrees(patch: Array, ours: Array, theirs: Array, burnt: Array, steps_px: list[tuple[int, int]]) -> bool:
    """Whether enough of the patch has its hue, when the picture is moved by one of the steps."""
    judged = patch & ~burnt
    needed = limits.AGREEING_SHARE * max(judged.sum(), 0.3 * patch.sum())
    known = ours[judged]
    for step in steps_px:
        seen = (np.roll(theirs, step, axis=(0, 1)) if any(step) else theirs)[judged]
        same = (_turn_deg(known, seen) < limits.HUE_DEGREES) & (np.abs(seen) > 0.25 * np.abs(known))
        if np.count_nonzero(same) >= needed:
            return True
    return False


def _recoloured(ours: Array, theirs: Array, usable: Array) -> list[Array]:
    """Stripes and muted panels, too weak to be required, that are plainly there in a far other hue."""
    coloured = usable & (np.abs(ours) > MUTED)
    turned = coloured & (np.abs(theirs) > MUTED) & (_turn_deg(ours, theirs) > 2 * limits.HUE_DEGREES)
    if turned.mean() < 0.5 * MIN_PATCH_SHARE:
        return []
    return [patch for patch in _patches(ours, coloured) if turned[patch].mean() > 0.6]


def _turn_deg(ours: Array, theirs: Array) -> Array:
    return np.asarray(np.abs(np.angle(theirs * ours.conj(), deg=True)))


def check_ink_colour(sighting: Sighting) -> Finding:
    """Thin strokes are too small to be patches of colour, so their ink is compared with the ground it stands on."""
    pattern = sighting.pattern
    ours, theirs = (
        _ink_chroma(patch, pattern.ink[pattern.core], pattern.core)
        for patch in (pattern.patch, sighting.comparison.patch)
    )
    weaker, stronger = sorted((abs(ours), abs(theirs)))
    turn = abs(np.angle(theirs * np.conj(ours), deg=True))
    other_hue = weaker > 0.07 and turn > 1.4 * limits.HUE_DEGREES and abs(ours - theirs) > 0.14
    if other_hue or (stronger > 0.26 and weaker < 0.15 * stronger):
        if _is_grey(sighting.comparison.patch):
            return Finding("colour", Outcome.NOT_VISIBLE, "the picture is grey, so the colours cannot be checked")
        return Finding(
            "colour", Outcome.FAILED, f"the {sighting.area.role} is printed in another colour", sighting.area.corners
        )
    return Finding("colour", Outcome.PASSED, "the colours agree")


def check_foil_colour(sighting: Sighting) -> Finding:
    """Gold against silver. With no white to balance by, only a strong difference counts."""
    core = sighting.pattern.core
    ink = sighting.pattern.ink[core][::2, ::2]
    ground = ink * (ink**3).sum() <= 0  # strokes are the rarer and stronger side
    ours, theirs = (
        complex(_chroma(ranks.median_colour(patch[core][::2, ::2][ground])))
        for patch in (sighting.pattern.patch, sighting.comparison.patch)
    )
    weaker, stronger = sorted((abs(ours), abs(theirs)))
    turned = weaker > VIVID / 2 and abs(np.angle(theirs * np.conj(ours), deg=True)) > limits.HUE_DEGREES
    if abs(ours - theirs) > 0.22 and (turned or weaker < 0.3 * stronger):
        detail = f"the foil looks {_named(theirs)}, enrolled is {_named(ours)}"
        return Finding("colour", Outcome.FAILED, detail, sighting.area.corners)
    return Finding("colour", Outcome.PASSED, "the colours agree")


def _chroma(colours: Array) -> Array:
    """Hue as the angle and saturation as the length of a complex number, from float32 colours."""
    brightest = np.maximum(np.maximum(colours[..., 0], colours[..., 1]), colours[..., 2])
    plane = colours.reshape(-1, 3) @ _HUE_AXES.view(np.float32).reshape(3, 2)
    return np.asarray(plane.view(np.complex64).reshape(brightest.shape) * (1 / (brightest + 12)))


def _is_grey(picture: Picture) -> bool:
    return bool((picture[..., 0] == picture[..., 1]).all() and (picture[..., 1] == picture[..., 2]).all())


def _balanced(known: Picture, seen: Picture, usable: Array) -> tuple[Array, Array]:
    """Both pictures' chroma, after making the reference's palest print or paper equally white in both."""
    paleness = np.minimum(~geometry.strongest_channel(~known), 250) * usable
    white = usable & (paleness >= ranks.quantile(paleness[usable], 0.8))
    balanced = []
    for colours in (known, seen):
        lamp = ranks.median_colour(colours[white]) + 1
        tint = np.maximum(lamp / lamp.max(), MAX_TINT)
        balanced.append(_chroma(cv2.transform(colours.astype(np.float32), np.diag(1 / tint))))
    return balanced[0], balanced[1]


def _patches(chroma: Array, coloured: Array) -> list[Array]:
    """The reference's connected patches of one hue."""
    sectors = np.round(np.angle(chroma) / (np.pi / 3)).astype(int) % 6
    least_px = MIN_PATCH_SHARE * chroma.size
    patches = []
    for sector in np.flatnonzero(np.bincount(sectors[coloured]) > least_px):
        _, labels, stats, _ = cv2.connectedComponentsWithStats((coloured & (sectors == sector)).astype(np.uint8))
        patches += [labels == label for label in np.flatnonzero(stats[1:, cv2.CC_STAT_AREA] > least_px) + 1]
    return patches


def _is_excused(patch: Array, ours: Array, theirs: Array) -> bool:
    """A small patch may be under a sticker, which goes on around it; a tiny one may just be washed out."""
    return _is_stuck_over(patch, ours, theirs) or bool(patch.mean() < 0.012 and abs(theirs[patch].mean()) < VIVID)


def _is_stuck_over(patch: Array, ours: Array, theirs: Array) -> bool:
    if patch.mean() > limits.COVERED_PATCH_SHARE:
        return False
    seen = theirs[patch].mean()
    near, far = (cv2.dilate(patch.astype(np.uint8), np.ones((side, side), np.uint8)) for side in (3, 7))
    around = far > near
    return bool(np.mean((np.abs(theirs[around] - seen) < DULL) & (np.abs(ours[around] - seen) > 1.5 * DULL)) > 0.5)


def _differs(ours: Array, theirs: Array, patch: Array, to_photo: Array, hidden: bool) -> Finding:
    left, top, width, height = cv2.boundingRect(patch.astype(np.uint8))
    area = geometry.as_quad(geometry.project(to_photo, geometry.rectangle(width, height, left, top)))
    known, seen = _named(ours[patch].mean()), _named(theirs[patch].mean())
    if hidden:
        return Finding("colour", Outcome.NOT_VISIBLE, f"glare covers the {known} part of the pack", area)
    detail = (
        f"colour is {seen}, enrolled is {known}"
        if seen != known
        else f"colour is another shade of {known} than enrolled"
    )
    return Finding("colour", Outcome.FAILED, detail, area)


def _named(chroma: complex) -> str:
    return "white or grey" if abs(chroma) < DULL else _HUE_NAMES[round(np.angle(chroma, deg=True) / 30) % 12]


def _ink_chroma(patch: Picture, ink: Array, core: tuple[slice, slice]) -> complex:
    """The tint of the step from ground to ink. Blur and the lamp's colour cancel out."""
    colours = patch.astype(np.float32)
    strokes = (colours - cv2.blur(colours, (11, 11)))[core].reshape(-1, 3)
    palest = np.array(cv2.mean(colours[core], (ink > 0).astype(np.uint8))[:3]) + 12
    step = ink.ravel() @ strokes / np.maximum(palest, MAX_TINT * palest.max())
    return complex(step @ _HUE_AXES / max(float(np.abs(step).max()), 1e-6))
