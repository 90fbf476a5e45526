from itertools import combinations

from rightpack.web.app import routers


def may_fit_one_request(first, second):
    if not first.methods & second.methods:
        return False
    ours, theirs = first.path.split("/"), second.path.split("/")
    for one, other in zip(ours, theirs, strict=False):
        if one.endswith(":path}") or other.endswith(":path}"):
            return True
        if one != other and "{" not in one + other:
            return False
    return len(ours) == len(theirs)


def test_no_route_depends_on_the_order_in_which_the_modules_are_included():
    clashes = [
        (first.path, second.path)
        for ours, theirs in combinations(routers(), 2)
        for first in ours.routes
        for second in theirs.routes
        if may_fit_one_request(first, second)
    ]
    assert clashes == []


def test_the_routes_of_every_module_are_served(client):
    declared = {route.path for router in routers() for route in router.routes if route.include_in_schema}
    assert {"/api/health", "/api/orders"} <= declared
    assert declared == set(client.get("/openapi.json").json()["paths"])
