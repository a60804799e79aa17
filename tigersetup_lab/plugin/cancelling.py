"""CI cancels a job with SIGTERM, which would otherwise skip every finalizer and report."""

import os
import signal
import threading
from contextlib import suppress
from typing import Any

import pytest

from .single import SinglePlugin

WORKER_PIDS = pytest.StashKey[dict[Any, int]]()
"""In xdist's controller: the process of each live worker on this host."""


class Cancelling(SinglePlugin):
    """Makes the first SIGTERM a Ctrl-C, here and in the workers."""

    def __init__(self, config: pytest.Config) -> None:
        super().__init__(config)
        self._cancelled = False
        if threading.current_thread() is threading.main_thread():
            earlier = signal.signal(signal.SIGTERM, self._cancel)
            config.add_cleanup(lambda: signal.signal(signal.SIGTERM, earlier) and None)  # type: ignore[arg-type]

    @pytest.hookimpl(tryfirst=True)
    def pytest_keyboard_interrupt(self) -> None:
        self._cancelled = True

    def _cancel(self, *_: object) -> None:
        # A worker is told twice if the whole group is, and must not be cut off in clearing up.
        if self._cancelled:
            return
        self._cancelled = True
        for pid in self._config.stash.get(WORKER_PIDS, {}).values():
            with suppress(OSError):
                os.kill(pid, signal.SIGTERM)
        raise KeyboardInterrupt
