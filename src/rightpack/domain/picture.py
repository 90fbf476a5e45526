"""Pictures and places in them."""

from typing import Any, TypeAlias

from numpy.typing import NDArray

Picture: TypeAlias = NDArray[Any]
"""An upright picture: height x width x 3, RGB, uint8."""

Array: TypeAlias = NDArray[Any]
"""Any other array. OpenCV's stubs do not keep element types, so docstrings give them."""

Point: TypeAlias = tuple[float, float]
"""x, y in pixels."""

Quad: TypeAlias = tuple[Point, Point, Point, Point]
"""Top left, top right, bottom right and bottom left, as the print reads."""

Homography: TypeAlias = tuple[float, ...]
"""A 3x3 matrix, row by row."""
