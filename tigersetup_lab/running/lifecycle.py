"""Install, verify and uninstall any installer, learning all about it from snapshots."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ..capabilities import Capability
from ..checks import contents
from ..checks.commands import ended_well, exited, printed
from ..checks.convergence import converged, differences
from ..checks.core import Check, Verdict, fault, under, worst
from ..checks.path import path_respected
from ..checks.registration import sound_registration
from ..checks.residue import left_as_found
from ..evidence.base import Probe, collected
from ..evidence.commands import Command, Run, Until
from ..evidence.files import ReadFile, ReadVersion
from ..evidence.installation import Installation
from ..evidence.noise import significant
from ..evidence.registry import Scope
from ..evidence.snapshot import Change, TakeSnapshot
from ..installers.matrix import in_root
from ..installers.package import Package, log_path
from ..labs.contract import Conditions
from .lab_checks import about_lab
from .row import AS_IT_IS, Row

_FINISHED = ("exited", "left running")


@dataclass(frozen=True)
class Attempt:
    """One run of an installer, not yet judged."""

    command: Command
    installation: Installation
    """Measured from the clean machine."""
    start: Installation
    """The same, at the moment before this run."""


References = dict[tuple[Scope | None, bool], Attempt]
"""A package's first and second plain install in each scope, shared by the rows of a baseline."""


class Lifecycle:
    """The steps that the rows of ``rows/lifecycle`` are written in.

    installed = lifecycle.install()
    lifecycle.verify(installed)
    lifecycle.uninstall(installed)
    """

    def __init__(self, row: Row, package: Package, references: References) -> None:
        self.row, self.package, self._references = row, package, references
        self.successes = package.matrix.installer.success_exit_codes
        # What the smoke commands wrote is the program's doing, not the installer's.
        self._by_the_program: set[str] = set()

    def attempt(
        self,
        step: str,
        *setup: Probe,
        over: Installation | None = None,
        previous: bool = False,
        scope: Scope | None = None,
        folder: str | None = None,
        until: Until | None = None,
        conditions: Conditions = AS_IT_IS,
    ) -> Attempt:
        """Run `setup`, then the installer: over an earlier install, or on a clean machine."""
        if over is None:
            self.row.start_over()
            self.prepare(conditions)
        command = self.package.install(scope, folder, previous=previous, name=step, until=until)
        before, after = TakeSnapshot(), TakeSnapshot()
        logs = (
            [ReadFile(path=log_path(step), lines=200)]
            if self.package.installer.technology.log
            else []
        )
        seen = self.row.job(step, *setup, before, command, after, *logs, conditions=conditions)
        start, end = collected(seen[before]), collected(seen[after])
        clean, root = (over.before, over.root) if over else (start, folder)
        installation = Installation(clean, end, root)
        self.row.show_changes(step, significant(start, end) if over else installation.changes)
        attempt = Attempt(collected(seen[command]), installation, Installation(clean, start, root))
        if not (setup or over or previous or folder or until) and conditions == AS_IT_IS:
            self._references.setdefault((scope, False), attempt)
        return attempt

    def prepare(self, conditions: Conditions = AS_IT_IS) -> None:
        """Install the package's prerequisites, if it has any."""
        if commands := self.package.prerequisites:
            seen = self.row.job("prerequisites", *commands, conditions=conditions)
            for command in commands:
                outcome = collected(seen[command])
                self._require(outcome, under(command.name, ended_well(outcome, self.successes)))

    def judge(self, attempt: Attempt) -> Installation:
        """Check that the run succeeded and said so. End the row if there is no install to judge."""
        command, installation = attempt.command, attempt.installation
        self._require_install(attempt)
        changes = significant(attempt.start.after, installation.after)
        self.row.add(
            ended_well(command, self.successes),
            path_respected(changes, installation.folders),
            _shortfalls(command),
            under=command.name,
        )
        return installation

    def install(
        self,
        step: str = "install",
        *setup: Probe,
        over: Installation | None = None,
        scope: Scope | None = None,
        folder: str | None = None,
        conditions: Conditions = AS_IT_IS,
    ) -> Installation:
        """`attempt` the new version and `judge` it."""
        if setup or folder or conditions != AS_IT_IS:
            self._require_known_install()
        return self.judge(
            self.attempt(step, *setup, over=over, scope=scope, folder=folder, conditions=conditions)
        )

    def install_previous(self) -> Installation:
        """Install the older version on a clean machine. Its own faults are not the question."""
        attempt = self.attempt("previous", previous=True)
        self._require_install(attempt)
        return attempt.installation

    def reference(self, scope: Scope | None = None) -> Installation:
        """Return a plain install to compare with. If no row has made one, this starts over."""
        attempt = self._references.get((scope, False)) or self.attempt("reference", scope=scope)
        self._require_install(attempt)
        return attempt.installation

    def verify(self, installation: Installation, step: str = "install") -> None:
        """Check the registration, the shortcuts, and what ``lab-matrix.json`` expects."""
        expected, versions = self.package.matrix.expected, self.package.versions
        self.row.add(self._completeness(installation), under=step)
        if not versions:
            self.row.untested("the registered version, since nothing states the release's")
        expand = installation.folders.expand
        smoke = [
            Run(name=test.name, executable=expand(in_root(test.path)), arguments=test.arguments)
            for test in expected.smoke
        ]
        named = [expected.version_file] if expected.version_file and versions else []
        files = [ReadVersion(path=expand(in_root(path))) for path in named]
        if not smoke and not files:
            return
        before, after = TakeSnapshot(), TakeSnapshot()
        seen = self.row.job("smoke", before, *smoke, *files, after)
        for test, command in zip(expected.smoke, smoke, strict=True):
            outcome = collected(seen[command])
            checks = [
                exited("exit", outcome, [test.expected_exit_code]),
                printed("output", outcome, test.expected_output_pattern, versions),
            ]
            if outcome.lacked and worst(checks) == "FAIL":
                checks = [_lacked(outcome, what) for what in outcome.lacked]
            self.row.add(checks, under="smoke")
        self.row.add(
            [contents.versioned("version.file", seen[f], versions) for f in files], under=step
        )
        written = significant(collected(seen[before]), collected(seen[after]))
        self._by_the_program |= {change.subject for change in written if change.how == "added"}

    def uninstall(
        self,
        installation: Installation,
        step: str = "uninstall",
        *setup: Probe,
        kept: Sequence[str] = (),
    ) -> Attempt:
        """Uninstall as Add/Remove Programs would, and check that the machine is as it was.

        `kept` names files that the row itself put there; declared settings may stay too.
        """
        before, after = TakeSnapshot(), TakeSnapshot()
        command = self._uninstall_command(installation, step)
        seen = self.row.job(step, *setup, before, command, after)
        outcome, end = collected(seen[command]), collected(seen[after])
        clean, root = installation.before, installation.root
        self.row.show_changes(step, significant(clean, end))
        ending = under(step, ended_well(outcome, self.successes))
        if outcome.end not in _FINISHED:
            self._require(outcome, ending)
        allowed = [*kept, *self.package.staying, *self._by_the_program]
        checks = ending + under(step, left_as_found(clean, end, installation.folders, allowed))
        if worst(checks) == "FAIL" and set(outcome.lacked) - {Capability.INTERNET}:
            self._require(outcome, checks)
        self.row.add(checks)
        start = Installation(clean, collected(seen[before]), root)
        return Attempt(outcome, Installation(clean, end, root), start)

    def differences(self, fresh: Installation, found: Installation) -> list[Change]:
        settings = map(fresh.folders.expand, self.package.matrix.expected.settings_files)
        ignored = [
            *self.package.installer.technology.private_files,
            *settings,
            *self._by_the_program,
        ]
        return differences(fresh.after, found.after, ignored)

    def equals_fresh(self, found: Installation, step: str) -> None:
        """Compare with a plain install. This may start over, so it comes last in a row."""
        fresh = self.reference()
        if changes := self.differences(fresh, found):
            # Whatever differs between two plain installs is a time stamp or an id.
            if (None, True) not in self._references:
                self._references[None, True] = self.attempt("second-reference")
            second = self._references[None, True].installation
            unstable = {change.subject for change in self.differences(fresh, second)}
            changes = [c for c in changes if c.how != "changed" or c.subject not in unstable]
        self.row.add(converged(changes, fresh.folders), under=step)

    def _completeness(self, installation: Installation) -> list[Check]:
        expected = self.package.matrix.expected
        return [
            contents.enough_files("files.count", installation, expected.minimum_file_count or 0),
            *contents.files_present("files.present", installation, [*map(in_root, expected.files)]),
            *sound_registration(installation, self.package.versions),
            *contents.shortcuts_resolve("shortcut.target", installation),
        ]

    def _uninstall_command(self, installation: Installation, step: str) -> Run:
        technology, entry = self.package.installer.technology, installation.registration
        seconds = self.package.matrix.installer.timeout_minutes * 60
        if entry and (command := technology.uninstall(entry, name=step, timeout_seconds=seconds)):
            return command
        if program := installation.uninstaller:
            arguments = list(technology.silent_uninstall)
            return Run(name=step, executable=program, arguments=arguments, timeout_seconds=seconds)
        verdict = fault(
            "a way to uninstall",
            "no registered command, and no uninstaller in the install root",
            subject="uninstaller",
            remedy="Write an uninstaller and register it as UninstallString.",
        )
        self.row.add(verdict.coded("uninstaller.absent"), under=step)
        self.row.end()

    def _require_known_install(self) -> None:
        """Spare the row a wait that a plain install has already shown to be in vain."""
        if attempt := self._references.get((None, False)):
            self._require_install(attempt)

    def _require_install(self, attempt: Attempt) -> None:
        command, installation = attempt.command, attempt.installation
        checks = ended_well(command, self.successes)
        succeeded = worst(checks) != "FAIL"
        if command.lacked:
            checks += self._completeness(installation)
        if succeeded and not installation.changes:
            checks.append(contents.enough_files("files.count", installation, 1))
        # With a wrong exit code alone, the install may still be whole.
        usable = command.end in _FINISHED and (
            installation.changes if succeeded else installation.registration
        )
        if command.lacked or not usable:
            self._require(command, under(command.name, checks))

    def _require(self, command: Command, checks: list[Check]) -> None:
        """End the row if one of these fails; as a skip, if the lab may be the reason."""
        if worst(checks) != "FAIL":
            return
        if command.lacked:
            hint = "; try --lab-internet" if Capability.INTERNET in command.lacked else ""
            wanted = " and ".join(command.lacked)
            self.row.skip(
                f"the lab lacks {wanted}, which {command.name} needs{hint}", lacking="lab"
            )
        self.row.add(checks)
        self.row.end()


def _shortfalls(command: Command) -> Iterable[Check]:
    return [_lacked(command, what) for what in command.lacked]


def _lacked(command: Command, what: str) -> Check:
    message = f"{command.name} reached for {what}, which the lab lacks; that part is not proved."
    return about_lab("lab.lacked", Verdict("WARN", message, what))
