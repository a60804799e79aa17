"""Install, verify and uninstall any installer, learning all about it from snapshots."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from ..checks import disturbance, file_types, installed_files, maintenance, relocation
from ..checks.commands import ended_well
from ..checks.convergence import beyond_chance, converged, differences
from ..checks.core import Check, under, worst
from ..checks.excuses import fatal, fatal_to_uninstall, seen_done, weighed
from ..checks.path import path_respected
from ..checks.registration import can_uninstall, no_uninstaller
from ..checks.verify import Promise, verify_install, verify_removal, whole
from ..evidence.base import Probe, collected
from ..evidence.commands import Command, Run, RunAs, Until
from ..evidence.files import WriteFile
from ..evidence.installation import Installation
from ..evidence.paths import fold, inside, parent
from ..evidence.registry import ProtectKey, ReadKey, Scope
from ..evidence.snapshot import Change
from ..installers.package import Package
from ..labs.contract import Conditions
from ..running.lab_checks import wanted_internet
from ..running.row import AS_IT_IS, Row
from . import blame
from .attempts import Attempt, References
from .keeping import keep_leftovers
from .observer import Observer
from .privilege import protected
from .smoke import try_product


class Lifecycle:
    """The steps that the rows of ``rows/lifecycle`` are written in.

    installed = lifecycle.install()
    lifecycle.verify(installed)
    lifecycle.uninstall(installed)
    """

    def __init__(self, row: Row, package: Package, references: References) -> None:
        self.row, self.package, self.references = row, package, references
        self.successes = package.matrix.installer.success_exit_codes
        self.observer = Observer(row, package, references)
        expected = package.matrix.expected
        self._promise = Promise(
            package.installer.technology,
            package.versions,
            expected.files,
            expected.minimum_file_count,
        )
        # What the smoke commands or the row wrote is not the installer's doing.
        self._users_own: set[str] = set()
        # What these went without may explain what an earlier install leaves.
        self._installs_over: list[Command] = []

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
        if scope in self.references.plain:
            self.reference(scope)
        return self.judge(
            self.attempt(step, *setup, over=over, scope=scope, folder=folder, conditions=conditions)
        )

    def install_previous(self, folder: str | None = None) -> Installation:
        """Install the older version on a clean machine. Its own faults are not the question."""
        installed = self._require_install(self.attempt("previous", previous=True, folder=folder))
        if folder is None:
            self.references.previous = self.references.previous or installed
        return installed

    def previous_reference(self) -> Installation:
        """Return a plain install of the older version. If no row has made one, this starts over."""
        return self.references.previous or self.install_previous()

    def downgrade(self, newer: Installation) -> Installation:
        """Run the older version over the newer. It may refuse in any way, even with a question."""
        attempt = self.attempt("downgrade", over=newer, previous=True)
        if attempt.command.dialog:
            self.row.untested(
                "what the older version does after its question, which nobody answered"
            )
        elif not attempt.finished:
            self.observer.require(self.observer.ending(attempt), fatal(attempt.command.lacked))
        return attempt.installation

    def repair(self, installed: Installation, *damage: Probe) -> Installation:
        """Do the damage, and repair as a user would: by an MSI's Repair, or by installing again."""
        entry, by_msi = (
            installed.registration,
            self.package.installer.technology.is_windows_installer,
        )
        if by_msi and entry and entry.text("NoRepair") == "1":
            self.row.skip("the package offers no repair")
        switches = ["REINSTALL=ALL", "REINSTALLMODE=omus"] if by_msi else []
        attempt = self.attempt("repair", *damage, over=installed, switches=switches)
        self._require_same_root(attempt)
        self.observer.require(self.observer.ending(attempt), fatal(attempt.command.lacked))
        return attempt.installation

    def main_file(self, installation: Installation) -> str | None:
        """Return the product's program, or else another of its files, relative to the root."""
        return maintenance.main_file(installation, self.incidental(installation))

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
            spared_notes = disturbance.files_spared("damage.lost", notes, attempt.start, installed)
            self.row.add(spared_notes, under=step)
        if settings:
            spared = [path for path in settings if self.package.installer.spares_edited(path)]
            kept = disturbance.settings_kept(
                "settings.kept", settings, attempt.start, installed, spared
            )
            self.row.add(kept, under=step)
        return installed

    def reference(self, scope: Scope | None = None) -> Installation:
        """Return a plain install to compare with. If no row has made one, this starts over."""
        record, references = self.row.record, self.references
        if scope not in references.plain:
            return self._require_install(self.attempt("reference", scope=scope))
        # This stays if that install ends the row, which then has run nothing of its own.
        record.blocked_by = references.made_by[scope] if not record.steps else None
        installed = self._require_install(references.plain[scope])
        record.blocked_by = None
        return installed

    def prepare(self, conditions: Conditions = AS_IT_IS) -> None:
        """Install the package's prerequisites, if it has any."""
        if commands := self.package.prerequisites:
            online = replace(conditions, offline=False)
            seen = self.row.job("prerequisites", *commands, conditions=online)
            for command in commands:
                outcome = collected(seen[command])
                ending = under(command.name, ended_well(outcome, self.successes))
                self.observer.require(ending, fatal(outcome.lacked))

    def attempt(
        self,
        step: str,
        *setup: Probe,
        over: Installation | None = None,
        previous: bool = False,
        scope: Scope | None = None,
        folder: str | None = None,
        until: Until | None = None,
        run_as: RunAs = "job",
        switches: Sequence[str] = (),
        conditions: Conditions = AS_IT_IS,
    ) -> Attempt:
        """Run `setup`, then the installer: over an earlier install, or on a clean machine."""
        self.row.record.installed = bool(self.row.record.installed)
        if over is None:
            self.row.start_over()
            self.prepare(conditions)
        command = self.package.install(
            scope, folder, previous=previous, name=step, until=until, run_as=run_as
        )
        if switches:
            command = command.but(verbatim=" ".join([command.verbatim, *switches]))
        role = "previous installer" if previous else "installer"
        # With other files in it, or only its first, the root is not told from a folder below it.
        plain = self.references.plain.get(scope) if setup or until else None
        root = folder or (plain.installation.root if plain else None)
        attempt = self.observer.observe(role, command, setup, over, root, conditions)
        if (
            not (setup or over or previous or folder or until or run_as != "job")
            and conditions == AS_IT_IS
        ):
            self.references.plain.setdefault(scope, attempt)
            self.references.made_by.setdefault(scope, self.row.record.row)
        if over:
            self._installs_over.append(attempt.command)
        self.row.show_changes(step, attempt.changes)
        return attempt

    def refused(self, attempt: Attempt) -> bool:
        """Whether it exited with a failure code, and did not register an install regardless."""
        return self.observer.failed(attempt.command) and not attempt.installation.registration

    def kept_working(self, failed: Attempt) -> list[Check]:
        """Check that a failed install over another has left that one in place."""
        fresh = self.references.plain.get(None)
        if failed.on_clean_machine or not fresh or not self.observer.failed(failed.command):
            return []
        ignored = self.incidental(fresh.installation)
        earlier, left = failed.start, failed.installation
        return [disturbance.still_installed("rollback", earlier, left, fresh.installation, ignored)]

    def judge(self, attempt: Attempt, *, chosen: bool = False) -> Installation:
        """Check that the run succeeded and said so. End the row if there is no install to judge.

        An install over another stays in its folder, or else goes to the default one, unless that
        folder was `chosen`.
        """
        self._require_same_root(attempt, chosen=chosen)
        installation = self._require_install(attempt)
        self.row.add(
            self.observer.ending(attempt),
            under(attempt.command.name, path_respected(attempt.changes, installation.folders)),
            under(attempt.command.name, wanted_internet(attempt.command)),
        )
        return installation

    def verify(self, installation: Installation, step: str = "install") -> None:
        """Check the registration, the shortcuts, and what ``lab-matrix.json`` expects."""
        self.row.add(
            verify_install(installation, self._promise, self.incidental(installation)), under=step
        )
        # A folder that the row chose has the permissions of the row's choice.
        if not installation.chosen_root:
            self.row.add(protected(self.row, installation), under=step)
        if not self.package.versions:
            self.row.untested("the registered version, since nothing states the release's")
        hangs, plain = self.references.hangs, self.references.is_plain(installation)
        folders = installation.folders
        self._users_own |= try_product(self.row, self.package, folders, step, hangs, plain=plain)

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
        removal = self._remove(installation, step, setup)
        checks = self.observer.ending(removal)
        lacked = fatal_to_uninstall(removal.command.lacked)
        left = under(step, self.residue(removal.installation, installation, kept))
        left += under(step, self._file_types_spared(installation, removal.installation))
        changed = {installation.folders.portable(change.subject) for change in removal.changes}
        failed = worst(checks) == "FAIL" or (
            removal.installation.registration and worst(left) == "FAIL"
        )
        if failed and lacked:
            self.row.add(seen_done(left, changed))
            blame.give_up(self.row, lacked, [*checks, *left])
        # When the uninstall fails, all that it leaves is one finding.
        if not self.row.add(checks) and removal.installation.registration:
            left = seen_done(left, changed)
        self.row.add(weighed(left, [*self._installs_over, removal.command], changed))
        keep_leftovers(self.row, installation, left)
        return removal

    def remove(self, installation: Installation, step: str = "uninstall") -> Attempt:
        """Uninstall, and check only how the command ended."""
        removal = self._remove(installation, step, ())
        lacked = fatal_to_uninstall(removal.command.lacked)
        self.observer.require(self.observer.ending(removal), lacked)
        return removal

    def _remove(self, installation: Installation, step: str, setup: Sequence[Probe]) -> Attempt:
        command = self.uninstall_command(installation, step)
        removal = self.observer.observe("uninstaller", command, setup, installation)
        self.row.show_changes(step, removal.installation.changes)
        if not removal.finished:
            lacked = fatal_to_uninstall(removal.command.lacked)
            self.observer.require(self.observer.ending(removal), lacked)
        return removal

    def residue(
        self, left: Installation, installed: Installation | None = None, kept: Sequence[str] = ()
    ) -> list[Check]:
        """Judge the machine after an uninstall of `installed`, or after a failed install."""
        allowed = [*kept, *self.package.staying, *self._users_own]
        return verify_removal(left, installed, self._promise, allowed)

    def inside_profile(self, installed: Installation) -> list[Check]:
        """Check that a per-user install needs no administrator. This may start over.

        An installer may write outside the profile only where it can, so one that did gets a second
        try, as a standard user.
        """
        escapes = installed_files.inside_profile("scope.escaped", installed)
        if worst(escapes) != "FAIL":
            return escapes
        # Where a refused write passes in silence, to survive one proves nothing.
        technology = self.package.installer.technology
        refusable = technology.reports_refused_writes and installed.quirks.ignores_access_lists
        keys = {c.path for c in installed.changes if refusable and inside(c.path, "HKLM")}
        refusals = (ProtectKey(key=key) for key in sorted(keys))
        second = self.attempt("standard-user", *refusals, scope="user", run_as="interactiveUser")
        whole = second.installation.registration and worst(self.observer.ending(second)) != "FAIL"
        return (
            installed_files.inside_profile("scope.escaped", second.installation)
            if whole
            else escapes
        )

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
        fresh, by_chance = self.reference(), self.references.by_chance
        if found.root and fresh.root and fold(found.root) != fold(fresh.root):
            # An upgrade may stay in the old version's folder.
            old, ignored = self.references.previous or fresh, self.incidental(found)
            stale = converged(relocation.outdated(fresh, old, found, ignored), found)
            return weighed(
                [*relocation.as_plain(fresh, found, ignored), *stale], self._installs_over
            )
        changes = [*filter(counts, self.differences(fresh, found))]
        if beyond_chance(changes, by_chance):
            second = self._require_install(self.attempt("second-reference"))
            by_chance += self.differences(fresh, second)
        checks = converged(beyond_chance(changes, by_chance), fresh)
        return weighed(checks, self._installs_over)

    def _file_types_spared(self, installed: Installation, left: Installation) -> list[Check]:
        keys = [ReadKey(key=key) for key in file_types.taken_and_dropped(installed, left)]
        if not keys:
            return []
        seen = self.row.job("file-types", *keys)
        return [check for key in keys for check in file_types.unowned("damage.lost", seen[key])]

    def _require_install(self, attempt: Attempt) -> Installation:
        name, installation = attempt.command.name, attempt.installation
        ending, present = (
            self.observer.ending(attempt),
            under(name, whole(installation, self._promise)),
        )
        removable = [] if can_uninstall(installation) else [no_uninstaller()]
        if worst(problems := [*ending, *present, *removable]) == "FAIL":
            self.row.add(self.kept_working(attempt), under=name)
            self._ask_whose_fault(attempt, problems)
        # With a wrong exit code alone, the install may still be whole.
        if not attempt.finished or not installation.registration or not attempt.changes:
            self.observer.require(ending)
        counted = [check for check in present if check.rule == "files.count"]
        delivered = worst(counted) != "FAIL"
        # With no product there, each missing file and broken shortcut would only say so again.
        if not delivered and not (installation.changes and self._promise.minimum_file_count):
            self.observer.require([*ending, *counted])
        if delivered and attempt.role == "installer":
            self.row.record.installed = True
        if self.references.is_plain(installation):
            self.references.survived.update(attempt.command.lacked)
            self.references.works |= delivered
        return installation

    def _require_same_root(self, attempt: Attempt, *, chosen: bool = False) -> None:
        plain = self.references.plain.get(None)
        if (
            attempt.on_clean_machine
            or not plain
            or not (main := self.main_file(plain.installation))
        ):
            return
        fresh, earlier = plain.installation, attempt.start
        roots = [earlier.root, *(() if chosen else (fresh.root,))]
        moved_to = maintenance.other_root(fresh, main, attempt.changes, roots)
        # An installer may add a folder of the version's own to the chosen one.
        if chosen and moved_to and inside(moved_to, parent(earlier.root or "")):
            moved_to = None
        code = "folder.kept" if chosen else "folder.moved"
        stayed = maintenance.stayed(code, earlier, attempt.installation, main, moved_to)
        if (chosen or moved_to) and not self.row.add(stayed, under=attempt.command.name):
            self.row.end()

    def _ask_whose_fault(self, failed: Attempt, problems: Sequence[Check]) -> None:
        """End the row without a verdict if the lab may have caused these."""
        references = self.references
        if not references.excuses(failed):
            return
        harm = seen_done(self.residue(failed.installation))
        self.row.add(harm, under=failed.command.name)
        # Only a plain install shows what the installer can do without. Making one starts over.
        if None not in references.plain:
            self.reference()
        self.observer.require(problems, references.excuses(failed))

    def uninstall_command(self, installation: Installation, step: str) -> Run:
        technology, entry = self.package.installer.technology, installation.registration
        seconds = self.package.matrix.installer.timeout_minutes * 60
        registered = entry and technology.uninstall(entry, name=step, timeout_seconds=seconds)
        # `verify` reports a registered command that names no program.
        if registered and (can_uninstall(installation) or not installation.uninstaller):
            return registered
        if program := installation.uninstaller:
            arguments = list(technology.silent_uninstall)
            return Run(
                name=step,
                executable=program,
                arguments=arguments,
                timeout_seconds=seconds,
                successor=technology.uninstaller_copy,
            )
        self.row.add(no_uninstaller(), under=step)
        self.row.end()
