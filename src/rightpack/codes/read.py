"""Reads the barcodes on one pack."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import cv2
import numpy as np
import zxingcpp
from zxingcpp import BarcodeFormat

from rightpack.codes.numbers import from_gtin, spelled_numbers
from rightpack.codes.parse import parse_symbol
from rightpack.codes.stripes import find_stripes
from rightpack.domain.codes import Code
from rightpack.domain.picture import Array, Picture, Point

_MATRIX = zxingcpp.BarcodeFormats([BarcodeFormat.DataMatrix, BarcodeFormat.QRCode])
_LINEAR = zxingcpp.BarcodeFormats(
    [BarcodeFormat.EANUPC, BarcodeFormat.DataBar, BarcodeFormat.Code39, BarcodeFormat.Code128]
)
_PLAIN = zxingcpp.TextMode.Plain
_QUIET_ZONE_PX = 12
_LONGEST_SIDE_PX = 2000


def read_codes(picture: Picture, outline: Sequence[Point]) -> tuple[Code, ...]:
    """The pack codes whose centre lies inside the outline, at any angle, dark on light or inverted."""
    polygon = np.array(outline, np.float32)
    left, top = np.maximum(polygon.min(axis=0) - _QUIET_ZONE_PX, 0).astype(int)
    right, bottom = np.maximum(polygon.max(axis=0) + _QUIET_ZONE_PX, 0).astype(int)
    region = picture[top:bottom, left:right]
    if region.size == 0:
        return ()
    grey = cv2.cvtColor(region, cv2.COLOR_RGB2GRAY)
    scale = min(1.0, _LONGEST_SIDE_PX / max(grey.shape))
    if scale < 1:
        grey = cv2.resize(grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)

    codes: dict[str, Code] = {}
    for symbol, (x, y) in _symbols(grey):
        centre = (float(left + x / scale), float(top + y / scale))
        if cv2.pointPolygonTest(polygon, centre, False) >= 0 and (code := _meaning(symbol)):
            codes.setdefault(code.text, replace(code, centre=centre))
    return tuple(codes.values())


def _symbols(grey: Array) -> Iterator[tuple[zxingcpp.Barcode, Point]]:
    for symbol in zxingcpp.read_barcodes(grey, _MATRIX, text_mode=_PLAIN):
        yield symbol, _centre(symbol)
    for stripes in find_stripes(grey):
        # The decoder's own inversion covers matrix symbols only.
        for patch in (stripes.patch, cv2.bitwise_not(stripes.patch)):
            symbols = zxingcpp.read_barcodes(
                patch, _LINEAR, try_rotate=False, try_downscale=False, try_invert=False, text_mode=_PLAIN
            )
            yield from ((symbol, stripes.source_point(_centre(symbol))) for symbol in symbols)
            if symbols:
                break


def _centre(symbol: zxingcpp.Barcode) -> Point:
    first, opposite = symbol.position.top_left, symbol.position.bottom_right
    return (first.x + opposite.x) / 2, (first.y + opposite.y) / 2


def _meaning(symbol: zxingcpp.Barcode) -> Code | None:
    symbology = symbol.format.name
    if symbol.symbology == BarcodeFormat.EANUPC:
        numbers = from_gtin(symbol.text)
    elif symbol.format in (BarcodeFormat.PZN, BarcodeFormat.Code32):
        numbers = spelled_numbers(symbol.text)
    else:
        return parse_symbol(symbol.text, symbology, is_gs1=symbol.content_type == zxingcpp.ContentType.GS1)
    return Code(symbology, symbol.text, numbers) if numbers else None
