"""The one folder of the host's that a Sandbox can write to. Nothing in it is trusted.

The host opens its two files before the Sandbox exists, and never opens anything there again. A
link or a file that an installer plants is therefore never followed, only deleted.
"""

import os
import shutil
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from ...errors import LabError
from ...guest import limits, wire
from ..agent.link import AgentLink

_POLL_SECONDS = 0.02
_RESERVE_BYTES = 256 * limits.MEBIBYTE


class Exchange:
    def __init__(self, is_gone: Callable[[], bool]) -> None:
        """`is_gone` tells whether the agent has ended."""
        self.folder = Path(tempfile.mkdtemp(prefix="tigersetup-exchange-")).resolve()
        self._is_gone, self._closed = is_gone, threading.Event()
        requests = (self.folder / wire.REQUESTS).open("ab")
        self._answers = (self.folder / wire.ANSWERS).open("w+b", buffering=0)
        source, sink = os.pipe()
        with os.fdopen(source, "rb") as piped:
            self.link = AgentLink(requests, piped, lambda: "the Sandbox's agent ended", self._watch)
        threading.Thread(target=self._follow, args=(sink,), daemon=True).start()

    def close(self) -> None:
        """Only once the Sandbox has stopped: until then, a folder could turn into a link."""
        self._closed.set()
        self._answers.close()
        shutil.rmtree(self.folder, ignore_errors=True)

    def _follow(self, sink: int) -> None:
        with suppress(OSError, ValueError), os.fdopen(sink, "wb") as piped:
            while True:
                gone = self._is_gone()
                if chunk := self._answers.read(limits.MEBIBYTE):
                    piped.write(chunk)
                    piped.flush()
                elif gone or self._closed.wait(_POLL_SECONDS):
                    return

    def _watch(self) -> None:
        if shutil.disk_usage(self.folder.parent).free < _RESERVE_BYTES:
            raise LabError(f"the disk of {self.folder.parent} is nearly full")
