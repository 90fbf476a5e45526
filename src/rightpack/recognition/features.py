"""What is derived from a reference photo and its survey. All of it is a cache."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import cv2
import numpy as np
import safetensors.numpy

from rightpack.domain.catalogue import AreaRole, Kind, Survey
from rightpack.domain.picture import Array, Picture
from rightpack.imaging import geometry
from rightpack.recognition.inspecting.motifs import fold_motifs
from rightpack.recognition.locating.outline import own_pixels
from rightpack.recognition.reading import terms
from rightpack.recognition.shortlisting import keypoints
from rightpack.recognition.shortlisting.keypoints import Keypoints
from rightpack.recognition.shortlisting.layout import layout_of

FEATURES_VERSION = 4
MAX_FACE_SIDE_PX = 1280
MAX_KEYPOINTS = 600


@dataclass(frozen=True, slots=True)
class Features:
    face_jpeg: Array  # the pack, straightened, with a margin
    face_to_photo: Array
    keypoints: Keypoints  # in pixels of the photo
    indexed: Array  # which keypoints the index holds
    own: Array  # over the outline: 0 where it takes in some background
    kind: Kind
    layout: Array
    aspect: float  # long side over short side
    name_key: str  # the letters of the printed name
    numbers: str  # those in the identifying print, separated by spaces
    folds: Mapping[int, Picture]  # for a blister, by the position of the line among the survey's areas

    def face(self) -> Picture:
        return np.asarray(cv2.imdecode(self.face_jpeg, cv2.IMREAD_COLOR_RGB))


def features_key(photo_sha256: str, survey_sha256: str) -> str:
    return f"features-{FEATURES_VERSION}:{photo_sha256}:{survey_sha256}"


def describe_reference(picture: Picture, survey: Survey) -> bytes:
    outline = np.array(survey.outline, np.float32)
    long, short = sorted(geometry.sides(outline), reverse=True)
    margin = 0.05 * long
    face, face_to_photo = geometry.straighten(
        picture, geometry.grown(outline, margin, margin), min(1.0, MAX_FACE_SIDE_PX / (long + 2 * margin))
    )
    points = _keypoints(picture, survey)
    identifying = [area for area in survey.areas if area.role.identifying]
    name = next((area.text for area in identifying if area.role is AreaRole.NAME), "")
    quality = [cv2.IMWRITE_JPEG_QUALITY, 92, cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444]
    numbers = " ".join(sorted({number for area in identifying for number in terms.numbers(area.text)}))
    tensors = {
        "face": cv2.imencode(".jpg", face[..., ::-1], quality)[1],
        "face_to_photo": face_to_photo,
        "keypoints": np.column_stack([points.points, points.sizes, points.angles]).astype(np.float32),
        "codes": points.codes,
        "indexed": _distinct(points),
        "own": np.ones((1, 1), np.uint8) if survey.frame_px else own_pixels(picture, outline),
        "layout": layout_of(picture, geometry.clockwise(outline), survey.kind),
        "aspect": np.array([long / max(short, 1)]),
        "text": np.frombuffer(f"{survey.kind}\t{name_key(name)}\t{numbers}".encode(), np.uint8),
    }
    if survey.kind is Kind.BLISTER:
        tensors |= {f"fold {at}": patch for at, patch in fold_motifs(picture, survey).items()}
    return safetensors.numpy.save({key: np.ascontiguousarray(value) for key, value in tensors.items()})


def load_features(data: bytes) -> Features:
    tensors = safetensors.numpy.load(data)
    kind, key, numbers = tensors["text"].tobytes().decode().split("\t")
    table = tensors["keypoints"]
    return Features(
        face_jpeg=tensors["face"],
        face_to_photo=tensors["face_to_photo"],
        keypoints=Keypoints(np.ascontiguousarray(table[:, :2]), table[:, 2], table[:, 3], tensors["codes"]),
        indexed=tensors["indexed"],
        own=tensors["own"],
        kind=Kind(kind),
        layout=tensors["layout"],
        aspect=float(tensors["aspect"][0]),
        name_key=key,
        numbers=numbers,
        folds={int(name.split()[1]): patch for name, patch in tensors.items() if name.startswith("fold ")},
    )


def name_key(text: str) -> str:
    """The first word, so that a medicine's strengths, sizes and suffixed forms share a key."""
    # Japanese print has no space before a Latin suffix.
    words = [part for word in terms.words(text) for part in re.split(r"(?<=[\u3040-\u9fff])(?=[a-z])", word)]
    return next((word for word in words if len(word) > 2), "".join(words))


def _keypoints(picture: Picture, survey: Survey) -> Keypoints:
    """Only from the pack, and not from its lot and expiry: the background is never evidence."""
    outline = np.array(survey.outline, np.float32)
    width, height = geometry.sides(outline)
    view, to_photo = geometry.straighten(picture, outline, min(1.0, 300 / np.sqrt(width * height)))
    variable = [
        geometry.project(np.linalg.inv(to_photo), area.corners)
        for area in survey.areas
        if area.role is AreaRole.VARIABLE
    ]
    return keypoints.detect(geometry.grey(view), to_photo, MAX_KEYPOINTS, 1 - geometry.filled(variable, view.shape))


def _distinct(points: Keypoints) -> Array:
    """Leaves out repeats, which would crowd other products out of a keypoint's nearest neighbours."""
    if len(points) < 2:
        return np.ones(len(points), bool)
    nearest, positions = keypoints.distances(points.codes, points.codes, 6)
    return np.asarray(~((nearest < 28) & (positions < np.arange(len(points))[:, None])).any(axis=1))
