from dataclasses import replace
from datetime import date

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rightpack import simulator as sim
from rightpack.imaging import geometry
from rightpack.recognition.text import reader
from rightpack.recognition.text.dates import find_dates
from rightpack.recognition.text.fields import Label, fields_of
from rightpack.recognition.text.lines import Line
from rightpack.recognition.text.reader import Reading
from rightpack.recognition.text.stamp import Stamp
from tests.recognition.stock import SHEET, TABLETS, assert_confirmed, enrol, label, only_pack, seeded

MARCH = date(2027, 3, 31)
OLD = sim.Batch("K7314", date(2021, 3, 31))
# Columns of a 5 x 7 inkjet font, with the top dot in the lowest bit.
DOT_COLUMNS = {
    **{"0": "3e4141413e", "1": "00427f4000", "2": "4261514946", "3": "2141454b31", "4": "1814127f10"},
    **{"5": "2745454539", "6": "3c4a494930", "7": "0171090503", "8": "3649494936", "9": "064949291e"},
    **{"E": "7f49494941", "X": "6314081463", "P": "7f09090906", "/": "2010080402", " ": "0000000000"},
}


def stamped_in_dots(design, text, pitch_mm=0.35, dot_share=0.75):
    fine = np.full((9 * 16, (6 * len(text) + 2) * 16), 255, np.uint8)
    for place, char in enumerate(text):
        for column, bits in enumerate(bytes.fromhex(DOT_COLUMNS[char])):
            for row in (row for row in range(7) if bits >> row & 1):
                cv2.circle(fine, (16 * (1 + 6 * place + column), 16 * (1 + row)), round(8 * dot_share), 30, cv2.FILLED)
    face = sim.face_of(design)
    pixels, px_per_mm = face.pixels.copy(), face.pixels.shape[1] / face.size_mm[0]
    dots = cv2.resize(
        fine, None, fx=pitch_mm * px_per_mm / 16, fy=pitch_mm * px_per_mm / 16, interpolation=cv2.INTER_AREA
    )
    right, bottom = np.rint(np.subtract(face.size_mm, (12, 14)) * px_per_mm).astype(int)
    place = pixels[bottom - dots.shape[0] : bottom, right - dots.shape[1] : right, :3]
    np.minimum(place, dots[..., None], out=place)
    return replace(face, pixels=pixels)


def reading_of(text):
    """A character after ? was hard to read."""
    certainties = [0.6 if text[n - 1 : n] == "?" else 1.0 for n, char in enumerate(text) if char != "?"]
    return Reading(text.replace("?", ""), tuple(certainties), (0.5,) * len(certainties))


@pytest.fixture
def stamp(monkeypatch):
    """Lines are texts, one below the other, or (left, top, text). Each reads the same again, unless `again` says."""

    def make(*rows, again=None):
        placed = [row if isinstance(row, tuple) else (0, 24 * n, row) for n, row in enumerate(rows)]
        picture, lines = np.zeros((200, 900, 3), np.uint8), []
        for number, (left, top, text) in enumerate(placed, 1):
            lines.append(Line(geometry.rectangle(12 * len(text), 20, 30 + left, 30 + top), reading_of(text)))
            cv2.fillConvexPoly(picture, lines[-1].corners.astype(np.int32), (number,) * 3)

        def read_patch(patch, ink_only=False):
            number = patch[len(patch) // 2, patch.shape[1] // 2, 0]
            return reading_of(again) if again and ink_only else lines[number - 1].reading

        monkeypatch.setattr(reader, "read_patch", read_patch)
        return Stamp(picture, lines, {})

    return make


def bounds(stamp):
    return [(each.earliest, each.latest) for each in stamp.expiries()]


@pytest.mark.parametrize(
    "text",
    [
        *("EXP 03/2027", "EXP.2027.03", "Exp. Date: MAR.27", "EXPMAR2027", "EXP 03-27", "EXP 032027", "EXP 20270331"),
        *(
            "EXP 2027 MAR",
            "EXPTRY DATE 03/2027",
            "Use by 31 March 2027",
            "verw. bis 03.2027",
            "使用期限 2027年3月",
            "CAD: 2027-03-31",
        ),
        *("EXP 03/27 14.30", "MFD.MAR.2024EXPIRYDATE MAR.2027 M.R.P.", "B.No.X12 MFG.04/2025 EXP.03/2027"),
        *("EXP 03/2027 MFG 04/2025", "MFG/EXP 04/2025 03/2027", "EXP 03 2027", "EXP 27.03", "Best before end 03/2027"),
    ],
)
def test_the_usual_spellings(stamp, text):
    assert bounds(stamp(text)) == [(MARCH, MARCH)]


@pytest.mark.parametrize(
    "text",
    [
        "MFG 03/2027",
        "03/2027",
        "Dexpanthenol 5/27",
        "For export 03/27",
        "EXP:",
        "Use before 24 months",
        "Expiry: see flap",
    ],
)
def test_what_is_no_expiry(stamp, text):
    assert bounds(stamp(text)) == []


def test_a_spelling_with_several_meanings_keeps_them_all(stamp):
    assert bounds(stamp("EXP 03/04/2027")) == [(date(2027, 3, 4), date(2027, 4, 3))]
    assert bounds(stamp("EXP 2/2027")) == [(date(2027, 2, 28), date(2027, 12, 31))]
    assert bounds(stamp("EXP 26.03.28")) == [(date(2026, 3, 28), date(2028, 3, 26))]
    assert bounds(stamp("Use before 03/2027")) == [(date(2027, 2, 28), MARCH)]


@pytest.mark.parametrize(
    "text",
    [
        "EXP 03/202?8",
        "EXP 03/202",
        "EXP 03/20",
        "EXP 05/2",
        "EXP 03/28/",
        "EXP 13/2027",
        "EXP 2O26.03.29",
        "MFG 03/21 EXP 03/28",
    ],
)
def test_a_date_that_may_be_misread_has_no_bounds(stamp, text):
    assert bounds(stamp(text)) == [(None, None)]


def test_an_unsure_month_leaves_the_year_and_another_reading_leaves_nothing(stamp):
    assert bounds(stamp("EXP 0?8/2027")) == [(date(2027, 1, 1), None)]
    assert bounds(stamp("EXP 03/2028", again="EXP 03/202?3")) == [(None, None)]


def test_values_that_are_stamped_beside_printed_labels(stamp):
    assert bounds(stamp("EXP", "03/2027")) == [(MARCH, MARCH)]
    labels = (0, 0, "MFG"), (0, 24, "EXP")
    for slip_px in (0, 20):
        assert bounds(stamp(*labels, (90, slip_px, "04/2025"), (90, 24 + slip_px, "03/2027"))) == [(MARCH, MARCH)]
    assert bounds(stamp(*labels, (90, 20, "04/2025"))) == [(date(2025, 4, 30), None)]


@pytest.mark.parametrize(
    ("text", "lot", "sure"),
    [
        ("LOT A4172 EXP 03/2027", "A4172", True),
        ("B.No.CYA1027MFG.DATE04/2024", "CYA1027", True),
        ("Ch.-B.: 24-0117", "24-0117", True),
        ("LOT A41?72", "A4172", False),
        ("LOT A41 72", "A41", False),
    ],
)
def test_lots(stamp, text, lot, sure):
    assert [(each.text, each.sure) for each in stamp(text).lots()] == [(lot, sure)]
    assert [each.sure for each in stamp(text, again="LOT X9").lots()] == [False]


def test_a_date_that_another_view_has_read_hides_no_second_one(stamp):
    (sure,) = stamp("EXP 03/2027").expiries()
    assert [each.day for each in stamp("EXP 03/2027", again="?").expiries([sure])] == [MARCH]
    for rows in (["EXP 03/2027", "EXP 03/2021"], ["EXP 03/2021 EXP 03/2027"]):
        assert {each.day for each in stamp(*rows).expiries([sure])} == {MARCH, OLD.expiry}


@pytest.mark.parametrize(("certainty", "text"), [(0.99, "100€"), (0.5, "100?")])
def test_a_guess_at_a_currency_sign_makes_no_price(monkeypatch, certainty, text):
    steps = np.eye(4)[[1, 2, 0, 2, 3]] * np.array([1, 1, 1, certainty])
    monkeypatch.setattr(reader, "_alphabet", lambda: ["", "1", "0", "€"])
    assert reader.spelt(steps).text == text


def test_a_lotion_and_a_licence_are_no_batch_print():
    assert [field.label for field in fields_of("Lotion Mfg. Lic. No. 25/2023")] == [None, Label.OTHER]


@seeded(300)
@given(
    st.dates(date(2015, 1, 1), date(2045, 1, 1)),
    st.sampled_from(
        ["%d/%m/%Y", "%m/%d/%y", "%y.%m.%d", "%d%b%y", "%y%m%d", "%d%m%Y", "%Y%m%d", "%b %d, %Y", "%d %m %y"]
    ),
)
def test_the_true_day_is_among_the_meanings(day, spelling):
    found = find_dates(day.strftime(spelling).lower())
    assert day in found[0].days


@seeded(300)
@given(st.text("0123456789 ./-marexpLOT年٣²İ", max_size=16))
def test_no_text_breaks_the_parsers(text):
    for field in fields_of(text):
        assert field.start + len(field.value) <= len(text)
        assert all(each.days and each.end <= len(field.value) for each in find_dates(field.value))


@pytest.mark.parametrize("day", [date(2023, 8, 31), date(2028, 3, 31)])
def test_dot_matrix_print(stocked, day):
    picture = sim.photograph([sim.Placed(stamped_in_dots(TABLETS, f"EXP {day:%m/%Y}"), angle_deg=20)])
    assert only_pack(stocked, picture).printed_expiry.day == day


@pytest.mark.parametrize("design", [TABLETS, SHEET], ids=label)
def test_a_pack_gives_its_printed_batch(stocked, design):
    picture = sim.shoot(design, seed=1, batch=OLD)
    pack = assert_confirmed(stocked, picture, design)
    assert (pack.printed_expiry.day, pack.printed_lot.text) == (OLD.expiry, OLD.lot)


def test_a_date_that_the_reference_has_too_is_read_or_doubted(empty):
    enrol(empty, TABLETS, sim.reference_photo(TABLETS, OLD))
    assert only_pack(empty, sim.shoot(TABLETS, seed=1, batch=OLD)).printed_expiry.day == OLD.expiry
    lacking = only_pack(empty, sim.shoot(TABLETS, seed=1)).printed_expiry
    assert (lacking.earliest, lacking.latest) == (None, None)


def test_a_pack_without_batch_print_is_not_searched(stocked, monkeypatch):
    monkeypatch.setattr("rightpack.recognition.compare.batch_print.reader", None)
    pack = assert_confirmed(stocked, sim.shoot(TABLETS, seed=1), TABLETS)
    assert (pack.printed_expiry, pack.printed_lot) == (None, None)


@pytest.mark.parametrize("text", ["EX 03/27", "EXPD 03/27", "BB 03/27", "BBE: MAR 2027", "EX03/27", "MHD 03.2027"])
def test_short_labels_of_an_expiry(stamp, text):
    assert bounds(stamp("LOT A4172", text)) == bounds(stamp(f"LOT A4172 {text}")) == [(MARCH, MARCH)]


@pytest.mark.parametrize(
    "rows",
    [
        *(("LOT A4172", text) for text in ("03/27", "UT 03/27", "E03/27", "ZZZ 2027-03", "032027", "MAR 27")),
        ("LOT A4172 V 03/27",),
        ("MFG 04/25 03/27",),
        ("LOT A4172", "04/25 03/27"),
        ("LOT", "A4172 03/27"),
    ],
)
def test_a_date_without_a_known_label_may_be_the_expiry(stamp, rows):
    assert [(each.earliest, each.latest) for each in stamp(*rows).unlabelled_dates()] == [(MARCH, None)]


@pytest.mark.parametrize(
    "rows",
    [
        ("03/27",),
        ("LOT 2403-27",),
        ("LOT", "240117"),
        ("MFG", "04/2025"),
        ("MRP 12.25",),
        ("LOT BB1225", "Insulin 10/20"),
    ],
)
def test_other_batch_print_is_no_such_date(stamp, rows):
    assert stamp(*rows).unlabelled_dates() == stamp(*rows).expiries() == []
