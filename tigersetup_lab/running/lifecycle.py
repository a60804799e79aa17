"""Install, verify and uninstall any installer, learning all about it from snapshots."""

import ntpath
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from ..capabilities import Capability
from ..checks import contents, file_types, survival
from ..checks.commands import ended_well
from ..checks.convergence import beyond_chance, converged, differences
from ..checks.core import Check, under, worst
from ..checks.path import path_respected
from ..checks.registration import can_uninstall, no_uninstaller, services_quoted, sound_registration
from ..checks.residue import left_as_found
from ..evidence.base import Probe, collected
from ..evidence.commands import Command, Run, Until
from ..evidence.files import Identify, Identity, ReadFile, WriteFile
from ..evidence.installation import Installation
from ..evidence.registry import ReadKey, Scope
from ..evidence.restart import restarted, untouched
from ..evidence.snapshot import Change, Snapshot, TakeSnapshot
from ..installers.matrix import in_root
from ..installers.package import Package, log_path
from ..installers.technologies import MSI
from ..labs.contract import Conditions
from . import blame
from .attempts import Attempt, References
from .row import AS_IT_IS, Row
from .smoke import try_product


class Lifecycle:
    """The steps that the rows of ``rows/lifecycle`` are written in.

    installed = lifecycle.install()
    lifecycle.verify(installed)
    lifecycle.uninstall(installed)
    """

    def __init__(self, row: Row, package: Package, references: References) -> None:
        self.row, self.package, self._references = row, package, references
        self.successes = package.matrix.installer.success_exit_codes
        # What the smoke commands or the row wrote is not the installer's doing.
        self._users_own: set[str] = set()
        self._queued: dict[str, Identity] = {}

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
        # Spare the row a wait that another row has shown to be in vain.
        if known := self._references.plain.get(scope):
            self._require_install(known)
        return self.judge(
            self.attempt(step, *setup, over=over, scope=scope, folder=folder, conditions=conditions)
        )

    def install_previous(self) -> Installation:
        """Install the older version on a clean machine. Its own faults are not the question."""
        return self._require_install(self.attempt("previous", previous=True))

    def upgrade(self, earlier: Installation, step: str = "upgrade") -> Installation:
        """Edit the declared settings, add a file, install the new version, and see them survive."""
        settings = [*map(earlier.folders.expand, self.package.matrix.expected.settings_files)]
        # A blank line is an edit that every settings format tolerates.
        edits = [WriteFile(path=path, text="\r\n", append=True) for path in settings]
        notes = [rf"{earlier.root}\Later notes.txt"] if earlier.root else []
        additions = (WriteFile(path=path, text="mine") for path in notes)
        attempt = self.attempt(step, *edits, *additions, over=earlier)
        attempt = replace(attempt, installation=replace(attempt.installation, planted=notes))
        self._users_own.update(notes)
        installed = self.judge(attempt)
        if notes:
            spared_notes = survival.files_spared("damage.lost", notes, attempt.start, installed)
            self.row.add(spared_notes, under=step)
        if settings:
            spared = [path for path in settings if self.package.installer.spares_edited(path)]
            kept = survival.settings_kept(
                "settings.kept", settings, attempt.start, installed, spared
            )
            self.row.add(kept, under=step)
        return installed

    def reference(self, scope: Scope | None = None) -> Installation:
        """Return a plain install to compare with. If no row has made one, this starts over."""
        known = self._references.plain.get(scope)
        return self._require_install(known or self.attempt("reference", scope=scope))

    def prepare(self, conditions: Conditions = AS_IT_IS) -> None:
        """Install the package's prerequisites, if it has any."""
        if commands := self.package.prerequisites:
            online = replace(conditions, offline=False)
            seen = self.row.job("prerequisites", *commands, conditions=online)
            for command in commands:
                outcome = collected(seen[command])
                ending = under(command.name, ended_well(outcome, self.successes))
                blame.require(self.row, outcome, ending)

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
        # As a double click would.
        command = command.but(working_directory=ntpath.dirname(command.uploads[0].destination))
        role = "previous installer" if previous else "installer"
        # With files in it beforehand, the root could not be told from a folder below it.
        plain = self._references.plain.get(scope) if setup else None
        root = folder or (plain.installation.root if plain else None)
        attempt = self._observe(role, command, setup, over, root, conditions)
        if not (setup or over or previous or folder or until) and conditions == AS_IT_IS:
            self._references.plain.setdefault(scope, attempt)
        self.row.show_changes(step, attempt.changes)
        return attempt

    def refused(self, attempt: Attempt) -> bool:
        """Whether it exited with a failure code, and did not register an install regardless."""
        return self._failed(attempt.command) and not attempt.installation.registration

    def judge(self, attempt: Attempt) -> Installation:
        """Check that the run succeeded and said so. End the row if there is no install to judge."""
        installation = self._require_install(attempt)
        self.row.add(
            self._ending(attempt),
            under(attempt.command.name, path_respected(attempt.changes, installation.folders)),
            under(attempt.command.name, blame.shortfalls(attempt.command)),
        )
        return installation

    def verify(self, installation: Installation, step: str = "install") -> None:
        """Check the registration, the shortcuts, and what ``lab-matrix.json`` expects."""
        versions = self.package.versions
        self.row.add(
            self._whole(installation), sound_registration(installation, versions), under=step
        )
        # Windows Installer adds the quotes itself, and Wine's does not.
        if not installation.by_windows_installer:
            self.row.add(services_quoted("service.quoted", installation), under=step)
        if not versions:
            self.row.untested("the registered version, since nothing states the release's")
        self._users_own |= try_product(self.row, self.package, installation.folders, step)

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
        command = self._uninstall_command(installation, step)
        removal = self._observe("uninstaller", command, setup, installation)
        self.row.show_changes(step, removal.installation.changes)
        checks = self._ending(removal)
        if not removal.finished:
            blame.require(self.row, removal.command, checks)
        checks += under(step, self.residue(removal.installation, installation, kept))
        if installation.by_windows_installer:
            checks += under(step, self._file_types_spared(installation, removal.installation))
        # Many uninstallers open a web page, which excuses no leftover.
        if set(removal.command.lacked) - {Capability.INTERNET}:
            blame.excuse(self.row, removal.command, checks)
        self.row.add(checks)
        return removal

    def residue(
        self, left: Installation, installed: Installation | None = None, kept: Sequence[str] = ()
    ) -> list[Check]:
        """Judge the machine after an uninstall of `installed`, or after a failed install."""
        technology = self.package.installer.technology
        sweeps = [sweep for sweep in technology.sweeps if installed and sweep.at_uninstall]
        installed = installed or left
        by_msi = installed.by_windows_installer or technology.kind == MSI.kind
        swept = (p for sweep in sweeps for p in left.written if sweep.takes(p, installed.folders))
        allowed = [*kept, *swept, *self.package.staying, *self._users_own]
        return left_as_found(left.before, left.after, installed.folders, allowed, by_msi=by_msi)

    def differences(self, fresh: Installation, found: Installation) -> list[Change]:
        return differences(fresh.after, found.after, self.incidental(fresh))

    def incidental(self, installation: Installation) -> list[str]:
        """Patterns for files that are no part of the product: records, settings, its output."""
        settings = map(installation.folders.expand, self.package.matrix.expected.settings_files)
        return [*self.package.installer.technology.private_files, *settings, *self._users_own]

    def equals_fresh(self, found: Installation, step: str) -> None:
        """Compare with a plain install. This may start over, so it comes last in a row."""
        self.row.add(self.compared(found), under=step)

    def compared(self, found: Installation, counts: Callable[[Change], bool] = bool) -> list[Check]:
        fresh, by_chance = self.reference(), self._references.by_chance
        changes = [*filter(counts, self.differences(fresh, found))]
        if beyond_chance(changes, by_chance):
            second = self._require_install(self.attempt("second-reference"))
            by_chance += self.differences(fresh, second)
        return converged(
            beyond_chance(changes, by_chance), fresh.folders, by_msi=fresh.by_windows_installer
        )

    def settled(self, snapshot: Snapshot, conditions: Conditions = AS_IT_IS) -> Snapshot:
        """Return a snapshot of the present machine as the next restart will leave it."""

        def look(paths: list[str]) -> Mapping[str, Identity]:
            # An earlier answer still holds, and a later step may have written there since.
            if new := [path for path in paths if path not in self._queued]:
                probe = Identify(paths=new)
                found = self.row.job("queued", probe, conditions=conditions)[probe].found
                self._queued |= untouched(found, snapshot)
            return {path: self._queued[path] for path in paths}

        return restarted(snapshot, look)

    def _observe(
        self,
        role: str,
        command: Run,
        setup: Sequence[Probe],
        over: Installation | None,
        folder: str | None = None,
        conditions: Conditions = AS_IT_IS,
    ) -> Attempt:
        """Run a command between two snapshots."""
        installer, residents = self.package.installer, self._references.residents
        command = command.but(residents=sorted(residents))
        before, after = TakeSnapshot(), TakeSnapshot()
        logged = role != "uninstaller" and installer.technology.log
        logs = [ReadFile(path=log_path(command.name), lines=1000)] if logged else []
        seen = self.row.job(
            command.name, *setup, before, command, after, *logs, conditions=conditions
        )
        outcome = collected(seen[command])
        for what in outcome.unseen:
            self.row.untested(f"{what}, which the lab only pretends to carry out")
        if outcome.end == "left running":
            residents.update(map(ntpath.basename, outcome.running))
        if self._failed(outcome) and role != "uninstaller":
            lines = [line for log in logs for line in collected(seen[log]).lines]
            outcome = blame.explained(outcome, installer, lines)
        first, last = (self.settled(collected(seen[at]), conditions) for at in (before, after))
        clean, root = (over.before, over.root) if over else (first, folder)
        return Attempt(
            outcome, Installation(clean, last, root), Installation(clean, first, root), role
        )

    def _file_types_spared(self, installed: Installation, left: Installation) -> list[Check]:
        keys = [ReadKey(key=key) for key in file_types.taken_and_dropped(installed, left)]
        if not keys:
            return []
        seen = self.row.job("file-types", *keys)
        return [check for key in keys for check in file_types.unowned("damage.lost", seen[key])]

    def _failed(self, command: Command) -> bool:
        return command.end == "exited" and command.exit_code not in self.successes

    def _ending(self, attempt: Attempt) -> list[Check]:
        return under(
            attempt.command.name, ended_well(attempt.command, self.successes, attempt.role)
        )

    def _whole(self, installation: Installation) -> list[Check]:
        """The checks that fail when a step of the install did."""
        expected = self.package.matrix.expected
        least = expected.minimum_file_count or (0 if installation.changes else 1)
        return [
            contents.enough_files("files.count", installation, least),
            *contents.files_present("files.present", installation, [*map(in_root, expected.files)]),
            *contents.shortcuts_resolve("shortcut.target", installation),
            *contents.programs_present("program.missing", installation),
            *contents.path_leads_somewhere("path.target", installation),
        ]

    def _require_install(self, attempt: Attempt) -> Installation:
        command, installation = self._references.excusable(attempt), attempt.installation
        checks, whole = self._ending(attempt), under(command.name, self._whole(installation))
        removable = [] if can_uninstall(installation) else [no_uninstaller()]
        blame.excuse(self.row, command, [*checks, *whole, *removable])
        if worst(checks) != "FAIL" and not installation.changes:
            blame.require(self.row, command, whole)
        # With a wrong exit code alone, the install may still be whole.
        if not attempt.finished or not installation.registration or not attempt.changes:
            blame.require(self.row, command, checks)
        if any(attempt is plain for plain in self._references.plain.values()):
            self._references.survived.update(command.lacked)
        return installation

    def _uninstall_command(self, installation: Installation, step: str) -> Run:
        technology, entry = self.package.installer.technology, installation.registration
        seconds = self.package.matrix.installer.timeout_minutes * 60
        registered = entry and technology.uninstall(entry, name=step, timeout_seconds=seconds)
        # `verify` reports a registered command that names no program.
        if registered and (can_uninstall(installation) or not installation.uninstaller):
            return registered
        if program := installation.uninstaller:
            arguments = list(technology.silent_uninstall)
            return Run(name=step, executable=program, arguments=arguments, timeout_seconds=seconds)
        self.row.add(no_uninstaller(), under=step)
        self.row.end()
