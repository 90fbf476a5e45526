"""Prints the tables of docs/licences.md from the installed packages' own metadata: python -m scripts.list_licences"""

import tomllib
from importlib.metadata import distribution
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

PROJECT = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]


def installed_with(requirements):
    """The names of these packages and of all that they need on this system."""
    found, waiting = set(), [(Requirement(text), "") for text in requirements]
    while waiting:
        needed, for_extra = waiting.pop()
        if needed.marker and not needed.marker.evaluate({"extra": for_extra}):
            continue
        name = canonicalize_name(needed.name)
        for extra in {"", *needed.extras}:
            if (name, extra) not in found:
                found.add((name, extra))
                waiting += [(Requirement(text), extra) for text in distribution(name).requires or ()]
    return {name for name, _ in found}


def licence(name):
    said = distribution(name).metadata
    classifiers = [each.rpartition(" :: ")[2] for each in said.get_all("Classifier", []) if each.startswith("License")]
    field = said.get("License", "").strip()
    is_a_name = 0 < len(field) <= 60 and "\n" not in field  # some put the whole text there
    return said.get("License-Expression") or (field if is_a_name else ", ".join(classifiers)) or "not stated"


def print_table(title, names):
    by_licence = {}
    for name in sorted(names):
        by_licence.setdefault(licence(name), []).append(name)
    print(f"\n## {title}\n\n| Licence, as the package states it | Packages |\n|---|---|")
    for stated, packages in sorted(by_licence.items()):
        print(f"| {stated} | {', '.join(packages)} |")


def main():
    always = installed_with(PROJECT["dependencies"])
    print_table("Always installed", always)
    for extra, requirements in PROJECT["optional-dependencies"].items():
        print_table(f"With the `{extra}` extra", installed_with(requirements) - always)


if __name__ == "__main__":
    main()
