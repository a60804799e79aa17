"""The lab contract, served by TigerWinLab's scripts.

A session is in the ledger before it is opened and until it is closed, so that no way of ending
a run can lose one. Machines are never started, stopped or reset from here.
"""

import json
import tempfile
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from pathlib import Path

from ...capabilities import Capability, Support
from ...errors import LabError
from ...evidence.base import Upload
from ..agent.packing import packed_agent
from ..artifacts import file_name
from ..contract import LabRun, Lease, Work
from ..documents import LabDocument, LabState, SessionClose, VmState
from ..jobs import Job
from ..windows_noise import QUIRKS
from .entry_points import invocation, on_desktop, outcome, session_call
from .ledger import Ledger
from .lived_in import LivedIn
from .payload import with_answers, write_payload
from .powershell import run_script
from .resolve import lab_root

_ABSENT = (Capability.PROFILE_NAME,)
# After its own timeout the lab still has a machine to restore.
_TEARDOWN_MINUTES = 20


@dataclass(frozen=True)
class Patience:
    """For a machine that is not free, in seconds."""

    for_machine: float = 600
    longest_pause: float = 15


class TigerWinLab:
    name = "tigerwinlab"
    quirks = QUIRKS
    lacks_platforms = frozenset({"ARM64"})
    capabilities: Mapping[Capability, Support] = {
        capability: Support.REAL for capability in Capability if capability not in _ABSENT
    }

    def __init__(
        self,
        announce: Callable[[str], None] = lambda message: None,
        *,
        root: Path | None = None,
        patience: Patience | None = None,
    ) -> None:
        self.root = lab_root(root)
        self.description = f"TigerWinLab at {self.root}"
        self.ledger = Ledger(self.root)
        self._announce, self._patience = announce, patience or Patience()
        self._tidied = False
        self._faults: dict[str, str] = {}
        self._staged: dict[tuple[str, str], list[Upload]] = {}
        self._numbers = count(1)
        self._lived_in = LivedIn(self._run, announce)

    def open_session(self, session: str) -> None:
        if not self._tidied:
            self._tidied = True
            self._close_abandoned()
        if not self.ledger.hold(session):
            raise LabError(
                f"Another run on this computer is using the session {session}. "
                "Wait for it, or choose another --lab-session."
            )
        session_call(self.root, "Open", LabDocument, SessionId=session, Description="pytest rows")

    def close_session(self, session: str) -> SessionClose:
        closed = session_call(self.root, "Close", SessionClose, SessionId=session)
        self.ledger.release(session, closed=True)
        return closed

    def state(self) -> LabState:
        return session_call(self.root, "Get", LabState)

    def in_use(self, session: str) -> bool:
        return self.ledger.in_use(session)

    def describe(self, session: str) -> str | None:
        return self.ledger.describe(session)

    def vm_state(self, baseline: str) -> VmState:
        machines = {(vm.baseline or "").lower(): vm for vm in self.state().resources}
        if baseline.lower() not in machines:
            known = ", ".join(vm.baseline for vm in machines.values() if vm.baseline) or "none"
            raise LabError(f"TigerWinLab has no baseline {baseline}. Its baselines are: {known}.")
        return machines[baseline.lower()]

    def anticipate(self, baseline: str | None) -> None:
        """Nothing to do: only a lease may start a machine."""

    def run(self, work: Work, lease: Lease, output: Path) -> LabRun:
        return self._lived_in.run(work, lease, output)

    def _run(self, work: Work, lease: Lease, output: Path) -> LabRun:
        if fault := self._faults.get(lease.baseline):
            return LabRun("FAILED", fault, None, None)
        output, chain = output.absolute(), (lease.session, lease.baseline)
        earlier = self._staged.pop(chain, None)
        staged = None if lease.policy.restores else earlier
        try:
            with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
                source = self._prepare(work, lease, Path(folder), staged)
                run = self._when_free(lease, lambda: self._call(work, lease, source, output))
        except (LabError, OSError) as error:
            return LabRun("FAILED", f"The lab could not be called: {error}", None, None)
        if isinstance(work, Job):
            run = with_answers(run, work, output)
            staged = [*(staged or ()), *work.uploads]
        if staged is not None and run.status == "OK" and lease.policy.preserves:
            self._staged[chain] = staged
        return run

    def close(self) -> None:
        self._close_each(self.ledger.held, "which this run still held")

    @cached_property
    def _agent(self) -> Path:
        return packed_agent(self._announce)

    def _prepare(self, work: Work, lease: Lease, folder: Path, staged: list[Upload] | None) -> Path:
        if isinstance(work, Job):
            write_payload(folder, work, self._agent, staged=staged, desktop=on_desktop(work, lease))
            return folder
        specification = folder / f"{work.name}.json"
        specification.write_text(json.dumps(work.document()), encoding="ascii")
        return specification

    def _call(self, work: Work, lease: Lease, source: Path, output: Path) -> LabRun:
        script, minutes, parameters = invocation(work, lease, source)
        logs = output / f"call-{next(self._numbers)}-{file_name(work.name)}"
        result = logs.with_name(f"{logs.name}.json")
        output.mkdir(parents=True, exist_ok=True)
        result.unlink(missing_ok=True)
        sent = {**parameters, "ResultPath": result, "OutputRoot": output, "TimeoutMinutes": minutes}
        ended = run_script(self.root / script, sent, logs, (minutes + _TEARDOWN_MINUTES) * 60)
        return outcome(script, ended, result)

    def _when_free(self, lease: Lease, call: Callable[[], LabRun]) -> LabRun:
        """Repeat a refused call: only a new lease recovers a machine whose holder is gone."""
        patience = self._patience
        deadline, pause = time.monotonic() + patience.for_machine, patience.longest_pause / 8
        told = None
        while (run := call()).status == "BUSY":
            machine = self._state_if_known(lease.baseline)
            if machine.state.lower() == "faulted":
                self._faults[lease.baseline] = self._fault(lease.baseline, machine)
                return replace(run, status="FAILED", message=self._faults[lease.baseline])
            # The state that a later step continues is not there, and waiting cannot bring it back.
            if not lease.policy.restores:
                break
            if time.monotonic() + pause > deadline:
                gave_up = (
                    f"{run.message} {lease.baseline} was still {machine.state} after "
                    f"{patience.for_machine:.0f} s; `tigersetup-lab sessions` shows who holds it."
                )
                return replace(run, message=gave_up)
            if machine.state != told:
                told = machine.state
                left = deadline - time.monotonic()
                self._announce(f"waiting up to {left:.0f} s for {lease.baseline}: {run.message}")
            time.sleep(pause)
            pause = min(pause * 2, patience.longest_pause)
        return run

    def _state_if_known(self, baseline: str) -> VmState:
        try:
            return self.vm_state(baseline)
        except LabError:
            return VmState(state="not free")

    def _fault(self, baseline: str, machine: VmState) -> str:
        reset = self.root / "Reset-TigerWinLab.ps1"
        return (
            f"{baseline} is Faulted ({machine.reason or 'the lab gives no reason'}). "
            f'Repair it: pwsh -File "{reset}" -Baseline {baseline}'
        )

    def _close_abandoned(self) -> None:
        self._close_each(list(self.ledger.abandoned()), "which an ended run left open")

    def _close_each(self, sessions: list[str], whose: str) -> None:
        for session in sessions:
            try:
                owed = self.close_session(session).owed
            except LabError as error:
                still_open = self._may_be_open(session)
                self.ledger.release(session, closed=not still_open)
                if still_open:
                    self._announce(f"the session {session} is still open: {error}")
                continue
            self._announce(f"closed the session {session}, {whose}")
            if owed:
                self._announce(SessionClose.owed_message(session))

    def _may_be_open(self, session: str) -> bool:
        """An open that failed leaves an entry in the ledger, and no session to close."""
        try:
            return session in self.state().open_sessions
        except LabError:
            return True
