"""A scanner presses keys, so a computer with another keyboard layout receives other letters."""

from itertools import permutations

# The thirty keys of the three letter rows, plain and shifted.
_LAYOUTS = {
    "QWERTY": "qwertyuiopasdfghjkl;zxcvbnm,./QWERTYUIOPASDFGHJKL:ZXCVBNM<>?",
    "QWERTZ": "qwertzuiopasdfghjkl\xf6yxcvbnm,.-QWERTZUIOPASDFGHJKL\xd6YXCVBNM;:_",
    "AZERTY": "azertyuiopqsdfghjklmwxcvbn,;:!AZERTYUIOPQSDFGHJKLMWXCVBN?./\xa7",
}
_MISMATCHES = [str.maketrans(received, meant) for received, meant in permutations(_LAYOUTS.values(), 2)]


def spellings(typed: str) -> set[str]:
    """The text, and each text that would arrive as it if scanner and computer had different layouts."""
    return {typed, *(typed.translate(mismatch) for mismatch in _MISMATCHES)}
