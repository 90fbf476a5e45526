"""A small fixed rig, and a catalogue whose surveys come from the simulator instead of from reading."""

from dataclasses import replace
from functools import cache
from hashlib import sha256

from rightpack import simulator as sim
from rightpack.domain.catalogue import Area, Reference, Survey
from rightpack.imaging.read import encode_jpeg

CAMERA = sim.Camera(size_px=(800, 720), px_per_mm=5.5)


def shoot(design, angle_deg=0, seed=1, sheet=None):
    return sim.photograph([sim.Placed(sim.face_of(design, seed, sheet=sheet), (2, -1), angle_deg)], CAMERA, seed)


def as_quad(points):
    return tuple((float(x), float(y)) for x, y in points)


@cache
def surveyed_photo(design, angle_deg=3):
    placed = sim.Placed(sim.face_of(design), angle_deg=angle_deg)
    areas = []
    for line in placed.face.lines:
        left, top, right, bottom = line.box_mm
        corners = sim.project(placed, CAMERA, [(left, top), (right, top), (right, bottom), (left, bottom)])
        areas.append(Area(as_quad(corners), line.role, line.text))
    survey = Survey(1, design.kind, as_quad(sim.outline(placed, CAMERA)), tuple(areas))
    return encode_jpeg(sim.photograph([placed], CAMERA)), survey


class RigCatalogue:
    def __init__(self, designs):
        self.rows, self.photos, self.surveys = [], {}, {}
        self.photos_read = 0
        for design in designs:
            self.add(design)

    def add(self, design, angle_deg=3):
        number = len(self.rows) + 1
        photo, self.surveys[number] = surveyed_photo(design, angle_deg)
        digest = sha256(photo).hexdigest()
        self.photos[digest] = photo
        reference = Reference(number, design.product_id, design.name, design.kind, digest, "survey")
        self.rows.append(replace(reference, revision=self.revision() + 1))

    def identity(self):
        return "rig"

    def revision(self):
        return len(self.rows)

    def references(self, changed_after=0):
        return self.rows[changed_after:]

    def survey(self, reference_id):
        return self.surveys[reference_id]

    def photo(self, digest):
        self.photos_read += 1
        return self.photos[digest]
