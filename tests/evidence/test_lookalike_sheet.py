import base64
import re
from dataclasses import replace
from itertools import combinations

import numpy as np

from rightpack import simulator as sim
from rightpack.domain.results import Outcome
from rightpack.imaging.read import decode_picture
from rightpack.recognition.lookalikes import LookalikeGroup, LookalikePair
from rightpack.station.catalogue.lookalike_sheet import confusables, sheet_html
from tests.evidence.scenes import CARTON, enrol, strength_finding

UNMOVED = tuple(np.eye(3).ravel())
STRENGTH = (strength_finding(Outcome.FAILED),)


def group_of(references, differences=STRENGTH):
    ids = tuple(reference.id for reference in references)
    return LookalikeGroup(ids, tuple(LookalikePair(*pair, UNMOVED, differences) for pair in combinations(ids, 2)))


def sheet(store, *groups):
    return "".join(sheet_html(store.catalogue, confusables(store.catalogue, groups)))


def pictures(html):
    return [decode_picture(base64.b64decode(text), "sheet") for text in re.findall(r'base64,([^"]+)', html)]


def test_each_picture_stands_under_its_own_product(store):
    red = replace(CARTON, product_id="B", brand="Redpack", ink=(196, 36, 48))
    html = sheet(store, group_of([enrol(store, CARTON), enrol(store, red)]))
    _, blue_figure, red_figure = html.split("<figure>")
    assert CARTON.name in blue_figure and red.name in red_figure
    assert [pictures(figure)[1].mean(axis=(0, 1)).argmax() for figure in (blue_figure, red_figure)] == [2, 0]


def test_a_group_shows_every_member_but_not_every_pair(store):
    designs = [replace(CARTON, product_id=f"P{dose}", strength=f"{dose} mg") for dose in (10, 20, 30, 40)]
    html = sheet(store, group_of([enrol(store, design) for design in designs]))
    assert html.count('class="pair"') == 3
    assert all(f"<figcaption>{design.name}" in html for design in designs)


def test_products_that_cannot_be_told_apart_come_first_with_a_warning(store):
    a, b, y, z = (enrol(store, replace(CARTON, product_id=name), name) for name in "ABYZ")
    html = sheet(store, group_of([a, b]), group_of([y, z], differences=()))
    assert html.index("Y and Z cannot be told apart") < html.index("Differ in: strength")


def test_names_stay_text_and_nothing_is_fetched(store):
    first = enrol(store, CARTON, "<script>alert(1)</script> アムロジン錠")
    html = sheet(store, group_of([first, enrol(store, sim.look_alike(CARTON))]))
    assert "&lt;script&gt;alert(1)&lt;/script&gt; アムロジン錠" in html and "<script" not in html
    assert set(re.findall(r'(?:src|href)="(\w+)', html)) == {"data"}


def test_a_catalogue_with_no_look_alikes_says_so(store):
    assert "No enrolled products look alike" in sheet(store)
