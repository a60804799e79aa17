"""Two sessions that take turns on one machine, with a product as the state that they leave."""

import time
from collections.abc import Sequence
from contextlib import ExitStack
from typing import Self

from ..checks.commands import exited
from ..checks.core import Check, Verdict, equal, holds, judge
from ..checks.tigersetup import no_folder
from ..errors import LabError
from ..evidence.base import Missing, Observed, Probe
from ..evidence.files import Folder
from ..labs.contract import LabRun, Lease, Policy
from ..labs.documents import SessionClose, VmState
from ..labs.jobs import Job
from ..lifecycle.steps import Lifecycle
from ..running.row import Step
from .common.footprint import Reading
from .common.migration_checks import registered
from .common.scenarios import footprint

_CLOSE_SECONDS = 20
_NORMALIZE_SECONDS = 600
_LONGEST_PAUSE_SECONDS = 15


class Leases:
    """Opens the sessions `a` and `b`, and closes both however the row ends."""

    def __init__(self, lifecycle: Lifecycle) -> None:
        self._row, self._package = lifecycle.row, lifecycle.package
        self._successes = lifecycle.successes
        self._reading = Reading(footprint(lifecycle, "machine"))
        self._baseline = self._row.record.baseline
        self._holders = self._row.sessions.another(), self._row.sessions.another()

    def __enter__(self) -> Self:
        # The run's own session may still be preserving an earlier row's machine.
        self._row.sessions.close()
        with ExitStack() as opened:
            for holder in self._holders:
                opened.callback(holder.close)
            self.a, self.b = (
                holder.open(f"{self._row.record.row}-{letter}")
                for holder, letter in zip(self._holders, "ab", strict=True)
            )
            self._opened = opened.pop_all()
        return self

    def __exit__(self, *error: object) -> None:
        self._opened.close()

    def install(self, name: str, session: str, policy: Policy) -> None:
        install = self._package.install("machine")
        seen = self._job(name, session, policy, *self._package.prerequisites, install)
        outcome = exited("install.exit", seen[install], self._successes)
        if not self._row.add(self._present(seen), outcome, under=name):
            self._row.end()

    def find_installed(self, name: str, session: str, policy: Policy) -> None:
        self._expect(name, *self._present(self._job(name, session, policy)))

    def find_clean(self, name: str, session: str) -> None:
        seen, reading = self._job(name, session, Policy.ISOLATED), self._reading
        self._expect(
            name,
            no_folder("installRoot.absent", seen[reading.root]),
            registered("registration.absent", [seen[key] for key in reading.keys], False),
        )

    def expect_refusal(self, name: str, session: str) -> None:
        lease = Lease(session, self._baseline, Policy.LAST_STEP)
        run = self._row.lease(name, Job(name, [self._reading.root]), lease)
        self._expect(name, _refused("busy", run))

    def expect_machine(
        self, name: str, *states: str, power: str | None = None, owner: str | None = None
    ) -> Observed[VmState]:
        return self._judge_machine(name, self._machine(), states, power, owner)

    def close_a(self, name: str) -> None:
        started = time.monotonic()
        closed = self._holders[0].close()
        seconds = time.monotonic() - started
        report: Observed[SessionClose] = closed or Missing("the session could not be closed.")
        self._expect(
            name,
            holds(closed, "the session to close", "a failure").coded("session.ended"),
            equal("session.handedOver", lambda: len(report.resources), 1, "the count of machines"),
            _maintained("session.maintenanceStarted", report),
            holds(
                seconds < _CLOSE_SECONDS, f"a close in under {_CLOSE_SECONDS} s", f"{seconds:.0f} s"
            ).coded("session.asynchronous"),
        )

    def expect_handed_over(self, name: str) -> None:
        machine = self.expect_machine(name, "Normalizing", "Available")
        self._expect(name, _unclaimed("lab.revoked", machine))

    def expect_normalized(self, name: str, *, since: Observed[VmState]) -> None:
        deadline, pause = time.monotonic() + _NORMALIZE_SECONDS, 0.05
        while (
            isinstance(machine := self._machine(), VmState)
            and machine.state == "Normalizing"
            and time.monotonic() < deadline
        ):
            time.sleep(pause)
            pause = min(pause * 2, _LONGEST_PAUSE_SECONDS)
        self._judge_machine(name, machine, ["Available"], "Off", None)
        self._expect(name, _recorded("lab.recorded", machine, since))

    def _job(self, name: str, session: str, policy: Policy, *first: Probe) -> Step:
        probes = [*first, self._reading.root, *self._reading.keys]
        lease = Lease(session, self._baseline, policy)
        run = self._row.lease(name, Job(name, probes), lease)
        return Step(probes, self._row.adopt(name, run, lease))

    def _present(self, seen: Step) -> list[Check]:
        return [
            _holds_files("installRoot.present", seen[self._reading.root]),
            registered("registration.present", [seen[key] for key in self._reading.keys], True),
        ]

    def _machine(self) -> Observed[VmState]:
        try:
            return self._row.sessions.lab.vm_state(self._baseline)
        except LabError as error:
            return Missing(str(error))

    def _judge_machine(
        self,
        name: str,
        machine: Observed[VmState],
        states: Sequence[str],
        power: str | None,
        owner: str | None,
    ) -> Observed[VmState]:
        if isinstance(machine, VmState):
            value = machine.model_dump(mode="json")
            self._row.record.evidence[name] = [
                {"label": "machine", "kind": "lab.vm", "value": value}
            ]
        self._expect(name, _in_state("lab.state", machine, states))
        if power:
            self._expect(name, equal("lab.powerState", lambda: machine.power_state, power, "power"))
        if owner:
            self._expect(name, _reserved("lab.owner", machine, owner))
        return machine

    def _expect(self, name: str, *checks: Check) -> None:
        """Record checks whose failure is the lab's fault, whatever they looked at."""
        self._row.add((check.model_copy(update={"about": "lab"}) for check in checks), under=name)


@judge
def _holds_files(root: Observed[Folder]) -> Verdict:
    found = "an empty folder" if root.exists else "no such folder"
    return holds(root.files, f"files in {root.path}", found, subject=root.path)


@judge
def _refused(run: LabRun) -> Verdict:
    status = run.document.status if run.document else None
    refused = run.exit_code == 2 and (status or "").upper() == "BUSY"
    return holds(refused, "exit 2 with the status BUSY", f"exit {run.exit_code} with {status}")


@judge
def _in_state(machine: Observed[VmState], states: Sequence[str]) -> Verdict:
    found = f"it {machine.state}" + (f" ({machine.reason})" if machine.reason else "")
    return holds(machine.state in states, f"the machine to be {' or '.join(states)}", found)


@judge
def _reserved(machine: Observed[VmState], session: str) -> Verdict:
    owner = machine.preserved and machine.preserved.session_id
    return holds(owner == session, "it reserved to the first session", f"it reserved to {owner}")


@judge
def _unclaimed(machine: Observed[VmState]) -> Verdict:
    claim = "a lease" if machine.lease else "a preserved claim"
    return holds(not (machine.lease or machine.preserved), "no claim on the machine", claim)


@judge
def _maintained(closed: Observed[SessionClose]) -> Verdict:
    started = closed.maintenance and closed.maintenance.started
    return holds(started, "the lab's maintenance to have started", "it owed")


@judge
def _recorded(machine: Observed[VmState], earlier: Observed[VmState]) -> Verdict:
    time_now, time_before = machine.last_normalized_at, earlier.last_normalized_at
    found = f"still {time_now}" if time_now else "none"
    return holds(time_now not in (None, "", time_before), "a new time of normalization", found)
