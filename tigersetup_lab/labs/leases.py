"""Who holds a baseline's machine. Labs that share a folder see each other's claims.

A shared claim is a file lock, so the claim of a process that died is simply free again.
"""

import time
from datetime import UTC, datetime
from pathlib import Path

from .artifacts import file_name
from .documents import Claim, VmState

_PRESERVED_SECONDS = 3600


class Claims:
    def __init__(self, folder: Path | None, baseline: str) -> None:
        self._shared = _Shared(folder, baseline) if folder else None
        self._state = VmState(baseline=baseline, state="Available", power_state="Off")
        self._preserved_at = 0.0
        self.session: str | None = None

    def state(self) -> VmState:
        others = self._shared.read() if self._shared and not self.session else None
        return others or self._state

    def lease(self, session: str) -> bool:
        """Take the machine for one job, unless another session has it."""
        expired = time.monotonic() - self._preserved_at > _PRESERVED_SECONDS
        if self.session not in (None, session) and not expired:
            return False
        if self._shared and not self._shared.take():
            return False
        self.session = session
        self._write("Leased", "Running", lease=Claim(session_id=session))
        return True

    def preserve(self) -> None:
        self._preserved_at = time.monotonic()
        self._write("Preserved", "Running", preserved=Claim(session_id=self.session))

    def release(self) -> None:
        self.session = None
        try:
            self._write("Available", "Off", last_normalized_at=datetime.now(UTC).isoformat())
        finally:
            if self._shared:
                self._shared.lock.release(force=True)

    def _write(self, state: str, power_state: str, **details: object) -> None:
        fields = {"baseline": self._state.baseline, "state": state, "power_state": power_state}
        self._state = VmState.model_validate(fields | details)
        if self._shared:
            self._shared.write(self._state)


class _Shared:
    def __init__(self, folder: Path, baseline: str) -> None:
        from filelock import FileLock

        folder.mkdir(parents=True, exist_ok=True)
        self._record = folder / f"{file_name(baseline)}.json"
        self.lock = FileLock(self._record.with_suffix(".lock"), thread_local=False)

    def take(self) -> bool:
        try:
            self.lock.acquire(blocking=False)
        except TimeoutError:
            return False
        return True

    def read(self) -> VmState | None:
        try:
            state = VmState.model_validate_json(self._record.read_bytes())
        except FileNotFoundError:
            return None
        if state.state == "Available" or not self.take():
            return state
        self.lock.release()
        reason = "Its holder is gone; the next lease starts from the baseline."
        return VmState(
            baseline=state.baseline, state="Recovering", power_state="Off", reason=reason
        )

    def write(self, state: VmState) -> None:
        draft = self._record.with_suffix(".draft")
        draft.write_text(state.model_dump_json(), encoding="utf-8")
        draft.replace(self._record)
