"""What scanners and keyboard layouts make of a symbol's text."""

_GERMAN = str.maketrans("yzYZ-/_]", "zyZY\xdf-?+")
_FRENCH = str.maketrans("aqzwmAQZWM1234567890-./_", "qawz,QAWZ?&\xe9\"'(-\xe8_\xe7\xe0):!\xb0")

KEYBOARDS = {
    "faithful": lambda text: text,
    "drops separators": lambda text: text.replace("\x1d", ""),
    "spells separators": lambda text: text.replace("\x1d", "<GS>"),
    "own separator": lambda text: text.replace("\x1d", "\xa7"),
    "caps lock": lambda text: f"]d2{text}".swapcase(),
    "upper case": str.upper,
    "prefix and suffix": lambda text: f"#{text}$",
    "German": lambda text: f"]d2{text}".translate(_GERMAN),
    "French": lambda text: text.translate(_FRENCH),
}
