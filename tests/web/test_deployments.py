"""The page as it is deployed: over TLS, behind nginx, and on two stations that share PostgreSQL. All on loopback."""

import os
import re
import shutil
import socket
import ssl
import subprocess
from contextlib import ExitStack, contextmanager, suppress
from itertools import islice
from urllib.parse import urlsplit

import httpx2
import pytest
from playwright.sync_api import expect

from rightpack import Station
from rightpack.store.store import Store
from rightpack.store.upkeep.verify import verify_chain
from rightpack.web.settings import MAX_UPLOAD_MB
from tests.web import rig
from tests.web.browsing import chromium, log_in, press, tab
from tests.web.rig import ALPHA, GTIN, PATIENCE_S, add_staff, photo, place_order, running, services_for, wait_until

__all__ = ["chromium"]
NAME = "station.localhost"  # browsers take it for loopback by themselves, and the station needs --name for it
NGINX = shutil.which("nginx", path=f"{os.environ.get('PATH', '')}{os.pathsep}/usr/sbin")
NGINX_CONF = """
daemon off;
master_process off;
pid nginx.pid;
events {{}}
http {{
    access_log off;
    client_body_temp_path body; proxy_temp_path proxy;
    fastcgi_temp_path fastcgi; uwsgi_temp_path uwsgi; scgi_temp_path scgi;
    server {{
        listen 127.0.0.1:{port} ssl;
        server_name {name};
        ssl_certificate {certificate};
        ssl_certificate_key {key};
        client_max_body_size 50m;
        location / {{
            proxy_pass {station};
            proxy_set_header Host $http_host;
            proxy_set_header X-Forwarded-Proto $scheme;
            proxy_set_header X-Forwarded-For $remote_addr;
            proxy_buffering off;
        }}
    }}
}}
"""


@pytest.fixture(scope="module")
def tls(tmp_path_factory):
    if not shutil.which("openssl"):
        pytest.skip("needs the openssl command, to make a certificate")
    folder = tmp_path_factory.mktemp("tls")
    files = {"certificate": folder / "certificate.pem", "key": folder / "key.pem"}
    request = (
        f"openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN={NAME} "
        f"-addext subjectAltName=DNS:{NAME},IP:127.0.0.1"
    )
    command = [*request.split(), "-out", files["certificate"], "-keyout", files["key"]]
    subprocess.run(command, check=True, capture_output=True)
    return files


@contextmanager
def nginx(folder, station_url, tls):
    """Gives its port."""
    if not NGINX:
        pytest.skip("needs nginx")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (folder / "nginx.conf").write_text(NGINX_CONF.format(port=port, name=NAME, station=station_url, **tls))

    def is_listening():
        assert process.poll() is None, "nginx did not start"
        with suppress(ConnectionRefusedError), socket.create_connection(("127.0.0.1", port)):
            return True

    with subprocess.Popen([NGINX, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as process:
        try:
            wait_until(is_listening)
            yield port
        finally:
            process.terminate()


@pytest.fixture(params=["own certificate", "nginx"])
def served(request, station, tls, tmp_path):
    """The services of a station with accounts, and the port on which browsers reach it."""
    behind_nginx = request.param == "nginx"
    services = services_for(station, names=(NAME,), **({"proxy": "127.0.0.1"} if behind_nginx else tls))
    add_staff(services)
    with ExitStack() as stack:
        url = stack.enter_context(running(services))
        yield services, stack.enter_context(nginx(tmp_path, url, tls)) if behind_nginx else urlsplit(url).port


def call_up(page, order_id):
    press(page, order_id)
    page.get_by_role("heading", name=f"Order {order_id}").wait_for()


def scan(page, lot, serial, expected):
    """The text is entered whole, and its pack found in the list, so that no step depends on the machine's pace."""
    entry = page.locator("main [data-typing]")
    entry.fill(f"(01){GTIN}(17)491231(10){lot}(21){serial}")
    entry.press("Enter")
    expect(page.get_by_role("button", name=expected)).to_be_visible()


def test_an_order_is_checked_and_exported_over_tls(chromium, served):
    services, port = served
    place_order(services, "A,1")
    with tab(chromium, f"https://{NAME}:{port}/", ignore_https_errors=True) as page:
        log_in(page, "pharmacist")
        assert page.evaluate("isSecureContext && location.protocol") == "https:"
        assert [(each["secure"], each["httpOnly"]) for each in page.context.cookies()] == [(True, True)]
        call_up(page, "O/1")
        scan(page, "L1", "S1", re.compile(r"Confirmed\s*Pack 1"))
        press(page, "Finish order")
        wait_until(lambda: services.checks.view("O/1").state == "finished")
        page.get_by_role("link", name="History").click()
        page.get_by_role("link", name="O/1").wait_for()
        with page.expect_download() as download:
            press(page, "Export as CSV")
        assert '"O/1"' in download.value.path().read_text(encoding="utf-8-sig")
    assert {step.by for step in services.checks.steps("O/1")} == {"pharmacist"}


def test_events_large_photos_and_refusals_get_through(served, tls):
    services, port = served
    token = services.accounts.issue_token("operator", "belt", rig.LOCAL).secret
    options = {"verify": ssl.create_default_context(cafile=tls["certificate"]), "timeout": PATIENCE_S}
    with httpx2.Client(base_url=f"https://127.0.0.1:{port}", trust_env=False, **options) as client:
        assert client.get("/api/station").status_code == 401
        client.headers["Authorization"] = f"Bearer {token}"
        assert client.get("/api/station", headers={"Host": "other.example"}).status_code == 403
        assert client.get("/api/station", headers={"Origin": f"https://{NAME}:1"}).status_code == 403
        with client.stream("GET", "/api/events") as events:
            lines = events.iter_lines()
            next(lines)
            largest = photo(ALPHA).ljust(MAX_UPLOAD_MB * 1_000_000, b"\0")
            assert client.post("/api/scans/photo", content=largest).json()["packs"][0]["product_id"] == "A"
            assert "event: changed" in islice(lines, 200)  # a proxy that buffered these would time out


def test_two_stations_share_orders_serials_recalls_and_one_record(chromium, postgresql_location):
    with ExitStack() as stack:
        store, same_store = (stack.enter_context(Store(postgresql_location, create=True)) for _ in range(2))
        first = services_for(rig.stocked_station(store))
        second = services_for(Station(same_store, recogniser=rig.ColourRecogniser(same_store.catalogue)))
        add_staff(first)
        place_order(first, "A,2", order_id="O/1")
        place_order(first, "A,1", order_id="O/2")
        counter, office = (
            stack.enter_context(tab(chromium, stack.enter_context(running(each)))) for each in (first, second)
        )
        log_in(counter, "operator")
        log_in(office, "pharmacist")

        call_up(counter, "O/1")
        scan(counter, "L1", "S1", re.compile(r"Confirmed\s*Pack 1"))
        call_up(office, "O/2")
        scan(office, "L1", "S1", "Seen before")

        press(office, "Put aside")
        call_up(office, "O/1")
        scan(office, "L2", "S2", re.compile(r"Confirmed\s*Pack 2"))
        expect(counter.get_by_role("button", name="Finish order")).to_be_enabled()

        office.get_by_role("link", name="Recalls").click()
        press(office, "Add a recall")
        press(office, "Alpha 20 mg")
        office.get_by_role("textbox", name="Lots").fill("L1")
        office.get_by_label("Reason", exact=True).fill("glass")
        press(office, "Bar these lots")
        expect(counter.get_by_role("button", name="Recalled")).to_be_visible()
        expect(counter.get_by_role("button", name="Finish order")).to_be_disabled()

        office.get_by_role("dialog").get_by_role("link", name="O/1").click()
        expect(office.locator("td[data-label=Who]")).to_have_text(["operator", "pharmacist"])
        with store.read() as connection:
            assert verify_chain(connection).intact
