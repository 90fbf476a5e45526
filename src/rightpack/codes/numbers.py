"""Product numbers: their check digits, and the one form in which catalogue, orders and barcodes compare them."""

import re
import unicodedata

from biip import ParseError
from biip.checksums import gs1_standard_check_digit
from biip.upc import Upc

from rightpack.domain.catalogue import Reference
from rightpack.domain.codes import ProductCode
from rightpack.domain.errors import InputError

_SCIENTIFIC = re.compile(r"\d([.,]\d+)?E\+?\d+", re.IGNORECASE)
_LABELLED = re.compile(r"(GTIN|EAN|UPC|JAN|PZN|PPN|AIC|A|-)[ :-]*([0-9][0-9 -]*)")
_NDC = re.compile(r"(?:NDC[ :#-]*)?([0-9]{10,11}|[0-9]{4,5}-[0-9]{3,4}-[0-9]{1,2})")
_PADDED_NDC_LENGTHS = (5, 4, 2)  # labeler, product and package
_US_DRUG_PREFIX = "003"  # with the indicator 0: a case holds the same NDC, but is another pack
_GERMAN_NTIN_PREFIX = "04150"
_GERMAN_PPN_AGENCY = "11"


def normalise_gtin(text: str) -> str:
    """The 14 digits of a GTIN as a list gives it, perhaps grouped or without its leading zeros."""
    digits = re.sub(r"[\s-]", "", _tidy(text))
    digits = re.sub(r"^([0-9]+)[.,]00?$", r"\1", digits)  # as some programs write any number
    refuse_rounded_number(text)
    if not re.fullmatch(r"[0-9]{1,14}", digits) or len(digits.lstrip("0")) < 6:
        raise InputError(f"{text!r} is not a GTIN, which has 8, 12, 13 or 14 digits")
    if not (numbers := from_gtin(digits) or from_upc_e(digits.zfill(8))):
        raise InputError(f"the GTIN {text} has a wrong check digit")
    return numbers[0].value


def refuse_rounded_number(text: str) -> None:
    if _SCIENTIFIC.fullmatch(text.strip()):
        raise InputError(
            f"a spreadsheet turned the number into {text.strip()} and its digits are lost: "
            "format the column as text and enter it again"
        )


def product_codes(reference: Reference) -> tuple[ProductCode, ...]:
    """Every number that stands for this reference, in the form of `Code.products`."""
    gtin = reference.gtin or ""
    numbers = [*from_gtin(gtin), *from_upc_e(gtin.removeprefix("000000"))]  # some UPC-E are valid as GTIN-8 too
    for text in reference.codes:
        numbers += listed_numbers(text)
    return tuple(dict.fromkeys(numbers))


def listed_numbers(text: str) -> tuple[ProductCode, ...]:
    """An identifier in a catalogue or an order: the text itself, and each number that it validly spells."""
    return (other_number(text), *spelled_numbers(text), *from_ndc(_tidy(text)))


def other_number(text: str) -> ProductCode:
    return ProductCode("other", _tidy(text))


def spelled_numbers(text: str) -> tuple[ProductCode, ...]:
    """Reads `PZN 12345678` by its label, and a bare number by its length and check digit."""
    text = _tidy(text)
    if labelled := _LABELLED.fullmatch(text):
        label, digits = labelled[1], re.sub("[ -]", "", labelled[2])
        if label == "A" and len(digits) != 9:
            return ()
        read = {"PZN": from_pzn, "-": from_pzn, "PPN": from_ppn, "AIC": from_aic, "A": from_aic}.get(label)
        return read(digits) if read else from_gtin(digits) + from_upc_e(digits)
    readers = {
        7: (from_pzn,),
        8: (from_gtin, from_pzn, from_upc_e),
        9: (from_aic,),
        12: (from_gtin, from_ppn),
        13: (from_gtin,),
        14: (from_gtin,),
    }
    return tuple(number for read in readers.get(len(text), ()) for number in read(text))


def from_gtin(digits: str) -> tuple[ProductCode, ...]:
    """The numbers that a valid GTIN holds: itself, a German NTIN's PZN, and a US medicine's NDC."""
    if not re.fullmatch(r"[0-9]{6,14}", digits) or not int(digits):
        return ()
    gtin = digits.zfill(14)
    if gs1_standard_check_digit(gtin[:-1]) != int(gtin[-1]):
        return ()
    pzn = from_pzn(gtin[5:13]) if gtin.startswith(_GERMAN_NTIN_PREFIX) else ()
    return (ProductCode("gtin", gtin), *pzn, *(from_ndc(gtin[3:13]) if gtin.startswith(_US_DRUG_PREFIX) else ()))


def from_upc_e(digits: str) -> tuple[ProductCode, ...]:
    """The numbers that a valid UPC-E, a UPC with zeros left out, holds."""
    try:
        return from_gtin(Upc.parse(digits).as_upc_a()) if re.fullmatch(r"0[0-9]{7}", digits) else ()
    except ParseError:
        return ()


def from_ndc(text: str) -> tuple[ProductCode, ...]:
    """The ten digits that a barcode holds and the eleven that billing uses, each only if the text leaves no doubt.

    Ten digits are divided 4-4-2, 5-3-2 or 5-4-1, and a zero before the short part makes eleven. Only hyphens show
    which part is short, and where several parts of the eleven begin with a zero, any of those may be the added one.
    """
    if not (found := _NDC.fullmatch(text)):
        return ()
    parts, digits = found[1].split("-"), found[1].replace("-", "")
    if len(digits) == 11:
        unpadded = {digits[:at] + digits[at + 1 :] for at in (0, 5, 9) if digits[at] == "0"}
        forms = [digits, *unpadded] if len(unpadded) == 1 else [digits]
    elif len(digits) == 10:
        forms = [digits, "".join(map(str.zfill, parts, _PADDED_NDC_LENGTHS))] if len(parts) > 1 else [digits]
    else:
        forms = []
    return tuple(ProductCode("ndc", form) for form in forms)


def from_pzn(digits: str) -> tuple[ProductCode, ...]:
    """The PZN, if it is valid. The old one of seven digits is the present one without its leading zero."""
    if not re.fullmatch(r"[0-9]{7,8}", digits):
        return ()
    pzn = digits.zfill(8)
    check = sum(int(digit) * weight for weight, digit in enumerate(pzn[:7], start=1)) % 11
    return (ProductCode("pzn", pzn),) if check == int(pzn[7]) else ()


def from_ppn(ppn: str) -> tuple[ProductCode, ...]:
    if not re.fullmatch(r"[0-9]{2}[0-9A-Z]{1,18}[0-9]{2}", ppn):
        return ()
    if sum(ord(character) * weight for weight, character in enumerate(ppn[:-2], start=2)) % 97 != int(ppn[-2:]):
        return ()
    return (ProductCode("ppn", ppn), *(from_pzn(ppn[2:-2]) if ppn.startswith(_GERMAN_PPN_AGENCY) else ()))


def from_aic(digits: str) -> tuple[ProductCode, ...]:
    """The Italian number that Code 32 carries."""
    if not re.fullmatch(r"[0-9]{8,9}", digits):
        return ()
    aic = digits.zfill(9)
    check = sum(sum(divmod(int(digit) * (1 + place % 2), 10)) for place, digit in enumerate(aic[:8])) % 10
    return (ProductCode("aic", aic),) if check == int(aic[8]) else ()


def _tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).upper().split())
