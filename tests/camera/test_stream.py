"""Against a Motion JPEG camera that is served on loopback. Each test waits for an outcome, however long that takes."""

import base64
import threading
import time
from contextlib import closing
from functools import partial
from http.server import BaseHTTPRequestHandler, SimpleHTTPRequestHandler, ThreadingHTTPServer
from itertools import count

import pytest

from rightpack.camera import capture
from rightpack.camera.health import CameraState
from rightpack.camera.sources import open_source
from rightpack.imaging.read import encode_jpeg
from tests.camera.rig import FPS, draw, noisy, until, write_film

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
        if camera.fault == "gone":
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
            fault = camera.fault if connection == 1 else None  # a new connection mends it
            if fault == "down" or camera.fault == "gone":
                return
            if fault != "hangs":
                jpeg = encode_jpeg(noisy(camera.picture, number))
                header = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(jpeg)}\r\n\r\n"
                self.wfile.write(header.encode() + jpeg + b"\r\n")

    def log_message(self, *arguments):
        pass


@pytest.fixture(autouse=True)
def direct_and_eager(monkeypatch):
    monkeypatch.setattr(capture, "RETRY_S", 0.05)
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture
def camera():
    with Camera() as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.fault = "gone"
        server.shutdown()


@pytest.mark.parametrize("fault", ["down", "hangs", "freezes"])
def test_a_failing_stream_is_opened_again(camera, fault):
    with closing(open_source(camera.url())) as source:
        until(lambda: source.read(0.1))
        camera.fault = fault
        if fault == "freezes":
            source.reconnect()  # as the watcher does
        until(lambda: camera.connections > 1)
        camera.picture = draw(surface=(200, 200, 200))
        until(lambda: (frame := source.read(0.1)) and frame.picture.mean() > 150)


def test_a_refused_password_is_never_shown(camera, start_watching, capfd, caplog):
    watcher, events = start_watching(open_source(camera.url("wr0ng-word")))
    until(lambda: camera.refusals > 2 and CameraState.LOST in events.states)
    assert f"http://127.0.0.1:{camera.server_port}" in watcher.view().message
    watcher.stop()
    assert "wr0ng" not in repr(events) + repr(watcher.view()) + "".join(capfd.readouterr()) + caplog.text


def test_a_recording_at_an_address_is_played_once(tmp_path):
    write_film(tmp_path / "belt.avi", [draw()] * 12)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        source, frames = open_source(f"http://127.0.0.1:{server.server_port}/belt.avi"), []
        with closing(source), pytest.raises(EOFError):
            until(lambda: frames.append(source.read(0.1)))
        server.shutdown()
    assert sum(frame is not None for frame in frames) == 12
