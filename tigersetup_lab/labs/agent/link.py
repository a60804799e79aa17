"""The conversation with the agent: one JSON line each way, under a deadline."""

import json
import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, Queue
from typing import IO, Any

from ...errors import LabError
from ...guest import limits, wire
from ..jobs import Answer

ANSWER_SECONDS = 300
_WATCH_SECONDS = 0.05
_WAITING_CHUNKS = 64


class AgentLink:
    """`lost` says why the agent is gone. `watch` is called all through a wait, and may raise."""

    def __init__(
        self,
        requests: IO[bytes],
        answers: IO[bytes],
        lost: Callable[[], str],
        watch: Callable[[], None] = lambda: None,
    ) -> None:
        self._requests, self._lost, self._watch = requests, lost, watch
        self._received = bytearray()
        self._owed = 0
        self._ended = self._greeted = False
        self._writing, self._hung_up = threading.Lock(), threading.Event()
        self._chunks: Queue[bytes] = Queue(_WAITING_CHUNKS)
        # Windows cannot wait for a pipe with a deadline, so a thread reads it.
        threading.Thread(target=self._read, args=(os.dup(answers.fileno()),), daemon=True).start()

    def tell(self, kind: str, **parameters: Any) -> None:
        """Send an action without waiting; the next question collects its answer."""
        self.send({"kind": kind, "parameters": parameters})
        self._owed += 1

    def ask(self, kind: str, /, **parameters: Any) -> Any:
        """Return the answer to one of the lab's own questions, which must not fail."""
        return value_of(self.exchange({"kind": kind, "parameters": parameters}))

    def exchange(self, request: dict[str, Any], seconds: float = 0) -> Answer:
        """`seconds` is how long the action itself may take."""
        self.send(request)
        return self.answer(seconds)

    def send(self, request: dict[str, Any]) -> None:
        try:
            self._write(json.dumps(request).encode())
        except OSError:
            raise LabError(self._lost()) from None

    def answer(self, seconds: float = 0) -> Answer:
        while self._owed:
            self._owed -= 1
            value_of(self._receive(ANSWER_SECONDS))
        return self._receive(seconds + ANSWER_SECONDS)

    def hang_up(self) -> None:
        self._hung_up.set()
        # If the other end has stopped reading, a write is stuck until the process is ended.
        if self._writing.acquire(timeout=1):
            with suppress(OSError, ValueError), self._requests:
                self._requests.write(b"\n" + wire.FAREWELL + b"\n" if self._greeted else b"")
            self._writing.release()

    def await_greeting(self) -> None:
        """Skip what a shell prints first. From then on, show the agent that the host lives."""
        deadline = time.monotonic() + ANSWER_SECONDS
        while self._line(deadline - time.monotonic()).strip() != wire.GREETING:
            pass
        self._greeted = True
        threading.Thread(target=self._show_life, daemon=True).start()

    def _show_life(self) -> None:
        with suppress(OSError, ValueError):
            while not self._hung_up.wait(wire.SILENCE_SECONDS / 12):
                self._write(b"")

    def _write(self, line: bytes) -> None:
        with self._writing:
            self._requests.write(line + b"\n")
            self._requests.flush()

    def _receive(self, seconds: float) -> Answer:
        line = self._line(seconds)
        try:
            return dict(json.loads(line))
        except (ValueError, TypeError, RecursionError):
            raise LabError(f"the agent's answer is unreadable: {bytes(line[:200])!r}") from None

    def _line(self, seconds: float) -> bytearray:
        deadline, searched = time.monotonic() + seconds, 0
        while (end := self._received.find(b"\n", searched)) < 0:
            searched = len(self._received)
            if self._ended:
                raise LabError(self._lost())
            if searched > limits.ANSWER_BYTES:
                raise LabError(f"an answer is larger than {limits.ANSWER_BYTES} bytes, the limit")
            if time.monotonic() > deadline:
                raise TimeoutError(f"the agent did not answer in {seconds:.0f} s")
            with suppress(Empty):
                chunk = self._chunks.get(timeout=_WATCH_SECONDS)
                self._received += chunk
                self._ended = not chunk
            if not self._ended:
                self._watch()
        line = self._received[:end]
        del self._received[: end + 1]
        return line

    def _read(self, descriptor: int) -> None:
        with suppress(OSError), open(descriptor, "rb", buffering=0) as answers:
            while chunk := answers.read(limits.MEBIBYTE):
                self._chunks.put(chunk)
        self._chunks.put(b"")


def value_of(answer: Answer) -> Any:
    if "error" in answer:
        raise LabError(f"the agent failed: {answer['error']}")
    return answer["value"]
