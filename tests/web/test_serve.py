import io
import shutil
import socket
import ssl
import subprocess

import httpx2
import pytest

from rightpack import InputError
from rightpack.web.server import Server
from tests.stations import use_plain_stations
from tests.web.rig import PASSWORD, add_staff, running, services_for


def test_the_accounts_commands(rightpack, services, monkeypatch):
    def accounts(*arguments):
        monkeypatch.setattr("sys.stdin", io.StringIO(f"{PASSWORD}\r\n"))
        return rightpack("accounts", *arguments, "--store", services.store.label)

    assert "no admin" in accounts("add", "[b]first").err
    assert accounts("add", "[b]first", "--role", "admin").status == 0
    assert services.accounts.with_password("[b]first", PASSWORD)
    accounts("add", "belt", "--tokens-only")
    accounts("role", "belt", "pharmacist")
    secret = accounts("token", "belt").out.strip()
    assert services.accounts.with_secret(secret).role == "pharmacist"
    listed = accounts("list").out
    assert "[b]first" in listed and "tokens only" in listed and secret not in listed
    accounts("disable", "belt")
    accounts("enable", "belt")
    assert services.accounts.with_secret(secret) is None


def test_serve_says_why_it_does_not_start(rightpack, tmp_path, monkeypatch):
    use_plain_stations(monkeypatch)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        serve = ("serve", "--store", tmp_path / "store", "--port", taken.getsockname()[1])
        for options, cause in (
            ((), "Try another --port"),
            (("--name", "station.example"), "no accounts"),
            (("--certificate", tmp_path / "none.pem"), "certificate and its key cannot be used"),
            (("--source", "ftp://user:secret@127.0.0.1/"), "cannot be watched"),
        ):
            ran = rightpack(*serve, *options)
            assert (ran.status, cause in ran.err, "secret" in ran.err) == (2, True, False), ran.err


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs the openssl command, to make a certificate")
def test_it_serves_tls(station, tmp_path):
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    request = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=station -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*request.split(), "-out", certificate, "-keyout", key], check=True, capture_output=True)
    with pytest.raises(InputError, match="belong together"):
        Server(services_for(station, certificate=certificate))
    with running(services_for(station, certificate=certificate, key=key)) as url:
        trusting = ssl.create_default_context(cafile=certificate)
        assert httpx2.get(f"{url}/api/health", verify=trusting, trust_env=False).url.scheme == "https"


@pytest.mark.parametrize(("proxy", "status"), [("127.0.0.1", 200), ("127.0.0.2", 403)])
def test_only_the_named_proxy_is_believed(station, proxy, status):
    services = services_for(station, proxy=proxy)
    add_staff(services)
    with running(services) as url:
        assert httpx2.get(url, headers={"X-Forwarded-Proto": "https"}, trust_env=False).status_code == status
