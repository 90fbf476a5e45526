import os
import shutil

import pytest

from rightpack.camera import folder
from rightpack.camera.health import CameraState
from rightpack.camera.push import BUFFERED_FRAMES, PushSource
from rightpack.camera.sources import open_source
from rightpack.domain.errors import InputError
from rightpack.imaging.read import encode_jpeg
from rightpack.station.watch_events import NoticeKind
from tests.camera.rig import Box, Order, belt, draw, until, write_film


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("0", "camera 0"),
        ("rtsp://admin:secret@127.0.0.1:554/main", "rtsp://127.0.0.1:554"),
        ("RTSP://admin:se@cret@localhost", "rtsp://localhost"),
        ("rtsp://localhost/user=admin&password=secret", "rtsp://localhost"),
        (" https://[::1]:8443/video?pwd=secret ", "https://[::1]:8443"),
    ],
)
def test_a_name_shows_the_host_and_nothing_else(text, name):
    assert open_source(text).name == name  # nothing is connected before the first read


@pytest.mark.parametrize(
    "text",
    [
        "rtsp://admin:secret/x@localhost/main",
        "rtsp://admin:secret",
        "http://localhost/video?pwd=a@secret",
        "ftp://admin:secret@localhost/",
        "admin:secret@localhost/main",
        "rtsp:/admin:secret@localhost",
        "localhost/video?pwd=secret",
        "",
    ],
)
def test_a_mistyped_address_is_refused_without_repeating_it(text):
    with pytest.raises(InputError, match="expected") as refusal:
        open_source(text)
    assert "secret" not in str(refusal.value)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("gone.avi", None, "gone.avi does not exist"),
        ("empty.avi", b"", "not a video"),
        ("list.csv", b"product_id,name\n", "not a video"),
        ("pack.jpg", b"", "single photo"),
    ],
)
def test_a_file_that_is_no_film_is_refused(tmp_path, name, content, cause):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=cause):
        open_source(str(tmp_path / name))


def test_a_film_is_read_in_rgb_to_its_end(tmp_path, start_watching):
    film = write_film(tmp_path / "bänd 1.avi", belt([Box("A"), Box("B")]))
    watcher, events = start_watching(open_source(str(film)))
    watcher.wait()
    assert events.names == ["A", "B"]
    assert events.notices == []


def test_a_film_that_is_cut_short_says_so_and_keeps_the_order_open(tmp_path, start_watching):
    film = write_film(tmp_path / "belt.avi", belt([Box("A"), Box("B"), Box("C"), Box("A")]))
    os.truncate(film, film.stat().st_size // 2)
    order = Order()
    watcher, events = start_watching(open_source(str(film)), tally=order)
    watcher.wait()
    assert events.names[0] == "A"
    assert NoticeKind.UNREADABLE in events.notices
    assert "cut short" in order.gaps[0]


def test_a_film_played_at_its_own_speed_ends(tmp_path, start_watching):
    film = write_film(tmp_path / "belt.avi", [draw()] * 5)
    source = open_source(str(film), paced=True)
    assert [source.read(120).time_s for _ in range(5)] == pytest.approx([0, 0.04, 0.08, 0.12, 0.16])
    with pytest.raises(EOFError):
        source.read(120)


def test_frames_that_nobody_fetches_are_dropped_and_counted():
    source = PushSource()
    for _ in range(BUFFERED_FRAMES + 2):
        source.push(draw())
    assert [source.read(0).dropped_before for _ in range(2)] == [BUFFERED_FRAMES, 0]
    assert source.read(0) is None


@pytest.mark.parametrize(("include_present", "names"), [(False, ["B", "B", "C"]), (True, ["A", "B", "B", "C"])])
def test_a_folder_gives_each_new_photo_once(tmp_path, start_watching, include_present, names):
    (tmp_path / "old.jpg").write_bytes(encode_jpeg(draw(Box("A"))))
    os.utime(tmp_path / "old.jpg", (0, 0))
    watcher, events = start_watching(open_source(str(tmp_path), include_present=include_present))
    (tmp_path / "notes.txt").write_text("no photo")
    (tmp_path / "new.JPG").write_bytes(encode_jpeg(draw(Box("B", 60), Box("B", 180))))
    until(lambda: events.names.count("B") == 2)
    (tmp_path / "new.JPG").write_bytes(encode_jpeg(draw(Box("C"))))
    until(lambda: "C" in events.names)
    assert events.names == names
    assert watcher.view().current is events.seen[-1]


def test_a_photo_that_is_still_being_written_is_waited_for(tmp_path, monkeypatch):
    monkeypatch.setattr(folder, "UNFINISHED_S", float("inf"))
    source, photo = open_source(str(tmp_path)), encode_jpeg(draw(Box("A")))
    (tmp_path / "slow.jpg").write_bytes(photo[:900])
    assert [source.read(0) for _ in range(4)] == [None] * 4
    (tmp_path / "slow.jpg").write_bytes(photo)
    assert sum(source.read(0) is not None for _ in range(4)) == 1


def test_a_damaged_photo_does_not_stop_the_others(tmp_path, start_watching, monkeypatch):
    monkeypatch.setattr(folder, "UNFINISHED_S", 0)
    _, events = start_watching(open_source(str(tmp_path)))
    (tmp_path / "bad.jpg").write_bytes(b"no picture")
    (tmp_path / "good.jpg").write_bytes(encode_jpeg(draw(Box("A"))))
    until(lambda: events.names and NoticeKind.UNREADABLE in events.notices)
    assert events.names == ["A"]


def test_a_folder_that_vanishes_is_lost_until_it_is_back(tmp_path, start_watching):
    (share := tmp_path / "share").mkdir()
    _, events = start_watching(open_source(str(share)))
    until(lambda: events.states)
    shutil.rmtree(share)
    until(lambda: CameraState.LOST in events.states)
    share.mkdir()
    until(lambda: events.states == [CameraState.LIVE, CameraState.LOST, CameraState.LIVE])
