"""Every interruption of TigerSetup's journal ends in one verified version or verified absence."""

from collections.abc import Sequence

import pytest

from tigersetup_lab import Capability, Check, Lifecycle, Row, Scope, Trait, case
from tigersetup_lab.checks.tigersetup import no_folder, reports
from tigersetup_lab.installers.tigersetup.package import TigerSetup
from tigersetup_lab.suite.common.interruptions import Aftermath, Cut, Interrupter, PlainInstall
from tigersetup_lab.suite.common.recovery_checks import damage_observed, settled

pytestmark = pytest.mark.lab_row(needs=[Trait.TIGERSETUP])

POWER = [Capability.POWER_CUT]
RECOVERED = ("recovery_started", "recovery_completed")
TORN = ("file_content_mismatch",)


@pytest.fixture
def scope(package: TigerSetup) -> Scope:
    return "user" if Trait.USER_SCOPE in package.traits else "machine"


def recovered(after: Aftermath, logged: Sequence[str], damage: Sequence[str] = ()) -> list[Check]:
    """The rerun succeeded, so only the new version will do."""
    return [
        *settled(after.seen, after.state, after.package.new.version),
        *after.only_the_new_files(),
        *after.logged(logged),
        after.fault_reached("fault.reached", damage),
    ]


def test_install_process_kill(
    row: Row, package: TigerSetup, lifecycle: Lifecycle, scope: Scope
) -> None:
    """An install that is killed before its largest file is finished by the next run."""
    cut = Cut("process", "after_prepare", "largest")
    interrupter = Interrupter(lifecycle, package, scope, cut, upgrade=False)
    lifecycle.prepare()
    rerun = package.install(scope, name="recovery-run")
    after = interrupter.by_the_agent(recover=rerun, state=package.state(scope))
    row.add(recovered(after, [*RECOVERED, "operation_reapplied"]), under="read")


@pytest.mark.parametrize(
    ("cut", "logged", "damage"),
    [
        case(
            "install-poweroff-unflushed",
            Cut("powerOff", "after_write_before_flush", "largest"),
            [*RECOVERED, "operation_reapplied"],
            [*TORN, "file_missing", "temp_file_swept"],
            needs=POWER,
        ),
        case(
            "install-poweroff-skipflush",
            Cut("powerOff", "after_rename", "largest", skip_flush=True),
            RECOVERED,
            TORN,
            needs=POWER,
        ),
        case(
            "install-poweroff-skipflush-small",
            Cut("powerOff", "after_rename", "smallest", skip_flush=True),
            RECOVERED,
            TORN,
            needs=POWER,
        ),
        case(
            "install-reboot-before-commit",
            Cut("reboot", "before_commit"),
            [*RECOVERED, "transaction_committed"],
            (),
        ),
    ],
)
def test_interrupted_install(
    row: Row,
    package: TigerSetup,
    lifecycle: Lifecycle,
    scope: Scope,
    cut: Cut,
    logged: Sequence[str],
    damage: Sequence[str],
) -> None:
    """An install that loses its machine is finished by the next run, which mends any damage."""
    interrupter = Interrupter(lifecycle, package, scope, cut, upgrade=False)
    lifecycle.prepare()
    after = interrupter.by_the_lab()
    row.add(recovered(after, logged, damage), under="read")
    if damage:
        log = after.seen[after.recovery_log]
        row.add(damage_observed("damage.observed", log, damage), under="read")


def test_uninstall(row: Row, package: TigerSetup, lifecycle: Lifecycle, scope: Scope) -> None:
    """An uninstall leaves verified absence, and a second one finds nothing to do."""
    install, state = PlainInstall(package, scope, previous=False), package.state(scope)
    first, second = package.uninstall(scope), package.uninstall(scope, name="uninstall-again")
    lifecycle.prepare()
    seen = row.job("uninstall", *install.probes, first, *state, second)
    install.require(row, seen)
    row.add(
        reports("first", seen[first], exit_code=0, outcome="uninstalled"),
        settled(seen, state, None),
        no_folder("state.absent", seen[state.directory]),
        reports("second", seen[second], exit_code=0, outcome="not_installed"),
        under="uninstall",
    )


@pytest.mark.lab_row(needs=[Trait.PREVIOUS, *POWER])
@pytest.mark.parametrize(
    ("cut", "logged"),
    [
        case("upgrade-poweroff-prepared", Cut("powerOff", "after_prepare", "largest"), RECOVERED),
        case("upgrade-poweroff-renamed", Cut("powerOff", "after_rename", "largest"), RECOVERED),
        case("upgrade-poweroff-before-commit", Cut("powerOff", "before_commit"), RECOVERED),
        case(
            "upgrade-poweroff-after-commit",
            Cut("powerOff", "after_commit_before_cleanup"),
            ["staging_swept", "already_installed"],
        ),
    ],
)
def test_interrupted_upgrade(
    row: Row,
    package: TigerSetup,
    lifecycle: Lifecycle,
    scope: Scope,
    cut: Cut,
    logged: Sequence[str],
) -> None:
    """An upgrade that loses power ends, after a rerun, as the new version and no hybrid."""
    interrupter = Interrupter(lifecycle, package, scope, cut, upgrade=True)
    old = PlainInstall(package, scope, previous=True)
    lifecycle.prepare()
    old.require(row, row.job("prepare", *old.probes))
    row.add(recovered(interrupter.by_the_lab(), logged), under="read")


@pytest.mark.lab_row(needs=[Trait.PREVIOUS])
def test_upgrade_rollback_by_old_uninstaller(
    row: Row, package: TigerSetup, lifecycle: Lifecycle, scope: Scope
) -> None:
    """The older version rolls a killed upgrade back, and then uninstalls itself."""
    cut = Cut("process", "before_commit")
    interrupter = Interrupter(lifecycle, package, scope, cut, upgrade=True)
    old = PlainInstall(package, scope, previous=True)
    lifecycle.prepare()
    after = interrupter.by_the_agent(
        *old.probes,
        recover=package.uninstall(scope, name="rollback-uninstall", previous=True),
        state=package.state(scope, previous=True),
    )
    old.require(row, after.seen)
    row.add(
        settled(after.seen, after.state, None),
        after.logged([*RECOVERED, "transaction_rolled_back"]),
        after.fault_reached("fault.reached"),
        under="read",
    )
