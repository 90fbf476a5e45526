"""What is derived from a reference photo and its survey. All of it is a cache."""

import io
from dataclasses import dataclass

import cv2
import numpy as np

from rightpack.domain.catalogue import AreaRole, Kind, Survey
from rightpack.domain.picture import Array, Picture
from rightpack.imaging import geometry
from rightpack.recognition import keypoints, terms
from rightpack.recognition.keypoints import Keypoints
from rightpack.recognition.outline import own_pixels

FEATURES_VERSION = 1
MAX_FACE_SIDE_PX = 1280
MAX_KEYPOINTS = 600
LAYOUT_SIZE = 2 * 32 * 16


@dataclass(frozen=True, slots=True)
class Features:
    face_jpeg: Array  # the pack, straightened, with a margin
    face_to_photo: Array
    keypoints: Keypoints  # in pixels of the photo
    indexed: Array  # which keypoints the index holds
    own: Array  # over the outline: 0 where it takes in some background
    layout: Array
    aspect: float  # long side over short side; 0 for a blister, whose layout differs from sheet to sheet
    name_key: str  # the letters of the printed name
    numbers: str  # those in the identifying print, separated by spaces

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
    file = io.BytesIO()
    np.savez(
        file,
        face=cv2.imencode(".jpg", face[..., ::-1], quality)[1],
        keypoints=np.column_stack([points.points, points.sizes, points.angles, _distinct(points)]).astype(np.float32),
        codes=points.codes,
        own=np.ones((1, 1), np.uint8) if survey.frame_px else own_pixels(picture, outline),
        layout=layout_of(picture, geometry.clockwise(outline)),
        shape=np.array([*face_to_photo.ravel(), long / max(short, 1) if survey.kind is Kind.CARTON else 0]),
        text=np.array(
            [name_key(name), " ".join(sorted({n for area in identifying for n in terms.numbers(area.text)}))]
        ),
    )
    return file.getvalue()


def load_features(data: bytes) -> Features:
    with np.load(io.BytesIO(data), allow_pickle=False) as file:
        table, shape, text = file["keypoints"], file["shape"], file["text"]
        points = Keypoints(np.ascontiguousarray(table[:, :2]), table[:, 2], table[:, 3], file["codes"])
        return Features(
            file["face"],
            shape[:9].reshape(3, 3),
            points,
            table[:, 4] > 0,
            file["own"],
            file["layout"],
            float(shape[9]),
            str(text[0]),
            str(text[1]),
        )


def name_key(text: str) -> str:
    """The first word, so that a medicine's strengths, sizes and suffixed forms share a key."""
    words = terms.words(text)
    return next((word for word in words if len(word) > 2), "".join(words))


def layout_of(picture: Picture, corners: Array) -> Array:
    """Where a straightened pack has upright and level strokes: a unit vector, as int8."""
    grey = geometry.grey(geometry.cut(picture, geometry.onto(corners, 196, 100), 196, 100))[2:-2, 2:-2].astype(
        np.float32
    )
    strokes = [
        cv2.resize(
            np.sqrt(np.maximum(np.abs(cv2.Sobel(grey, -1, dx, 1 - dx)) - 12, 0)), (32, 16), interpolation=cv2.INTER_AREA
        )
        for dx in (1, 0)
    ]
    cells = np.stack([cell - 0.6 * cv2.blur(cell, (7, 3)) for cell in strokes])
    cells -= cells.mean()
    return np.clip(np.round(cells * 512 / max(float(np.linalg.norm(cells)), 1e-6)), -127, 127).astype(np.int8)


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
