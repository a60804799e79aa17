"""CI cancels a job with SIGTERM, which would otherwise skip every finalizer and report."""

import os
import signal
import threading
from collections.abc import Generator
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
        self._cancelled = self._reporting = False
        if threading.current_thread() is threading.main_thread():
            earlier = signal.signal(signal.SIGTERM, self._cancel)
            config.add_cleanup(lambda: signal.signal(signal.SIGTERM, earlier) and None)  # type: ignore[arg-type]

    @pytest.hookimpl(tryfirst=True)
    def pytest_keyboard_interrupt(self) -> None:
        self._cancelled = True

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_logreport(self) -> Generator[None]:
        """The interrupt waits, so that the results and JUnit hear of the same rows."""
        earlier, self._reporting = self._cancelled, True
        try:
            yield
        finally:
            self._reporting = False
        if self._cancelled and not earlier:
            raise KeyboardInterrupt

    def pytest_sessionfinish(self) -> None:
        """Before the rows are known, JUnit would otherwise say that nothing went wrong."""
        from . import junit
        from .recorder import Recorder

        if self._cancelled and not Recorder.is_made(self._config):
            junit.count_unfinished(self._config, {"tigersetup-lab::rows": None})

    def _cancel(self, *_: object) -> None:
        # A worker is told twice if the whole group is, and must not be cut off in clearing up.
        if self._cancelled:
            return
        self._cancelled = True
        for pid in self._config.stash.get(WORKER_PIDS, {}).values():
            with suppress(OSError):
                os.kill(pid, signal.SIGTERM)
        if not self._reporting:
            raise KeyboardInterrupt
