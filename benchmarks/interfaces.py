"""Time the same simulated cartons through each interface, with further views, and ten at once.

python benchmarks/interfaces.py
"""

import json
import socket
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.error import URLError
from urllib.request import urlopen

from PIL import Image

from rightpack import Station, simulator

PRODUCTS, ON_A_TRAY = 60, 10
COMMAND = [sys.executable, "-c", "from rightpack.cli.app import main; main()"]


def report(what: str, work: Callable, jobs: Iterable) -> None:
    spent_ms = []
    for job in jobs:
        start = time.perf_counter()
        work(job)
        spent_ms.append(1000 * (time.perf_counter() - start))
    print(f"{what}: {statistics.median(spent_ms):.0f} ms")


def saved(path: Path, picture) -> Path:
    Image.fromarray(picture).save(path, quality=90)
    return path


def time_http(store: Path, photos: list[Path], product_ids: list[str]) -> None:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    api, order = f"http://127.0.0.1:{port}/api", "order_id,product_id,quantity\n"
    order += "".join(f"1,{each},1\n" for each in product_ids)
    with subprocess.Popen(
        [*COMMAND, "serve", "--store", store, "--port", str(port)], stdout=subprocess.DEVNULL
    ) as server:
        try:
            while server.poll() is None:
                try:
                    urlopen(f"{api}/orders", order.encode()).read()
                    break
                except URLError as error:
                    if not isinstance(error.reason, ConnectionRefusedError):
                        raise
                    time.sleep(0.2)
            send = lambda path: urlopen(f"{api}/scans/photo?order_id=1", path.read_bytes()).read()  # noqa: E731
            report("HTTP, with the scan recorded", send, photos)
        finally:
            server.terminate()


def main() -> None:
    designs = simulator.invent(PRODUCTS, seed=5)
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        first, second = (
            [
                saved(folder / f"{seed}-{at}.jpg", simulator.shoot(each, seed=seed + at))
                for at, each in enumerate(designs)
            ]
            for seed in (100, 200)
        )
        tens = [designs[at : at + ON_A_TRAY] for at in range(0, PRODUCTS, ON_A_TRAY)]
        trays = [saved(folder / f"tray-{at}.jpg", simulator.pile(each, seed=at)) for at, each in enumerate(tens)]
        with Station(folder / "store") as station:
            catalogue, start = simulator.write_catalogue(folder, designs), time.perf_counter()
            station.enroll(catalogue)
            print(f"Enrolment: {PRODUCTS / (time.perf_counter() - start):.1f} products a second")
            station.recogniser.warm_up()
            report("Python", station.identify, first)
            report("Python, two views", station.identify_views, zip(first, second, strict=True))
            report("Python, ten packs", station.identify, trays)
        lines = subprocess.check_output([*COMMAND, "identify", *first, "--store", folder / "store", "--json"])
        print(
            f"Command line: {statistics.median(json.loads(each)['elapsed_ms'] for each in lines.splitlines()):.0f} ms"
        )
        time_http(folder / "store", first, [each.product_id for each in designs])
        with Station(folder / "store") as station:
            for design, photo in zip(designs, second, strict=True):
                station.enroll_photo(design.product_id, design.name, photo)
            station.recogniser.warm_up()
            report("Python, with two photos of each product", station.identify, first)


if __name__ == "__main__":
    main()
