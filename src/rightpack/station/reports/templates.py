"""The templates of the pages that are printed."""

import base64
from importlib.metadata import version

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from rightpack.station.reports.local_time import local_text


def page_template(name: str) -> Template:
    """That file of station/templates. It escapes every value, and raises for one that is missing."""
    pages = Environment(loader=PackageLoader("rightpack.station"), autoescape=True, undefined=StrictUndefined)
    pages.filters |= {"local": local_text, "base64": lambda data: base64.b64encode(data).decode()}
    return pages.get_template(name, globals={"software_version": version("rightpack")})
