"""A rig whose focus, light or colour moves away, and a camera that does not give what it was asked for."""

import json

import cv2
import numpy as np
import pytest

from rightpack import Station
from rightpack.camera import capture, controls
from rightpack.camera.blur import blur_px
from rightpack.camera.settings import CameraSettings, parse_size
from rightpack.camera.sources import open_source
from rightpack.domain.errors import InputError
from rightpack.simulator import invent, shoot
from rightpack.station.accounts.people import local_person
from rightpack.station.gate.outcomes import GateStatus
from rightpack.station.watch.setup import rig_drift
from rightpack.station.watch_events import NoticeKind
from tests.camera.clocked import Line, Live
from tests.camera.rig import Box, Order, belt, draw, noisy, rest, watch, write_film


def blurred(picture, sigma_px):
    return cv2.GaussianBlur(picture, (0, 0), sigma_px) if sigma_px else picture


def lit(picture, *gains):
    return (picture * np.array(gains)).clip(0, 255).astype(np.uint8)


DRIFTS = {
    NoticeKind.BLURRED: lambda picture, share: blurred(picture, 3 * share),
    NoticeKind.LIGHT: lambda picture, share: lit(picture, 1 - 0.4 * share),
    NoticeKind.COLOUR: lambda picture, share: lit(picture, 1 + 0.16 * share, 1, 1 - 0.16 * share),
}


@pytest.mark.parametrize("sigma_px", [2, 4, 8])
def test_blur_is_measured_alike_on_any_pack(sigma_px):
    measured = [blur_px(blurred(shoot(design, seed=1), sigma_px)) for design in invent(2)]
    assert measured == pytest.approx([sigma_px] * 2, rel=0.3)
    assert blur_px(noisy(draw(), 0)) is None


@pytest.mark.parametrize("kind", DRIFTS)
def test_slow_drift_is_told_once_and_reaches_the_controller(kind):
    line = Line(
        [Box("A")] * 10, Order(), lambda _, number, picture: DRIFTS[kind](picture, np.clip(number / 60 - 0.6, 0, 1))
    )
    assert line.run().notices.count(kind) == 1
    assert GateStatus[kind.name] not in line.statuses[35]
    assert GateStatus[kind.name] in line.statuses[-1]


def test_a_trouble_ends_when_the_rig_is_mended():
    def script(live):
        yield from belt([Box("A")] * 3)
        yield from [lit(picture, 0.7) for picture in rest(2)]
        assert list(live.watcher.view().troubles) == [NoticeKind.LIGHT]
        yield from rest(2)
        assert not live.watcher.view().troubles

    Live(script).run()


@pytest.mark.parametrize(("referred", "notices"), [(2, []), (5, [NoticeKind.REFERRALS])])
def test_many_referrals_are_told(referred, notices):
    assert watch(belt([Box("A")] * 5 + [Box("dazzled A")] * referred, step=24)).notices == notices


def test_the_baseline_outlasts_a_restart_until_a_new_one_is_taken(pharmacy):
    def notices(gain, afresh=False):
        drift = rig_drift(Station(pharmacy), Live, local_person(), afresh)
        return Live(lambda _: (lit(each, gain) for each in belt([Box("A")] * 3)), drift=drift).run().notices

    assert [notices(1.3), notices(0.9), notices(0.9, afresh=True), notices(0.9)] == [[], [NoticeKind.LIGHT], [], []]


@pytest.mark.parametrize(("labels", "sigma_px", "health"), [("A", 0, "good"), ("A", 8, "fault"), ("", 0, "warning")])
def test_doctor_judges_the_focus(pharmacy, rightpack, monkeypatch, tmp_path, labels, sigma_px, health):
    monkeypatch.setattr("tests.camera.rig.Enrolled.refresh", lambda _: None, raising=False)
    pictures = [*rest(0.5), *belt([Box(label, width=120, height=90) for label in labels])]
    film = write_film(tmp_path / "belt.avi", (blurred(picture, sigma_px) for picture in pictures))
    assert json.loads(rightpack("doctor", "--camera", film, "--json").out.splitlines()[-1])["health"] == health


class Webcam:
    """Stands for OpenCV's capture of a V4L2 camera that has a fixed focus, and gives no more than 640 x 480."""

    def __init__(self, *_arguments):
        self.values = {cv2.CAP_PROP_AUTO_EXPOSURE: 3, cv2.CAP_PROP_AUTO_WB: 1}
        Webcam.opened = self

    def set(self, name, value):
        is_automatic = name == cv2.CAP_PROP_EXPOSURE and self.values[cv2.CAP_PROP_AUTO_EXPOSURE] != 1
        if name not in (cv2.CAP_PROP_FOCUS, cv2.CAP_PROP_AUTOFOCUS) and not is_automatic:
            self.values[name] = value

    def get(self, name):
        return self.values.get(name, -1)

    def read(self):
        return True, np.zeros((480, 640, 3), np.uint8)

    def release(self):
        pass


@pytest.fixture
def webcam(monkeypatch):
    monkeypatch.setattr(capture.cv2, "VideoCapture", Webcam)
    monkeypatch.setattr(controls, "_IS_V4L2", True)

    def first_frame(**settings):
        source = open_source("0", settings=CameraSettings(**settings))
        frame = source.read(120)
        source.close()
        return frame

    return first_frame


def test_a_small_picture_is_not_accepted_in_silence(webcam):
    assert webcam().shortfalls == ("gives 640 x 480 pixels, not 1920 x 1080",)
    assert webcam(size_px=(640, 480)).shortfalls == ()
    assert "not 3840 x 2160" in webcam(size_px=parse_size("3840 X 2160")).shortfalls[0]
    assert Webcam.opened.values[cv2.CAP_PROP_FRAME_WIDTH] == 3840


def test_controls_are_held_and_one_that_the_camera_lacks_is_named(webcam):
    frame = webcam(size_px=(640, 480), exposure_ms=2, focus=30, white_balance_k=4500)
    assert frame.shortfalls == ("does not hold a focus of 30",)
    assert controls.held_controls(Webcam.opened) == CameraSettings(exposure_ms=2, white_balance_k=4500)


def test_a_slow_camera_and_a_rounded_exposure():
    asked = CameraSettings(fps=25, exposure_ms=1)
    assert asked.shortfalls(CameraSettings(fps=24, exposure_ms=0.98)) == ()
    assert len(asked.shortfalls(CameraSettings(fps=7.5, exposure_ms=8))) == 2


def test_settings_that_cannot_apply_are_refused(tmp_path):
    with pytest.raises(InputError, match="own page"):
        open_source("rtsp://127.0.0.1/main", settings=CameraSettings(focus=3))
    with pytest.raises(InputError, match="no camera"):
        open_source(str(tmp_path), settings=CameraSettings(fps=3))
    with pytest.raises(InputError, match="3840x2160"):
        parse_size("4K")
