"""Time the start to the first verdict, and the adding of one product, on an enrolled store.

    python benchmarks/start_and_add.py STORE QUERY NEW_PHOTO NEW_NAME

QUERY shows an enrolled pack. NEW_PHOTO shows a product that is not enrolled, and NEW_NAME is its name.
The work is done on a copy of STORE, which must be a folder.
"""

import argparse
import shutil
import statistics
import subprocess
import sys
import time
import uuid
from pathlib import Path
from tempfile import TemporaryDirectory

from rightpack import Station

STARTS = 5
COMMAND = [sys.executable, "-c", "from rightpack.cli.app import main; main()"]


def seconds_to_first_verdict(store: Path, query: Path) -> float:
    """From launching `rightpack identify` to its first line of output."""
    start = time.perf_counter()
    with subprocess.Popen([*COMMAND, "identify", query, "--store", store, "--json"], stdout=subprocess.PIPE) as process:
        line = process.stdout.readline()
        seconds = time.perf_counter() - start
    if process.returncode:
        sys.exit(f"rightpack identify failed: {line.decode()}")
    return seconds


def time_one_more_product(store: Path, query: Path, photo: Path, name: str) -> None:
    with Station(store, create=False) as station:
        station.identify(query)
        product_id = f"added-{uuid.uuid4().hex[:8]}"
        start = time.perf_counter()
        station.enroll_photo(product_id, name, photo)
        packs = station.identify(photo).packs
        seconds = time.perf_counter() - start
    if not any(pack.product_id == product_id for pack in packs):
        sys.exit(f"The new product was not confirmed: {'; '.join(pack.reason for pack in packs) or 'no pack found'}")
    print(f"One more product, from its photo to its first confirmation on a running station: {seconds:.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for argument in ("store", "query", "new_photo"):
        parser.add_argument(argument, type=Path)
    parser.add_argument("new_name")
    given = parser.parse_args()
    for path in (given.store, given.query, given.new_photo):
        if not path.exists():
            parser.error(f"{path} does not exist")
    with TemporaryDirectory(prefix="rightpack-") as scratch:
        store = Path(shutil.copytree(given.store, Path(scratch) / "store"))
        seconds_to_first_verdict(store, given.query)  # warms the cache
        starts = [seconds_to_first_verdict(store, given.query) for _ in range(STARTS)]
        print(
            f"Start to first verdict: median {statistics.median(starts):.2f} s, slowest of {STARTS} {max(starts):.2f} s"
        )
        time_one_more_product(store, given.query, given.new_photo, given.new_name)


if __name__ == "__main__":
    main()
