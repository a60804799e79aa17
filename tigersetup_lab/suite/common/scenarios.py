"""Scenario specifications, generated from what is known of a package."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from ...capabilities import Capability
from ...evidence.paths import leaf, parent
from ...evidence.registry import Scope
from ...installers.matrix import Layout, Link
from ...installers.package import Package
from ...installers.tigersetup.contents import Selection
from ...installers.tigersetup.package import TigerSetup, option_arguments
from ...installers.tigersetup.technology import TIGERSETUP
from ...labs.scenarios import specifications as spec
from ...lifecycle.steps import Lifecycle
from ...running.row import Row

_SHARED_LINK_FOLDERS = ("programs", "start menu", "startup", "desktop", "sendto")


@dataclass(frozen=True)
class Footprint:
    """What an install in one scope puts on a machine."""

    scope: Scope
    layout: Layout
    registration_key: str
    files: list[str]
    minimum_file_count: int
    arguments: list[str]
    """The switches of that install."""


def footprint(lifecycle: Lifecycle, scope: Scope, options: Selection | None = None) -> Footprint:
    """Take it from the installer, from ``lab-matrix.json``, or else from a trial install."""
    package, row = lifecycle.package, lifecycle.row
    expected = package.matrix.expected
    layout, files = package.layout(scope), expected.files
    if isinstance(package, TigerSetup):
        layout = package.layout(scope, options)
        files = list(dict.fromkeys([*files, *package.files(options)]))
    elif layout is None:
        if package.installer.technology.kind == TIGERSETUP.kind:
            # A trial install would stand in for what the installer declares, and prove less.
            reason = "TigerSetup's builder tells what its installer must install: name"
            row.skip(f"{reason} tiger-setup.exe with --lab-builder", lacking="lab")
        if Capability.SNAPSHOT not in row.sessions.lab.capabilities:
            reason = f"the lab lacks {Capability.SNAPSHOT}, so state expected.layouts.{scope}"
            row.skip(f"{reason} in lab-matrix.json", lacking="lab")
        layout, learnt = _from_trial(lifecycle, scope)
        files = files or learnt
        row.start_over()
    key = layout.registration_key or package.installer.registration_key or package.name
    minimum = expected.minimum_file_count or max(1, math.floor(len(files) * 0.9))
    arguments = [*package.arguments(scope), *option_arguments(options)]
    return Footprint(scope, layout, key, files, minimum, arguments)


def _from_trial(lifecycle: Lifecycle, scope: Scope) -> tuple[Layout, list[str]]:
    trial = lifecycle.reference(scope)
    if trial.scope != scope:
        lifecycle.row.skip(f"the installer offers no per-{scope} install")
    portable = trial.after.folders.portable
    layout = Layout(
        root=portable(trial.root or "%ProgramFiles%"),
        registration_key=leaf(trial.registration.key) if trial.registration else None,
        path_entries=[portable(entry) for entry in trial.path_entries(scope)],
        shortcuts=[
            Link(path=portable(link.path), target=portable(link.target))
            for link in trial.shortcuts
            if link.target
        ],
    )
    return layout, trial.files


def note_unstated(row: Row, package: Package) -> None:
    """Say what an installer scenario leaves out, because only ``lab-matrix.json`` can state it."""
    matrix = package.matrix
    why = f"{matrix.source} names none" if matrix.source else "no lab-matrix.json was found"
    if not matrix.expected.smoke:
        row.untested(f"smoke commands, since {why}")
    if not matrix.expected.version_file:
        row.untested(f"the version of a file, since {why}")


def _successes(package: Package) -> list[int]:
    """TigerSetup has no reason to ask for a restart on a clean machine, unless the file says so."""
    stated = package.matrix.installer
    if isinstance(package, TigerSetup) and "success_exit_codes" not in stated.model_fields_set:
        return [0]
    return stated.success_exit_codes


def _log_template(package: Package) -> str | None:
    return " ".join(package.installer.technology.log) or None


def installer_scenario(
    name: str, package: Package, installed: Footprint, *, upgrade: bool = False
) -> spec.InstallerSpecification:
    layout, expected, key = installed.layout, package.matrix.expected, installed.registration_key
    log, previous = _log_template(package), package.previous if upgrade else None
    identity = package.contents.package if isinstance(package, TigerSetup) else None
    return spec.InstallerSpecification(
        name=f"ts-{name.lower()}",
        scope=installed.scope,
        product=spec.Product(
            display_name=package.name,
            app_id=identity.id if identity else key,
            publisher=identity.publisher if identity else None,
            install_root=layout.root,
        ),
        installer=spec.InstallerFile(
            kind=package.installer.technology.kind,
            path=str(package.installer.path),
            version=next(iter(package.versions), spec.UNSTATED_VERSION),
            install=spec.InstallCommand(
                arguments=installed.arguments,
                success_exit_codes=_successes(package),
            ),
            log=spec.Log(argument_template=log) if log else None,
        ),
        registration=spec.Registration(key_name=key, match_prefix=key),
        expected=spec.ExpectedInstall(
            files=installed.files,
            minimum_file_count=installed.minimum_file_count,
            path_entries=[layout.resolved(entry) for entry in layout.path_entries],
            shortcuts=[
                spec.ExpectedShortcut(
                    path=link.path,
                    target=layout.resolved(link.target),
                    verify_parent_folder=leaf(parent(link.path)).lower()
                    not in _SHARED_LINK_FOLDERS,
                )
                for link in layout.shortcuts
            ],
            smoke=[spec.ExpectedSmoke(**dict(smoke)) for smoke in expected.smoke],
            version_file=expected.version_file,
        ),
        upgrade_from=spec.UpgradeFrom(
            path=str(previous.path),
            version=next(iter(package.previous_versions), spec.UNSTATED_VERSION),
        )
        if previous
        else None,
        staying=package.staying,
    )


def recovery_scenario(
    name: str,
    package: Package,
    installed: Footprint,
    interruption: spec.Interruption,
    faults: Sequence[str] = (),
) -> spec.RecoverySpecification:
    """Interrupt a silent install, and recover by running it again without the `faults` switches."""
    arguments, root = installed.arguments, installed.layout.root
    state = package.site(installed.scope).state if isinstance(package, TigerSetup) else root
    return spec.RecoverySpecification(
        name=f"ts-{name.lower()}"[:32],
        product=spec.Product(display_name=package.name, install_root=root),
        installer=spec.InterruptedInstaller(
            kind=package.installer.technology.kind,
            path=str(package.installer.path),
            arguments=[*arguments, *faults],
            log_argument_template=_log_template(package),
        ),
        interruption=interruption,
        state=spec.State(paths=[state], registration_key_name=installed.registration_key),
        recovery=spec.Recovery(arguments=arguments, success_exit_codes=_successes(package)),
        expected=spec.ExpectedRecovery(
            after_recovery=spec.AfterRecovery(
                install_root_exists=True, minimum_file_count=installed.minimum_file_count
            )
        ),
    )
