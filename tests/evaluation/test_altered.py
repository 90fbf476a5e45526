import json

from rightpack import simulator as sim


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


def test_keep_needs_alter(rightpack, tmp_path):
    ran = rightpack("evaluate", tmp_path, "--keep", tmp_path)
    assert (ran.status, "--keep needs --alter" in ran.err) == (2, True)
