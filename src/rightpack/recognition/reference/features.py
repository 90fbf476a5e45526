"""What is derived from a reference photo and its survey. All of it is a cache."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
import safetensors.numpy

from rightpack.domain.catalogue import AreaRole, Kind, Survey
from rightpack.domain.picture import Array, Picture
from rightpack.imaging import geometry
from rightpack.recognition.describe import keypoints
from rightpack.recognition.describe.keypoints import Keypoints
from rightpack.recognition.describe.layout import Signature, layout_of
from rightpack.recognition.describe.strokes import strokes
from rightpack.recognition.locate.outline import fills_frame, whole_item
from rightpack.recognition.reference.edges import face_edges
from rightpack.recognition.reference.label import on_label, unrolled_photo
from rightpack.recognition.reference.repeats import repeat_steps
from rightpack.recognition.text import terms
from rightpack.recognition.text.reader import Reading

FEATURES_VERSION = 15
MAX_KEYPOINTS, MAX_CORNERS = 600, 200
# A face is compared at a scale that makes its small print this high, as far as these bounds allow.
SMALL_LINE_PX = 20
MIN_VIEW_AREA_PX, MAX_VIEW_AREA_PX, MAX_ENLARGEMENT = 110_000, 520_000, 1.5
VIEW_MARGIN_PX, VIEW_STRIDE_PX = 8, 8


@dataclass(frozen=True, slots=True)
class Features:
    view_jpeg: Array  # the face, straightened, with a margin
    half_view_jpeg: Array  # the same at half the scale, which is all that most candidates need
    view_to_photo: Array
    corners: Array  # N x 2 places in the half view that are easy to follow into a picture, the best first
    edges: Array  # the face's corners in the photo
    photo_frame: Array  # the photo's own corners
    repeat_steps: Array  # N x 2, in pixels of the view; a carton has only (0, 0)
    keypoints: Keypoints  # in pixels of the photo
    indexed: Array  # which keypoints the index holds
    kind: Kind
    layout: Signature
    aspect: float  # long side over short side
    name_key: str  # the letters of the printed name
    numbers: str  # those in the identifying print, separated by spaces

    def view(self) -> Picture:
        return np.asarray(cv2.imdecode(self.view_jpeg, cv2.IMREAD_COLOR_RGB))

    def half_view(self) -> Picture:
        return np.asarray(cv2.imdecode(self.half_view_jpeg, cv2.IMREAD_COLOR_RGB))


def features_key(photo_sha256: str, survey_sha256: str) -> str:
    return f"features-{FEATURES_VERSION}:{photo_sha256}:{survey_sha256}"


def describe_reference(picture: Picture, survey: Survey) -> bytes:
    if survey.container:
        picture, survey = unrolled_photo(picture, survey.container), on_label(survey)
    outline = np.array(survey.outline, np.float32)
    long, short = sorted(geometry.sides(outline), reverse=True)
    lines = [np.array(area.corners, np.float32) for area in survey.areas if Reading.of(area).weight > 2]
    edges = _edges(picture, survey, lines)
    view, view_to_photo = _view(picture, edges, lines)
    points = _keypoints(picture, survey)
    layout = layout_of(picture, geometry.clockwise(outline), survey.kind)
    identifying = [area for area in survey.areas if area.role.identifying]
    name = next((area.text for area in identifying if area.role is AreaRole.NAME), "")
    half_view = cv2.resize(view, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    numbers = " ".join(sorted({number for area in identifying for number in terms.numbers(area.text)}))
    on_foil, edges_in_view = survey.kind is Kind.BLISTER, geometry.project(np.linalg.inv(view_to_photo), edges)
    tensors = {
        "view": _as_jpeg(view),
        "half_view": _as_jpeg(half_view),
        "corners": _corners(half_view, edges_in_view / 2),
        "view_to_photo": view_to_photo,
        "edges": edges,
        "photo_frame": geometry.frame_of(picture),
        "repeat_steps": repeat_steps(view, edges_in_view) if on_foil else np.zeros((1, 2), np.float32),
        "keypoints": np.column_stack([points.points, points.sizes, points.angles]).astype(np.float32),
        "codes": points.codes,
        "indexed": _distinct(points),
        "layout": layout.cells,
        "tint": np.array([layout.tint.real, layout.tint.imag]),
        "aspect": np.array([long / max(short, 1)]),
        "text": np.frombuffer(f"{survey.kind}\t{name_key(name)}\t{numbers}".encode(), np.uint8),
    }
    return safetensors.numpy.save({key: np.ascontiguousarray(value) for key, value in tensors.items()})


def load_features(data: bytes) -> Features:
    tensors = safetensors.numpy.load(data)
    kind, key, numbers = tensors["text"].tobytes().decode().split("\t")
    table = tensors["keypoints"]
    return Features(
        view_jpeg=tensors["view"],
        half_view_jpeg=tensors["half_view"],
        corners=tensors["corners"],
        view_to_photo=tensors["view_to_photo"],
        edges=tensors["edges"],
        photo_frame=tensors["photo_frame"],
        repeat_steps=tensors["repeat_steps"],
        keypoints=Keypoints(np.ascontiguousarray(table[:, :2]), table[:, 2], table[:, 3], tensors["codes"]),
        indexed=tensors["indexed"],
        kind=Kind(kind),
        layout=Signature(tensors["layout"], complex(*tensors["tint"])),
        aspect=float(tensors["aspect"][0]),
        name_key=key,
        numbers=numbers,
    )


def _edges(picture: Picture, survey: Survey, lines: Sequence[Array]) -> Array:
    outline, frame = np.array(survey.outline, np.float32), geometry.frame_of(picture)
    on_foil = survey.kind is Kind.BLISTER
    if survey.kind is Kind.BOTTLE:
        return outline  # a panel has no edge of its own
    if (on_foil and survey.frame_px) or fills_frame(outline, frame):
        return outline  # a cut-out sheet has its own edge already, and artwork fills its file
    # Endless print runs over a sheet's edge, so only the middles of its lines are sure to lie on it.
    inner = [
        line.mean(axis=0)[None] if on_foil else geometry.grown(line, *[-0.2 * geometry.sides(line)[1]] * 2)
        for line in lines
    ]
    return face_edges(picture, outline if survey.frame_px else whole_item(picture, outline), inner)


def _view(picture: Picture, edges: Array, lines: Sequence[Array]) -> tuple[Picture, Array]:
    width, height = geometry.sides(edges)
    small_px = np.quantile([geometry.sides(line)[1] for line in lines], 0.1) if lines else SMALL_LINE_PX
    least, most = (math.sqrt(area_px / max(width * height, 1)) for area_px in (MIN_VIEW_AREA_PX, MAX_VIEW_AREA_PX))
    scale = min(max(SMALL_LINE_PX / small_px, least), most, MAX_ENLARGEMENT)
    width, height = (max(4, round(side * scale / VIEW_STRIDE_PX)) * VIEW_STRIDE_PX for side in (width, height))
    to_photo = geometry.onto(edges, width, height) @ geometry.shift(-VIEW_MARGIN_PX, -VIEW_MARGIN_PX)
    size = width + 2 * VIEW_MARGIN_PX, height + 2 * VIEW_MARGIN_PX
    return geometry.cut(picture, to_photo, *size, sharp=True), to_photo


def _as_jpeg(view: Picture) -> Array:
    quality = [cv2.IMWRITE_JPEG_QUALITY, 94, cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444]
    return cv2.imencode(".jpg", view[..., ::-1], quality)[1]


def _corners(half_view: Picture, edges: Array) -> Array:
    own = geometry.filled([geometry.grown(edges, -3, -3)], half_view.shape)
    found = cv2.goodFeaturesToTrack(strokes(half_view), MAX_CORNERS, 0.03, 8, mask=own)
    return np.zeros((0, 2), np.float32) if found is None else found.reshape(-1, 2)


def name_key(text: str) -> str:
    """The first word, so that a medicine's strengths, sizes and suffixed forms share a key."""
    # Japanese print has no space before a Latin suffix.
    words = [part for word in terms.words(text) for part in re.split(r"(?<=[\u3040-\u9fff])(?=[a-z])", word)]
    return next((word for word in words if len(word) > 2), "".join(words))


def _keypoints(picture: Picture, survey: Survey) -> Keypoints:
    """Only from the pack, and not from its lot, expiry and stock labels: the background is never evidence."""
    outline = np.array(survey.outline, np.float32)
    width, height = geometry.sides(outline)
    view, to_photo = geometry.straighten(picture, outline, min(1.0, 300 / np.sqrt(width * height)))
    stamps = (area.corners for area in survey.areas if area.role is AreaRole.VARIABLE)
    variable = [geometry.project(np.linalg.inv(to_photo), each) for each in (*stamps, *survey.stock_labels)]
    return keypoints.detect(geometry.grey(view), to_photo, MAX_KEYPOINTS, 1 - geometry.filled(variable, view.shape))


def _distinct(points: Keypoints) -> Array:
    """Leaves out repeats, which would crowd other products out of a keypoint's nearest neighbours."""
    if len(points) < 2:
        return np.ones(len(points), bool)
    nearest, positions = keypoints.distances(points.codes, points.codes, 6)
    return np.asarray(~((nearest < 28) & (positions < np.arange(len(points))[:, None])).any(axis=1))
