"""Seeded pictures and films of invented packs, for the demo and the tests."""

from rightpack.simulator.blemishes import with_cover, with_glare, with_price_sticker, with_stock_label
from rightpack.simulator.blister import Sheet
from rightpack.simulator.bottle import Pose, label_face, on_bottle
from rightpack.simulator.carton import Batch, gs1_text
from rightpack.simulator.designs import Design, Difference, Sign, Symbol, Typeface, as_cream, invent, look_alike
from rightpack.simulator.face import DrawnFace
from rightpack.simulator.films import FILM_CAMERA, FILM_FPS, belt_film, hand, hand_photo, plate_film, write_film
from rightpack.simulator.scene import Camera, Placed, line_corners, outline, photograph, project
from rightpack.simulator.sets import save_photo, write_catalogue, write_test_set
from rightpack.simulator.shots import Case, Spacing, artwork, face_of, pile, reference_photo, shoot
from rightpack.simulator.surfaces import Surface

__all__ = [
    "FILM_CAMERA",
    "FILM_FPS",
    "Batch",
    "Camera",
    "Case",
    "Design",
    "Difference",
    "DrawnFace",
    "Placed",
    "Pose",
    "Sheet",
    "Sign",
    "Spacing",
    "Surface",
    "Symbol",
    "Typeface",
    "artwork",
    "as_cream",
    "belt_film",
    "face_of",
    "gs1_text",
    "hand",
    "hand_photo",
    "invent",
    "label_face",
    "line_corners",
    "look_alike",
    "on_bottle",
    "outline",
    "photograph",
    "pile",
    "plate_film",
    "project",
    "reference_photo",
    "save_photo",
    "shoot",
    "with_cover",
    "with_glare",
    "with_price_sticker",
    "with_stock_label",
    "write_catalogue",
    "write_film",
    "write_test_set",
]
