"""A per-machine install while a standard user is at the desktop."""

import pytest

from tigersetup_lab import WIN11, Capability, Inventory, Lifecycle, Row, Trait
from tigersetup_lab.checks import tigersetup as engine
from tigersetup_lab.checks.core import equal
from tigersetup_lab.evidence.paths import leaf
from tigersetup_lab.installers.tigersetup.package import TigerSetup, log_of
from tigersetup_lab.suite.common.runtimes import Premise, Runtimes
from tigersetup_lab.suite.matrix import application_checks, security_checks
from tigersetup_lab.suite.matrix.application_probes import (
    AwaitRestart,
    LaunchApplication,
    StopApplication,
)
from tigersetup_lab.suite.matrix.security_probes import Squat, Tamper
from tigersetup_lab.suite.matrix.user_data_checks import file_kept

pytestmark = pytest.mark.lab_row(baseline=WIN11, needs=[Trait.TIGERSETUP, Trait.MACHINE_SCOPE])


@pytest.mark.lab_row(id="M6", needs=[Trait.PREVIOUS, Capability.RESTART_MANAGER])
def test_upgrade_over_running_application(
    row: Row, package: TigerSetup, lifecycle: Lifecycle
) -> None:
    """The Restart Manager closes the running application, and the upgrade succeeds."""
    old = package.site("machine", previous=True)
    wanted = f"{package.matrix.expected.running_process}.exe".lower()
    programs = [f.path for f in old.contents.files if leaf(f.path).lower() == wanted]
    if not programs:
        row.skip("expected.runningProcess in lab-matrix.json names no program of the package")
    program, state = old.path(programs[0]), package.state("machine")
    install = package.install("machine", previous=True)
    launch, restart = LaunchApplication(path=program), AwaitRestart(path=program)
    upgrade = package.install("machine", name="upgrade", run_as="elevatedUser")
    log = log_of(upgrade)
    seen = Runtimes(lifecycle, Premise.BOTH).job(
        "running", install, launch, upgrade, restart, StopApplication(path=program), log, *state
    )
    row.add(
        engine.ended("install", seen[install], 0, "ok"),
        application_checks.launched("launched", seen[launch]),
        application_checks.has_window("window", seen[launch]),
        application_checks.on_the_desktop("session.application", seen[launch]),
        equal("session.upgrade", lambda: seen[upgrade].session, "elevatedUser", "its session"),
        engine.ended("upgrade", seen[upgrade], 0, "ok"),
        engine.log_has("restart_manager.listed", seen[log], "restart_manager_holders"),
        application_checks.listed_as_window("restart_manager.kind", seen[log]),
        engine.log_has("restart_manager.shutdown", seen[log], "restart_manager_shutdown"),
        application_checks.restarted("restart_manager.restart", seen[restart]),
        engine.present(seen, state, [package.new.version]),
        engine.shipped_files("files.shipped", seen[state.root], package.new.digests()),
        under="running",
    )


@pytest.mark.lab_row(id="M17", needs=[Capability.ACL])
def test_state_directory_ownership(row: Row, package: TigerSetup, lifecycle: Lifecycle) -> None:
    """A state directory that a standard user made first is taken over and closed to that user."""
    site, install = package.site("machine"), package.install("machine")
    squat, tamper = Squat(path=site.state), Tamper(path=site.state, file=site.uninstaller)
    before, after = (Inventory(path=site.state, hashes=True) for _ in range(2))
    log = log_of(install)
    seen = Runtimes(lifecycle, Premise.BOTH).job(
        "install", squat, install, log, before, tamper, after
    )
    row.add(
        security_checks.squatted("seeded", seen[squat]),
        engine.ended("install", seen[install], 0, "ok"),
        engine.log_has("claimed", seen[log], "state_directory_ownership_claimed"),
        security_checks.tried_unelevated("probe.reported", seen[tamper]),
        security_checks.trusted_owner("owner", seen[tamper]),
        security_checks.read_only("effective_access", seen[tamper]),
        security_checks.creation_denied("write_denied", seen[tamper], seen[before], seen[after]),
        security_checks.writing_denied("replace_denied", seen[tamper]),
        file_kept("uninstaller_intact", seen[before], seen[after], "uninstall.exe"),
        under="ownership",
    )
