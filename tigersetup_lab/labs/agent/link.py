"""The conversation with the agent: one JSON line each way, under a deadline."""

import json
import os
import select
import subprocess
import time
from collections.abc import Callable
from typing import Any

from ...errors import LabError
from ...guest import limits
from ..wine import missing_features

_LOG_BYTES = limits.MEBIBYTE
_WATCH_MILLISECONDS = 50


class AgentLink:
    def __init__(self, process: "subprocess.Popen[bytes]", watch: Callable[[], None]) -> None:
        """`watch` is called often during a wait, and raises to end it."""
        self._watch = watch
        assert process.stdin
        assert process.stdout
        assert process.stderr
        self._requests = process.stdin
        self._answers, self._errors = process.stdout.fileno(), process.stderr.fileno()
        self._received = bytearray()
        self._log = bytearray()

    def send(self, request: dict[str, Any]) -> None:
        try:
            self._requests.write(json.dumps(request).encode() + b"\n")
            self._requests.flush()
        except BrokenPipeError:
            raise self._lost() from None

    def receive(self, seconds: float) -> dict[str, Any]:
        deadline = time.monotonic() + seconds
        poll = select.poll()
        poll.register(self._answers, select.POLLIN)
        poll.register(self._errors, select.POLLIN)
        searched = 0
        while (end := self._received.find(b"\n", searched)) < 0:
            searched = len(self._received)
            if searched > limits.ANSWER_BYTES:
                raise LabError(f"an answer is larger than {limits.ANSWER_BYTES} bytes, the limit")
            if time.monotonic() > deadline:
                raise TimeoutError(f"the agent did not answer in {seconds:.0f} s")
            for source, _ in poll.poll(_WATCH_MILLISECONDS):
                self._read(source)
            self._watch()
        line = self._received[:end]
        del self._received[: end + 1]
        try:
            return dict(json.loads(line))
        except (ValueError, TypeError):
            raise LabError(f"the agent's answer is unreadable: {bytes(line[:200])!r}") from None

    def _read(self, source: int) -> None:
        chunk = os.read(source, limits.MEBIBYTE)
        if source == self._errors:
            self._log += chunk
            if len(self._log) > _LOG_BYTES:
                self._log[:] = missing_features.condensed(bytes(self._log))
        else:
            self._received += chunk
        if not chunk and source == self._answers:
            raise self._lost()

    def take_log(self) -> str:
        """Return what Wine has complained of since the last call."""
        text = self._log.decode(errors="replace")
        self._log.clear()
        return text

    def _lost(self) -> LabError:
        said = " | ".join(self.take_log().strip().splitlines()[-3:])
        return LabError("the machine stopped by itself" + (f"; Wine said: {said}" if said else ""))

    def hang_up(self) -> None:
        self._requests.close()
