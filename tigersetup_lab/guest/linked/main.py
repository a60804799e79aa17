"""Serve the host until it hangs up or falls silent, and then end all that was started.

Without arguments the link is the standard streams. ``files FOLDER`` makes it two files that only
grow. ``once ORDER`` does one action for the first agent.
"""

import json
import os
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from queue import Empty, SimpleQueue

from .. import wire
from ..agent import perform
from ..context import Context
from ..environment import forget_inherited
from ..sessions import Sessions
from . import custody
from .sessions import LinkedSessions

_POLL_SECONDS = 0.02


def main() -> None:
    forget_inherited()
    match sys.argv[1:]:
        case ["once", order]:
            answer = perform(Context(Sessions()), json.loads(Path(order).read_bytes()))
            Path(order).with_suffix(".answer").write_bytes(wire.encode(answer))
        case ["files", folder]:
            _serve(_followed(Path(folder, wire.REQUESTS)), _appender(Path(folder, wire.ANSWERS)))
        case _:
            _serve(_taken_input(), _print)


def _serve(lines: Iterable[bytes], send: Callable[[bytes], None]) -> None:
    custody.take()
    context = Context(LinkedSessions())
    requests: SimpleQueue[bytes] = SimpleQueue()
    signs_of_life: SimpleQueue[None] = SimpleQueue()

    # An action can take an hour, so others listen meanwhile.
    def listen() -> None:
        try:
            for line in lines:
                signs_of_life.put(None)
                if line.strip() == wire.FAREWELL:
                    break
                if line.strip():
                    requests.put(line)
        finally:
            custody.end()

    def await_silence() -> None:
        try:
            while True:
                signs_of_life.get(timeout=wire.SILENCE_SECONDS)
        except Empty:
            custody.end()

    for duty in (listen, await_silence):
        threading.Thread(target=duty, daemon=True).start()
    send(b"\n" + wire.GREETING + b"\n")
    while True:
        send(wire.encode_ascii(perform(context, json.loads(requests.get()))) + b"\n")


def _taken_input() -> Iterable[bytes]:
    """While one thread reads a pipe, a library that asks about the standard input would hang."""
    taken = os.fdopen(os.dup(0), "rb")
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    return taken


def _print(line: bytes) -> None:
    sys.stdout.buffer.write(line)
    sys.stdout.buffer.flush()


def _followed(file: Path) -> Iterator[bytes]:
    """Open it anew each time, since a shared folder may cache an open file."""
    position = 0
    while True:
        with file.open("rb") as lines:
            lines.seek(position)
            while (line := lines.readline()).endswith(b"\n"):
                position += len(line)
                yield line
        time.sleep(_POLL_SECONDS)


def _appender(file: Path) -> Callable[[bytes], None]:
    def append(line: bytes) -> None:
        with file.open("ab") as lines:
            lines.write(line)

    return append
