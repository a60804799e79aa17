"""What Wine complains of. It is read all the time, since a full pipe would stop the machine."""

import os
import select
import threading
from typing import IO

from ...guest import limits
from . import missing_features


class WineLog:
    def __init__(self, pipe: IO[bytes]) -> None:
        self._pipe: int | None = os.dup(pipe.fileno())
        self._text, self._lock = bytearray(), threading.Lock()
        os.set_blocking(self._pipe, False)
        threading.Thread(target=self._follow, args=(self._pipe,), daemon=True).start()

    def take(self) -> str:
        """Return all that was written since the last call, up to this moment."""
        with self._lock:
            self._read()
            text = self._text.decode(errors="replace")
            self._text.clear()
        return text

    def last_words(self) -> str:
        said = " | ".join(self.take().strip().splitlines()[-3:])
        return "the machine stopped by itself" + (f"; Wine said: {said}" if said else "")

    def _follow(self, pipe: int) -> None:
        poll = select.poll()
        poll.register(pipe, select.POLLIN)
        while poll.poll():
            with self._lock:
                if not self._read():
                    self._pipe = None
                    os.close(pipe)
                    return

    def _read(self) -> bool:
        """Empty the pipe, and return whether more may come."""
        try:
            chunk = b"" if self._pipe is None else os.read(self._pipe, limits.MEBIBYTE)
        except BlockingIOError:
            return True
        self._text += chunk
        if len(self._text) > limits.MEBIBYTE:
            self._text[:] = missing_features.condensed(bytes(self._text))
        return bool(chunk)
