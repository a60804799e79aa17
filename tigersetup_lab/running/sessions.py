"""One lab session per baseline, and only one at a time: a preserved machine holds a slot."""

import re
from collections.abc import Callable

from ..errors import LabError
from ..labs.contract import Lab

_ID_LIMIT = 50


class Sessions:
    def __init__(self, lab: Lab, run: str, announce: Callable[[str], None]) -> None:
        self.lab = lab
        self._run, self._announce = run, announce
        self._open: str | None = None

    def derived_id(self, suffix: str) -> str:
        """Return an id that starts like the run's, in the form that labs accept."""
        run, suffix = (re.sub(r"[^a-z0-9]+", "-", part.lower()) for part in (self._run, suffix))
        return f"{run[-(_ID_LIMIT - len(suffix) - 1) :]}-{suffix}".strip("-")

    def on(self, baseline: str) -> str:
        """Return the baseline's open session, having closed the one that is being left."""
        session = self.derived_id(baseline.removeprefix("TigerWinLab-"))
        if session != self._open:
            self.close()
            # Noted first: an open that is interrupted half-way must still be closed.
            self._open = session
            try:
                self.lab.open_session(session)
            except LabError:
                self._open = None
                raise
        return session

    def close(self) -> None:
        """A close that fails is reported, and changes no row's verdict."""
        session, self._open = self._open, None
        if session is None:
            return
        try:
            if self.lab.close_session(session).owed:
                self._announce(f"OWED: the lab has not begun to restore the machine of {session}")
        except LabError as error:
            self._announce(f"the session {session} is still open: {error}")
