"""Drives Firefox through Marionette, its own remote protocol, since Playwright cannot drive Debian's build."""

import itertools
import json
import socket
import subprocess
from contextlib import contextmanager

from tests.web.rig import wait_until

ENTER, CONTROL, F2, F4 = "\ue007", "\ue009", "\ue032", "\ue034"


class Firefox:
    """Each message is JSON, after its length in bytes and a colon."""

    def __init__(self, stream):
        self._stream, self._numbers = stream, itertools.count()
        self._receive()  # its greeting
        self.ask("NewSession")

    def ask(self, command, **parameters):
        message = json.dumps([0, next(self._numbers), f"WebDriver:{command}", parameters]).encode()
        self._stream.write(b"%d:%s" % (len(message), message))
        self._stream.flush()
        _, _, error, result = self._receive()
        assert error is None, error
        return result.get("value") if isinstance(result, dict) else result

    def run(self, script, *arguments):
        return self.ask("ExecuteScript", script=script, args=arguments, sandbox=None)

    def find(self, xpath):
        """Waits for it, and gives the id of the last that fits."""
        (element_id,) = wait_until(lambda: self.ask("FindElements", using="xpath", value=xpath))[-1].values()
        return element_id

    def press(self, label):
        self.ask("ElementClick", id=self.find(f"//button[not(@disabled)][contains(., '{label}')]"))

    def fill(self, name, text):
        """As pasted text comes: with no keys."""
        self.ask("ElementClick", id=self.find(f"//input[@name='{name}']"))
        self.run("document.activeElement.value = arguments[0]", text)

    def type(self, text):
        """The group separator is typed as scanners do, as Ctrl and ]."""
        actions = []
        for keys in ((CONTROL, "]") if each == "\x1d" else (each,) for each in text):
            actions += [{"type": "keyDown", "value": key} for key in keys]
            actions += [{"type": "keyUp", "value": key} for key in reversed(keys)]
        self.ask("PerformActions", actions=[{"type": "key", "id": "keyboard", "actions": actions}])

    def _receive(self):
        length = b""
        while (byte := self._stream.read(1)) not in (b":", b""):
            length += byte
        return json.loads(self._stream.read(int(length)))


@contextmanager
def started(program, profile):
    (profile / "user.js").write_text('user_pref("marionette.port", 0);\n')  # it takes a free one, and notes which
    command = [program, "--headless", "--marionette", "--no-remote", "--profile", profile]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            noted = profile / "MarionetteActivePort"
            port = int(wait_until(lambda: noted.exists() and noted.read_text(), patience_s=120))
            with socket.create_connection(("127.0.0.1", port), timeout=120) as line, line.makefile("rwb") as stream:
                yield Firefox(stream)
        finally:
            process.terminate()
