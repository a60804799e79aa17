"""Silent lifecycles: the lab's installer scenario in each scope, baseline and dependency state."""

import pytest

from tigersetup_lab import (
    SERVER2019,
    WIN10,
    WIN11,
    Capability,
    Conditions,
    Lifecycle,
    Package,
    Row,
    Scope,
    Trait,
    case,
)
from tigersetup_lab.suite.common.runtimes import Premise, Runtimes
from tigersetup_lab.suite.common.scenarios import footprint, installer_scenario, note_unstated
from tigersetup_lab.suite.common.winget import finished_manifests, winget_scenario
from tigersetup_lab.suite.traits import SuiteTrait

MACHINE, USER = [Trait.MACHINE_SCOPE], [Trait.USER_SCOPE]


@pytest.mark.parametrize(
    ("scope", "premise", "upgrade"),
    [
        case(
            "M1", "machine", Premise.WEBVIEW2, True, baseline=WIN11, needs=MACHINE, checkpoint=True
        ),
        case("M2", "user", Premise.BOTH, True, baseline=WIN11, needs=USER, checkpoint=True),
        case(
            "W1", "machine", Premise.WEBVIEW2, True, baseline=WIN10, needs=MACHINE, checkpoint=True
        ),
        case("W2", "user", Premise.BOTH, False, baseline=WIN10, needs=USER),
        case("S1", "machine", Premise.NEITHER, True, baseline=SERVER2019, needs=MACHINE),
    ],
)
def test_lifecycle(
    row: Row, package: Package, lifecycle: Lifecycle, scope: Scope, premise: Premise, upgrade: bool
) -> None:
    """Install, verify, smoke, reinstall and uninstall silently; acquired runtimes stay."""
    runtimes, installed = Runtimes(lifecycle, premise), footprint(lifecycle, scope)
    note_unstated(row, package)
    if upgrade and not package.previous:
        row.untested("the upgrade, since there is no --lab-previous")
    runtimes.scenario(
        "scenario", installer_scenario(row.record.row, package, installed, upgrade=upgrade)
    )
    runtimes.check_kept(scope)


@pytest.mark.parametrize(
    (), [case("M3", baseline=WIN11, needs=MACHINE), case("W5", baseline=WIN10, needs=MACHINE)]
)
def test_lifecycle_offline(row: Row, package: Package, lifecycle: Lifecycle) -> None:
    """With its runtimes present, the whole lifecycle needs no network."""
    runtimes, installed = Runtimes(lifecycle, Premise.BOTH), footprint(lifecycle, "machine")
    note_unstated(row, package)
    specification = installer_scenario(row.record.row, package, installed)
    runtimes.scenario("scenario", specification, Conditions(offline=True))


@pytest.mark.lab_row(id="S5", baseline=SERVER2019, needs=[Trait.USER_SCOPE, Trait.RUNTIMES])
def test_standard_user_acquires_webview2(row: Row, package: Package, lifecycle: Lifecycle) -> None:
    """A silent per-user install acquires WebView2 without elevation, and it stays."""
    runtimes = Runtimes(lifecycle, Premise.DOTNET)
    runtimes.need_missing()
    note_unstated(row, package)
    runtimes.scenario("scenario", installer_scenario("S5", package, footprint(lifecycle, "user")))
    runtimes.check_kept("user")


@pytest.mark.lab_row(
    id="M13", baseline=WIN11, needs=[*MACHINE, SuiteTrait.WINGET, Capability.WINGET]
)
def test_winget(row: Row, package: Package, lifecycle: Lifecycle) -> None:
    """WinGet accepts the manifests, refuses a wrong hash, installs and uninstalls."""
    runtimes, installed = Runtimes(lifecycle, Premise.BOTH), footprint(lifecycle, "machine")
    manifests = finished_manifests(row, package)
    runtimes.scenario("winget", winget_scenario("M13", package, installed, manifests))
