"""Measures the sets of figures.toml, and writes the tables of docs/figures.md: python -m scripts.figures [SHARED]

SHARED holds the photos under `data/`, and the renderers under `tools/`. Without it, only the simulator's sets are
measured. Sets and stores are kept in the work folder, and so are results, until recognition's code or weights change.
"""

import argparse
import csv
import json
import re
import shlex
import subprocess
import sys
import tomllib
import zlib
from concurrent.futures import ProcessPoolExecutor
from dataclasses import astuple
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from rightpack import Fact, InputError, Kind, Station, simulator
from rightpack.evaluation.altered import altered_queries
from rightpack.evaluation.answers import ask
from rightpack.evaluation.figures import Figures, tally
from rightpack.evaluation.queries import read_queries
from rightpack.recognition.fingerprint import rules_fingerprint
from rightpack.recognition.threads import use_one_thread

PLAN = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
PAGE = Path(__file__).parents[1] / "docs" / "figures.md"
WORKERS = 2
SIMULATED_PRODUCTS, SIMULATED_QUERIES, SIMULATED_SEED = 100, 300, 77


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path, nargs="?")
    parser.add_argument("--work", type=Path, default=Path("figures-work"))
    parser.add_argument("--table", action="append", choices=PLAN["tables"], help="only this one")
    options = parser.parse_args()
    bench = Bench((options.shared or Path()).resolve(), options.work.resolve())
    possible = [name for name, table in PLAN["tables"].items() if options.shared or table.get("needs_no_photos")]
    for name in options.table or possible:
        table = PLAN["tables"][name]
        heads, cells_of = LAYOUTS[table["layout"]]
        rows = [heads, ["---"] * len(heads), *([row["label"], *cells_of(bench, row)] for row in table["rows"])]
        text = "".join(f"| {' | '.join(row)} |\n" for row in rows)
        print(text, flush=True)
        page = PAGE.read_text(encoding="utf-8")
        between_marks = re.compile(rf"(?<=<!-- {name} -->\n).*?(?=<!-- end -->)", re.DOTALL)
        PAGE.write_text(between_marks.sub(lambda _, text=text: text, page, count=1), encoding="utf-8")


class Bench:
    def __init__(self, shared: Path, work: Path) -> None:
        self.shared, self.work = shared, work

    def run(self, command: str, **places: Path) -> str:
        names = {"data": self.shared / "data", "tools": self.shared / "tools", **places}
        words = [word.format(**names) for word in shlex.split(command)]
        return subprocess.run([sys.executable, *words], check=True, capture_output=True, text=True).stdout

    def folder(self, name: str) -> Path:
        plan, made = PLAN["sets"].get(name, {}), self.work / "sets" / name
        if "simulate" in plan and not (made / "queries.csv").exists():
            designs = simulator.invent(SIMULATED_PRODUCTS, SIMULATED_SEED, Kind(plan["simulate"]))
            simulator.write_test_set(made, designs, SIMULATED_QUERIES, SIMULATED_SEED)
        if "make" not in plan and "simulate" not in plan:
            return self.folder(plan["alter"]) if "alter" in plan else self.shared / "data" / name
        if not (made / "queries.csv").exists():
            self.run(plan["make"], out=made)
        return made

    def store(self, name: str) -> Path:
        """With every photo approved."""
        plan = PLAN["sets"].get(name, {})
        name = plan.get("catalogue") or plan.get("alter") or name
        if not (done := (store := self.work / "stores" / name) / "enrolled").exists():
            with Station(store) as station:
                station.enroll(self.folder(name) / "catalog.csv")
                for each in (each for each in station.store.catalogue.references() if each.awaits_approval):
                    approve = partial(
                        station.approve, each.product_id, "seen", reference_id=each.id, overrule=each.contradicting_text
                    )
                    try:
                        approve()
                    except InputError:  # it asks what the face shows
                        approve(shows=list(Fact))
            done.touch()
        return store

    def results(self, name: str, timed: bool = False) -> list[dict]:
        """One for each query. Timed ones are asked one after the other, on all cores."""
        saved = self.work / "results" / rules_fingerprint() / f"{name}{'-timed' * timed}.json"
        if not saved.exists():
            answer = partial(answered, name, self.folder(name), self.store(name), self.work / "altered" / name)
            parts = 1 if timed else WORKERS
            with ProcessPoolExecutor(parts, get_context("spawn")) as pool:
                results = [each for part in pool.map(answer, range(parts), [parts] * parts) for each in part]
            saved.parent.mkdir(parents=True, exist_ok=True)
            saved.write_text(json.dumps(results), encoding="utf-8")
        return json.loads(saved.read_text(encoding="utf-8"))

    def figures(self, row: dict, held_out: bool = False) -> Figures:
        chosen = [
            each["figures"]
            for name in row["sets"]
            for each in self.results(name)
            if re.fullmatch(row.get("cases", ".*"), each["case"]) and (each["held_out"] or not held_out)
        ]
        return Figures(*map(sum, zip(*chosen, strict=True)))


def answered(name: str, folder: Path, store: Path, scratch: Path, part: int, parts: int) -> list[dict]:
    if parts > 1:
        use_one_thread()
    plan = PLAN["sets"].get(name, {})
    queries = [each for each in read_queries(folder) if re.fullmatch(plan.get("cases", ".*"), each.case)][part::parts]
    with Station(store) as station:
        if "alter" in plan:
            scratch.mkdir(parents=True, exist_ok=True)
            queries = altered_queries(station.store.catalogue, station.store.cache_dir, queries, scratch)
        station.recogniser.warm_up()
        return [
            {
                "image": str(answer.query.image),
                "case": answer.query.case,
                "held_out": any(zlib.crc32(each.encode()) % 2 for each in answer.query.product_ids),
                "figures": astuple(tally([answer])),
                "reasons": [pack.reason for pack in answer.packs],
                "counts": [(pack.product_id, pack.units, pack.units_seen or 0) for pack in answer.packs],
                "ms": answer.elapsed_ms,
            }
            for answer in map(partial(ask, station.recogniser), queries)
        ]


def share(count: int, total: int) -> str:
    return f"{count / total:.1%}" if total else ""


def right_packs(bench: Bench, row: dict) -> list[str]:
    every, held_out = bench.figures(row), bench.figures(row, held_out=True) if row.get("split") else Figures()
    halves = f"{share(held_out.confirmed, held_out.packs)} of {held_out.packs}" if held_out.packs else ""
    return [
        str(every.packs),
        str(every.wrong),
        share(every.confirmed, every.packs),
        halves,
        share(every.differs, every.pictures),
    ]


def look_alikes(bench: Bench, row: dict) -> list[str]:
    every = bench.figures(row)
    return [str(every.pictures), str(every.wrong), f"{every.wrong_bound:.1%}", share(every.differs, every.pictures)]


def simulated(bench: Bench, row: dict) -> list[str]:
    every, sound, alike = (bench.figures(row | {"cases": each}) for each in (".*", row["cases"], "lookalike"))
    return [
        str(every.pictures),
        str(alike.pictures),
        str(every.wrong),
        f"{share(sound.confirmed, sound.packs)} of {sound.packs}",
    ]


def approvals(bench: Bench, row: dict) -> list[str]:
    with Station(bench.store(row["set"])) as station:
        references = station.store.catalogue.references()
    return [str(len(references)), str(sum(bool(each.approved_by or each.problem) for each in references))]


def tablets(bench: Bench, row: dict) -> list[str]:
    pictures = wrong = counted = estimated = 0
    for name in row["sets"]:
        with (bench.folder(name) / "queries.csv").open(encoding="utf-8") as file:
            truths = {Path(each["image"]).name: each for each in csv.DictReader(file)}
        for result in (each for each in bench.results(name) if re.fullmatch(row["cases"], each["case"])):
            truth, counts = truths[Path(result["image"]).name], result["counts"]
            is_taken = bool(counts) and all(product and units for product, units, _ in counts)
            is_right = is_taken and sum(each[1] for each in counts if each[0] == truth["product_id"]) == int(
                truth["units"]
            )
            pictures, wrong, counted = pictures + 1, wrong + (is_taken and not is_right), counted + is_right
            estimated += is_right or sum(each[2] for each in counts) == int(truth["units"])
    return [str(pictures), str(wrong), share(counted, pictures), share(estimated, pictures)]


def speed(bench: Bench, row: dict) -> list[str]:
    results = bench.results(row["set"], timed=True)
    peer = bench.run(row["peer"], set=bench.folder(row["set"])) if "peer" in row else ""
    peer_ms = "".join(re.findall(r"median (\d+) ms", peer))
    median_ms, slow_ms = np.percentile([each["ms"] for each in results], [50, 99])
    every = Figures(*map(sum, zip(*(each["figures"] for each in results), strict=True)))
    ratio = f"{float(peer_ms) / median_ms:.1f}" if peer_ms else ""
    return [
        str(every.pictures),
        str(every.wrong),
        share(every.confirmed, every.packs),
        f"{median_ms:.0f}",
        f"{slow_ms:.0f}",
        peer_ms,
        ratio,
    ]


LAYOUTS = {
    "right packs": (["Set", "Packs", "Wrong", "Confirmed", "Of the held-out products", "Said to differ"], right_packs),
    "look-alikes": (["Look-alikes", "Queries", "Confirmed", "95% bound", "Said to differ"], look_alikes),
    "simulated": (["Set", "Pictures", "Look-alikes among them", "Wrong", "Right packs confirmed"], simulated),
    "approvals": (["References", "Photos", "Need approval or a better photo"], approvals),
    "tablets": (["Pictures of", "Pictures", "Wrong", "Counted with no question", "The estimate is right"], tablets),
    "speed": (
        ["Set", "Pictures", "Wrong", "Confirmed", "Median ms", "99th percentile", "Peer's median", "Times as fast"],
        speed,
    ),
}

if __name__ == "__main__":
    main()
