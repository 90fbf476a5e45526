import cv2
import numpy as np
import pytest
import zxingcpp
from zxingcpp import BarcodeFormat

from rightpack.codes.read import read_codes

GTIN = "04006381333931"
SYMBOLS = [
    (BarcodeFormat.DataMatrix, f"(01){GTIN}(17)300200(10)AB7(21)X9", GTIN, 4),
    (BarcodeFormat.DataBarLtd, GTIN, GTIN, 2),
    (BarcodeFormat.DataBarStk, GTIN, GTIN, 3),
    (BarcodeFormat.EAN13, GTIN[1:], GTIN, 2),
    (BarcodeFormat.UPCE, "01234565", "00012345000065", 2),
    (BarcodeFormat.PZN, "1234567", "12345678", 3),
    (BarcodeFormat.Code32, "01234567", "012345676", 3),
    (BarcodeFormat.EAN8, "96385074", "00000096385074", 2),
    (BarcodeFormat.ITF, "14006381333938", "14006381333938", 2),
    (BarcodeFormat.Code128, f"(01){GTIN}(10)AB7", GTIN, 2),
    (BarcodeFormat.QRCode, f"https://example.org/01/{GTIN}", GTIN, 4),
    (BarcodeFormat.DataMatrix, "[)>\x1e06\x1d9N111234567842\x1d1TAB7\x1e\x04", "111234567842", 4),
]


def as_dots(symbol, module_px, dot_share):
    modules = np.array(symbol.to_image(scale=1))
    fine = np.full(np.multiply(modules.shape, 40), 255, np.uint8)
    for row, column in np.argwhere(modules == 0).tolist():
        cv2.circle(fine, (40 * column + 20, 40 * row + 20), round(20 * dot_share), 0, cv2.FILLED)
    return cv2.resize(fine, None, fx=module_px / 40, fy=module_px / 40, interpolation=cv2.INTER_AREA)


def pack_with(symbols, angle_deg=0, inverted=False, dot_share=None):
    """A 600 x 300 pack with some print, in the middle of a 720 x 720 picture; and its outline."""
    face = np.full((300, 600), 255, np.uint8)
    cv2.putText(face, "Examplol 20 mg tablets", (30, 50), cv2.FONT_HERSHEY_SIMPLEX, 1.2, 0, 2)
    for place, (symbology, text, _, module_px) in enumerate(symbols):
        options = {"gs1": True} if text.startswith("(") else {}
        symbol = zxingcpp.create_barcode(text, symbology, **options)
        bars = as_dots(symbol, module_px, dot_share) if dot_share else np.array(symbol.to_image(scale=module_px))[:150]
        left = 30 + 330 * place
        face[110 : 110 + bars.shape[0], left : left + bars.shape[1]] = bars
    turn = cv2.getRotationMatrix2D((300, 150), angle_deg, 1)
    turn[:, 2] += (60, 210)
    grey = cv2.GaussianBlur(
        cv2.warpAffine(255 - face if inverted else face, turn, (720, 720), borderValue=90), (0, 0), 0.6
    )
    grey = np.clip(grey * 0.7 + 35 + np.random.default_rng(0).normal(0, 3, grey.shape), 0, 255).astype(np.uint8)
    outline = [tuple(turn @ (x, y, 1)) for x, y in ((0, 0), (600, 0), (600, 300), (0, 300))]
    return cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB), outline


@pytest.mark.parametrize("symbol", SYMBOLS, ids=lambda symbol: symbol[0].name)
@pytest.mark.parametrize("inverted", [False, True])
def test_each_symbology_at_any_angle(symbol, inverted):
    for angle_deg in (0, 22, 45, 90, 127, 200, 305):
        codes = read_codes(*pack_with([symbol], angle_deg, inverted))
        assert [code.products[0].value for code in codes] == [symbol[2]], angle_deg


@pytest.mark.parametrize("dot_share", [0.7, 0.85, 1.0])
@pytest.mark.parametrize("module_px", [4, 5.5, 8])
@pytest.mark.parametrize("inverted", [False, True])
def test_a_data_matrix_of_dots(dot_share, module_px, inverted):
    for angle_deg in (0, 22, 45, 200):
        codes = read_codes(*pack_with([(*SYMBOLS[0][:3], module_px)], angle_deg, inverted, dot_share))
        assert [(code.lot, code.serial) for code in codes] == [("AB7", "X9")], angle_deg


def test_a_code_belongs_to_the_outline_that_holds_it():
    picture, outline = pack_with([SYMBOLS[0], SYMBOLS[3]])
    assert len(read_codes(picture, outline)) == 2
    (code,) = read_codes(picture, [(60, 210), (660, 210), (200, 510), (60, 510)])
    assert (code.lot, code.serial) == ("AB7", "X9")
    assert np.allclose(code.centre, (140, 370), atol=25)


def test_links_blank_packs_and_outlines_off_the_picture_give_nothing():
    picture, outline = pack_with([(BarcodeFormat.QRCode, "https://example.org/leaflet", None, 4)])
    assert read_codes(picture, outline) == ()
    assert read_codes(picture, [(-50, -50), (-30, -50), (-30, -30)]) == ()
    assert read_codes(picture, [(0, 0), (1, 0), (1, 1)]) == ()


@pytest.mark.parametrize("digits", ["96385074", "14006381333939"], ids=["too short", "a wrong check digit"])
def test_only_an_itf_that_holds_a_gtin_14_is_read(digits):
    assert read_codes(*pack_with([(BarcodeFormat.ITF, digits, None, 2)])) == ()


@pytest.mark.parametrize(
    "to_view", [[[1, 0.2, -50], [0, 0.78, 60]], [[3.5, 0, 0], [0, 3.5, 0]]], ids=["tilted", "close"]
)
def test_dots_on_a_pack_that_is_tilted_or_close(to_view):
    to_view = np.array(to_view, float)
    for angle_deg in (0, 30, 200):
        picture, outline = pack_with([(*SYMBOLS[0][:3], 6)], angle_deg, dot_share=0.8)
        seen = cv2.warpAffine(picture, to_view, (round(720 * to_view[0, 0]),) * 2)
        assert [code.lot for code in read_codes(seen, [tuple(to_view @ (*each, 1)) for each in outline])] == ["AB7"]


@pytest.mark.parametrize("size", [26, 27, 28, 30, 32], ids=["8x32", "12x26", "12x36", "16x48", "8x64"])
def test_a_rectangle_of_dots_is_found_among_thicker_print(size):
    symbol = zxingcpp.create_barcode(f"(01){GTIN}", BarcodeFormat.DataMatrix, gs1=True, version=size)
    random = np.random.default_rng(size)
    for _ in range(6):
        face = np.full((420, 640), 255, np.uint8)
        for row, line in enumerate(["Keep out of the reach of children"] * 4):
            cv2.putText(face, line, (20, 45 + 36 * row), cv2.FONT_HERSHEY_SIMPLEX, 1.3, 0, 2)
        dots = as_dots(symbol, random.uniform(4, 7), 0.8)
        (height, width), left = dots.shape, random.integers(20, 150)
        face[220 : 220 + height, left : left + width] = dots
        cv2.putText(face, "LOT AB7 EXP 02/2030", (left, 240 + height), cv2.FONT_HERSHEY_SIMPLEX, 0.7, 0, 2)
        grey = cv2.GaussianBlur(face, (0, 0), 0.7) * 0.7 + 35 + random.normal(0, 3, face.shape)
        picture = cv2.cvtColor(grey.astype(np.uint8), cv2.COLOR_GRAY2RGB)
        codes = read_codes(picture, [(0, 0), (640, 0), (640, 420), (0, 420)])
        assert [code.products[0].value for code in codes] == [GTIN]
