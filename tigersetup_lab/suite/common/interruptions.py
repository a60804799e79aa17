"""Interrupt a TigerSetup transaction at a journal boundary, recover, and read what came of it.

The engine announces the boundary by creating a file and then holds still, so the cut lands there
whatever the machine's speed. Only the lab can take the power or restart; a process is killed by
the agent, which makes the whole chain one job.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from ...checks.commands import exited, landed
from ...checks.core import Check
from ...checks.tigersetup import reports, shipped_files
from ...evidence.base import Probe
from ...evidence.commands import Run, Until
from ...evidence.files import ReadFile
from ...evidence.registry import Scope
from ...installers.package import LOGS
from ...installers.tigersetup.package import State, TigerSetup, fault_arguments, log_of
from ...labs.scenarios import specifications as spec
from ...lifecycle.steps import Lifecycle
from ...running.row import Row, Step
from . import recovery_checks
from .faults import Fault
from .scenarios import footprint, recovery_scenario

_BOUNDARY_SECONDS = 300


@dataclass(frozen=True)
class Cut:
    method: Literal["process", "reboot", "powerOff"]
    point: str
    file: Literal["largest", "smallest"] | None = None
    """Which of the files that the run writes it is aimed at."""
    skip_flush: bool = False


@dataclass(frozen=True)
class Aftermath:
    """What was read after the recovery."""

    package: TigerSetup
    fault: Fault
    seen: Step
    state: State
    interrupted_log: ReadFile
    recovery_log: ReadFile

    def fault_reached(self, code: str, damage: Collection[str] = ()) -> Check:
        interrupted, recovered = self.seen[self.interrupted_log], self.seen[self.recovery_log]
        return recovery_checks.fault_reached(code, interrupted, self.fault, recovered, damage)

    def logged(self, names: Sequence[str]) -> list[Check]:
        return recovery_checks.logged(self.seen[self.recovery_log], names)

    def only_the_new_files(self) -> list[Check]:
        old = self.package.old
        retired = old.digests() if old else {}
        root = self.seen[self.state.root]
        return shipped_files("files.shipped", root, self.package.new.digests(), retired)


class Interrupter:
    def __init__(
        self, lifecycle: Lifecycle, package: TigerSetup, scope: Scope, cut: Cut, *, upgrade: bool
    ) -> None:
        self._lifecycle, self._row, self._package = lifecycle, lifecycle.row, package
        self._scope, self._cut = scope, cut
        self._fault = self._aim(upgrade)
        self._signal = rf"{LOGS}\boundary-{self._row.record.row}.signal"

    def _aim(self, upgrade: bool) -> Fault:
        """A fault at a file that an upgrade keeps would never fire."""
        cut, package = self._cut, self._package
        if cut.file is None:
            return Fault(cut.point)
        earlier = package.release(previous=True).contents if upgrade else None
        if not (written := [file for file in package.contents.written_over(earlier) if file.size]):
            self._row.skip("the package writes no file that a fault could be aimed at")
        file = (max if cut.file == "largest" else min)(written, key=lambda file: file.size)
        fault = Fault.at_file(
            cut.point, file, package.contents, "upgrade" if upgrade else "install"
        )
        return replace(fault, skip_flush=cut.skip_flush)

    def by_the_lab(
        self, run: Callable[[str, spec.Specification], object] | None = None
    ) -> Aftermath:
        """Run the recovery scenario, through `run` if it is given, and then read in a job."""
        interruption = spec.Interruption(
            method=self._cut.method,
            process_names=[self._package.installer.path.stem],
            trigger=spec.Trigger(path=self._signal, timeout_seconds=_BOUNDARY_SECONDS),
        )
        installed = footprint(self._lifecycle, self._scope)
        specification = recovery_scenario(
            self._row.record.row, self._package, installed, interruption, self._switches
        )
        (run or self._row.scenario)("recovery", specification)
        state = self._package.state(self._scope)
        logs = [log_of(path) for path in (spec.INTERRUPTED_LOG, spec.RECOVERY_LOG)]
        seen = self._row.job("read", *logs, *state)
        return Aftermath(self._package, self._fault, seen, state, *logs)

    def by_the_agent(self, *before: Probe, recover: Run, state: State) -> Aftermath:
        """Run `before`, kill the installer at the boundary, run `recover` and read `state`."""
        install = self._package.install(
            self._scope,
            name="interrupted-install",
            until=Until(path=self._signal),
            timeout_seconds=_BOUNDARY_SECONDS,
        )
        install = install.but(arguments=[*install.arguments, *self._switches])
        logs = log_of(install), log_of(recover)
        seen = self._row.job("recovery", *before, install, recover, *logs, *state)
        self._row.add(
            landed("interruption.landed", seen[install], held=True),
            exited("rerun.exit", seen[recover]),
            under="recovery",
        )
        return Aftermath(self._package, self._fault, seen, state, *logs)

    @property
    def _switches(self) -> list[str]:
        return [*fault_arguments([self._fault.holding]), "--fault-signal", self._signal]


class PlainInstall:
    """The probes and checks of an uninterrupted install, from which a row starts."""

    def __init__(self, package: TigerSetup, scope: Scope, *, previous: bool) -> None:
        self._command = package.install(scope, previous=previous)
        self._state = package.state(scope, previous=previous, suffix="-prepared")
        self._version = package.release(previous).version
        self.probes = (self._command, *self._state)

    def require(self, row: Row, seen: Step) -> None:
        succeeded = reports("install", seen[self._command], exit_code=0, outcome="installed")
        if not row.add(
            succeeded, recovery_checks.settled(seen, self._state, self._version), under="prepare"
        ):
            row.end()
