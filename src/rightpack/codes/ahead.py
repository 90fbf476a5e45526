"""Reads a picture's barcodes on another core, while its print is being inspected."""

from concurrent.futures import Executor, Future

from rightpack.codes.read import read_codes
from rightpack.domain.codes import Code
from rightpack.domain.picture import Array, Picture, Point
from rightpack.imaging import geometry


class PrintedCodes:
    def __init__(self, picture: Picture, executor: Executor) -> None:
        self._picture = picture
        self._executor = executor
        self._started: dict[tuple[Point, ...], Future[tuple[Code, ...]]] = {}

    def start_reading(self, outline: Array) -> None:
        quad = geometry.as_quad(outline)
        if quad not in self._started:
            self._started[quad] = self._executor.submit(read_codes, self._picture, quad)

    def within(self, outline: tuple[Point, ...]) -> tuple[Code, ...]:
        started = self._started.get(outline)
        return started.result() if started else read_codes(self._picture, outline)
