import re

import pytest
from fastapi import HTTPException
from starlette.testclient import TestClient

from rightpack import InputError, Role
from rightpack.domain.errors import ConflictError
from rightpack.station.accounts import accounts
from rightpack.station.accounts.accounts import Accounts
from rightpack.store.record import audit
from rightpack.store.upkeep.verify import verify_chain
from rightpack.web.access import SHOWN_PERSON
from rightpack.web.app import create_app
from rightpack.web.settings import MAX_UPLOAD_MB, Settings
from rightpack.web.throttle import LONGEST_WAIT_S, Throttle
from tests.web.rig import ALPHA, LOCAL, LOOKALIKE, PASSWORD, add_staff, photo, place_order, services_for

OPEN_TO_ALL = {"get_health", "get_session", "log_in", "log_out"}
FOR_ADMINS = {"list_accounts", "add_account", "change_account", "reset_password"}
FOR_ADMINS |= {"list_tokens", "issue_token", "revoke_token"}
FOR_PHARMACISTS = {"retire_product", "enrol_photo", "mark_reference", "retire_reference"}
FOR_PHARMACISTS |= {"approve_reference", "edit_product", "replace_photo", "restore_product"}
FOR_PHARMACISTS |= {"unapprove_reference", "reject_reference"}
FOR_PHARMACISTS |= {"get_columns", "match_columns", "preview_import"}
FOR_PHARMACISTS |= {"begin_import", "upload_file", "enrol_import", "get_import"}
FOR_PHARMACISTS |= {"list_orders", "get_fixtures", "mark_fixtures", "remove_fixtures"}
FOR_PHARMACISTS |= {"put_pockets", "delete_pockets", "learn_view", "forget_view"}
FOR_PHARMACISTS |= {"list_ignored", "ignore"}
PHARMACISTS_TAGS = {"History", "Recalls"}  # every operation with one of these


def log_in(client, name="operator", password=PASSWORD):
    return client.post("/api/session", json={"name": name, "password": password})


def test_each_operation_is_described_and_asks_for_its_role(client, as_role):
    for path, methods in client.get("/openapi.json").json()["paths"].items():
        for method, operation in methods.items():
            name, address = operation["operationId"], re.sub(r"{\w+}", "1", path)
            assert operation["description"]
            assert (client.request(method, address).status_code == 401) == (name not in OPEN_TO_ALL), name
            if name in ("follow_events", "list_lookalikes", "get_lookalike_sheet"):
                continue  # one never ends, and the others need real references
            for_pharmacists = {name} if PHARMACISTS_TAGS.intersection(operation.get("tags", ())) else FOR_PHARMACISTS
            for role, barred in (("operator", FOR_ADMINS | for_pharmacists), ("pharmacist", FOR_ADMINS)):
                status = client.request(method, address, headers=as_role[role]).status_code
                assert (status == 403) == (name in barred), (name, role)


def test_the_pages_need_nothing_from_elsewhere(client):
    for page in ("/", "/docs"):
        answer = client.get(page)
        assert answer.headers["content-security-policy"].startswith("default-src 'self'")
        for address in re.findall(r'(?:src|href)="([^"]+)"', answer.text):
            assert address.startswith("/") and client.get(address).status_code == 200


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:8700", "Origin": "http://localhost:8700"}, 200),
        ({"Host": "[::1]:8700"}, 200),
        ({"Host": "foreign.example"}, 403),
        ({"Host": "127.0.0.1.foreign.example"}, 403),
        ({"Host": "foreign.example@127.0.0.1"}, 403),
        ({"Origin": "https://foreign.example"}, 403),
        ({"Origin": "http://127.0.0.1:9999"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"X-Forwarded-For": "192.0.2.1"}, 403),
    ],
)
def test_no_other_page_can_drive_it(client, headers, status):
    assert client.get("/api/products", headers=headers).status_code == status


def test_uploads_have_a_stated_limit(client):
    declared = client.post("/api/scans/photo", headers={"Content-Length": str(MAX_UPLOAD_MB * 10**6 + 1)})
    streamed = client.post("/api/session", content=iter([b" " * 600_000] * 2))
    for answer in (declared, streamed):
        assert answer.status_code == 413
        assert f"{MAX_UPLOAD_MB} MB" in answer.json()["error"]
    assert client.post("/api/scans/photo", content=photo(ALPHA) + bytes(2_000_000)).status_code == 200


@pytest.mark.parametrize("settings", [{"host": "0.0.0.0"}, {"names": ("station.example",)}, {"proxy": "127.0.0.1"}])
def test_beyond_this_machine_it_needs_accounts(settings):
    with pytest.raises(InputError, match="no accounts"):
        Settings(**settings).refuse_unsafe(has_accounts=False)


def test_beyond_this_machine_it_needs_tls(station):
    with pytest.raises(InputError, match=r"--certificate.*--proxy"):
        Settings(host="0.0.0.0").refuse_unsafe(has_accounts=True)
    services = services_for(station, names=("Station.example",), proxy="127.0.0.1")
    add_staff(services)
    app = create_app(services)
    assert log_in(TestClient(app, base_url="http://station.example")).status_code == 403
    assert log_in(TestClient(app, base_url="https://other.example")).status_code == 403
    cookie = log_in(TestClient(app, base_url="https://station.example")).headers["set-cookie"]
    assert {"Secure", "HttpOnly", "SameSite=strict"} <= set(cookie.split("; "))


def test_the_first_admin_closes_the_open_door(client):
    account = {"name": "First", "password": PASSWORD}
    assert client.post("/api/accounts", json={**account, "role": "operator"}).status_code == 409
    assert client.post("/api/accounts", json={**account, "role": "admin"}).status_code == 201
    assert client.get("/api/session").json() == {"person": None, "accounts": True}
    assert log_in(client, " first ").json()["person"] == {"name": "First", "role": "admin"}
    assert client.get("/api/station").json()["attendant"] is None
    assert client.patch("/api/accounts", params={"name": "First"}, json={"active": False}).status_code == 409


def test_a_session_ends(client, services, as_role, monkeypatch):
    def ends_with(action):
        cookie = {"Cookie": log_in(client).headers["set-cookie"].partition(";")[0]}
        assert client.get("/api/station", headers=cookie).status_code == 200
        action()
        return client.get("/api/station", headers=cookie).status_code == 401

    assert ends_with(lambda: client.delete("/api/session"))
    assert ends_with(lambda: client.put("/api/session/password", json={"old_password": PASSWORD, "password": PASSWORD}))
    assert ends_with(lambda: services.accounts.change("operator", LOCAL, active=False))
    assert client.get("/api/station", headers=as_role["operator"]).status_code == 401
    assert log_in(client).status_code == 401
    monkeypatch.setattr(accounts, "SESSION_LASTS", -accounts.SESSION_LASTS)
    assert log_in(client, "admin").status_code == 200
    assert client.get("/api/station").status_code == 401


def test_a_page_is_turned_away_if_the_cookie_is_not_of_the_person_it_shows(client, services, as_role):
    services.accounts.add("Zoë", Role.PHARMACIST, PASSWORD, LOCAL)
    log_in(client, "Zoë")
    statuses = [
        client.get("/api/station", headers={SHOWN_PERSON: name}).status_code for name in ("operator", "Zo%C3%AB")
    ]
    assert statuses == [401, 200]


def test_a_new_password_revokes_tokens_and_the_record_says_whose_and_what(client, services, as_role):
    token_id = next(each.id for each in services.accounts.tokens(LOCAL) if each.account == "operator")
    admin = {"params": {"name": "operator"}, "headers": as_role["admin"]}
    client.put("/api/accounts/password", json={"password": PASSWORD}, **admin)
    assert client.get("/api/station", headers=as_role["operator"]).status_code == 401
    client.patch("/api/accounts", json={"role": "pharmacist", "active": False}, **admin)
    with services.store.read() as connection:
        reasons = [entry.reason for entry in audit.search(connection, audit.EntryFilter())]
    assert [each for each in reasons if each.startswith("operator: ")] == [
        "operator: added as operator",
        f'operator: token {token_id} ("test") issued',
        f"operator: password reset; tokens revoked: {token_id}",
        "operator: role changed from operator to pharmacist, disabled",
    ]


def test_only_a_pharmacist_overrules_and_each_is_named(client, services, as_role):
    order, operator = place_order(services, "A,1"), as_role["operator"]
    client.post("/api/scans/photo", params=order, content=photo(LOOKALIKE), headers=operator)
    overrule = {"params": order, "json": {"product_id": "A", "reason": "misread"}}
    assert client.post("/api/packs/1/resolve", **overrule, headers=operator).status_code == 403
    assert client.post("/api/packs/1/resolve", **overrule, auth=("pharmacist", "guess")).status_code == 401
    assert client.post("/api/packs/1/resolve", **overrule, auth=("pharmacist", PASSWORD)).status_code == 200
    client.post("/api/check/finish", params=order, headers=operator)
    assert [step.by for step in services.checks.steps("O/1")] == ["operator", "pharmacist", "operator"]
    for path in ("check", "packs/1/evidence"):
        assert client.get(f"/api/{path}", params=order, headers=operator).status_code == 403
    assert client.put("/api/station/order", json=order, headers=operator).status_code == 409


def test_guessing_is_slowed(client, services, as_role):
    services.throttle = Throttle(clock=lambda: 1000.0)
    assert [log_in(client, password="guess").status_code for _ in range(6)] == [401] * 5 + [429]
    assert log_in(client, "OPERATOR").headers["retry-after"] == "2"
    assert log_in(client, "admin").status_code == 200


def test_good_log_ins_forgive_an_address_its_typos_but_not_guesses_at_another_name(client, services, as_role):
    services.throttle = Throttle(clock=lambda: 1000.0)
    for typo in range(30):
        assert [log_in(client, name).status_code for name in (f"operatr{typo}", "operator")] == [401, 200]
    for _ in range(5):
        assert (log_in(client, "admin", "guess").status_code, log_in(client).status_code) == (401, 200)
    assert log_in(client, "admin", "guess").status_code == 429


def test_the_wait_doubles_and_holds_for_an_address_too():
    now_s = 1000.0
    throttle, waits = Throttle(clock=lambda: now_s), []
    for number in range(40):
        try:
            throttle.begin(f"name {number}", "one address")
        except HTTPException as refusal:
            waits.append(int(refusal.headers["Retry-After"]))
            now_s += waits[-1]
    assert waits == [2, 4, 8, 16, 32, 64, 128, 256, LONGEST_WAIT_S, LONGEST_WAIT_S]


def test_accounts_keep_no_secret(store):
    staff = Accounts(store)
    with pytest.raises(InputError, match="10 to"):
        staff.add("Zoë", Role.ADMIN, "short", LOCAL)
    staff.add("Zoë", Role.ADMIN, PASSWORD, LOCAL)
    with pytest.raises(ConflictError):
        staff.add("ZOE\u0308", Role.ADMIN, PASSWORD, LOCAL)
    staff.add("belt", Role.OPERATOR, None, LOCAL)
    issued = staff.issue_token("belt", "divert", LOCAL)
    assert staff.with_secret(issued.secret).name == "belt"
    assert staff.with_password("belt", "") is None
    with store.read() as connection:
        kept = str(
            [
                connection.exec_driver_sql(f"SELECT * FROM {each}").all()
                for each in ("accounts", "tokens", "audit_entries")
            ]
        )
        assert verify_chain(connection).intact
    assert "$argon2id$" in kept and PASSWORD not in kept and issued.secret not in kept
    staff.revoke_token(issued.token.id, LOCAL)
    assert staff.with_secret(issued.secret) is None
