"""FHIR as XML and NDJSON, German e-prescriptions, HL7's character sets, Japanese prescriptions, and notes."""

import json
import re
from datetime import datetime

import pytest

from rightpack.domain.errors import InputError
from rightpack.exchange.read import read_orders
from rightpack.orders.import_rules import NO_RULES, ImportRules
from rightpack.orders.products import Products
from rightpack.orders.revise import revise
from tests.orders.bench import REFERENCES
from tests.orders.messages import PATIENT, as_bytes, as_xml, bundle, concept, e_rezept, japanese, prescription, rde

NOW, PRODUCTS = datetime(2025, 6, 15).astimezone(), Products(REFERENCES.values())
RXE = "RXE||{}^{}^L|1||TAB||||{}|30|TAB"


def read(message, rules=NO_RULES):
    return read_orders(message if isinstance(message, bytes) else as_bytes(message), "order", rules)


def items(message, rules=NO_RULES):
    (order,) = read(message, rules)
    return [each.refusal or (each.identifiers[0].value, each.quantity) for each in order.requests]


def with_charset(message, charset):
    return message.replace("|2.5.1", f"|2.5.1||||||{charset}")


@pytest.mark.parametrize(
    "document",
    [
        prescription(doNotPerform=False, substitution={"allowedBoolean": False}, meta={"versionId": "3"}),
        prescription(doNotPerform=True),
        prescription(dosageInstruction=[{"timing": {"modifierExtension": [{"url": "urn:x"}]}}]),
        prescription(meta={"security": [{"code": "HTEST"}]}),
        prescription(unheardOf="x"),
        prescription(note=[{"text": "only half"}]),
        prescription(
            medicationCodeableConcept=None,
            medicationReference={"reference": "#m"},
            contained=[{"resourceType": "Medication", "id": "m", "code": concept("A40")}],
        ),
        bundle(prescription(), prescription("RX2", status="stopped")) | {"total": 2},
        e_rezept(period={"start": "2025-07-01"}),
    ],
)
def test_xml_reads_as_its_json_does(document):
    assert read(as_xml(document)) == read(document)
    assert read(f'<?xml version="1.0" encoding="UTF-16"?><!-- x -->{as_xml(document)}'.encode("utf-16")) == read(
        document
    )


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("<MedicationRequest", '<!DOCTYPE a [<!ENTITY b "30">]><MedicationRequest', "DOCTYPE"),
        ("<MedicationRequest", '<!DOCTYPE a SYSTEM "entities.dtd"><MedicationRequest', "DOCTYPE"),
        ('"30"', '"&b;"', "not valid XML"),
        ("<intent", "<extension>" * 100_000 + "<intent", "nested too deeply"),
        ("</MedicationRequest>", "", "not valid XML"),
        ("<intent", "stopped<intent", "text or attributes"),
        ("<intent", '<hold xmlns="urn:other"/><intent', "outside FHIR's namespace"),
        ("<intent", '<doNotPerform value="1"/><intent', "neither true nor false"),
    ],
    ids=lambda text: text[:20],
)
def test_xml_that_is_not_plain_fhir_is_refused(old, new, cause):
    with pytest.raises(InputError, match=cause):
        read(as_xml(prescription()).replace(old, new))


@pytest.mark.parametrize("twice", ['<status value="active"/>', '<value value="30"/>', '<code value="A20"/>'])
def test_an_xml_element_that_is_given_twice_is_never_read_as_one(twice):
    (cause,) = items(as_xml(prescription()).replace(twice, twice * 2))
    assert isinstance(cause, str)


def test_ndjson_is_read_as_a_bundle_of_its_lines():
    resources = [
        prescription(medicationCodeableConcept=None, medicationReference={"reference": "Medication/m"}),
        prescription("RX2", subject={"reference": "Patient/other"}),
        {"resourceType": "Medication", "id": "m", "code": concept("A40")},
    ]
    text = "".join(json.dumps(each) + "\r\n" for each in resources)
    assert read(text) == read(bundle(*resources))
    with pytest.raises(InputError, match=r"not valid JSON.*line 3"):
        read(text[:-9])


def test_an_e_prescription_goes_by_its_prescription_id():
    (order,) = read(as_xml(e_rezept()))
    (line,) = revise(None, order.order_id, order, PRODUCTS, NOW).order.lines
    assert (order.order_id, line.choices[0].product_id, line.quantity) == ("160.000.000.000.001.54", "007", 1)


@pytest.mark.parametrize(
    ("said", "start", "end"),
    [
        ({}, None, "2025-09-02"),
        ({"issued": "2024-11-30"}, None, "2025-03-01"),
        ({"period": {"start": "2025-07-01", "end": "2025-12-31"}}, "2025-07-01", "2026-01-01"),
        ({"period": {"start": "2025-07-01"}}, "2025-07-01", "2026-06-02"),
        ({"category": "02"}, None, "2025-06-08"),
    ],
)
def test_an_e_prescription_holds_for_its_redemption_period(said, start, end):
    period = read(as_xml(e_rezept(**said)))[0].requests[0].validity
    assert [each and each.date().isoformat() for each in (period.start, period.end)] == [start, end]


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        (e_rezept(issued=None), "day of issue"),
        (e_rezept(period={"end": "2025-12-31"}), "redemption period"),
        (
            e_rezept(code=concept("rezeptur", system="https://fhir.kbv.de/CodeSystem/KBV_CS_ERP_Medication_Type")),
            "compounded",
        ),
    ],
)
def test_an_e_prescription_without_its_dates_or_a_pzn_is_refused(document, cause):
    assert cause in items(as_xml(document))[0]


def test_a_document_that_was_entered_in_error_is_refused():
    with pytest.raises(InputError, match="entered in error"):
        read(as_xml(e_rezept()).replace('"final"', '"entered-in-error"'))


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


@pytest.mark.parametrize(
    ("allowed", "made", "asked", "cause"),
    [
        ("G", "G", "Brand 20 mg", None),
        ("T", "G", "Brand 20 mg", None),
        ("T", "T", "Other 5 mg", None),
        ("G", "G", "Brand 40 mg", "another strength"),
        ("G", "T", "Other", "contradicts itself"),
        ("G", "", "Brand", "contradicts itself"),
        ("N", "G", "Brand", "contradicts itself"),
        ("", "G", "Brand", "contradicts itself"),
    ],
)
def test_a_substitution_must_be_permitted_and_stated(allowed, made, asked, cause):
    (order,) = read(rde(f"RXO|BRAND^{asked}^L||||||||{allowed}", rxe=RXE.format("A20", "Alpha", made)))
    revision = revise(None, "O", order, PRODUCTS, NOW)
    assert [cause in each.cause for each in revision.refusals] == ([True] if cause else [])
    assert cause or revision.order.lines[0].choices[0].product_id == "A20"


@pytest.mark.parametrize(
    "message",
    [
        bundle(prescription(), prescription("RX2", status="cancelled")),
        bundle(prescription(), prescription("RX2", dispenseRequest=[1])),
        bundle(prescription(), prescription("RX2", note=[{"text": "only half"}])),
        rde() + "\rORC|CA|H2",
        rde() + "\rORC|NW|H2\rRXE||A40",
        rde() + "\rORC|NW|H2\r" + RXE.format("A40", "", "") + "\rNTE|1||only half",
        japanese(("NW", "01", "A20", 30), ("NW", "02", "A40", "x")),
    ],
)
def test_one_cancelled_or_faulty_item_does_not_refuse_the_others(message):
    good, bad = items(message)
    assert (good, type(bad), read(message)[0].fault) == (("A20", 30), str, None)


NOTED = {
    "note": lambda text: prescription(note=[{"text": text}]),
    "NTE": lambda text: rde() + f"\rNTE|1||{text}",
    "NTE before the order": lambda text: rde(orc=f"NTE|1||ok~{text}\rORC|NW|H1"),
    "RXO-6": lambda text: rde(f"RXO|A20^^L|||||^{text}"),
    "RXE-21": lambda text: rde(rxe=RXE.format("A20", "", "") + "|" * 10 + f"^{text}"),
}


@pytest.mark.parametrize("place", NOTED)
def test_a_note_that_could_change_the_order_waits_for_a_pharmacist(place):
    assert items(NOTED[place](f"Patient {PATIENT} told to take with food.")) == [("A20", 30)]
    for text in ("Dispense 14", "do not take", "nur die Hälfte", "半量", "?"):
        assert "free text" in items(NOTED[place](text))[0]

    message = NOTED[place](f"{PATIENT} prefers large labels")
    (cause,) = items(message)
    assert PATIENT not in cause
    by_wording = ImportRules(frozenset(re.findall(r"note-\w+", cause)))
    assert items(message, by_wording) == items(message, ImportRules(frozenset([place.split()[0]]))) == [("A20", 30)]
    assert "free text" in items(NOTED[place]("only half"), by_wording)[0]


@pytest.mark.parametrize(
    ("message", "repeats"),
    [
        (prescription(), None),
        (as_xml(prescription(dispense={"numberOfRepeatsAllowed": 2})), 2),
        (e_rezept(), 0),
        (rde() + "|3", 3),
        (rde() + "|3||||1", 1),
    ],
)
def test_repeats_are_read(message, repeats):
    (request,) = read(message)[0].requests
    assert (request.repeats, request.refusal) == (repeats, None)


@pytest.mark.parametrize("message", [prescription(dispense={"numberOfRepeatsAllowed": -1}), rde() + "|some"])
def test_repeats_that_are_no_number_are_refused(message):
    assert re.search("numberOfRepeatsAllowed|refills", items(message)[0])
