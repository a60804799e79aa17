"""Makes a `Lab` of any `Machine`: sessions, leases, the seed, the proof and the scenarios.

A lease that does not continue a chain gets a clean machine, or does not run. Where the lab has no
`Capability.RESTORE`, clean means that a snapshot equals the first one, if need be after the lab
has taken back what earlier steps did.
"""

from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

from ..capabilities import Capability, Support
from ..checks.core import listed
from ..errors import LabError
from ..evidence.quirks import NO_QUIRKS, Quirks
from ..evidence.registry import ReadVariable
from ..evidence.snapshot import Snapshot, TakeSnapshot
from ..locations import cached
from . import proof, seed
from .contract import DECLINED, Conditions, LabRun, Lease, Machine, RunStatus, Unable, Work
from .documents import Handover, JobResult, Maintenance, SessionClose, VmState
from .job_log import MachineInUse
from .leases import Claims
from .run_job import carry_out
from .undo import Undo, left_behind


class _NotClean(Exception):
    """The machine cannot be put back, and is not as it was."""


class MachineLab:
    """A lab of these machines, by baseline. It proves itself as it is made.

    Labs with the same `claims` folder refuse each other a machine that one of them holds.
    """

    builds: Mapping[str, int] = {}
    """By baseline, the Windows build that each step must find."""
    lacks_platforms = frozenset({"ARM64"})
    lived_in = False
    """Whether a clean machine already holds the seed."""
    remedy = "Run `tigersetup-lab doctor`, and report this message."
    """What to do when the proof fails."""

    def __init__(
        self,
        name: str,
        description: str,
        machines: Mapping[str, Machine],
        capabilities: Mapping[Capability, Support],
        *,
        quirks: Quirks = NO_QUIRKS,
        claims: Path | None = None,
        announce: Callable[[str], None] = lambda message: None,
    ) -> None:
        self.name, self.description, self.machines = name, description, machines
        self.capabilities, self.quirks = capabilities, quirks
        self._announce = announce
        self._claims = {baseline: Claims(claims, baseline) for baseline in machines}
        self._sessions: set[str] = set()
        self._running: dict[str, MachineInUse] = {}
        self._restores = Capability.RESTORE in capabilities
        self._first: dict[str, Snapshot | None] = {}
        try:
            if Capability.SNAPSHOT in capabilities:
                self._prove_once()
        except BaseException:
            self.close()
            raise

    def identity(self) -> str | None:
        """Name all that a proof depends on, so that it is kept. With None, each run proves."""
        return None

    def require_sound(self) -> None:
        """Raise `LabError` if what a machine has just shown cannot be trusted."""

    def anticipate(self, baseline: str | None) -> None:
        """A lab that can have a machine ready does so here."""

    def start(self, baseline: str, conditions: Conditions) -> None:
        self.machines[baseline].restore(conditions)

    def prepare(self, machine: MachineInUse) -> None:
        """Make a machine that has just started ready for its first step."""
        if Capability.SNAPSHOT in self.capabilities and not self.lived_in:
            for probe in seed.probes(machine.observe(ReadVariable(variable="Path")).machine):
                machine.observe(probe)

    def release(self, machine: MachineInUse) -> None:
        """End what earlier steps left running on a machine that cannot be restored."""

    def leave_clean(self) -> bool:
        """For a lab that cannot restore: return whether its machines are as they first were."""
        try:
            for baseline in self._first:
                self._unchanged(baseline)
        except _NotClean:
            return False
        return True

    def open_session(self, session: str) -> None:
        self._sessions.add(session)

    def close_session(self, session: str) -> SessionClose:
        self._sessions.discard(session)
        held = [baseline for baseline, claims in self._claims.items() if claims.session == session]
        for baseline in held:
            self._hand_back(baseline)
        return SessionClose(
            resources=[Handover(name=baseline, state="Normalizing") for baseline in held],
            maintenance=Maintenance(started=bool(held)),
        )

    def vm_state(self, baseline: str) -> VmState:
        return self._claims[baseline].state()

    def run(self, work: Work, lease: Lease, output: Path) -> LabRun:
        baseline = lease.baseline
        if baseline not in self.machines:
            return _refusal("FAILED", f"The lab's baselines are {', '.join(self.machines)}.")
        if lease.session not in self._sessions:
            return _refusal("FAILED", f"The session {lease.session} is not open.")
        claims = self._claims[baseline]
        continues = claims.session == lease.session and not lease.policy.restores
        if not claims.lease(lease.session):
            return _refusal("BUSY", f"Another session holds {baseline}.")
        run = None
        try:
            run = self._attempt(work, lease, output, continues)
        finally:
            if not run or run.status not in ("OK", *DECLINED):
                # Something may still be running there.
                self._discard(baseline)
            if run and run.status == "OK" and lease.policy.preserves:
                claims.preserve()
            else:
                self._hand_back(baseline)
        return run

    def close(self) -> None:
        for session in list(self._sessions):
            self.close_session(session)
        for baseline in list(self._running):
            self._discard(baseline)

    def _attempt(self, work: Work, lease: Lease, output: Path, continues: bool) -> LabRun:
        baseline = lease.baseline
        try:
            machine = self._running[baseline] if continues else self._clean(lease)
            document = carry_out(work, machine, lease, output, self.builds.get(baseline))
            self.require_sound()
        except _NotClean as why:
            return _refusal("NOT_CLEAN", f"the lab lacks {Capability.RESTORE}, and {why}")
        except Unable as what:
            return _refusal("UNABLE", f"the lab lacks {what}")
        except TimeoutError as error:
            return _refusal("TIMEOUT", f"The lab timed out: {error}.")
        except (LabError, OSError) as error:
            return _refusal("FAILED", f"The lab failed: {str(error).rstrip('.')}.")
        return LabRun("OK", document.message, 0, document)

    def _clean(self, lease: Lease) -> MachineInUse:
        baseline = lease.baseline
        if self._restores:
            return self._restore(baseline, lease.conditions)
        if baseline in self._first:
            return self._unchanged(baseline)
        self._first[baseline] = None
        machine = self._running.get(baseline) or self._restore(baseline, lease.conditions)
        if Capability.SNAPSHOT in self.capabilities:
            self._first[baseline] = machine.observe(TakeSnapshot())
        return machine

    def _unchanged(self, baseline: str) -> MachineInUse:
        first, machine = self._first[baseline], self._running.get(baseline)
        if not (first and machine):
            raise _NotClean("it cannot tell what an earlier step left on the machine")
        self.release(machine)
        machine.unstage()
        if left := left_behind(first, machine.observe(TakeSnapshot())):
            # A machine that does not know this probe stays as it is.
            machine.perform(Undo.of(left))
            left = left_behind(first, machine.observe(TakeSnapshot()))
        if left:
            raise _NotClean(
                f"earlier steps changed {listed(each.subject for each in left)}. Give this row a "
                "fresh machine, such as a CI job of its own, and name it with --lab-rows"
            )
        return machine

    def _restore(self, baseline: str, conditions: Conditions) -> MachineInUse:
        machine = self._running[baseline] = MachineInUse(self.machines[baseline], self.quirks)
        self.start(baseline, conditions)
        self.prepare(machine)
        return machine

    def _hand_back(self, baseline: str) -> None:
        if self._restores:
            self._discard(baseline)
        # A full disk must not keep the machine claimed.
        with suppress(OSError):
            self._claims[baseline].release()

    def _discard(self, baseline: str) -> None:
        if self._running.pop(baseline, None):
            self.machines[baseline].discard()

    def _prove_once(self) -> None:
        if identity := self.identity():
            cached(f"proof-{identity}", lambda _: self._prove())
        else:
            self._prove()

    def _prove(self) -> None:
        self._announce("proving that the lab sees known changes (once)")
        baseline = next(iter(self.machines))
        claims = self._claims[baseline]
        if not claims.lease("proof"):
            raise LabError(f"Another run holds {baseline}. Wait for it to end.")
        faults = None
        try:
            faults = proof.faults(self._restore(baseline, Conditions()).perform, self.quirks)
        except OSError as error:
            raise LabError(f"The lab's machine did not start: {error}.") from None
        finally:
            if faults != []:
                # Its changes may not have been undone.
                self._discard(baseline)
            self._hand_back(baseline)
        if faults:
            raise LabError(
                f"The lab refuses to judge installers ({self.description}), because it failed its "
                f"own test: {'; '.join(faults)}. {self.remedy}"
            )


def _refusal(status: RunStatus, message: str) -> LabRun:
    exit_code = {"BUSY": 2, "TIMEOUT": 3}.get(status, 1)
    return LabRun(status, message, exit_code, JobResult(status=status, message=message))
