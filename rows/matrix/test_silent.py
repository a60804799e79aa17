"""Silent lifecycles and interruptions."""

import pytest

from tigersetup_lab import WIN10, WIN11, Capability, Lifecycle, Package, Row, Scope, Trait, case
from tigersetup_lab.checks.commands import ended_well
from tigersetup_lab.labs.specifications import Interruption, Trigger
from tigersetup_lab.running.readings import Reading
from tigersetup_lab.running.scenarios import footprint, installer_scenario, recovery_scenario


@pytest.mark.parametrize(
    "scope",
    [
        case("M1", "machine", baseline=WIN11, needs=[Trait.MACHINE_SCOPE], checkpoint=True),
        case("M2", "user", baseline=WIN11, needs=[Trait.USER_SCOPE], checkpoint=True),
        case("W1", "machine", baseline=WIN10, needs=[Trait.MACHINE_SCOPE], checkpoint=True),
    ],
)
def test_lifecycle(row: Row, package: Package, lifecycle: Lifecycle, scope: Scope) -> None:
    """Install, verify, smoke, reinstall, upgrade and uninstall, silently."""
    installed = footprint(lifecycle, scope)
    row.untested("the acquisition of runtimes, since the package declares none")
    if not package.previous:
        row.untested("the upgrade, since there is no --lab-previous")
    lifecycle.prepare()
    row.scenario("scenario", installer_scenario(row.record.row, package, installed, upgrade=True))


@pytest.mark.checkpoint
@pytest.mark.lab_row(id="M5a", baseline=WIN11, needs=[Trait.MACHINE_SCOPE, Capability.POWER_CUT])
def test_power_cut_in_install(row: Row, package: Package, lifecycle: Lifecycle) -> None:
    """After a power cut in mid-install, a rerun equals an uninterrupted install."""
    installed = footprint(lifecycle, "machine")
    install, reading = package.install("machine"), Reading(installed)
    lifecycle.prepare()
    reference = row.job("reference", install, *reading)
    if not row.add(ended_well(reference[install], lifecycle.successes), under="reference"):
        row.end()
    cut = Interruption(
        method="powerOff",
        process_names=[package.installer.path.stem, "msiexec"],
        trigger=Trigger(path=installed.layout.root),
    )
    row.start_over()
    lifecycle.prepare()
    row.scenario("recovery", recovery_scenario("M5a", package, installed, cut))
    recovered = row.job("read", *reading)
    row.add(reading.matches(reference, recovered, package.installer.technology), under="read")
