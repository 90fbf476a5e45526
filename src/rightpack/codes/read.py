"""Reads the barcodes on one pack."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import cv2
import numpy as np
import zxingcpp
from zxingcpp import BarcodeFormat

from rightpack.codes.dots import joined
from rightpack.codes.numbers import from_gtin, spelled_numbers
from rightpack.codes.parse import parse_symbol
from rightpack.codes.patches import BarcodePatch, Texture, straightened
from rightpack.domain.codes import Code
from rightpack.domain.picture import Array, Picture, Point

_DATA_MATRIX = zxingcpp.BarcodeFormats([BarcodeFormat.DataMatrix])
_DATA_BAR = zxingcpp.BarcodeFormats([BarcodeFormat.DataBar])
_MATRIX = zxingcpp.BarcodeFormats([BarcodeFormat.DataMatrix, BarcodeFormat.QRCode])
_LINEAR = zxingcpp.BarcodeFormats(
    [BarcodeFormat.EANUPC, BarcodeFormat.DataBar, BarcodeFormat.Code39, BarcodeFormat.Code128, BarcodeFormat.ITF]
)
_PLAIN = zxingcpp.TextMode.Plain
_ITF_14_DIGITS = 14
_MARGIN_PX = 20
_DARK_PACK = 110
_DATA_BAR_ROW_STEP = 2  # at two pixels a module, the lowest row is ten pixels high, and blur spoils its edges
_LARGE_PX = 900  # from here on a matrix code's modules may be too coarse to read at full size
_CLOSE_UP_PX = 500
_LONGEST_SIDE_PX = 2600


def read_codes(picture: Picture, outline: Sequence[Point]) -> tuple[Code, ...]:
    """The pack codes whose centre lies inside the outline, at any angle, dark on light or inverted."""
    polygon = np.array(outline, np.float32)
    corner = np.maximum(polygon.min(axis=0) - _MARGIN_PX, 0).astype(int)
    right, bottom = np.maximum(polygon.max(axis=0) + _MARGIN_PX, 0).astype(int)
    region = picture[corner[1] : bottom, corner[0] : right]
    shrink = math.ceil(max(region.shape[:2]) / _LONGEST_SIDE_PX)
    if min(region.shape[:2]) <= shrink:
        return ()
    grey = cv2.cvtColor(region, cv2.COLOR_RGB2GRAY)
    if shrink > 1:
        grey = cv2.resize(grey, None, fx=1 / shrink, fy=1 / shrink, interpolation=cv2.INTER_AREA)
    pack = straightened(grey, ((polygon - corner) / shrink).astype(np.float32))

    codes: dict[str, Code] = {}
    for symbol, point in _symbols(pack, grey):
        x, y = map(float, corner + np.multiply(point, shrink))
        if cv2.pointPolygonTest(polygon, (x, y), False) >= 0 and (code := _meaning(symbol)):
            codes.setdefault(code.text, replace(code, centre=(x, y)))
    return tuple(codes.values())


def _symbols(pack: BarcodePatch, source: Array) -> list[tuple[zxingcpp.Barcode, Point]]:
    grey = pack.grey
    matrices = zxingcpp.read_barcodes(grey, _MATRIX, try_downscale=max(grey.shape) > _LARGE_PX, text_mode=_PLAIN)
    found = list(_placed(matrices, pack))
    if not Texture.fits(grey):
        return found
    texture = Texture(pack, source)
    if not any(symbol.format == BarcodeFormat.DataMatrix for symbol in matrices):
        found += [each for patch in texture.chequered() for each in _placed(_read_poor_matrix(patch.grey), patch)]
    if not any(symbol.format == BarcodeFormat.DataMatrix for symbol, _ in found):
        found += _read_dotted(pack, source, texture)
    linear = [each for patch in texture.striped() for each in _placed(_read_bars(patch.grey), patch)]
    return found + (linear or _read_data_bars(pack))


def _read_dotted(pack: BarcodePatch, source: Array, texture: Texture) -> list[tuple[zxingcpp.Barcode, Point]]:
    """The dotted matrix codes and their places.

    In a close-up the dots lie too far apart to look like one patch, so a large pack is searched again, reduced.
    """
    if found := [each for patch in texture.dotted() for each in _placed(_read_dots(patch.grey), patch)]:
        return found
    if max(pack.grey.shape) < _CLOSE_UP_PX or not Texture.fits(reduced := cv2.pyrDown(pack.grey)):
        return []
    small = BarcodePatch(reduced, pack.to_source * (2, 2, 1))
    return _read_dotted(small, source, Texture(small, source))


def _read_data_bars(pack: BarcodePatch) -> list[tuple[zxingcpp.Barcode, Point]]:
    """The DataBars found by scanning along both axes. Their rows may be too low to show as stripes."""
    grey, step = pack.grey, _DATA_BAR_ROW_STEP
    scans = (
        BarcodePatch(np.ascontiguousarray(grey[::step]), pack.to_source * (1, step, 1)),
        BarcodePatch(cv2.transpose(np.ascontiguousarray(grey[:, ::step])), pack.to_source[:, (1, 0, 2)] * (1, step, 1)),
    )
    is_dark = cv2.mean(scans[0].grey)[0] < _DARK_PACK
    return [
        placed
        for scan in scans
        for version in (scan.grey, *([cv2.bitwise_not(scan.grey)] if is_dark else []))
        for placed in _placed(_read_rows(version, _DATA_BAR), scan)
    ]


def _read_bars(grey: Array) -> list[zxingcpp.Barcode]:
    """The linear codes in a patch, tried also inverted and sharpened.

    The decoder's own inversion covers matrix symbols only. Sharpening brings back bars that blur has merged.
    """
    sharpened = cv2.addWeighted(grey, 2.5, cv2.GaussianBlur(grey, (0, 1), 4), -1.5, 0)
    for version in (grey, cv2.bitwise_not(grey), sharpened, cv2.bitwise_not(sharpened)):
        if symbols := _read_rows(version, _LINEAR):
            return symbols
    return []


def _read_rows(grey: Array, formats: zxingcpp.BarcodeFormats) -> list[zxingcpp.Barcode]:
    return zxingcpp.read_barcodes(
        grey, formats, try_rotate=False, try_downscale=False, try_invert=False, text_mode=_PLAIN
    )


def _read_poor_matrix(grey: Array) -> list[zxingcpp.Barcode]:
    return zxingcpp.read_barcodes(grey, _DATA_MATRIX, try_downscale=False, try_denoise=True, text_mode=_PLAIN)


def _read_dots(grey: Array) -> list[zxingcpp.Barcode]:
    for version in joined(grey):
        if symbols := zxingcpp.read_barcodes(
            version, _DATA_MATRIX, try_downscale=False, try_invert=False, text_mode=_PLAIN
        ):
            return symbols
    return []


def _placed(symbols: list[zxingcpp.Barcode], patch: BarcodePatch) -> Iterator[tuple[zxingcpp.Barcode, Point]]:
    return ((symbol, patch.source_point(_centre(symbol))) for symbol in symbols)


def _centre(symbol: zxingcpp.Barcode) -> Point:
    first, opposite = symbol.position.top_left, symbol.position.bottom_right
    return (first.x + opposite.x) / 2, (first.y + opposite.y) / 2


def _meaning(symbol: zxingcpp.Barcode) -> Code | None:
    symbology = symbol.format.name
    if symbol.symbology == BarcodeFormat.EANUPC:
        numbers = from_gtin(symbol.text)
    elif symbol.symbology == BarcodeFormat.ITF:  # a part of such a symbol is a valid one too, so its length must fit
        numbers = from_gtin(symbol.text) if len(symbol.text) == _ITF_14_DIGITS else ()
    elif symbol.format in (BarcodeFormat.PZN, BarcodeFormat.Code32):
        numbers = spelled_numbers(symbol.text)
    else:
        return parse_symbol(symbol.text, symbology, is_gs1=symbol.content_type == zxingcpp.ContentType.GS1)
    return Code(symbology, symbol.text, numbers) if numbers else None
