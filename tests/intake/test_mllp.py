import socket
from contextlib import ExitStack, closing, suppress

import hl7
import pytest
from hl7.client import MLLPClient
from hl7apy.parser import parse_message

from rightpack.domain.errors import InputError
from rightpack.station.intake import mllp
from rightpack.station.intake.arrivals import Arrivals
from rightpack.station.intake.mllp import MllpListener, listening_host
from tests.intake.bench import entries, pick_list
from tests.orders.bench import OPERATOR, confirmed
from tests.orders.messages import PATIENT, rde
from tests.web.rig import PATIENCE_S, lost, wait_until


@pytest.fixture
def listener(bench):
    with closing(MllpListener(Arrivals(bench.store), 0)) as opened:
        yield opened


def connect(listener):
    client = MLLPClient("127.0.0.1", listener.port)
    client.socket.settimeout(PATIENCE_S)
    return client


def parsed(frame):
    assert frame.startswith(b"\x0b") and frame.endswith(b"\r\x1c\r")
    return hl7.parse(frame[1:-2].decode("ascii"))


def send(listener, message):
    with connect(listener) as client:
        return parsed(client.send_message(message))


def framed(message):
    return b"\x0b" + message.encode() + b"\x1c\r"


def codes_for(listener, message):
    with connect(listener) as client:
        client.socket.sendall(framed(message))
        client.socket.shutdown(socket.SHUT_WR)
        with client.socket.makefile("rb") as answers:
            return [parsed(frame + b"\x1c\r")["MSA.1"] for frame in answers.read().split(b"\x1c\r")[:-1]]


def is_closed(client):
    with suppress(ConnectionResetError):
        return client.socket.recv(1) == b""
    return True


def test_an_order_is_in_the_store_when_it_is_acknowledged(bench, listener):
    ack = send(listener, rde().replace("|A|B|", "|A^1.2^ISO|B|").replace("|1|P|", "|M\\F\\7|P|"))
    assert bench.checks.view("H1").lines[0].ordered == 30
    assert [ack[key] for key in ("MSA.1", "MSA.2", "MSH.3", "MSH.9.1.2", "MSH.12")] == [
        "AA",
        "M|7",
        "C",
        "O11",
        "2.5.1",
    ]
    assert str(ack.segment("MSH")[5]) == "A^1.2^ISO"
    assert (listener.host, entries(bench.store)[-1].actor) == ("127.0.0.1", "HL7 from 127.0.0.1")


@pytest.mark.parametrize("message", [rde(), rde(rxe="RXE||A20"), "MSH|^~\\&|A|B|C|D|2024||ADT^A01|1|P|2.5", "hello"])
def test_a_resent_message_changes_nothing(bench, listener, message):
    first = send(listener, message)
    for refusal in Arrivals(bench.store).refused():
        Arrivals(bench.store).dismiss(refusal.id, OPERATOR, "seen")
    before = entries(bench.store)
    assert str(send(listener, message).segment("MSA")) == str(first.segment("MSA"))
    assert entries(bench.store) == before


@pytest.mark.parametrize(("version", "place"), [("2.5.1", "ERR.8"), ("2.4", "ERR.1.1.4.2")])
def test_a_refusal_gives_its_cause_and_is_kept(bench, listener, version, place):
    ack = send(listener, rde(rxe="RXE||A20").replace("2.5.1", version))
    assert (ack["MSA.1"], "RXE-10" in ack[place]) == ("AE", True)
    assert parse_message(str(ack).strip("\r")).validate()
    (refusal,) = Arrivals(bench.store).refused()
    assert (refusal.order_id, refusal.reference, "RXE-10" in refusal.cause) == ("H1", "1", True)
    assert PATIENT not in repr(entries(bench.store)) + str(ack)


def test_a_hold_is_accepted_and_a_cancellation_that_comes_too_late_is_not(bench, listener):
    def answer(control, day):
        return send(listener, rde(orc=f"ORC|{control}|H1", at=f"2024010{day}"))["MSA.1"]

    assert [answer("NW", 1), answer("HD", 2), bench.checks.view("H1").state] == ["AA", "AA", "stopped"]
    assert (answer("RL", 3), Arrivals(bench.store).refused()) == ("AA", [])
    bench.photo(confirmed("A20"), order_id="H1")
    bench.checks.finish("H1", OPERATOR)
    assert answer("CA", 4) == "AE"
    assert ["finished" in each.cause for each in Arrivals(bench.store).refused()] == [True]


def test_each_message_of_an_orders_life_may_come_twice(bench, listener):
    def twice(control, day, quantity=30):
        message = rde(orc=f"ORC|{control}|H1", at=f"2024010{day}").replace("|30|", f"|{quantity}|")
        first, before = send(listener, message)["MSA.1"], entries(bench.store)
        assert (send(listener, message)["MSA.1"], entries(bench.store)) == (first, before)
        return first

    rival, late_copy = ("XO", 2, 90), ("NW", 1)
    answers = [twice(*each) for each in (("NW", 1), ("XO", 2, 60), rival, ("XO", 3), late_copy, ("CA", 4))]
    assert answers == ["AA", "AA", "AE", "AA", "AA", "AA"]


@pytest.mark.parametrize(
    ("character_set", "encoding", "facility", "code"),
    [
        ("8859/1", "latin-1", "Süd", "AA"),
        ("~ISO IR87", "iso2022_jp", "日本万", "AA"),  # each holds the byte of a delimiter
        ("NO SUCH SET", "latin-1", "Süd", "AE"),
    ],
)
def test_a_message_in_its_own_character_set(listener, character_set, encoding, facility, code):
    message = rde().replace("|B|", f"|{facility}|").replace("|1|P|2.5.1", f"|M7|P|2.5.1||||||{character_set}")
    ack = send(listener, message.encode(encoding))
    assert (ack["MSA.1"], ack["MSA.2"], "MSH-18" in str(ack)) == (code, "M7", code == "AE")


def test_nothing_is_accepted_while_the_store_is_lost(bench, listener):
    with lost(bench.store):
        ack = send(listener, rde())
    assert (ack["MSA.1"], bench.store.label in str(ack), bench.orders.list()) == ("AR", False, [])
    assert send(listener, rde())["MSA.1"] == "AA"


@pytest.mark.parametrize(
    ("conditions", "answers"),
    [
        ("|", ["AA", "AE", "AR"]),
        ("AL|AL", ["CA AA", "CA AE", "CR"]),
        ("AL|ER", ["CA", "CA AE", "CR"]),
        ("AL|NE", ["CA", "CE", "CR"]),
        ("NE|AL", ["AA", "AE", "AR"]),
        ("ER|NE", ["", "CE", "CR"]),
        ("NE|NE", ["", "", ""]),
    ],
)
def test_each_mode_for_a_good_a_refused_and_an_unsupported_message(bench, listener, conditions, answers):
    messages = rde(), rde(orc="ORC|NW|H2", rxe="RXE||A20"), "MSH|^~\\&|A|B|C|D|2024||ADT^A01|1|P|2.5.1"
    for message, codes in zip(messages, answers, strict=True):
        assert codes_for(listener, message.replace("2.5.1", f"2.5.1|||{conditions}")) == codes.split()
    assert len(bench.orders.list()) == 1


def test_an_acknowledgement_is_neither_answered_nor_refused(bench, listener):
    assert codes_for(listener, "MSH|^~\\&|A|B|C|D|2024||ACK^O11|1|P|2.5.1\rMSA|CA|7") == []
    assert Arrivals(bench.store).refused() == []


def test_frames_may_be_split_joined_or_abandoned(bench, listener):
    first, second, cut = (framed(rde(orc=f"ORC|NW|H{number}")) for number in (1, 2, 3))
    with connect(listener) as client:
        client.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        for byte in cut[:-2] + first[:-3]:
            client.socket.sendall(bytes([byte]))
        client.socket.sendall(first[-3:] + second + cut[:-2])
        client.socket.shutdown(socket.SHUT_WR)
        with client.socket.makefile("rb") as answers:
            assert answers.read().count(b"MSA|AA|") == 2
    assert {order.order_id for order in bench.orders.list()} == {"H1", "H2"}


def test_only_framed_hl7_is_taken(bench, listener):
    with connect(listener) as client:  # as a web page could make a browser send it
        client.socket.sendall(b"POST / HTTP/1.1\r\n\r\n" + framed(rde()))
        assert is_closed(client)
    assert send(listener, pick_list("O1", "A20,1"))["MSA.1"] == "AE"
    assert bench.orders.list() == []


def test_a_message_past_the_size_limit_is_refused(bench, listener):
    with connect(listener) as client:
        client.socket.sendall(framed(rde("NTE|||" + "x" * 1_500_000)))
        ack = parsed(client.socket.recv(4096))
    assert (ack["MSA.1"], ack["MSA.2"], "too large" in ack["MSA.3"]) == ("AE", "1", True)
    assert (bench.orders.list(), len(Arrivals(bench.store).refused())) == ([], 1)


@pytest.mark.parametrize(("limit", "sent"), [("IDLE_S", b"\r"), ("MESSAGE_S", b"\x0bMSH|")])
def test_a_sender_that_stalls_is_cut_off(listener, monkeypatch, limit, sent):
    monkeypatch.setattr(mllp, limit, 0.05)
    with connect(listener) as client:
        client.socket.sendall(sent)
        assert is_closed(client)


def test_connections_are_limited(listener, monkeypatch):
    def is_answered():
        with connect(listener) as client, suppress(ConnectionError):
            return client.send_message(rde())

    monkeypatch.setattr(mllp, "MOST_CONNECTIONS", 2)
    with ExitStack() as stack:
        for _ in range(2):
            assert stack.enter_context(connect(listener)).send_message(rde())
        assert not is_answered()
    wait_until(is_answered)


@pytest.mark.parametrize(("sender", "is_taken"), [("127.0.0.0/30", True), ("127.0.0.2", False)])
def test_only_named_senders_are_heard(bench, sender, is_taken):
    with (
        closing(MllpListener(Arrivals(bench.store), 0, senders=[sender])) as listener,
        connect(listener) as client,
        suppress(ConnectionError),
    ):
        assert bool(client.send_message(rde())) == is_taken
    assert len(bench.orders.list()) == is_taken


def test_it_leaves_loopback_only_for_named_senders():
    assert [listening_host(None, senders) for senders in ([], ["192.0.2.7"], ["2001:db8::/64"])] == [
        "127.0.0.1",
        "0.0.0.0",
        "::",
    ]
    for host, senders in (("0.0.0.0", []), (None, ["0.0.0.0/0"]), (None, ["ward"]), ("station", [])):
        with pytest.raises(InputError, match="--mllp-"):
            listening_host(host, senders)
