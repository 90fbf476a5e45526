"""Packs whose true place is known from the simulator, so that drawing is tested without recognition."""

import cv2
import numpy as np

from rightpack import simulator as sim
from rightpack.domain.catalogue import Area, AreaRole, Survey
from rightpack.domain.results import Candidate, Finding, Outcome, Pack, Verdict
from rightpack.imaging.clean import clean_photo
from rightpack.imaging.geometry import as_quad
from rightpack.imaging.read import encode_jpeg
from rightpack.store.catalogue.drafts import PackSize, ProductDraft, SurveyedPhoto
from tests.catalogues import AGREES, add_photo

CAMERA = sim.Camera()
CARTON = sim.Design("A", "Velmoquen", "20 mg", artwork=1)


def enrolled_place(design):
    return sim.Placed(sim.face_of(design), angle_deg=30)


def line_corners(design, role):
    return sim.line_corners(enrolled_place(design), CAMERA, role)


def mapping(first, second):
    return tuple(cv2.getPerspectiveTransform(sim.outline(first, CAMERA), sim.outline(second, CAMERA)).ravel())


def enrol(store, design, name=None):
    placed = enrolled_place(design)
    areas = (Area(line_corners(design, AreaRole.NAME), AreaRole.NAME, design.brand),)
    survey = Survey(1, design.kind, as_quad(sim.outline(placed, CAMERA)), areas, judgement=AGREES)
    photo = clean_photo(encode_jpeg(sim.photograph([placed])), "reference")
    product = ProductDraft(design.product_id, name or design.name)
    return add_photo(store, product, SurveyedPhoto(photo, survey), PackSize(), design.kind)


def strength_finding(outcome, detail="strength reads 40 mg, enrolled is 20 mg"):
    return Finding("strength", outcome, detail, line_corners(CARTON, AreaRole.STRENGTH))


def seen(reference, design, outcome, angle_deg=200, centre_mm=(10, 5)):
    """A picture of the design, and the pack that a perfect recogniser would report against CARTON."""
    placed = sim.Placed(sim.face_of(design), centre_mm, angle_deg, tilt_deg=15)
    name = Finding("name", Outcome.PASSED, "name matches", line_corners(CARTON, AreaRole.NAME))
    strength, passed = strength_finding(outcome), outcome is Outcome.PASSED
    pack = Pack(
        Verdict.CONFIRMED if passed else Verdict.REVIEW,
        reference.product_id if passed else None,
        "all print matches" if passed else strength.detail,
        (Candidate(reference.product_id, 0.9, reference.id),),
        as_quad(sim.outline(placed, CAMERA)),
        findings=(name, strength),
        reference_to_picture=mapping(enrolled_place(CARTON), placed),
    )
    return sim.photograph([placed]), pack


def pixels_of(picture, colour):
    return int(np.all(picture == colour, axis=-1).sum())
