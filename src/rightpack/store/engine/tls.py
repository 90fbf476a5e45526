"""A PostgreSQL server on another machine must prove who it is. Its client library does not ask for that by itself."""

import ipaddress
import os
import ssl
from collections.abc import Sequence
from pathlib import Path

import sqlalchemy as sa


def certificate_check(url: sa.URL) -> dict[str, str]:
    """libpq's parameters for checking the certificate. Empty for a local server, or if the user has chosen a mode."""
    if _given(url, "sslmode") or _is_on_this_machine(url):
        return {}
    own_root = Path(os.environ["APPDATA"], "postgresql") if os.name == "nt" else Path.home() / ".postgresql"
    if _given(url, "sslrootcert") or (own_root / "root.crt").exists():
        return {"sslmode": "verify-full"}
    # psycopg's wheels bring an OpenSSL that does not know where this system keeps its authorities.
    return {"sslmode": "verify-full", "sslrootcert": ssl.get_default_verify_paths().cafile or "system"}


def tls_advice(cause: str) -> str:
    """Words to follow the cause of a failed connection. They are empty unless it is about TLS."""
    if "certificate" in cause:
        return ". Use the name that is in the server's certificate, and add ?sslrootcert=FILE for its authority"
    if "does not support SSL" in cause:
        return ". Give the server a certificate or, only on a network that you trust, add ?sslmode=disable to the URL"
    return ""


def _given(url: sa.URL, parameter: str) -> Sequence[str]:
    in_environment = os.environ.get(f"PG{parameter.upper()}")
    return url.normalized_query.get(parameter) or ((in_environment,) if in_environment else ())


def _is_on_this_machine(url: sa.URL) -> bool:
    hosts = url.normalized_query.get("host") or ((url.host,) if url.host else _given(url, "host"))
    places = [place for listed in (*hosts, *_given(url, "hostaddr")) for place in listed.split(",")]
    return all(map(_is_local, places)) and not (_given(url, "service") and not places)


def _is_local(host: str) -> bool:
    if host.lower() == "localhost" or host[:1] in ("", "/", "@"):  # the last three stand for a Unix socket
        return True
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False
