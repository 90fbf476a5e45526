"""Types into Chromium as a scanner or a person does. Each key carries its time, so a busy machine changes nothing."""

import time

SCANNER_GAP_S, SLOW_SCANNER_GAP_S, HAND_GAP_S = 0.002, 0.09, 0.15
_CTRL = 2
_SPECIAL = {
    "\n": {"key": "Enter", "text": "\r", "windowsVirtualKeyCode": 13},
    "\t": {"key": "Tab", "windowsVirtualKeyCode": 9},
    "\x1d": {"key": "]", "code": "BracketRight", "modifiers": _CTRL},
    " ": {"key": " ", "text": " ", "code": "Space", "windowsVirtualKeyCode": 32},
}


def type_keys(page, text, gap_s, last_s=None):
    """The last key comes now, or at that time."""
    keyboard, first_s = page.context.new_cdp_session(page), (last_s or time.time()) - gap_s * len(text)
    for place, character in enumerate(text):
        key = {**_SPECIAL.get(character, {"key": character, "text": character}), "timestamp": first_s + gap_s * place}
        for kind in ("keyDown", "keyUp"):
            keyboard.send("Input.dispatchKeyEvent", {"type": kind, **key})
    keyboard.detach()


def scan(page, text, end="\n", gap_s=SCANNER_GAP_S):
    """It ended a moment ago, so that a test's next key is never taken for the scanner's own."""
    type_keys(page, text + end, gap_s, time.time() - HAND_GAP_S)


def type_by_hand(page, text):
    type_keys(page, text, HAND_GAP_S)
