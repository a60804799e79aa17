"""One lab session per baseline, and only one at a time: a preserved machine holds a slot."""

import re
from collections import Counter
from collections.abc import Callable

from ..baselines import short_name
from ..errors import LabError
from ..labs.contract import Lab
from ..labs.documents import SessionClose

_ID_LIMIT = 50


class Sessions:
    def __init__(self, lab: Lab, run: str, announce: Callable[[str], None]) -> None:
        self.lab = lab
        self._run, self._announce = run, announce
        self._purpose: str | None = None
        self._id = ""
        self._uses: Counter[str] = Counter()

    def another(self) -> "Sessions":
        """Return a second holder of this run, for the rows that test the lab's leases."""
        return Sessions(self.lab, self._run, self._announce)

    def on(self, baseline: str) -> str:
        """Return the baseline's open session, having closed the one that is being left."""
        return self.open(short_name(baseline))

    def open(self, purpose: str) -> str:
        if purpose != self._purpose:
            self.close()
            self._uses[purpose] += 1
            # What a lab does with the id of an ended session is not known.
            again = self._uses[purpose]
            self._id = self._derived_id(f"{purpose}-{again}" if again > 1 else purpose)
            # Noted first: an open that is interrupted half-way must still be closed.
            self._purpose = purpose
            try:
                self.lab.open_session(self._id)
            except LabError:
                self._purpose = None
                raise
        return self._id

    def close(self) -> SessionClose | None:
        """A close that fails is reported, and changes no row's verdict."""
        purpose, self._purpose = self._purpose, None
        if purpose is None:
            return None
        try:
            closed = self.lab.close_session(self._id)
        except LabError as error:
            self._announce(f"the session {self._id} is still open: {error}")
            return None
        if closed.owed:
            self._announce(closed.owed_message(self._id))
        return closed

    def _derived_id(self, suffix: str) -> str:
        """Return an id that starts like the run's, in the form that labs accept."""
        run, suffix = (re.sub(r"[^a-z0-9]+", "-", part.lower()) for part in (self._run, suffix))
        return f"{run[-(_ID_LIMIT - len(suffix) - 1) :]}-{suffix}".strip("-")
