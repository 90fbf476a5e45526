"""How many pixels small print needs, on the simulator's cartons, whose pack count is set in 4.6 mm type.

python benchmarks/resolution.py
"""

import random
from tempfile import TemporaryDirectory

from rightpack import Station, Verdict
from rightpack import simulator as sim

PRODUCTS = 15
COUNT_TYPE_MM = 4.6
BLUR_PX = 0.8
DIFFERENCES = sim.Difference.STRENGTH, sim.Difference.COUNT


def measure(px_per_mm: float) -> str:
    camera = sim.Camera((round(200 * px_per_mm), round(160 * px_per_mm)), px_per_mm, blur_px=BLUR_PX)
    rng = random.Random(0)
    designs = sim.invent(PRODUCTS, seed=7)
    with TemporaryDirectory() as folder, Station(folder) as station:

        def is_confirmed(design: sim.Design) -> bool:
            picture = sim.photograph([sim.Placed(sim.face_of(design), angle_deg=rng.uniform(0, 360))], camera)
            return any(pack.verdict is Verdict.CONFIRMED for pack in station.identify(picture).packs)

        references = [
            station.enroll_photo(design.product_id, design.name, sim.reference_photo(design, camera=camera))
            for design in designs
        ]
        usable = sum(reference.problem is None for reference in references)
        confirmed = sum(map(is_confirmed, designs))
        wrong = sum(is_confirmed(sim.look_alike(design, each)) for design in designs for each in DIFFERENCES)
    return f"| {px_per_mm:g} | {px_per_mm * COUNT_TYPE_MM:.0f} | {usable} | {confirmed} | {wrong} |"


if __name__ == "__main__":
    print(f"| px/mm | Type size, px | Usable references of {PRODUCTS} | Confirmed | Look-alikes confirmed |")
    print("|---|---|---|---|---|")
    for scale in (1, 1.5, 2, 2.5, 3, 4):
        print(measure(scale), flush=True)
