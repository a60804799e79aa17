"""The installer scenario: the silent lifecycle, the upgrade, and then both through wizards."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from ...checks import file_types, installed_files, wizard
from ...checks.commands import ended_well
from ...checks.convergence import converged, differences
from ...checks.core import Check, Verdict, equal, worst
from ...checks.excuses import fatal, weighed
from ...checks.path import path_respected
from ...checks.verify import Promise, verify_install, verify_removal, verify_smoke
from ...errors import LabError
from ...evidence.base import EvidenceMissing, Probe, collected
from ...evidence.commands import Command, Run, RunAs
from ...evidence.files import Identify, Identity, ReadFile, ReadVersion
from ...evidence.installation import Installation
from ...evidence.noise import significant
from ...evidence.paths import fold, leaf, split_command
from ...evidence.registry import ReadKey
from ...evidence.restart import restarted
from ...evidence.snapshot import Snapshot, TakeSnapshot
from ...evidence.wizard import EndWizard, StartWizard
from ...installers.matrix import in_root
from ...installers.package import log_path, staged
from ..job_log import JobLog
from .inputs import log_arguments, specified_installer
from .specifications import UNSTATED_VERSION, InstallerSpecification, InteractivePhases, Wizard


class _Stopped(Exception):
    """A phase failed in a way that leaves the later ones nothing to judge."""


class InstallerScenario:
    def __init__(self, specification: InstallerSpecification, log: JobLog) -> None:
        self._specification, self._log = specification, log
        self._file = specification.installer
        self._installer = specified_installer(self._file.path, self._file.kind)
        self._technology = self._installer.technology
        self._run_as: RunAs = "interactiveUser" if specification.scope == "user" else "job"
        self._versions = [self._file.version] if self._file.version != UNSTATED_VERSION else []
        expected = specification.expected
        self._promise = Promise(
            self._technology, self._versions, expected.files, expected.minimum_file_count
        )

    def run(self) -> None:
        try:
            self._lifecycle()
        except _Stopped:
            return
        except EvidenceMissing as missing:
            raise LabError(str(missing)) from None

    def _lifecycle(self) -> None:
        clean = self._snapshot()
        fresh = self._install("install", clean, clean)
        self._log.phase("verify", self._verified(fresh))
        self._smoke(fresh)
        again = self._install("reinstall", clean, fresh.after)
        checks = self._converged(fresh, again, fresh)
        # Over the same version no content can be stale, so that check could never fail.
        self._log.phase("reinstall", [c for c in checks if c.rule != "converge.different"])
        clean = self._uninstall("uninstall", again)
        if previous := self._specification.upgrade_from:
            old = self._install("previous", clean, clean, Path(previous.path))
            upgraded = self._install("upgrade", clean, old.after)
            self._log.phase("upgrade", self._verified(upgraded))
            self._log.phase("upgrade", self._converged(fresh, upgraded, old))
            clean = self._uninstall("upgrade-uninstall", upgraded)
        if phases := self._specification.interactive:
            self._interactive(phases, clean)

    def _interactive(self, phases: InteractivePhases, clean: Snapshot) -> None:
        previous = self._specification.upgrade_from
        installed = self._install_by_wizard("interactive-install", phases, phases.install, clean)
        clean = self._uninstall_by_wizard("interactive-uninstall", phases, installed)
        if previous and phases.upgrade:
            self._install("interactive-previous", clean, clean, Path(previous.path))
            upgraded = self._install_by_wizard("interactive-upgrade", phases, phases.upgrade, clean)
            self._uninstall_by_wizard("interactive-upgrade-uninstall", phases, upgraded)

    def _drive(self, command: Run, answers: Wizard, codes: Sequence[int], minutes: int) -> None:
        start = StartWizard.of(command, elevated=self._specification.scope == "machine")
        walk, end = answers.probe(minutes * 60), EndWizard()
        seen = self._log.ask(start, walk, end)
        completed = wizard.completed("pages", seen[walk])
        self._log.phase(command.name, [completed, *wizard.unobstructed("unobstructed", seen[walk])])
        if completed.status == "FAIL":
            raise _Stopped
        self._log.phase(command.name, [wizard.closed("exit", seen[end], codes)])

    def _install_by_wizard(
        self, name: str, phases: InteractivePhases, answers: Wizard, clean: Snapshot
    ) -> Installation:
        install, root = self._file.install, self._specification.product.install_root
        command = staged(self._installer, "new", phases.arguments, name=name)
        self._drive(command, answers, install.success_exit_codes, install.timeout_minutes)
        installation = Installation(clean, self._snapshot(), root)
        self._log.show_changes(name, installation.changes)
        stated = {
            fold(installation.folders.expand(e)) for e in self._specification.expected.path_entries
        }
        added = installation.path_entries(self._specification.scope)
        # A box that the wizard ignores shows only as something that is there and should not be.
        unasked = equal(
            "path.unasked",
            lambda: [e for e in added if fold(e) not in stated],
            [],
            "PATH's further entries",
        )
        self._log.phase(name, [*self._verified(installation), unasked])
        return installation

    def _uninstall_by_wizard(
        self, name: str, phases: InteractivePhases, installation: Installation
    ) -> Snapshot:
        uninstall, entry = self._file.uninstall, installation.registration
        if not (line := entry and entry.text("UninstallString")):
            raise _Stopped  # `sound_registration` has said why.
        program, rest = split_command(line)
        command = Run(name=name, executable=program, arguments=phases.arguments, verbatim=rest)
        self._drive(
            command, phases.uninstall, uninstall.success_exit_codes, uninstall.timeout_minutes
        )
        return self._left_as_found(name, installation)

    def _snapshot(self) -> Snapshot:
        snapshot = TakeSnapshot()
        return restarted(collected(self._log.ask(snapshot)[snapshot]), self._identify)

    def _identify(self, paths: list[str]) -> Mapping[str, Identity]:
        probe = Identify(paths=paths)
        return self._log.ask(probe)[probe].found

    def _command(self, command: Run, codes: Sequence[int], *after: Probe) -> Command:
        outcome = collected(self._log.ask(command, *after)[command])
        checks = ended_well(outcome, codes)
        if worst(checks) == "FAIL" and (lacked := fatal(outcome.lacked)):
            doubt = f"It failed without {' and '.join(lacked)}, so this lab cannot judge it."
            self._log.phase(command.name, [Verdict("FAIL", doubt, about="lab").coded("exit")])
            raise _Stopped
        self._log.phase(command.name, checks)
        if outcome.end not in ("exited", "left running"):
            raise _Stopped
        return outcome

    def _install(
        self, name: str, clean: Snapshot, before: Snapshot, previous: Path | None = None
    ) -> Installation:
        install, logging = self._file.install, self._file.log
        installer = specified_installer(previous, self._file.kind) if previous else self._installer
        command = staged(
            installer,
            "previous" if previous else "new",
            [
                *install.arguments,
                *log_arguments(logging.argument_template if logging else None, log_path(name)),
            ],
            name=name,
            run_as=self._run_as,
            timeout_seconds=install.timeout_minutes * 60,
        )
        logs = [ReadFile(path=log_path(name), lines=400)] if logging else []
        self._command(command, install.success_exit_codes, *logs)
        installation = Installation(
            clean, self._snapshot(), self._specification.product.install_root
        )
        step = significant(before, installation.after)
        self._log.show_changes(name, step)
        self._log.phase(name, path_respected(step, installation.folders))
        return installation

    def _verified(self, installation: Installation) -> list[Check]:
        specification, expected = self._specification, self._specification.expected
        root = installation.folders.expand(specification.product.install_root)
        entry, links = installation.registration, expected.shortcuts
        checks = [
            equal(
                "root", lambda: (installation.root or "").lower(), root.lower(), "the install root"
            ),
            equal("scope", lambda: installation.scope, specification.scope, "the scope"),
            equal(
                "registration.key",
                lambda: entry and leaf(entry.key).lower(),
                specification.registration.key_name.lower(),
                "the registration's key",
            ),
            *verify_install(installation, self._promise),
            *installed_files.shortcuts_present(
                "shortcut.present",
                installation,
                [(self._place(link.path, installation), link.target) for link in links],
            ),
            *installed_files.on_path(
                "path.present", installation, specification.scope, expected.path_entries
            ),
        ]
        if expected.version_file and self._versions:
            version = ReadVersion(path=f"{root}\\{expected.version_file}")
            file = self._log.ask(version)[version]
            checks.append(installed_files.versioned("version.file", file, self._versions))
        return checks

    def _place(self, shortcut: str, installation: Installation) -> str:
        misplaced = (
            installation.by_windows_installer and installation.quirks.msi_uses_own_start_menu
        )
        if not misplaced or installation.exists(shortcut):
            return shortcut
        in_roaming = re.sub("^%ProgramData%", "%APPDATA%", shortcut, flags=re.IGNORECASE)
        return re.sub("^%PUBLIC%", "%USERPROFILE%", in_roaming, flags=re.IGNORECASE)

    def _smoke(self, installation: Installation) -> None:
        for smoke in self._specification.expected.smoke:
            command = Run(
                name=smoke.name,
                executable=installation.folders.expand(in_root(smoke.path)),
                arguments=smoke.arguments,
                run_as=self._run_as,
                timeout_seconds=min(120, self._file.install.timeout_minutes * 60),
            )
            outcome = collected(self._log.ask(command)[command])
            expected = smoke.expected_exit_code, smoke.expected_output_pattern
            self._log.phase("smoke", verify_smoke(outcome, *expected, self._promise))

    def _converged(
        self, fresh: Installation, found: Installation, old: Installation
    ) -> list[Check]:
        """With one machine there is no telling a time stamp from a fault, except stale content."""
        ignored = self._technology.private_files
        outdated = {(c.subject, str(c.after)) for c in differences(fresh.after, old.after, ignored)}
        # What the first uninstall left behind has been reported, and is not the upgrade's doing.
        inherited = {change.subject for change in significant(fresh.before, found.before)}
        changes = [
            change
            for change in differences(fresh.after, found.after, ignored)
            if change.subject not in inherited
            and (change.how != "changed" or (change.subject, str(change.after)) in outdated)
        ]
        return converged(changes, fresh)

    def _uninstall(self, name: str, installation: Installation) -> Snapshot:
        uninstall, entry = self._file.uninstall, installation.registration
        command = entry and self._technology.uninstall(
            entry, name=name, run_as=self._run_as, timeout_seconds=uninstall.timeout_minutes * 60
        )
        if not command:
            raise _Stopped  # `sound_registration` has said why.
        outcome = self._command(command, uninstall.success_exit_codes)
        return self._left_as_found(name, installation, outcome)

    def _left_as_found(self, name: str, installed: Installation, *ran: Command) -> Snapshot:
        left = Installation(installed.before, self._snapshot(), installed.root)
        self._log.show_changes(name, left.changes)
        # The upgrade's round starts with what the first round was allowed to leave.
        staying = self._specification.staying
        checks = verify_removal(left, installed, self._promise, staying, rewritten=staying)
        for key in (ReadKey(key=key) for key in file_types.taken_and_dropped(installed, left)):
            checks += file_types.unowned("damage.lost", self._log.ask(key)[key])
        changed = (change.subject for change in significant(installed.after, left.after))
        self._log.phase(name, weighed(checks, ran, {*map(installed.folders.portable, changed)}))
        return left.after
