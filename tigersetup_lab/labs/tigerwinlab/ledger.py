"""The sessions that runs on this computer have opened and not yet closed.

An entry is a file, locked by its run. The lock goes with the process however that ends, so an
entry whose lock is free belongs to a dead run. No other session is ever closed unasked.
"""

import hashlib
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote, unquote

from filelock import FileLock, Timeout

from ...locations import cache_root


class Ledger:
    def __init__(self, lab: Path) -> None:
        name = hashlib.sha256(bytes(lab.resolve())).hexdigest()[:12]
        self._folder = cache_root() / "sessions" / name
        self._locks: dict[str, FileLock] = {}

    @property
    def held(self) -> list[str]:
        return list(self._locks)

    def in_use(self, session: str) -> bool:
        """Whether another run on this computer has the session and is still alive."""
        if session in self._locks or not self._entry(session).exists():
            return False
        free = self.hold(session)
        self.release(session, closed=False)
        return not free

    def describe(self, session: str) -> str | None:
        if not self._entry(session).exists():
            return None
        return "(in use by a run here)" if self.in_use(session) else "(left by a run here)"

    def hold(self, session: str) -> bool:
        """Enter the session as this run's, unless a living run has it."""
        if session not in self._locks:
            self._folder.mkdir(parents=True, exist_ok=True)
            lock = FileLock(self._entry(session).with_suffix(".lock"), thread_local=False)
            try:
                lock.acquire(blocking=False)
            except Timeout:
                return False
            self._locks[session] = lock
            self._entry(session).touch()
        return True

    def release(self, session: str, *, closed: bool) -> None:
        """Let go of the session. One that is not closed is left for the next run."""
        if closed:
            self._entry(session).unlink(missing_ok=True)
        if lock := self._locks.pop(session, None):
            lock.release()

    def abandoned(self) -> Iterator[str]:
        """Take over each session of a dead run."""
        for entry in sorted(self._folder.glob("*.session")):
            session = unquote(entry.stem)
            if session not in self._locks and self.hold(session):
                yield session

    def _entry(self, session: str) -> Path:
        return self._folder / f"{quote(session, safe='')}.session"
