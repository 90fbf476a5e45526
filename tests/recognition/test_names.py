"""Names as pharmacy systems write them, and whether a face's print agrees with one."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rightpack.domain.catalogue import AreaRole, Kind, Standing
from rightpack.recognition.reference.judging.amounts import printed_counts
from rightpack.recognition.reference.judging.judge import as_face
from rightpack.recognition.reference.roles import cast
from rightpack.recognition.text.names import Name
from tests.printed import face

LOSARTAN = ("Losartan", "50 mg", "28 film-coated tablets")
COUNTS = ["TABS 28", "TAB 28S", "28'S", "COMP C/28", "N28", "№28", "TAB 2X14", "28 St", "Filmtabl. 28 Stk N1", "X 28"]
COUNTS += ["x28", "CPR B/28", "comprimé pelliculé, boîte de 28", "28 comprimidos recubiertos EFG", "(28)", "28", "#28"]


def standing(name, *texts, kind=Kind.CARTON, printed_name=None):
    return cast(face(*texts), name, kind, printed_name).judgement.standing


@pytest.mark.parametrize("count", COUNTS)
def test_a_pack_count_is_no_strength(count):
    name = Name.parse(f"LOSARTAN 50MG {count}")
    assert ([dose.number for dose in name.doses], max(name.counts), name.words, name.marks) == ([50], 28, (), ())
    assert standing(f"LOSARTAN 50MG {count}", *LOSARTAN) is Standing.AGREES
    assert standing(f"LOSARTAN 50MG {count}", "Losartan", "50 mg", "56 tablets") is Standing.CONTRADICTS


@pytest.mark.parametrize(
    ("name", "texts"),
    [
        ("NORVATEL SP TAB 10S", ("Norvatel-SP", "10 x 10 Tablets")),
        ("Tab. Norvatel 650", ("NORVATEL650", "15 tablets")),
        ("NORVATEL TAB 200", ("Norvatel", "200 mg", "50 tablets")),
        ("NORVATEL TAB 50", ("Norvatel", "50 tablets")),
        ("NORVATEL 20MG 5 CM", ("Norvatel", "20 mg")),
        ("NORVATEL .5MG", ("Norvatel", "0,5 mg")),
        ("Norvatel 1.000 I.E. Tropfen 10 ml", ("Norvatel", "1000 IU")),
        ("NORVATEL CRM 15GM", ("Norvatel cream", "15 g")),
        ("NORVATEL 250MG SUSP 90ML", ("Norvatel", "250 mg/5 ml", "Oral suspension")),
        ("LOSARTAN POT 50MG MK", ("Losartán potásico", "50 mg")),
        ("Hidroclorotiazida 25 mg", ("Hydrochlorothiazide", "25 mg")),
        ("LOSARTAN/HCTZ 50/12,5", ("Losartan/Hidroclorotiazida", "50 mg/12.5 mg")),
        ("METFORMIN ER 500MG", ("Metformin", "500 mg", "Prolonged-release tablets")),
        ("Metformin 500 mg Retardtabletten", ("Metformin XR", "500 mg")),
        ("Losartan Acme 50 mg", LOSARTAN),
        ("LOSARTAN POTASS 50MG F/C TAB 28CT", LOSARTAN),
        ("LOSARTAN 50MG CPR ENR SEC PLQ/28", LOSARTAN),
        ("Losartan 50 mg Filmtbl. zum Einnehmen OP 28 St", LOSARTAN),
        ("NORVATEL 1% POM OPHT T/3G", ("Norvatel 1%", "Eye ointment")),
        ("NORVATEL 250 MG PVO P/SOL INY FCO AMP", ("Norvatel", "250 mg", "for injection")),
        ("Metoprololsuccinat 50 mg", ("Metoprolol succinate", "50 mg")),
        ("SULFATO DE MORFINA 10 MG", ("Morphine sulfate", "10 mg")),
        ("HCTZ 25MG TABS", ("Hydrochlorothiazide", "25 mg")),
        ("CODEINA/PARACETAMOL 30/500", ("Codeine and Acetaminophen", "30 mg/500 mg")),
        ("Norvatel 4 mg Kautabl.", ("Norvatel", "4 mg", "Chewable tablets")),
        ("NORVATEL 20MG EC TAB", ("Norvatel", "20 mg", "Gastro-resistant tablets")),
        ("NORVATEL 20 MG CAPS GASTRORRESIST", ("Norvatel", "20 mg", "Delayed-release capsules")),
        ("NORVATEL 8MG/4ML INJ", ("Norvatel", "2 mg/ml", "4 ml")),
        ("NORVATEL 5MG/ML SUSP", ("Norvatel", "25 mg/5 ml", "a", "b", "(5 mg/ml)")),
        ("NORVATEL 500NANOGRAM CAPS", ("Norvatel", "0.5 mcg")),
        ("METHADONE 10MG TAB C-II", ("Methadone C", "10 mg", "NDC 12345-678-90")),
        ("TRAMADOL 50MG TAB", ("Tramadol CIV", "50 mg", "NDC 12345-678-90")),
        ("NORVATEL 20MG Hartkaps. 28 St ACME", ("Norvatel", "20 mg", "28 capsules")),
        ("NORVATEL EYE DROPS 5ML", ("Norvatel", "Ophthalmic solution")),
        ("DEPO NORVATEL 40MG", ("Depo-Norvatel", "40 mg")),
        ("Ipratel 40 mg", ("lpratel", "40 mg")),
        ("Norvatel 20 mg", ("Norvatc?l®", "(losartan)", "20 mg")),
        ("Vitamin B12 1 mg", ("Vitamin B12", "1000 mcg")),
        ("Insulo 70/30 100 IU/ml", ("Insulo", "70/30", "100 IU/ml")),
        ("Norvadol 500 mg", ("Norvadol", "a", "b", "c", "Paracetamol 500 mg")),
        ("Norvatel 20 mg", ("Norvatel 20 mg Zingalide HCl",)),
        ("Norvatel 20 mg", ("Pantoprazole Tablets Norvatel 20",)),
        ("Norvatel 20 mg", ("N0RVATEL 20 mg Tablcts",)),
        ("Norvatel 20 mg", ("Norvat?l", "20 mg")),
        ("Norvatel 20 mg", ("Norv?vatel", "20 mg")),
        ("Normatel 20 mg", ("Norr?n?atel", "20 mg")),
        ("Norvamycin 40 mg", ("Norvamycin 40 mg", "(Gentamicin)")),
        ("Norvatel-I Tablets", ("NORVATEL-ITablets",)),
        ("Vitamin A+D", ("Vitamin", "A+D")),
        ("ノルバテル錠 5 mg", ("ノルバテル錠", "5mg")),
    ],
)
def test_the_right_photo_agrees(name, texts):
    assert cast(face(*texts), name, Kind.CARTON).problem is None


@pytest.mark.parametrize(
    ("name", "texts"),
    [
        ("ESOMEPRAZOL 20MG", ("Omeprazol", "20 mg")),
        ("OMEPRAZOL 20MG", ("Esomeprazol", "20 mg")),
        ("ATORVASTATINA 10MG", ("Rosuvastatina", "10 mg")),
        ("Valsartan 50 mg", LOSARTAN),
        ("Prednisolone 5 mg", ("Prednisone", "5 mg")),
        ("Losartan 50 mg", ("Losartan/Hidroclorotiazida", "50 mg")),
        ("Losartan 50 mg", ("Losartan", "50 mg/12.5 mg")),
        ("Hydrocodone", ("Hydrocodone Bitartrate", "and Acetaminophen")),
        ("Norvatel 5/10 mg", ("Norvatel", "10 mg/5 mg")),
        ("Norvatel 125 mg/5 ml", ("Norvatel", "125 mg/ml")),
        ("NORVATEL SYP 120ML", ("Norvatel", "60 ml")),
        ("NORVATEL 20 CAP 100", ("Norvatel 100", "100 capsules")),
        ("NORVATEL TAB", ("Norvatel-MK",)),
        ("Norvatel 20 mg", ("Norvatel", "FORTE", "20 mg")),
        ("Metoprolol succinate 50 mg", ("Metoprolol tartrate", "50 mg")),
        ("METOPROLOL SUCCIN 50MG", ("Metoprolol", "50 mg", "a", "b", "tartrate")),
        ("METOPROLOL SUCC 50MG", ("Metoprolol", "50 mg", "Each of the tablets contains metoprolol tartrate 50 mg")),
        ("HYDROCORTISONE SOD PHOSPHATE 100MG", ("Hydrocortisone sodium succinate", "100 mg")),
        ("DOXYCYCLINE HYC 100MG", ("Doxycycline monohydrate", "100 mg")),
        ("ASPIRIN 400MG TAB", ("Aspirin C", "400 mg", "NDC 12345-678-90")),
        ("CODEINE 10MG TAB", ("Codeine C", "10 mg")),
        ("CODEINE 10MG TAB", ("Codeine-C", "10 mg", "NDC 12345-678-90")),
        ("NORVATEL 8MG/2ML INJ", ("Norvatel", "2 mg/ml", "2 ml")),
        ("Losartan Teva 50 mg", ("Losartan Sandoz", "50 mg")),
        ("VENDA NORVA 5 CM", ("Venda Norva", "10 cm")),
    ],
)
def test_another_medicines_photo_contradicts(name, texts):
    judgement = cast(face(*texts), name, Kind.CARTON).judgement
    assert (judgement.standing, judgement.contradicting_text in texts) == (Standing.CONTRADICTS, True)


@pytest.mark.parametrize(
    ("name", "texts"),
    [
        ("Лозартан 50 мг", ("J?o?3?a?p?T?aH", "50 Mr")),
        ("LOSART 50MG", LOSARTAN),
        ("Norvatel 50 mg", LOSARTAN),
        ("Losartan 50 mg", ("Losartan", "5?0 mg")),
        ("Losartan 50 mg", ("Losartan", "3?0 mg")),
        ("Norvatel 20 mg", ("Norvatl", "20 mg")),
        ("Norvatel 20 mg", ("Norvateld?", "20 mg")),
        ("Losartan 50 mg", ("Losartan", "50 mg", "a", "b", "Hidroclorotiazida")),
        ("Zingaprazole 30 mg", ("Zingaprazole", "30 mg", "a", "b", "and Domperidone")),
        ("Norvatel 20 mg", ("Norvatel TabletsXR", "20 mg")),
        ("Lodine 50 mg", ("Iodine", "50 mg")),
        ("Losartan 50 mg", ("Losartan", "Hidroclorotiazida", "50 mg")),
        ("Losartan 50 mg", ("Losartan Zingalide", "50 mg")),
        ("Losartan Amlodipino 50 mg", LOSARTAN),
        ("AMOXICILINA CLAV 500MG", ("Amoxicilina", "500 mg")),
        ("AMLODIPINE VALS 5MG", ("Amlodipine", "5 mg", "1 vial")),
        ("LOPERAMIDE OXIDE 2MG", ("Loperamide HCl", "2 mg")),
        ("LOSARTAN HID 50MG", LOSARTAN),
        ("LOSARTAN HYDRO 50MG", LOSARTAN),
        ("TESTOSTERONE ENA 200MG/ML", ("Testosterone cypionate", "200 mg/ml")),
        ("NORVATEL 4MG CHEW TAB", ("Norvatel", "4 mg", "Do not chew")),
        ("NORVATEL 4MG TAB 28S ORODISP", ("Norvatel", "4 mg")),
        ("Norvatel 4 mg Tabl.", ("Norvatel Brausetabletten", "4 mg")),
        ("NORVATEL 40MG INJ IV", ("Norvatel", "40 mg", "For intramuscular use")),
        ("NORVATEL EC 75MG", ("Norvatel", "75 mg")),
        ("NORVATEL PK 100MG", ("Norvatel", "100 mg")),
        ("NORVATEL C 20MG", ("Norvatel", "20 mg", "Store below 25 °C")),
        ("NORVATEL N 400 CAP", ("Norvatel 400",)),
        ("NORVATEL R 20MG", ("Norvatel", "R", "20 mg")),
        ("NORVATEL 10MG", ("Norvatel", "Ref 62037-0999-10")),
        ("NORVATEL X 20MG", ("Norvatel", "20 mg", "3 x 10 tablets")),
        ("NORVATEL 8MG/4ML INJ", ("Norvatel", "2 mg/ml", "2 ml")),
        ("Calcium + Vitamin D3", ("Vitamin D3",)),
        ("NORVATEL SP TAB 10S", ("Norvatel", "10 tablets")),
        ("NORVATEL MK TAB", ("Norvatel",)),
        ("Norvatel Zing 20 mg", ("Norvatel", "20 mg")),
        ("NORVATEL TAB 50", ("Norvatel", "100 mg", "50 tablets")),
        ("NORVATEL EAR DROPS 5ML", ("Norvatel", "Eye drops")),
        ("NORVATEL 20MG TAB 28S CODEINE", ("Norvatel", "20 mg")),
        ("Norvatel 20 mg syrup", ("Norvatel", "20 mg", "28 tablets")),
        ("Metformin 500 mg", ("Metformin", "500 mg", "Prolonged-release tablets")),
        (
            "Norvatel 20 mg",
            ("Zembrolin", "20 mg", "a", "b", "c", "Do not take this together with any Norvatel tablets"),
        ),
    ],
)
def test_what_the_print_cannot_settle_waits_for_a_person(name, texts):
    assert standing(name, *texts) is Standing.UNSETTLED


@pytest.mark.parametrize(
    ("text", "counts"),
    [("28 Tabels", {28}), ("Take 2 tablets", set()), ("1 tablet daily", set()), ("Norvatel-40 Tablets", set())],
)
def test_which_print_is_a_pack_count(text, counts):
    assert set(printed_counts(as_face(face(text), Name.parse("Norvatel 40 mg")))) == counts


def test_a_name_in_another_language_has_the_role_of_the_name():
    lines = face("Pain relief", "Acetaminophen", "500 mg")
    roles = cast(lines, "Paracetamol 500 mg", Kind.CARTON).roles
    assert [line.text for line, role in roles if role is AreaRole.NAME] == ["Acetaminophen"]


def test_a_repeat_that_lost_its_start_does_not_name_the_sheet():
    repeats = ("Esomeprazole 20 mg", "Esomeprazole 20 mg", "omeprazole 20 mg")
    assert standing("Omeprazole 20 mg", *repeats, kind=Kind.BLISTER) is not Standing.AGREES
    assert standing("Esomeprazole 20 mg", *repeats, kind=Kind.BLISTER) is Standing.AGREES


def test_a_speck_on_foil_is_neither_strength_nor_suffix():
    sheet = ("Norvatel", "a", "b", "c", "d", "8", "EC")
    assert standing("NORVATEL 8MG", *sheet, kind=Kind.BLISTER) is Standing.UNSETTLED
    assert standing("NORVATEL EC", *sheet, kind=Kind.BLISTER) is Standing.UNSETTLED
    assert standing("NORVATEL 8MG", "Norvatel", "8", kind=Kind.BLISTER) is Standing.AGREES


def test_a_printed_name_gives_other_words_and_never_another_strength():
    assert standing("LSRTN 50MG TAB 28", *LOSARTAN, printed_name="Losartan") is Standing.AGREES
    assert standing("LSRTN 25MG", *LOSARTAN, printed_name="Losartan") is Standing.CONTRADICTS
    assert standing("LSRTN 25MG", *LOSARTAN, printed_name="Losartan 50 mg") is Standing.UNSETTLED


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.sampled_from(COUNTS), st.integers(1, 999), st.integers(1, 999), st.sampled_from(["{}MG", "{} mg"]))
def test_only_the_names_own_strength_agrees(count, ours, theirs, written):
    name = f"NORVATEL {written.format(ours)} {count}"
    assert standing(name, "Norvatel", f"{ours} mg", "28 tablets") is Standing.AGREES
    assert (standing(name, "Norvatel", f"{theirs} mg", "28 tablets") is Standing.AGREES) == (ours == theirs)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(*[st.text(st.sampled_from("aeglmnsxNXI 0125.,/+-%№²ß錠µ(") | st.characters(), max_size=30)] * 2)
def test_any_name_and_any_print_can_be_judged(name, text):
    assert standing(name, "Zembrolin", text.replace("?", "")) in Standing


@pytest.mark.parametrize(
    ("other", "same"),
    [
        ("NORVATEL 20MG TAB 28S", True),
        ("Norvatel 20", True),
        ("Norvatel 0.02 g comprimidos C/30", True),
        ("Norvatel 40 mg tablets", False),
        ("Norvatel 20 mcg tablets", False),
        ("Norvatel XR 20 mg tablets", False),
        ("Norvatel 20 mg prolonged-release tablets", False),
        ("Norvatel 20 mg/5 ml", False),
        ("Norvatel 20 mg capsules", False),
        ("Norvatil 20 mg tablets", False),
        ("Norvatel tablets", False),
    ],
)
def test_which_names_are_of_one_medicine(other, same):
    assert Name.parse("Norvatel 20 mg tablets").is_same_medicine(Name.parse(other)) is same
