"""Plane geometry. Points are N x 2 arrays of x, y; matrices are 3x3 and float64."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from rightpack.domain.picture import Array, Point, Quad

MOST_STEP_PX = 1.75  # of a picture, from one sample to the next


def project(matrix: Array, points: Array | Sequence[Point]) -> Array:
    return cv2.perspectiveTransform(np.asarray(points, np.float32).reshape(-1, 1, 2), matrix).reshape(-1, 2)


def as_quad(points: Array) -> Quad:
    a, b, c, d = ((round(float(x), 2), round(float(y), 2)) for x, y in points)
    return a, b, c, d


def rectangle(width: float, height: float, left: float = 0, top: float = 0) -> Array:
    right, bottom = left + width, top + height
    return np.array([[left, top], [right, top], [right, bottom], [left, bottom]], np.float32)


def shift(x: float, y: float) -> Array:
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1]], np.float64)


def zoom(x: float, y: float | None = None) -> Array:
    """Scales about pixel centres, as `cv2.resize` does."""
    y = x if y is None else y
    return np.array([[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2], [0, 0, 1]], np.float64)


def turn(radians: float) -> Array:
    cos, sin = math.cos(radians), math.sin(radians)
    return np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]], np.float64)


def sides(quad: Array | Quad) -> tuple[float, float]:
    """Mean width and height."""
    a, b, c, d = quad.tolist() if isinstance(quad, np.ndarray) else quad
    return (math.dist(a, b) + math.dist(d, c)) / 2, (math.dist(a, d) + math.dist(b, c)) / 2


def sides_px(picture: Array) -> tuple[int, int]:
    """A picture's width and height."""
    return picture.shape[1], picture.shape[0]


def heading(quad: Array | Quad) -> float:
    """The direction of the top side, in radians."""
    return math.atan2(quad[1][1] - quad[0][1], quad[1][0] - quad[0][0])


def read_the_same_way(first: Array | Quad, second: Array | Quad) -> bool:
    """Whether two lines of print point the same way, within about 25 degrees."""
    return math.cos(heading(first) - heading(second)) > 0.9


def clockwise(quad: Array) -> Array:
    """The same corners, clockwise as seen on a screen, starting with a long side."""
    if cv2.contourArea(quad.astype(np.float32), oriented=True) < 0:
        quad = quad[::-1]
    width, height = sides(quad)
    return np.ascontiguousarray(quad if width >= height else np.roll(quad, -1, axis=0), np.float32)


def facing(quad: Array, radians: float) -> Array:
    """The same corners, starting where the top side points most nearly that way."""
    return max((np.roll(quad, -turns, axis=0) for turns in range(4)), key=lambda q: math.cos(heading(q) - radians))


def onto(quad: Array | Quad, width: float, height: float) -> Array:
    """The matrix from an upright rectangle of that size to the quad."""
    return cv2.getPerspectiveTransform(rectangle(width, height), np.asarray(quad, np.float32))


def grown(quad: Array | Quad, along: float, across: float) -> Array:
    """The quad with a margin on each side: `along` its width and `across` it, in pixels."""
    width, height = sides(quad)
    return project(onto(quad, width, height), rectangle(width + 2 * along, height + 2 * across, -along, -across))


def bounds_along(points: Array, radians: float) -> Array:
    """The smallest rectangle around the points whose top side has that direction."""
    level = project(turn(-radians), points)
    (left, top), (right, bottom) = level.min(axis=0), level.max(axis=0)
    return project(turn(radians), rectangle(right - left, bottom - top, left, top))


def hull(points: Array) -> Array:
    """The convex polygon around the points, clockwise as seen on a screen."""
    return cv2.convexHull(points.astype(np.float32)).reshape(-1, 2)


def area(polygon: Array) -> float:
    return cv2.contourArea(polygon.astype(np.float32))


def shared_area(first: Array, second: Array) -> float:
    """Of two convex polygons."""
    return max(0.0, cv2.intersectConvexConvex(first.astype(np.float32), second.astype(np.float32))[0])


def common(polygons: Sequence[Array]) -> Array:
    """The part that convex polygons all share, or a single point if they share none."""
    shared: Array = polygons[0].astype(np.float32)
    for polygon in polygons[1:]:
        size, corners = cv2.intersectConvexConvex(shared, polygon.astype(np.float32))
        if size <= 0 or corners is None:
            return shared[:1]
        shared = corners.reshape(-1, 2)
    return shared


def inside(quad: Array, points: Array) -> Array:
    """Which points lie in a convex, clockwise polygon."""
    corners = quad.tolist()
    lines = np.array(
        [(y - v, u - x, x * v - y * u) for (x, y), (u, v) in zip(corners, corners[1:] + corners[:1], strict=True)]
    )
    return np.asarray((lines[:, :2] @ points.T + lines[:, 2:]).min(axis=0) >= 0)


def holds_middle(polygon: Array, box: Array | Quad) -> bool:
    """Whether the middle of the box lies in a convex, clockwise polygon."""
    return bool(inside(polygon, np.mean(box, axis=0)[None])[0])


def filled(polygons: Sequence[Array], shape: tuple[int, ...]) -> Array:
    """A uint8 mask that is 1 inside the convex polygons."""
    mask = np.zeros(shape[:2], np.uint8)
    for polygon in polygons:
        cv2.fillConvexPoly(mask, np.round(polygon).astype(np.int32), (1,))
    return mask


def cut(picture: Array, patch_to_picture: Array, width: int, height: int, sharp: bool = False) -> Array:
    """Samples a patch, softly where it shrinks, so that fine print keeps its place.

    `sharp` takes five times as long, and loses less of the finest strokes.
    """
    if area(project(patch_to_picture, rectangle(width, height))) > MOST_STEP_PX**2 * width * height:
        return softly_cut(picture, patch_to_picture, width, height)
    return _warped(picture, patch_to_picture, (width, height), cv2.INTER_CUBIC if sharp else cv2.INTER_LINEAR)


def softly_cut(picture: Array, patch_to_picture: Array, width: int, height: int) -> Array:
    """Samples a patch of twice the size and halves it, which averages away what is finer than a pixel."""
    source, to_source = coarse_enough(picture, patch_to_picture @ zoom(0.5), 2 * width, 2 * height)
    large = _warped(source, to_source, (2 * width, 2 * height), cv2.INTER_LINEAR)
    return cv2.resize(large, (width, height), interpolation=cv2.INTER_AREA)


def _warped(picture: Array, to_picture: Array, size: tuple[int, int], interpolation: int) -> Array:
    flags = interpolation | cv2.WARP_INVERSE_MAP
    return cv2.warpPerspective(picture, to_picture, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)


def coarse_enough(picture: Array, patch_to_picture: Array, width: int, height: int) -> tuple[Array, Array]:
    """The picture or a reduced part of it, in which a patch's fine print does not alias, and the matrix onto that."""
    corners = project(patch_to_picture, rectangle(width, height))
    step_px = math.sqrt(area(corners) / (width * height))
    if not step_px > MOST_STEP_PX:
        return picture, patch_to_picture
    factor = 2 ** math.ceil(math.log2(min(step_px / MOST_STEP_PX, 16)))
    left, top = np.clip(corners.min(axis=0) - 2 * factor, 0, sides_px(picture)).astype(int).tolist()
    right, bottom = np.clip(corners.max(axis=0) + 3 * factor, 0, sides_px(picture)).astype(int).tolist()
    if min(right - left, bottom - top) < factor:
        return picture, patch_to_picture
    part = picture[top : bottom - (bottom - top) % factor, left : right - (right - left) % factor]
    for _ in range(factor.bit_length() - 1):  # halving is far quicker than any other ratio
        part = cv2.resize(part, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return part, zoom(1 / factor) @ shift(-left, -top) @ patch_to_picture


def shifted(plane: Array, step: Array, shape: tuple[int, ...] | None = None) -> Array:
    """Moved by x and y, to the nearest pixel, onto zeros of that shape."""
    x, y = (round(float(each)) for each in step)
    moved = np.zeros(shape or plane.shape, plane.dtype)
    part = plane[max(0, -y) : max(0, moved.shape[0] - y), max(0, -x) : max(0, moved.shape[1] - x)]
    moved[max(0, y) :, max(0, x) :][: part.shape[0], : part.shape[1]] = part
    return moved


def summed_over(planes: Array, steps: Array) -> Array:
    """The sum of its copies, each moved by one of N x 2 steps, to the nearest pixel."""
    total, (rows, columns) = np.zeros_like(planes), planes.shape[:2]
    for x, y in np.round(steps).astype(int).tolist():
        if abs(x) < columns and abs(y) < rows:
            there = np.s_[max(0, y) : rows + min(0, y), max(0, x) : columns + min(0, x)]
            total[there] += planes[max(0, -y) : rows + min(0, -y), max(0, -x) : columns + min(0, -x)]
    return total


def straighten(picture: Array, quad: Array | Quad, scale: float = 1.0) -> tuple[Array, Array]:
    """The quad's content as an upright picture, and the matrix from that to the original."""
    width, height = (max(2, round(side * scale)) for side in sides(quad))
    matrix = onto(quad, width, height)
    return cut(picture, matrix, width, height), matrix


def shrink(picture: Array, long_side_px: float) -> tuple[Array, Array]:
    """The picture no larger than that, and the matrix from it to the original."""
    height, width = picture.shape[:2]
    scale = long_side_px / max(height, width)
    if scale >= 1:
        return picture, np.eye(3)
    size = max(1, round(width * scale)), max(1, round(height * scale))
    # Halving and then interpolating is several times quicker than averaging by a fractional factor.
    while picture.shape[1] >= 2 * size[0] and picture.shape[0] >= 2 * size[1]:
        picture = cv2.resize(picture, (picture.shape[1] // 2, picture.shape[0] // 2), interpolation=cv2.INTER_LINEAR)
    return cv2.resize(picture, size, interpolation=cv2.INTER_LINEAR), zoom(width / size[0], height / size[1])


def frame_of(picture: Array) -> Array:
    return rectangle(max(1, picture.shape[1] - 1), max(1, picture.shape[0] - 1))


def grey(picture: Array) -> Array:
    return cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)


def strongest_channel(picture: Array) -> Array:
    """As `max(axis=2)`, and twenty times quicker."""
    red, green, blue = cv2.split(picture)
    return cv2.max(cv2.max(red, green), blue)
