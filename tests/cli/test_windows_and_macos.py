"""What Windows and macOS need, as far as it can be shown on any system."""

import ctypes
import math
import os
import platform
import subprocess
import sys
from types import SimpleNamespace
from unittest.mock import Mock

import pytest

from rightpack.camera import capture
from rightpack.cli import app, watch
from rightpack.store.store import Store


def test_on_windows_wildcards_are_expanded_and_passwords_are_not(tmp_path, monkeypatch):
    (folder := tmp_path / "[new]").mkdir()
    for name in ("b.jpg", "a.jpg", "c.txt"):
        (folder / name).touch()
    monkeypatch.setenv("word", "gone")
    kept = ["rtsp://user:pa$word@127.0.0.1/?x=*", "postgresql://u:%word%$$@127.0.0.1/db", "why?", "~5 tablets"]
    commands = Mock()
    monkeypatch.setattr(app, "build_app", lambda: commands)
    argv = ["rightpack", str(folder / "*.jpg"), *kept]
    monkeypatch.setattr(app, "sys", SimpleNamespace(platform="win32", argv=argv, stdout=None))
    app.main()
    assert commands.call_args.args == ([str(folder / "a.jpg"), str(folder / "b.jpg"), *kept],)


def test_on_windows_ffmpeg_is_silenced_in_its_own_c_library(monkeypatch):
    load = Mock()
    monkeypatch.setattr(ctypes, "CDLL", load)
    monkeypatch.setattr(capture, "sys", SimpleNamespace(platform="win32"))
    capture._silence_libraries()
    load.assert_called_once_with("msvcrt")
    load.return_value._putenv.assert_called_once_with(b"OPENCV_FFMPEG_LOGLEVEL=-8")


def test_waiting_for_a_camera_leaves_gaps_for_ctrl_c():
    watcher, connected = Mock(), Mock(**{"wait.side_effect": [False, False, KeyboardInterrupt]})
    watch.run_watcher(watcher, connected, math.inf)
    assert [call.args[0] <= 1 for call in connected.wait.call_args_list] == [True] * 3
    watcher.stop.assert_called_once_with(cut_off=False)


def test_sqlite_flushes_the_drives_cache_on_macos(tmp_path):
    with Store(tmp_path, create=True) as store, store.read() as connection:
        assert connection.exec_driver_sql("PRAGMA fullfsync").scalar() == 1


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="only glibc's allocator is tuned")
@pytest.mark.parametrize(("variables", "is_kept"), [({}, True), ({"MALLOC_TRIM_THRESHOLD_": "131072"}, False)])
def test_the_python_api_keeps_freed_memory_as_the_command_line_does(tmp_path, variables, is_kept):
    program = (
        "import sys, psutil, rightpack; rightpack.Station(sys.argv[1]); own = psutil.Process();"
        "before = own.memory_info().rss; frame = b'x' * (31 << 20); del frame; print(own.memory_info().rss - before)"
    )
    ran = subprocess.run([sys.executable, "-c", program, tmp_path], env=os.environ | variables, capture_output=True)
    assert (int(ran.stdout) > 15 << 20) == is_kept
