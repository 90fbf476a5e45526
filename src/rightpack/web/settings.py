"""Where a station listens, and what follows from that for its safety."""

import socket
from dataclasses import dataclass, field
from ipaddress import ip_address, ip_network
from pathlib import Path

from rightpack.domain.errors import InputError
from rightpack.station.intake.intake import IntakeSettings

MAX_UPLOAD_MB = 50
MAX_JSON_MB = 1


@dataclass(frozen=True, slots=True)
class Settings:
    host: str = "127.0.0.1"
    port: int = 0  # any that is free
    names: tuple[str, ...] = ()  # that browsers may call the station by, besides its address
    certificate: Path | None = None
    key: Path | None = None
    proxy: str | None = None  # the address or network of a proxy that ends TLS
    intake: IntakeSettings = field(default_factory=IntakeSettings)

    @property
    def exposed(self) -> bool:
        """Whether other machines may reach it."""
        return bool(self.proxy or self.names) or not _is_loopback(self.host)

    def refuse_unsafe(self, has_accounts: bool) -> None:
        if self.key and not self.certificate:
            raise InputError("--key needs --certificate")
        if self.proxy:
            try:
                ip_network(self.proxy)
            except ValueError:
                raise InputError(f"--proxy takes the proxy's IP address or network, not {self.proxy}") from None
        if any(set(name) & set(":/ ") for name in self.names):
            raise InputError("--name takes a host name alone, such as station1.example.org")
        if self.exposed and not has_accounts:
            raise InputError(
                "other machines could reach the station, and it has no accounts: "
                "add one with rightpack accounts add NAME --role admin"
            )
        if self.exposed and not (self.certificate or self.proxy):
            raise InputError(
                "passwords would cross the network in the clear: give --certificate and --key, or put a TLS proxy in "
                "front and give its address as --proxy. It must pass on Host and set X-Forwarded-Proto"
            )

    def answers_to(self, name: str) -> bool:
        """Whether this Host is the station's. A bare address is safe, as a foreign site can only point a name here."""
        if _is_loopback(name):
            return True
        if not self.exposed:
            return False
        return _is_address(name) or name in {each.lower() for each in (*self.names, self.host, socket.gethostname())}


def _is_loopback(name: str) -> bool:
    return name == "localhost" or (_is_address(name) and ip_address(name).is_loopback)


def _is_address(name: str) -> bool:
    try:
        ip_address(name)
    except ValueError:
        return False
    return True
