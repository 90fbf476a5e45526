"""A page to print: what was amiss in a delivery, or what an order still owes."""

from importlib.metadata import version

from jinja2 import Environment, PackageLoader, StrictUndefined

from rightpack.station.checks.ledger import Ledger, local_now
from rightpack.station.reports.local_time import local_text
from rightpack.store.store import Store


def discrepancy_list(store: Store, order_id: str) -> str:
    """A check that is not closed says so at the top."""
    assessment = Ledger(store).assessment(order_id)
    pages = Environment(loader=PackageLoader("rightpack.station"), autoescape=True, undefined=StrictUndefined)
    return pages.get_template("discrepancy_list.html").render(
        view=assessment.view(),
        ssccs=assessment.order.ssccs,
        discrepancies=assessment.discrepancies(),
        finish=assessment.check.finish_step(assessment.order.version),
        printed_at=local_now(),
        local_text=local_text,
        software_version=version("rightpack"),
    )
