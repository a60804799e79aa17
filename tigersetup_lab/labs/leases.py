"""Who holds a baseline's machine. Labs that share a folder see each other's claims.

A claim is a file lock, so the claim of a process that died is simply free again.
"""

import os
import time
from datetime import UTC, datetime
from pathlib import Path

from .documents import Claim, VmState
from .wine.scratch import lock

_PRESERVED_SECONDS = 3600


class Claims:
    def __init__(self, folder: Path, baseline: str) -> None:
        self._baseline = baseline
        self._record, self._lock_file = folder / f"{baseline}.json", folder / f"{baseline}.lock"
        self._lock_file.touch()
        self._lock: int | None = None
        self._preserved_at = 0.0
        self.session: str | None = None

    def state(self) -> VmState:
        try:
            state = VmState.model_validate_json(self._record.read_bytes())
        except FileNotFoundError:
            return VmState(baseline=self._baseline, state="Available", power_state="Off")
        if (
            state.state == "Available"
            or self._lock is not None
            or (free := lock(self._lock_file)) is None
        ):
            return state
        os.close(free)
        reason = "Its holder is gone; the next lease starts from the baseline."
        return VmState(
            baseline=self._baseline, state="Recovering", power_state="Off", reason=reason
        )

    def lease(self, session: str) -> bool:
        """Take the machine for one job, unless another session has it."""
        expired = time.monotonic() - self._preserved_at > _PRESERVED_SECONDS
        if self._lock is None:
            self._lock = lock(self._lock_file)
        elif session != self.session and not expired:
            return False
        if self._lock is not None:
            self.session = session
            self._write("Leased", "Running", lease=Claim(session_id=session))
        return self._lock is not None

    def preserve(self) -> None:
        self._preserved_at = time.monotonic()
        self._write("Preserved", "Running", preserved=Claim(session_id=self.session))

    def normalize(self) -> None:
        self.session = None
        self._write("Normalizing", "Running")

    def release(self) -> None:
        self._write("Available", "Off", last_normalized_at=datetime.now(UTC).isoformat())
        if self._lock is not None:
            os.close(self._lock)
        self._lock = self.session = None

    def _write(self, state: str, power_state: str, **details: object) -> None:
        fields = {"baseline": self._baseline, "state": state, "power_state": power_state}
        draft = self._record.with_suffix(".draft")
        draft.write_text(VmState.model_validate(fields | details).model_dump_json())
        draft.replace(self._record)
