"""Makes the route of a decision from its one description."""

from inspect import Parameter, Signature
from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import Field, create_model

from rightpack.checking.decisions import Decision
from rightpack.domain.people import Person
from rightpack.station.reports.check_json import CheckJson
from rightpack.web.access import Operator
from rightpack.web.bodies import Key, Limit, OrderId, Sent
from rightpack.web.services import Parts, Services


def add_decision_route(router: APIRouter, decision: Decision) -> None:
    inputs, name = [each for each in decision.inputs if each.parameter != "pack_number"], decision.method.__name__

    def endpoint(
        person: Person, services: Services, order_id: str, key: str | None, limit: int | None, **given: Any
    ) -> CheckJson:
        given |= dict(given.pop("sent", {}))
        said = {each.parameter: given[each.name] for each in inputs}
        said |= {"pack_number": given["number"]} if "number" in given else {}
        return CheckJson.of(decision.method(services.checks, order_id, person=person, key=key, **said), limit)

    required: dict[str, Any] = {"person": Operator, "services": Parts, "order_id": OrderId}
    optional: dict[str, Any] = {"key": Key, "limit": Limit}
    fields: dict[str, Any] = {}
    for each in inputs:
        if each.asked.in_query:
            optional[each.name] = Annotated[each.type, Query(description=each.asked.help)]
        else:
            default = ... if each.default is Parameter.empty else each.default
            fields[each.name] = each.type, Field(default, description=each.asked.help)
    if "{number}" in decision.path:
        required["number"] = int
    if fields:
        required["sent"] = create_model(name.title().replace("_", ""), __base__=Sent, **fields)
    parameters = [Parameter(each, Parameter.KEYWORD_ONLY, annotation=kind) for each, kind in required.items()]
    parameters += [
        Parameter(each, Parameter.KEYWORD_ONLY, annotation=kind, default=None) for each, kind in optional.items()
    ]
    endpoint.__signature__ = Signature(parameters, return_annotation=CheckJson)  # type: ignore[attr-defined]
    router.post(f"/{decision.path}", name=name, description=decision.method.__doc__)(endpoint)
