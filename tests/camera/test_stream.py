"""Against a Motion JPEG camera that is served on loopback."""

import base64
import threading
import time
from functools import partial
from http.server import BaseHTTPRequestHandler, SimpleHTTPRequestHandler, ThreadingHTTPServer
from itertools import count

import pytest

from rightpack.camera.health import CameraState
from rightpack.camera.sources import open_source
from rightpack.imaging.read import encode_jpeg
from tests.camera.rig import FPS, Box, Order, belt, draw, noisy, until, write_film

PASSWORD = "s3cret-word"


class Camera(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Answer)
        self.picture, self.fault, self.connections, self.refusals = draw(), None, 0, 0

    def url(self, password=PASSWORD):
        return f"http://viewer:{password}@127.0.0.1:{self.server_port}/video?token={password}"

    def handle_error(self, request, client_address):
        """The watcher hangs up whenever it likes."""


class Answer(BaseHTTPRequestHandler):
    def do_GET(self):
        camera = self.server
        if camera.fault == "down":
            return
        if self.headers["Authorization"] != "Basic " + base64.b64encode(f"viewer:{PASSWORD}".encode()).decode():
            camera.refusals += 1
            self.wfile.write(b'HTTP/1.0 401 Unauthorized\r\nWWW-Authenticate: Basic realm="camera"\r\n\r\n')
            return
        camera.connections += 1
        connection = camera.connections
        self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Type: multipart/x-mixed-replace; boundary=frame\r\n\r\n")
        for number in count():
            time.sleep(1 / FPS)
            # Only a new connection mends a camera that hangs or freezes.
            fault = camera.fault if connection == 1 or camera.fault == "down" else None
            if fault == "down":
                return
            if fault != "hangs":
                jpeg = encode_jpeg(noisy(camera.picture, 0 if fault == "freezes" else number))
                header = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(jpeg)}\r\n\r\n"
                self.wfile.write(header.encode() + jpeg + b"\r\n")

    def log_message(self, *arguments):
        pass


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture
def camera():
    with Camera() as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.fault = "down"
        server.shutdown()


@pytest.mark.parametrize(
    ("fault", "state"), [("down", CameraState.LOST), ("hangs", CameraState.LOST), ("freezes", CameraState.FROZEN)]
)
def test_a_failing_camera_is_shown_and_reconnected(camera, start_watching, impatient, fault, state):
    camera.picture = draw(Box("A", 60))
    order = Order()
    watcher, events = start_watching(open_source(camera.url()), tally=order)
    until(lambda: events.names == ["A"])

    camera.fault = fault
    until(lambda: state in events.states and order.gaps)
    if fault == "down":
        assert watcher.view().picture is None
        assert watcher.view().current is None
        camera.fault = None
    until(lambda: camera.connections > 1 and events.states[-1] is CameraState.LIVE)

    camera.picture = draw(Box("A", 60), Box("B", 180))
    until(lambda: "B" in events.names)
    assert events.names == ["A", "B"]


def test_a_refused_password_is_never_shown(camera, start_watching, impatient, capfd, caplog):
    watcher, events = start_watching(open_source(camera.url("wr0ng-word")))
    until(lambda: camera.refusals > 2 and CameraState.LOST in events.states)
    assert f"http://127.0.0.1:{camera.server_port}" in watcher.view().message
    watcher.stop()
    assert "wr0ng" not in repr(events) + repr(watcher.view()) + "".join(capfd.readouterr()) + caplog.text


def test_a_recording_at_an_address_is_played_once(tmp_path, start_watching):
    write_film(tmp_path / "belt.avi", belt([Box("A"), Box("B")], step=20))
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        _, events = start_watching(open_source(f"http://127.0.0.1:{server.server_port}/belt.avi"))
        until(lambda: CameraState.ENDED in events.states)
        server.shutdown()
    assert events.names == ["A", "B"]
