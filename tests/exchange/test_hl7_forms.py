"""HL7's character sets, and Japanese prescriptions."""

import pytest

from rightpack.domain.errors import InputError
from rightpack.orders.revise import revise
from tests.exchange.reading import NOW, PRODUCTS, items, read
from tests.orders.messages import PATIENT, RXE, japanese, rde


def with_charset(message, charset):
    return message.replace("|2.5.1", f"|2.5.1||||||{charset}")


@pytest.mark.parametrize(
    ("charset", "codec", "words"),
    [
        ("8859/1", "latin-1", "Comprimé 5 µg"),
        ("8859/5", "iso8859-5", "Таблетки"),
        ("UNICODE UTF-8", "utf-8", "錠"),
        ("UNICODE UTF-16", "utf-16", "錠"),
        ("UNICODE UTF-16", "utf-16-be", "錠"),
        ("~ISO IR87||ISO 2022-1994", "iso2022-jp", "日本万両"),
        ("~ISOIR87", "utf-8", "日本万両"),
        ("Shift_JIS", "cp932", "ポリタソ"),
        ("BIG-5", "big5", "四會功"),
        ("GB 18030-2000", "gb18030", "亅乛"),
    ],
)
def test_hl7_is_read_in_the_character_set_that_it_names(charset, codec, words):
    message = with_charset(rde(rxe=RXE.format("A20", words, "")), charset).replace("|A|B|", f"|A|{words}|")
    (request,) = read(message.encode(codec))[0].requests
    assert (request.descriptions[0], request.quantity, request.refusal) == (words, 30, None)


def test_each_message_of_a_file_has_its_own_character_set():
    first = with_charset(rde(rxe=RXE.format("A20", "é", "")), "8859/1").encode("latin-1")
    second = with_charset(rde(rxe=RXE.format("A20", "日", "")), "~ISO IR87").encode("iso2022-jp")
    in_hl7_escapes = second.replace(b"\x1b$B", rb"\M2442" + b"\\").replace(b"\x1b(B", rb"\C2842" + b"\\")
    orders = read(b"\r".join([first, second, in_hl7_escapes, second.replace(b"\x1b(B", b"\x1b(J")]))
    assert [order.requests[0].descriptions[0] for order in orders] == ["é", "日", "日", "日"]


@pytest.mark.parametrize(
    ("charset", "codec", "cause"),
    [
        ("", "cp932", "names no other"),
        ("", "iso2022-jp", "names no other"),
        ("~ISO IR87", "cp932", "not written in"),
        ("UNICODE UTF-8", "cp932", "not written in"),
        ("EBCDIC", "utf-8", "is not read"),
    ],
)
def test_hl7_in_another_character_set_than_it_names_is_refused(charset, codec, cause):
    with pytest.raises(InputError, match=cause):
        read(with_charset(rde(rxe=RXE.format("A20", "ポ", "")), charset).encode(codec))


def test_a_patients_name_in_an_unnamed_character_set_does_no_harm():
    assert items(rde().replace(PATIENT, "René").encode("latin-1")) == [("A20", 30)]


def test_the_groups_of_a_japanese_prescription_are_one_order():
    message = japanese(("NW", "01", "A20", 9), ("NW", "01", "A40", 18), ("NW", "02", "A20", 5))
    (order,) = read(message.encode("iso2022-jp"))
    stored = revise(None, order.order_id, order, PRODUCTS, NOW).order
    assert (order.order_id, [line.quantity for line in stored.lines], stored.refusals) == ("5501", [14, 18], ())
    assert read(japanese(("NW", "01", "A20", 9)))[0].order_id == "5501"

    (changed,) = read(japanese(("XO", "01", "A20", 9), ("CA", "02", "A20", 5)))
    assert [line.quantity for line in revise(stored, "5501", changed, PRODUCTS, NOW).order.lines] == [9]
    (cancelled,) = read(japanese(("CA", "01", "A20", 9), ("CA", "02", "A20", 5)))
    assert revise(stored, "5501", cancelled, PRODUCTS, NOW).order.lines == ()


@pytest.mark.parametrize(
    "message",
    [
        japanese(("NW", "01", "A20", 9), ("NW", "01", "A20", 18)),
        japanese(("NW", "01", "A20", 9), ("CA", "01", "A20", 9)),
        japanese(("NW", "01", "A20", 9)) + "\rORC|CA|5501",
        rde() + "\rORC|NW|H1\r" + RXE.format("A40", "", ""),
    ],
)
def test_two_versions_of_one_medicine_do_not_add_up(message):
    (cause,) = items(message)
    assert "two versions" in cause
