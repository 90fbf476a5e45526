"""Runs a network with onnxruntime."""

import os
from pathlib import Path
from typing import Any

from rightpack.domain.picture import Array
from rightpack.recognition.threads import all_cores, idle_cores


class Model:
    """It runs on all cores while they are idle. Threads that share a core with other work only wait for each other."""

    def __init__(self, path: Path, one_thread: bool = False) -> None:
        self._sessions = {threads: _open(path, threads) for threads in {1, 1 if one_thread else all_cores()}}
        self.metadata: dict[str, str] = self._sessions[1].get_modelmeta().custom_metadata_map

    def run(self, **inputs: Array) -> Array:
        """The first output."""
        output: Array = self._sessions.get(idle_cores(), self._sessions[1]).run(None, inputs)[0]
        return output


def _open(path: Path, threads: int) -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read at the import; else it reports to Microsoft
    import onnxruntime  # slow, and many commands never need it

    onnxruntime.disable_telemetry_events()  # for Windows, and if another part of the program imported it first
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    # Its threads wait actively between a model's many small steps, and leave the cores to OpenCV after the last.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    options.enable_mem_pattern = False  # every view has another size
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])
