"""The manual's examples: its Python runs, its tutorial ends as it says, and its commands and options exist."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from typer.main import get_command

from rightpack import Station
from rightpack import simulator as sim
from rightpack.cli.app import build_app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
TUTORIAL = ROOT / "docs/tutorial.md"


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


def commands(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines()
    return [
        shlex.split(found[1], comments=True)
        for line in lines
        if (found := re.match(r"(?:uv run )?rightpack (.*)", line))
    ]


@pytest.fixture(scope="module")
def named_files(tmp_path_factory):
    folder, (design, alpha) = tmp_path_factory.mktemp("manual"), sim.invent(2, seed=3)
    sim.write_catalogue(folder, [design])
    for name, shown in (("photo.jpg", design), ("tote.jpg", design), ("alpha.jpg", alpha)):
        sim.save_photo(folder / name, sim.shoot(shown))
    (folder / "order.csv").write_text(f"product_id,quantity\n{design.product_id},1\n")
    sim.write_film(folder / "belt.avi", sim.belt_film([design]))
    with Station(folder / "rightpack-store") as station:
        station.enroll(folder / "catalog.csv")
    return folder


@pytest.mark.parametrize(
    "code", [pytest.param(code, id=page.name) for page in PAGES for code in blocks(page, "python")]
)
def test_each_python_example_runs(code, named_files, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(named_files, tmp_path / "work"))
    monkeypatch.setattr("builtins.input", lambda _question: "no")
    names = {}
    exec(code, names)
    assert {"station", "sim"} & names.keys()


@pytest.mark.parametrize("page", [each for each in PAGES if commands(each)], ids=lambda page: page.name)
def test_each_command_and_option_exists(page):
    for words in commands(page):
        command = get_command(build_app())
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        known = {name for each in command.params for name in (*each.opts, *each.secondary_opts)} | {"--help"}
        own = words[: words.index("|")] if "|" in words else words
        assert {word.partition("=")[0] for word in own if word.startswith("--")} <= known, (command.name, words)


@pytest.mark.slow
def test_the_tutorial(rightpack, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, rows in zip(("order.csv", "prescription.csv"), blocks(TUTORIAL, "csv"), strict=True):
        Path(name).write_text(rows)
    for words in commands(TUTORIAL):
        if words == ["serve"]:  # the command line stands in for the page
            assert "25 mg" in rightpack("check", "order.csv", "rightpack-demo/photos/tray.jpg").out
            assert rightpack("check", "prescription.csv", "rightpack-demo/photos/sheets.jpg").status == 0
        else:
            ran = rightpack(*words)
            assert ran.status == 0, (words, ran.err)
    assert Path("why/look-alike-1.jpg").exists()
    assert Path("check.html").exists()
