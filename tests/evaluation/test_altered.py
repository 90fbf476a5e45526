import json

import cv2
import numpy as np
import pytest

from rightpack import simulator as sim
from rightpack.evaluation.reprinted import in_every_repeat
from rightpack.imaging import geometry


@pytest.mark.slow
def test_altered_photos_of_confirmed_packs_are_kept_and_none_is_confirmed(rightpack, tmp_path):
    designs = sim.invent(2, seed=3)
    sim.write_catalogue(tmp_path, designs)
    rows = ["image,product_id,case"]
    for number, (design, case) in enumerate(zip([*designs, designs[0]], ("clean", "clean", "hidden"), strict=True)):
        sim.save_photo(tmp_path / f"{number}.jpg", sim.shoot(design, sim.Case(case), seed=number))
        rows.append(f"{number}.jpg,{design.product_id},{case}")
    (tmp_path / "queries.csv").write_text("\n".join(rows))
    ran = rightpack("evaluate", tmp_path, "--alter", "--keep", tmp_path / "kept", "--json")
    figures = {row["case"]: (row["pictures"], row["wrong"]) for row in map(json.loads, ran.out.splitlines())}
    kinds = (
        "letters-moved",
        "print-erased",
        "point-added",
        "accent-added",
        "rule-added",
        "letter-dropped",
        "print-added",
    )
    assert figures == {"all": (18, 0)} | dict.fromkeys((*kinds, "number-pointed", "number-ruled"), (2, 0))
    assert len(list((tmp_path / "kept").iterdir())) == 18


def test_a_change_is_repeated_in_the_same_print_and_in_no_other():
    strip = np.full((300, 300, 3), 200, np.uint8)
    for row, text in zip(range(40, 300, 60), ["Dose 40 mg", "Keep it dry"] * 2 + ["Dose 40 mg"], strict=True):
        cv2.putText(strip, text, (30, row), cv2.FONT_HERSHEY_SIMPLEX, 0.8, (20, 20, 20), 2)
    frame, line = geometry.frame_of(strip), geometry.rectangle(170, 26, 28, 20)
    pointed = cv2.circle(strip.copy(), (112, 42), 2, (20, 20, 20), -1)
    changed = cv2.absdiff(in_every_repeat(strip, pointed, line, frame), strip).max(axis=2) > 60
    assert cv2.connectedComponentsWithStats(changed.view(np.uint8))[3][1:].round().tolist() == [
        [112, row] for row in (42, 162, 282)
    ]
    top = strip[:130]
    assert in_every_repeat(top, pointed[:130], line, geometry.frame_of(top)) is None


def test_keep_needs_alter(rightpack, tmp_path):
    ran = rightpack("evaluate", tmp_path, "--keep", tmp_path)
    assert (ran.status, "--keep needs --alter" in ran.err) == (2, True)
