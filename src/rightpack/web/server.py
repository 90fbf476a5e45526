"""Listening for requests."""

import socket
import ssl

import uvicorn

from rightpack.domain.errors import InputError
from rightpack.web.app import create_app
from rightpack.web.services import Services


class Server(uvicorn.Server):
    """The HTTP server. It takes its port when it is made, and refuses unsafe settings."""

    def __init__(self, services: Services) -> None:
        settings, self._services = services.settings, services
        settings.refuse_unsafe(services.accounts.exist())
        config = uvicorn.Config(
            create_app(services),
            ssl_certfile=settings.certificate,
            ssl_keyfile=settings.key,
            proxy_headers=settings.proxy is not None,
            forwarded_allow_ips=settings.proxy,
            ws="none",
            log_level="warning",
            access_log=False,  # addresses hold order numbers and searches
            server_header=False,
            timeout_graceful_shutdown=10,
        )
        super().__init__(config)
        try:
            config.load()
        except OSError as error:
            cause = "they must be PEM files that belong together" if isinstance(error, ssl.SSLError) else error.strerror
            raise InputError(f"the certificate and its key cannot be used: {cause}") from None
        self._socket = _listen(settings.host, settings.port)
        host = socket.gethostname() if settings.host in ("0.0.0.0", "::") else settings.host
        host = settings.names[0] if settings.names and not settings.proxy else f"[{host}]" if ":" in host else host
        self.url = f"{'https' if settings.certificate else 'http'}://{host}:{self._socket.getsockname()[1]}"

    def serve_until_stopped(self) -> None:
        self.run([self._socket])

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._services.broadcast.end_streams()
        await super().shutdown(sockets)


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise InputError(f"cannot listen on {host}, port {port}: {error.strerror}. Try another --port") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # a verdict must not wait for a fuller packet
    return listener
