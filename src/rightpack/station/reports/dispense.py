"""A finished check of a prescription as FHIR."""

from rightpack.checking.assess import assess
from rightpack.checking.check import replay
from rightpack.checking.hazards import Facts
from rightpack.checking.steps import Finished
from rightpack.checking.view import State
from rightpack.domain.errors import ConflictError
from rightpack.orders.model import OrderFormat
from rightpack.station.checks.ledger import Ledger
from rightpack.store.orders import orders
from rightpack.store.store import Store


def dispense_bundle(store: Store, order_id: str) -> str:
    """The JSON text of a Bundle of MedicationDispense."""
    from rightpack.exchange.fhir.dispense import Seal, dispense_json, wording_for  # slow to load

    order, check, view = Ledger(store).read(order_id)
    if order.source not in (OrderFormat.PRESCRIPTION, OrderFormat.HL7):
        raise ConflictError(f"order {order.order_id} is a {order.source}, and only a prescription is dispensed")
    finish = check.finish_step(order.version)
    if finish is None or view.state is not State.FINISHED:
        raise ConflictError(f"order {order.order_id} is not finished")
    with store.read() as connection:
        versions, imported = orders.past_versions(connection, order.order_id), order
        while imported.sequel and (earlier := orders.find_by_id(connection, imported.sequel.order_id)):
            imported = earlier
    product_ids = {pack.product_id for pack in view.packs if pack.product_id}
    wording = wording_for(imported, (ref for each in product_ids for ref in store.catalogue.references_of(each)))
    seals = []
    for step in check.steps[: finish.number - 1]:
        if isinstance(step.action, Finished):
            then = versions[step.action.order_version]
            seals.append(Seal(then, assess(then, replay(check.steps[: step.number]), Facts(step.at)), step))
    return dispense_json([*seals, Seal(order, view, finish)], wording)
