"""Catalogue lists and test sets on disk, as `enroll` and `evaluate` read them."""

import csv
import random
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from PIL import Image

from rightpack.domain.catalogue import Kind
from rightpack.domain.picture import Picture
from rightpack.simulator.designs import Design, Difference, look_alike
from rightpack.simulator.shots import Case, Spacing, pile, reference_photo, shoot


def save_photo(path: Path, picture: Picture) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(picture).save(path, quality=92)
    return path


def write_catalogue(folder: Path, designs: Sequence[Design]) -> Path:
    """Writes refs/ and catalog.csv, and returns the list. Only designs that carry a barcode are listed with a GTIN."""
    rows = []
    for number, design in enumerate(designs):
        image = f"refs/{number:04d}.jpg"
        save_photo(folder / image, reference_photo(design))
        gtin = design.gtin if design.symbol else ""
        rows.append((design.product_id, design.name, design.kind, image, gtin, design.units_per_pack))
    return _write_csv(folder / "catalog.csv", ("product_id", "name", "kind", "image", "gtin", "units_per_pack"), rows)


def write_test_set(folder: Path, designs: Sequence[Design], queries: int, seed: int = 0) -> Path:
    """Enrolled packs in every case, look-alikes that are not enrolled, and piles. Returns the folder."""
    write_catalogue(folder, designs)
    rows = []
    for number, (picture, present, case) in zip(range(queries), _queries(designs, seed), strict=False):
        image = f"queries/{number:04d}.jpg"
        save_photo(folder / image, picture)
        rows.append((image, "|".join(design.product_id for design in present), case))
    _write_csv(folder / "queries.csv", ("image", "product_id", "case"), rows)
    return folder


def _queries(designs: Sequence[Design], seed: int) -> Iterator[tuple[Picture, Sequence[Design], str]]:
    rng = random.Random(seed)
    by_id = {design.product_id: design for design in designs}
    while True:
        design, shot_seed, draw = rng.choice(designs), rng.randrange(1 << 30), rng.random()
        if draw < 0.25:
            twin = look_alike(design, rng.choice(_differences(design)))
            yield shoot(twin, seed=shot_seed), [twin] if twin.product_id in by_id else [], "lookalike"
        elif draw < 0.32:
            several = rng.choices(designs, k=rng.randint(2, 4))
            yield pile(several, rng.choice(list(Spacing)), shot_seed), several, "several"
        else:
            case = Case.CLEAN if draw < 0.55 else rng.choice([case for case in Case if case.applies_to(design)])
            # A barcode rightly stands in for a hidden strength.
            must_refer = case.hides_strength and not design.symbol
            label = "hidden" if must_refer else "coded" if case.hides_strength else case
            yield shoot(design, case, shot_seed), [design], label


def _differences(design: Design) -> list[Difference]:
    differences = [
        Difference.SUFFIX,
        Difference.COLOUR,
        Difference.SHADE,
        Difference.ROUTE,
        Difference.BADGE,
        Difference.SIGN,
    ]
    if design.strength:
        differences += [Difference.STRENGTH, Difference.DECIMAL, Difference.UNIT]
    if design.kind is not Kind.BLISTER:
        differences.append(Difference.COUNT)
    return differences


def _write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> Path:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return path
