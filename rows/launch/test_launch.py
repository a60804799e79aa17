"""Launch after install, along each of the elevation rows' routes."""

import pytest

from tigersetup_lab import Capability, Lifecycle, Row, WriteValue, case
from tigersetup_lab.evidence.paths import leaf
from tigersetup_lab.evidence.wizard import AnswerPages
from tigersetup_lab.installers.tigersetup.contents import Launch
from tigersetup_lab.installers.tigersetup.package import TigerSetup
from tigersetup_lab.installers.tigersetup.wizard import LAUNCH
from tigersetup_lab.suite.elevation import launch_checks
from tigersetup_lab.suite.elevation.probes import LookForShell, ReadLaunch, ReadNewestLog
from tigersetup_lab.suite.elevation.steps import (
    ALREADY_ELEVATED,
    CONSENT,
    CREDENTIALS,
    FOR_ME,
    NEEDS,
    Completion,
    Route,
)
from tigersetup_lab.suite.traits import SuiteTrait

pytestmark = pytest.mark.lab_row(needs=[SuiteTrait.LAUNCH, *NEEDS])

_WINLOGON = r"HKLM\Software\Microsoft\Windows NT\CurrentVersion\Winlogon"
_CODES = "launch.launch"


def _offer(package: TigerSetup) -> Launch:
    assert package.contents.launch
    return package.contents.launch


def _readings(package: TigerSetup, route: Route) -> tuple[ReadLaunch, ReadNewestLog]:
    offer = _offer(package)
    report = offer.arguments[offer.arguments.index("--report") + 1]
    return (
        ReadLaunch(program=leaf(offer.executable), path=report),
        ReadNewestLog(path=rf"{package.site(route.scope).state}\logs"),
    )


@pytest.mark.parametrize(
    ("route", "method"),
    [
        case("launch-user", FOR_ME, "own_token"),
        case("launch-uac", CREDENTIALS, "shell"),
        case("launch-uac-admin", CONSENT, "shell"),
        case("launch-elevated", ALREADY_ELEVATED, "shell"),
    ],
)
def test_launch(
    row: Row, package: TigerSetup, lifecycle: Lifecycle, route: Route, method: str
) -> None:
    """Finish starts the program unelevated, as the desktop's user and exactly as declared."""
    wizard, (program, log) = Completion(lifecycle, package, route), _readings(package, route)
    seen = wizard.job("launch", AnswerPages(), after=[program, log])

    offer, start, inspect = _offer(package), seen[wizard.start], seen[wizard.inspect]
    row.add(
        launch_checks.offered("offered", seen[wizard.to_last_page]),
        launch_checks.logged("log", seen[log], "launch_started", method=method, foreground="true"),
        under=_CODES,
    )
    if not row.add(launch_checks.started("started", seen[program]), under=_CODES):
        row.end()
    row.add(
        launch_checks.unelevated("unelevated", seen[program]),
        launch_checks.as_desktop_user("user", seen[program], start),
        launch_checks.exact_arguments(
            "arguments", seen[program], offer, package.new.version, inspect
        ),
        launch_checks.in_directory("directory", seen[program], offer, inspect),
        launch_checks.started_by("parent", seen[program], start, method),
        launch_checks.in_foreground("foreground", seen[program]),
        under=_CODES,
    )
    if route.name == "uac":
        row.add(launch_checks.handed_back("uac.launch_outcome", seen[wizard.end]), under="launch")


def test_launch_unchecked(row: Row, package: TigerSetup, lifecycle: Lifecycle) -> None:
    """With the box cleared nothing starts, and the log says so."""
    wizard, (program, log) = Completion(lifecycle, package, FOR_ME), _readings(package, FOR_ME)
    finish = AnswerPages(prefer=[LAUNCH])
    seen = wizard.job("launch", finish, after=[program, log])
    row.add(
        launch_checks.offered("offered", seen[wizard.to_last_page]),
        launch_checks.cleared("cleared", seen[finish]),
        launch_checks.logged("log", seen[log], "launch_declined"),
        launch_checks.not_started("none", seen[program]),
        under=_CODES,
    )


@pytest.mark.lab_row(needs=[Capability.EXPLORER])
def test_launch_no_shell(row: Row, package: TigerSetup, lifecycle: Lifecycle) -> None:
    """With no shell to start it unelevated, an elevated wizard starts nothing and says so."""
    wizard = Completion(lifecycle, package, ALREADY_ELEVATED)
    program, log = _readings(package, ALREADY_ELEVATED)
    no_restart = WriteValue(key=_WINLOGON, value="AutoRestartShell", type="REG_DWORD", data=0)
    ended, finish, later = LookForShell(end=True), AnswerPages(), LookForShell()
    seen = wizard.job("launch", finish, before=[no_restart, ended], after=[later, program, log])
    row.add(
        launch_checks.offered("offered", seen[wizard.to_last_page]),
        launch_checks.no_shell("no_shell", seen[ended], seen[later]),
        launch_checks.reported("reported", seen[finish]),
        launch_checks.logged("log", seen[log], "launch_unavailable"),
        launch_checks.not_started("none", seen[program]),
        under=_CODES,
    )
