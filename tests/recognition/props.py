"""Items with no print, and a surface that the simulator lacks."""

import cv2
import numpy as np

from rightpack import simulator as sim
from rightpack.simulator.face import to_px
from rightpack.simulator.scene import sprite


def pill_side(foil=(175, 178, 182)):
    pixels = np.full((*to_px((38, 92)), 4), (*foil, 255), np.uint8)
    for row, column in np.ndindex(2, 5):
        x, y = 12 + 17 * column, 10.5 + 17 * row
        cv2.circle(pixels, to_px((x + 0.7, y + 0.7)), *to_px([6.3]), (*(0.6 * each for each in foil), 255), -1)
        cv2.circle(pixels, to_px((x, y)), *to_px([5.5]), (238, 236, 230, 255), -1)
    return sim.DrawnFace(pixels, thickness_mm=5)


def amber_bottle():
    """Lying, with the blank back of its label up."""
    pixels = np.zeros((*to_px((36, 90)), 4), np.uint8)
    amber, white = (96, 44, 12, 255), (240, 240, 234, 255)
    cv2.ellipse(pixels, to_px((62, 18)), to_px((14, 18)), 0, 0, 360, amber, -1)
    for box, colour in (((0, 0, 62, 36), amber), ((8, 0, 54, 36), white), ((75, 6, 90, 30), white)):
        cv2.rectangle(pixels, to_px(box[:2]), to_px(box[2:]), colour, -1)
    roundness = 0.5 + 0.5 * np.sin(np.linspace(0, np.pi, len(pixels)))
    pixels[..., :3] = pixels[..., :3] * roundness[:, None, None]
    return sim.DrawnFace(pixels, thickness_mm=36)


def on_steel(placed):
    """A brushed table with a band of light across it, as the simulator's usual camera sees it."""
    camera, rng = sim.Camera(), np.random.default_rng(0)
    brushing = cv2.resize(rng.normal(0, 6, (480, 12)), camera.size_px)
    sheen = 60 * np.exp(-(((np.arange(camera.size_px[0]) - 700) / 160) ** 2))
    picture = cv2.cvtColor((135 + brushing + sheen).astype(np.uint8), cv2.COLOR_GRAY2RGB)
    for each in placed:
        sprite(each, camera).lay_on(picture)
    return picture
