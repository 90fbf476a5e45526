"""Rounds PP-OCR's reader to 8 bits: python -m training.reader [IMAGE...]

docs/contributing/reader.md is its model card.
"""

import argparse
import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path

import onnx

from rightpack import simulator
from rightpack.domain.catalogue import Kind
from rightpack.domain.picture import Array, Picture
from rightpack.imaging import geometry
from rightpack.imaging.read import find_images, read_picture
from rightpack.recognition.model import Model
from rightpack.recognition.text import reader
from training.reader.rounding import rounded

DESIGNS, LINES_OF_EACH, LONG_SIDE_PX = 8, 6, 960
CASES = simulator.Case.CLEAN, simulator.Case.BLURRED, simulator.Case.BATCH, simulator.Case.CREASED


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("images", nargs="*", type=Path, help="photos on which to hold it against the published reader")
    images = find_images(parser.parse_args().images)
    designs = [design for kind in (Kind.CARTON, Kind.BLISTER) for design in simulator.invent(DESIGNS, 0, kind)]
    shots = (simulator.shoot(*each, seed) for seed, each in enumerate(itertools.product(designs, CASES)))
    onnx.save(rounded(reader.published_model("rec"), list(_lines_in(shots))), reader.WEIGHTS)
    if images:
        _compare(_lines_in(map(read_picture, images)))


def _lines_in(pictures: Iterable[Picture]) -> Iterator[Array]:
    """As the reader takes them. Some are upside down, as in use."""
    for picture in pictures:
        for box in reader.find_lines(picture, LONG_SIDE_PX)[:LINES_OF_EACH]:
            yield reader.as_input(geometry.straighten(picture, box, reader.LINE_HEIGHT_PX / geometry.sides(box)[1])[0])


def _compare(lines: Iterable[Array]) -> None:
    models = Model(reader.published_model("rec")), Model(reader.WEIGHTS)
    pairs = [[reader.spelt(model.run(x=line)[0]) for model in models] for line in lines]
    sure = [[each.least_certainty > reader.SURE for each in pair] for pair in pairs]
    other = sum(
        any(flags) and a.text.replace(" ", "") != b.text.replace(" ", "")
        for (a, b), flags in zip(pairs, sure, strict=True)
    )
    published, ours = map(sum, zip(*sure, strict=True))
    print(f"Of {len(pairs)} lines, the published reader is sure of {published}, and the rounded one of {ours}.")
    print(f"They spell {other} of those differently.")


if __name__ == "__main__":
    main()
