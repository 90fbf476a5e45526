import cv2
import numpy as np

from rightpack.imaging import geometry
from rightpack.recognition.describe.strokes import moved
from rightpack.recognition.reference.repeats import repeat_steps


def crumpled(page):
    moves = np.random.default_rng(1).normal(0, 4, (7, 5, 2)).astype(np.float32)
    return moved(page, cv2.resize(moves, page.shape[1::-1], interpolation=cv2.INTER_CUBIC))


def paragraph(seed):
    rng, page = np.random.default_rng(seed), np.full((400, 560, 3), 200, np.uint8)
    for baseline in range(28, 400, 31):
        text = "".join(rng.choice(list("abcdefghkmnprstuvwxyz 0123456789"), 44))
        cv2.putText(page, text, (8, baseline), cv2.FONT_HERSHEY_SIMPLEX, 0.8, (20, 20, 20), 2)
    return page


def test_the_repeat_of_crumpled_print_is_found_once():
    view = crumpled(np.vstack([paragraph(0)] * 2))
    steps = repeat_steps(view, geometry.frame_of(view))
    np.testing.assert_allclose(np.abs(steps), [(0, 0), (0, 400), (0, 400)], atol=14)


def test_lines_of_other_words_are_no_repeat():
    view = crumpled(np.vstack([paragraph(0), paragraph(1)]))
    assert len(repeat_steps(view, geometry.frame_of(view))) == 1


def test_print_that_is_out_of_step_with_its_pockets_keeps_its_own_repeat():
    view = np.vstack([paragraph(0)[:93]] * 8)
    for y in range(70, len(view), 186):
        for x in (140, 420):
            for radius in (40, 52, 64):
                cv2.circle(view, (x, y), radius, (90, 90, 90), 3)
    steps = repeat_steps(view, geometry.frame_of(view))
    np.testing.assert_allclose(np.abs(steps[:5]), [(0, 0), (0, 93), (0, 93), (0, 186), (0, 186)], atol=3)
