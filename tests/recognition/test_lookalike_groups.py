import json
from dataclasses import replace

import pytest

from rightpack import simulator as sim
from tests.recognition.stock import CREAM, SHEET, STRONGER, TABLETS, WEAKER, enrol


def listed(rightpack, tmp_path):
    ran = rightpack("lookalikes", "--store", tmp_path / "copy", "--html", tmp_path / "sheet.html", "--json")
    assert ran.status == 0, ran.err
    groups = map(json.loads, ran.out.splitlines())
    return {frozenset(product["product_id"] for product in group["products"]): group for group in groups}


def pair(first, second):
    return frozenset((first.product_id, second.product_id))


def test_only_confusable_products_are_grouped(rightpack, own_copy, tmp_path):
    enrol(own_copy, TABLETS, sim.shoot(TABLETS, angle_deg=5))
    groups = listed(rightpack, tmp_path)
    assert set(groups) == {pair(WEAKER, STRONGER)}
    assert groups[pair(WEAKER, STRONGER)]["differ_in"] == ["strength"]
    assert (tmp_path / "sheet.html").read_text("utf-8").count("data:image/jpeg") == 4


@pytest.mark.slow
def test_twins_suffixes_and_blisters_are_found(rightpack, own_copy, tmp_path):
    twin, other_sheet = replace(CREAM, product_id="TWIN"), sim.look_alike(SHEET)
    slow_release = sim.look_alike(TABLETS, sim.Difference.SUFFIX)
    for design in (twin, other_sheet, slow_release):
        enrol(own_copy, design, sim.shoot(design, angle_deg=5))
    own_copy.retire(STRONGER.product_id)
    inseparable = {products: bool(group["inseparable"]) for products, group in listed(rightpack, tmp_path).items()}
    assert inseparable == {pair(CREAM, twin): True, pair(SHEET, other_sheet): False, pair(TABLETS, slow_release): False}
