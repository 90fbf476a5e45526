"""rightpack identify"""

import time
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rightpack.cli.options import DEFAULT_STORE, JsonOption, StoreOption
from rightpack.cli.output import BAD_INPUT, VERDICT_STYLES, plain, print_json, say, sheet_remark, warn
from rightpack.domain.errors import InputError

if TYPE_CHECKING:
    from rightpack.domain.results import Pack, Recogniser, Recognition
    from rightpack.station.station import Station

_OWN_METHOD = "rightpack"
_CANDIDATES_SHOWN = 3


def register(app: typer.Typer) -> None:
    app.command()(identify)


def identify(
    images: Annotated[list[Path], typer.Argument(readable=False, help="Image files, or folders of them.")],
    store: StoreOption = DEFAULT_STORE,
    json: JsonOption = False,
    views: Annotated[
        bool, typer.Option("--views", help="Each folder holds pictures of one pack, which are weighed together.")
    ] = False,
    method: Annotated[str, typer.Option(help="rightpack; or pujol or saitoh, for comparison.")] = _OWN_METHOD,
    explain: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Save a picture of each pack's evidence in this folder.")
    ] = None,
) -> None:
    """Name each pack in each image. Nothing is recorded."""
    from rightpack.checking.sightings import screened
    from rightpack.imaging.read import find_images, read_picture, views_in
    from rightpack.station.reports.pack_json import pack_json
    from rightpack.station.station import Station

    if views and method.lower() != _OWN_METHOD:
        raise InputError(f"only the method {_OWN_METHOD} weighs several views")
    unreadable = 0
    with Station(store, create=False) as station:
        recogniser = _recogniser(station, method)
        for path in images if views else find_images(images):
            started = time.perf_counter()
            try:
                files = views_in(path) if views else [path]
                recognition = (
                    station.identify_views(files) if views else screened(recogniser.recognise(read_picture(path)))
                )
            except InputError as error:
                unreadable += 1
                if json:
                    print_json({"image": str(path), "error": str(error)})
                else:
                    warn(f"error: {error}", "red")
                continue
            elapsed_ms = round((time.perf_counter() - started) * 1000, 1)
            saved = _save_evidence(station, files, recognition, explain / path.stem) if explain else []
            if json:
                packs = [pack_json(pack) for pack in recognition.packs]
                for described, file in zip(packs, saved, strict=False):
                    described["evidence"] = str(file)
                stage_ms = {stage: round(ms, 1) for stage, ms in recognition.stage_ms.items()}
                print_json({"image": str(path), "elapsed_ms": elapsed_ms, "packs": packs, "stage_ms": stage_ms})
            else:
                _show(station, path, recognition, saved)
    if unreadable:
        raise typer.Exit(BAD_INPUT)


def _recogniser(station: "Station", method: str) -> "Recogniser":
    from rightpack import papers

    if method.lower() != _OWN_METHOD:
        return papers.build(method.lower(), station.store.catalogue, station.store.cache_dir)
    station.recogniser.warm_up()
    return station.recogniser


def _save_evidence(station: "Station", files: list[Path], recognition: "Recognition", stem: Path) -> list[Path]:
    """Saves a picture for each pack as STEM-1.jpg and so on, overwriting none, and gives the paths."""
    from rightpack.imaging.read import encode_jpeg, read_picture
    from rightpack.station.evidence import explain

    stem.parent.mkdir(parents=True, exist_ok=True)
    free_names = (file for number in count(1) if not (file := Path(f"{stem}-{number}.jpg")).exists())
    saved = []
    for pack, file in zip(recognition.packs, free_names, strict=False):
        file.write_bytes(encode_jpeg(explain(station.store.catalogue, read_picture(files[pack.view]), pack)))
        saved.append(file)
    return saved


def _show(station: "Station", path: Path, recognition: "Recognition", evidence: list[Path]) -> None:
    say(path, "bold")
    if not recognition.packs:
        say("  no pack in view")
    for pack in recognition.packs:
        verdict = plain(f"{pack.verdict:<10}", VERDICT_STYLES[pack.verdict])
        say(plain("  ") + verdict + plain(" " + describe_pack(station, pack)))
    for file in evidence:
        say(f"  evidence   {file}", "dim")


def describe_pack(station: "Station", pack: "Pack") -> str:
    if pack.product_id:
        said = "; ".join(filter(None, (pack.reason, sheet_remark(pack))))
        return f"{pack.product_id}  {station.product(pack.product_id).name}: {said}"
    nearest = [f"{each.product_id} {station.product(each.product_id).name}" for each in pack.candidates]
    return f"{pack.reason} (nearest: {'; '.join(nearest[:_CANDIDATES_SHOWN])})" if nearest else pack.reason
