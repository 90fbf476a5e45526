"""The manual's links, and the files, tests and routes that it names."""

import re
from pathlib import Path

import pytest
from starlette.testclient import TestClient

from rightpack.store.store import Store
from rightpack.web.app import create_app
from tests.stations import plain_station
from tests.web.rig import services_for

ROOT = Path(__file__).parents[1]
DOCS = sorted((ROOT / "docs").rglob("*.md"))
each_page = pytest.mark.parametrize("page", [*sorted(ROOT.glob("*.md")), *DOCS], ids=lambda page: page.name)


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)


def links(page):
    """Each link within the project, as its file and its anchor."""
    for target in re.findall(r"\]\((?!\w+://)([^)\s]+)\)", prose(page)):
        path, _, anchor = target.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


def anchors(page):
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_each_link_leads_somewhere(page):
    broken = [
        (file, anchor) for file, anchor in links(page) if not file.exists() or (anchor and anchor not in anchors(file))
    ]
    assert broken == []


@each_page
def test_the_files_and_tests_that_it_names_exist(page):
    for path, test in re.findall(r"`((?:src|tests|scripts|benchmarks|training)/[\w./]*)(?:::(\w+))?`", prose(page)):
        assert (ROOT / path).exists()
        assert not test or f"def {test}(" in (ROOT / path).read_text(encoding="utf-8"), f"{path}::{test}"


def test_the_index_leads_to_every_page():
    index = ROOT / "docs/README.md"
    assert set(DOCS) - {file for file, _ in links(index)} == {index}


def test_the_http_api_lists_the_routes_that_are_served(tmp_path):
    def plain(method, path):
        return method.upper(), re.sub(r"{\w+}", "{}", path.removeprefix("/api/"))

    with Store(tmp_path / "store", create=True) as store:
        client = TestClient(create_app(services_for(plain_station(store))), base_url="http://127.0.0.1")
        paths = client.get("/openapi.json").json()["paths"]
    listed = re.findall(r"`(GET|POST|PUT|PATCH|DELETE) (\S+)`", prose(ROOT / "docs/http-api.md"))
    assert {plain(*call) for call in listed} == {plain(method, path) for path in paths for method in paths[path]}
