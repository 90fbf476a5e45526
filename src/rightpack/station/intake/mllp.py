"""HL7 v2 messages over TCP, framed by the minimal lower layer protocol (MLLP).

python-hl7's server is not used: it limits neither connections nor the time that a message may take.
"""

import logging
import socket
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from ipaddress import IPv4Network, IPv6Network, ip_address, ip_network

from rightpack.domain.errors import InputError, StoreError
from rightpack.exchange.hl7.acknowledgement import AcknowledgementCode, acknowledgements, header_of
from rightpack.exchange.hl7.encoded_order import is_encoded_order
from rightpack.station.intake.arrivals import Arrival, Arrivals, Fault
from rightpack.store.orders.refusals import Channel

MAX_MESSAGE_MB = 1
MOST_CONNECTIONS = 16
MESSAGE_S = 30.0  # from a message's first byte to its last, and for the sender to take the answer
IDLE_S = 600.0

_START, _END = b"\x0b", b"\x1c"  # a carriage return follows the end
_TICK_S = 0.2  # how soon a waiting thread notices that the listener is closed

logger = logging.getLogger(__name__)


class _TooLargeError(Exception):
    def __init__(self, beginning: bytes) -> None:
        self.beginning = beginning


def sender_networks(senders: Sequence[str]) -> list[IPv4Network | IPv6Network]:
    networks = []
    for sender in senders:
        try:
            networks.append(ip_network(sender))
        except ValueError:
            raise InputError(f"--mllp-sender takes an IP address or a network, not {sender}") from None
        if networks[-1].prefixlen == 0:
            raise InputError(f"--mllp-sender {sender} would let any machine place orders: name the senders")
    return networks


def listening_host(host: str | None, senders: Sequence[str]) -> str:
    """Loopback, unless senders on other machines are named."""
    remote = [network for network in sender_networks(senders) if not network.is_loopback]
    if host is None:
        return "127.0.0.1" if not remote else "::" if any(each.version == 6 for each in remote) else "0.0.0.0"
    try:
        is_loopback = ip_address(host).is_loopback
    except ValueError:
        raise InputError(f"--mllp-host takes an IP address of this machine, not {host}") from None
    if not is_loopback and not senders:
        raise InputError("other machines could place orders: name those that may with --mllp-sender")
    return host


class MllpListener:
    """The HL7 server. It holds its port from the moment that it is made, and serves until it is closed."""

    def __init__(self, arrivals: Arrivals, port: int, host: str | None = None, senders: Sequence[str] = ()) -> None:
        self._arrivals, self._senders = arrivals, sender_networks(senders)
        host = listening_host(host, senders)
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        try:
            self._socket = socket.create_server((host, port), family=family, dualstack_ipv6=host == "::")
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", error)
            raise InputError(
                f"cannot listen for HL7 on {host}, port {port}: {cause}. Try another --mllp-port"
            ) from None
        self._socket.settimeout(_TICK_S)
        self.host, self.port = host, int(self._socket.getsockname()[1])
        self._closing = threading.Event()
        self._conversations: list[threading.Thread] = []
        self._turned_away: str | None = None
        self._acceptor = threading.Thread(target=self._accept, name="mllp", daemon=True)
        self._acceptor.start()

    def close(self) -> None:
        """Stops listening. A message that has come whole is still committed and answered."""
        self._closing.set()
        self._acceptor.join()
        self._socket.close()
        for conversation in self._conversations:
            conversation.join()

    def _accept(self) -> None:
        while not self._closing.is_set():
            try:
                connection, (host, *_) = self._socket.accept()
            except TimeoutError:
                continue
            except OSError:  # such as too many open files, which passes
                self._closing.wait(_TICK_S)
                continue
            self._conversations = [each for each in self._conversations if each.is_alive()]
            sender = host.removeprefix("::ffff:")
            if objection := self._objection(sender):
                if objection != self._turned_away:  # a sender tries again and again
                    logger.warning("an HL7 connection was closed: %s", objection)
                self._turned_away = objection
                connection.close()
                continue
            self._conversations.append(threading.Thread(target=self._converse, args=(connection, sender), daemon=True))
            self._conversations[-1].start()

    def _objection(self, sender: str) -> str | None:
        if self._senders and not any(ip_address(sender) in network for network in self._senders):
            return f"{sender} is not named by --mllp-sender"
        return f"{MOST_CONNECTIONS} are open already" if len(self._conversations) >= MOST_CONNECTIONS else None

    def _converse(self, connection: socket.socket, sender: str) -> None:
        with connection, suppress(OSError):
            try:
                for message in self._messages(connection):
                    _send(connection, self._answer(sender, message))
            except _TooLargeError as error:
                cause = f"the message is too large: the limit is {MAX_MESSAGE_MB} MB"
                _send(connection, self._answer(sender, error.beginning, cause))
                _let_finish(connection)

    def _messages(self, connection: socket.socket) -> Iterator[bytes]:
        """Each framed message, until the sender leaves, stalls, or sends text outside a frame, as a browser would."""
        pending, searched, until_s = bytearray(), 0, time.monotonic() + IDLE_S
        while not self._closing.is_set() and time.monotonic() < until_s:
            connection.settimeout(_TICK_S)
            try:
                if not (received := connection.recv(65536)):
                    return
            except TimeoutError:
                continue
            if not pending and (received := received.lstrip(b"\r\n")):
                until_s = time.monotonic() + MESSAGE_S
            pending += received
            while pending:
                if not pending.startswith(_START):
                    return
                end = pending.find(_END, searched)
                if (len(pending) if end < 0 else end) - len(_START) > MAX_MESSAGE_MB * 1_000_000:
                    raise _TooLargeError(bytes(pending[len(_START) : 10_000]))
                if end < 0:
                    searched = len(pending)
                    break
                yield bytes(pending[:end].rpartition(_START)[2])  # a sender may give up on a frame and start anew
                pending, searched = pending[end + 1 :].lstrip(b"\r\n"), 0
                until_s = time.monotonic() + (MESSAGE_S if pending else IDLE_S)

    def _answer(self, sender: str, message: bytes, refusal: str | None = None) -> list[bytes]:
        header = header_of(message)
        if header and header.text(9) == "ACK":  # of an answer of ours, and answering that would never end
            return []
        arrival = Arrival(Channel.MLLP, f"HL7 from {sender}", header.text(10) if header else "")
        if header is None and refusal is None:
            refusal = "the message does not begin with a valid MSH segment"
        try:
            if refusal:
                self._arrivals.record(arrival, faults := [Fault(None, refusal)], message)
            else:
                faults = self._arrivals.take(arrival, message)
        except StoreError as error:
            logger.warning("an HL7 message was not stored: %s", error)
            return acknowledgements(
                header, AcknowledgementCode.NOT_STORED, "the store cannot be written: send the message again"
            )
        refused = (
            AcknowledgementCode.UNSUPPORTED if header and not is_encoded_order(header) else AcknowledgementCode.REFUSED
        )
        return acknowledgements(
            header, refused if faults else AcknowledgementCode.ACCEPTED, "; ".join(map(str, faults))
        )


def _send(connection: socket.socket, answers: list[bytes]) -> None:
    for answer in answers:
        connection.settimeout(MESSAGE_S)
        connection.sendall(_START + answer + _END + b"\r")


def _let_finish(connection: socket.socket) -> None:
    """Reads off what the sender still sends. Closing with bytes unread is a reset, which would lose it the answer."""
    connection.shutdown(socket.SHUT_WR)
    connection.settimeout(1.0)
    until_s = time.monotonic() + MESSAGE_S
    while connection.recv(65536) and time.monotonic() < until_s:
        pass
