"""An HL7 v2 message's bytes as text, in the character set that its MSH-18 names (table 0211).

That comes before any field is cut out: in several of these sets, a character may hold the byte of a delimiter.
"""

import re

from rightpack.domain.errors import InputError

_JAPANESE = "iso2022_jp_ext"
# By name without its spaces and signs. Those from UTF8 on are not in the table, but senders use them.
_CODECS = {
    **dict.fromkeys(("ISOIR14", "ISOIR87", "ISOIR159", "ISO2022JP"), _JAPANESE),
    **{f"{prefix}8859{part}": f"iso8859_{part}" for part in (*range(1, 10), 15) for prefix in ("", "ISO")},
    "GB180302000": "gb18030",
    "KSX1001": "euc_kr",
    "BIG5": "cp950",
    **dict.fromkeys(("UNICODE", "UNICODEUTF8", "UNICODEUTF16", "UNICODEUTF32", "UTF8"), "utf_8"),
    **dict.fromkeys(("SHIFTJIS", "SJIS", "WINDOWS31J"), "cp932"),
    **dict.fromkeys(("WINDOWS1252", "CP1252"), "cp1252"),
}
_DEFAULTS = {"", "ASCII", "USASCII", "ISOIR6"}
_CHARSET_FIELD = 17  # MSH-1 is the separator itself
_SWITCH = re.compile(rb"\\[CM]((?:2[489][0-9A-F]{2})(?:[0-9A-F]{2})?)\\")  # HL7's own way to write ISO 2022's escapes
_ORDER_LINE = re.compile(r"(?:\A|[\r\n])(?:MSH|ORC|RXO|RXE|RXC|TQ1)[^\r\n]*\ufffd[|^~\\]")


def decode_message(data: bytes, name: str, *, is_unicode: bool) -> str:
    """The message as text.

    `is_unicode` says that the file itself showed its encoding, and that `data` is that text in UTF-8.
    """
    header = re.split(rb"[\r\n]", data, maxsplit=1)[0]
    codec = "utf_8" if is_unicode and b"\x1b" not in data else _codec(header, name)
    if codec is None:
        # Names in another set do no harm, unless a byte of one may have been taken for a delimiter of the order.
        text = data.decode("utf_8", "replace")
        if "\x1b" in text or _ORDER_LINE.search(text):
            raise InputError(f"{name} is not in ASCII or UTF-8, and its MSH-18 names no other character set")
        return text
    if codec == _JAPANESE and not data.isascii() and b"\x1b" not in data:
        codec = "utf_8"  # ISO 2022 has seven bits, so the message was saved again as text
    try:
        return _decoded(data, codec, "strict")
    except UnicodeDecodeError:
        raise InputError(f"{name} is not written in the character set that its MSH-18 names") from None


def is_japanese(charsets: list[str]) -> bool:
    return any(_CODECS.get(_key(each)) in (_JAPANESE, "cp932") for each in charsets)


def _codec(header: bytes, name: str) -> str | None:
    """The codec that MSH-18 names, or None.

    The fields before it may be written in that set too, so a header that is not plain ASCII is tried in each.
    """
    if b"\x1b" in header or not header.isascii():
        for codec in dict.fromkeys(_CODECS.values()):
            if {_CODECS.get(each) for each in _named(_decoded(header, codec, "replace"))} == {codec}:
                return codec
    named = _named(header.decode("latin_1"))
    codecs = {_CODECS.get(each) for each in named}
    if None in codecs or len(codecs) > 1:
        raise InputError(f"{name}: the character set in MSH-18 ({' '.join(sorted(named))[:40]!a}) is not read")
    return codecs.pop() if codecs else None


def _named(header: str) -> set[str]:
    fields = header.split(header[3:4] or "|")
    if len(fields) <= _CHARSET_FIELD:
        return set()
    return set(map(_key, fields[_CHARSET_FIELD].split(fields[1][1:2] or "~"))) - _DEFAULTS


def _key(charset: str) -> str:
    return re.sub(r'[\s/_"-]', "", charset.upper())


def _decoded(data: bytes, codec: str, errors: str) -> str:
    if codec == _JAPANESE:
        data = _SWITCH.sub(lambda found: b"\x1b" + bytes.fromhex(found[1].decode()), data)
        data = data.replace(b"\x1b(J", b"\x1b(B")  # JIS Roman would make two delimiters into a yen sign and an overline
    return data.decode(codec, errors)
