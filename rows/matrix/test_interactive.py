"""Installs through the wizard, in each language and scale, and the runtimes that it acquires."""

import pytest

from tigersetup_lab import (
    SERVER2019,
    WIN10,
    WIN11,
    Conditions,
    Lifecycle,
    Package,
    Row,
    Scope,
    Trait,
    case,
)
from tigersetup_lab.checks import tigersetup
from tigersetup_lab.evidence.wizard import AnswerPages
from tigersetup_lab.installers.tigersetup.package import TigerSetup
from tigersetup_lab.installers.tigersetup.wizard import ACCEPT, ME_ONLY
from tigersetup_lab.installers.wizards import start_wizard
from tigersetup_lab.suite.common.runtimes import Premise, Runtimes
from tigersetup_lab.suite.common.scenarios import footprint, installer_scenario, note_unstated
from tigersetup_lab.suite.matrix.interactive import Script, acquire_by_wizard

MACHINE, USER = [Trait.WIZARD, Trait.MACHINE_SCOPE], [Trait.WIZARD, Trait.USER_SCOPE]
# Only of TigerSetup's wizard are the Polish words and the PATH box known.
KNOWN = [Trait.TIGERSETUP]
WEBVIEW2, BOTH, NEITHER = Premise.WEBVIEW2, Premise.BOTH, Premise.NEITHER


def _run(
    lifecycle: Lifecycle, script: Script, premise: Premise, scale: int, *, upgrade: bool = False
) -> None:
    row, package = lifecycle.row, lifecycle.package
    conditions = Conditions(language=script.language, scale_percent=scale)
    installed = footprint(lifecycle, script.scope, script.options)
    specification = installer_scenario(row.record.row, package, installed, upgrade=upgrade)
    specification.interactive = script.phases(upgrade=upgrade)
    note_unstated(row, package)
    # A scenario's silent phases come first, and would leave its wizard nothing to acquire.
    if (runtimes := Runtimes(lifecycle, premise)).missing and isinstance(package, TigerSetup):
        # Going on from here spares a second boot, and the job that would wait for its DNS.
        uninstall = package.uninstall(script.scope)
        seen = acquire_by_wizard(lifecycle, runtimes, conditions, *script.probes(), uninstall)
        if not row.add(tigersetup.ended("uninstall", seen[uninstall], 0, "ok"), under="wizard"):
            row.end()
        row.scenario("scenario", specification, conditions)
        return
    if runtimes.missing:
        acquire_by_wizard(lifecycle, runtimes, conditions, *script.probes())
        row.start_over()
    Runtimes(lifecycle, premise).scenario("scenario", specification, conditions)


@pytest.mark.lab_row(id="M7", baseline=WIN11, needs=MACHINE + KNOWN)
def test_path_box_and_upgrade(row: Row, package: TigerSetup, lifecycle: Lifecycle) -> None:
    """The wizard installs and upgrades for all users, and a cleared box leaves PATH alone."""
    script = Script(package, "machine", "en-US", clear_path=True)
    if not script.options:
        row.untested("the PATH box, since the package has none that is ticked")
    if not package.previous:
        row.untested("the upgrade, since there is no --lab-previous")
    _run(lifecycle, script, WEBVIEW2, 100, upgrade=bool(package.previous))


@pytest.mark.parametrize(
    ("scope", "premise", "language", "scale"),
    [
        case("M8", "user", BOTH, "pl-PL", 150, baseline=WIN11, needs=USER + KNOWN),
        case("M9", "user", BOTH, "en-US", 200, baseline=WIN11, needs=USER),
        case("M10", "machine", WEBVIEW2, "pl-PL", 100, baseline=WIN11, needs=MACHINE + KNOWN),
        case("M14", "machine", BOTH, "en-US", 125, baseline=WIN11, needs=MACHINE),
        case("W4", "machine", WEBVIEW2, "en-US", 100, baseline=WIN10, needs=MACHINE),
        case("S3", "machine", NEITHER, "en-US", 100, baseline=SERVER2019, needs=MACHINE),
    ],
)
def test_wizard(
    package: Package,
    lifecycle: Lifecycle,
    scope: Scope,
    premise: Premise,
    language: str,
    scale: int,
) -> None:
    """The wizards install and uninstall, in this language and at this scale."""
    _run(lifecycle, Script(package, scope, language), premise, scale)


@pytest.mark.lab_row(id="S6", baseline=SERVER2019, needs=[*USER, *KNOWN, Trait.RUNTIMES])
def test_wizard_acquires_webview2(row: Row, package: TigerSetup, lifecycle: Lifecycle) -> None:
    """Answered by keyboard alone, a standard user's wizard acquires WebView2 with no prompt."""
    runtimes, state = (
        Runtimes(lifecycle, Premise.DOTNET),
        package.state("user", run_as="interactiveUser"),
    )
    runtimes.need_missing()
    keys = {ME_ONLY: ["Menu", "M"], ACCEPT: ["Menu", "A"]}
    seen = acquire_by_wizard(
        lifecycle,
        runtimes,
        Conditions(language="en-US", scale_percent=100),
        start_wizard(package, language="en-US"),
        AnswerPages(keys=keys, max_pages=10, timeout_seconds=1200),
        *state,
    )
    row.add(
        tigersetup.present(seen, state, [package.new.version]),
        [
            tigersetup.dependency_present("dependency.webview2", seen[state.inspect], name)
            for name in runtimes.missing
        ],
        under="read",
    )
