"""Per-machine installs and upgrades that lose their machine half-way."""

import pytest

from tigersetup_lab import WIN11, Capability, Lifecycle, Package, Row, Trait, case
from tigersetup_lab.checks.commands import ended_well
from tigersetup_lab.checks.tigersetup import ended, log_has, present
from tigersetup_lab.installers.tigersetup.package import TigerSetup
from tigersetup_lab.labs.scenarios.specifications import Interruption, Trigger
from tigersetup_lab.suite.common.footprint import Reading
from tigersetup_lab.suite.common.interruptions import Aftermath, Cut, Interrupter
from tigersetup_lab.suite.common.runtimes import Premise, Runtimes
from tigersetup_lab.suite.common.scenarios import footprint, recovery_scenario

pytestmark = pytest.mark.lab_row(baseline=WIN11, needs=[Trait.MACHINE_SCOPE])


@pytest.mark.checkpoint
@pytest.mark.lab_row(id="M5a", needs=[Capability.POWER_CUT])
def test_power_cut_in_install(row: Row, package: Package, lifecycle: Lifecycle) -> None:
    """After a power cut in mid-install, a rerun equals an uninterrupted install."""
    runtimes = Runtimes(lifecycle, Premise.BOTH)
    if isinstance(package, TigerSetup):
        cut = Cut("powerOff", "after_write_before_flush", "largest")
        interrupter = Interrupter(lifecycle, package, "machine", cut, upgrade=False)
        check_recovered(row, interrupter.by_the_lab(runtimes.scenario))
    else:
        cut_when_the_root_appears(row, package, lifecycle, runtimes)


@pytest.mark.lab_row(needs=[Trait.TIGERSETUP, Trait.PREVIOUS])
@pytest.mark.parametrize(
    "cut",
    [
        case("M5b", Cut("powerOff", "after_rename", "largest"), needs=[Capability.POWER_CUT]),
        case("M5c", Cut("reboot", "before_commit")),
    ],
)
def test_interrupted_upgrade(row: Row, package: TigerSetup, lifecycle: Lifecycle, cut: Cut) -> None:
    """After a power cut or a restart in mid-upgrade, a rerun gives the new version, no hybrid."""
    runtimes = Runtimes(lifecycle, Premise.BOTH)
    interrupter = Interrupter(lifecycle, package, "machine", cut, upgrade=True)
    previous = package.install("machine", previous=True)
    installed = runtimes.prepare(previous)[previous]
    if not row.add(ended("install", installed, 0, "ok"), under="previous"):
        row.end()
    check_recovered(row, interrupter.by_the_lab(runtimes.scenario))


def check_recovered(row: Row, after: Aftermath) -> None:
    row.add(
        present(after.seen, after.state, [after.package.new.version]),
        after.only_the_new_files(),
        after.fault_reached("fault.target"),
        log_has("log.recovery", after.seen[after.recovery_log], "recovery_started"),
        under="read",
    )


def cut_when_the_root_appears(
    row: Row, package: Package, lifecycle: Lifecycle, runtimes: Runtimes
) -> None:
    """Other installers have no fault points and no verify, so a plain install is the measure."""
    installed = footprint(lifecycle, "machine")
    install, reading = package.install("machine"), Reading(installed)
    reference = runtimes.job("reference", install, *reading)
    if not row.add(ended_well(reference[install], lifecycle.successes), under="reference"):
        row.end()
    cut = Interruption(
        method="powerOff",
        process_names=[package.installer.path.stem, "msiexec"],
        trigger=Trigger(path=installed.layout.root),
    )
    row.start_over()
    runtimes.prepare()
    runtimes.scenario("recovery", recovery_scenario("M5a", package, installed, cut))
    recovered = row.job("read", *reading)
    row.add(reading.matches(reference, recovered, package.installer.technology), under="read")
