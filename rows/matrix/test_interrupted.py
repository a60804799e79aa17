"""Interrupted installs and upgrades."""

import pytest

from tigersetup_lab import WIN11, Capability, Lifecycle, Package, Row, Trait
from tigersetup_lab.checks.commands import ended_well
from tigersetup_lab.labs.specifications import Interruption, Trigger
from tigersetup_lab.running.readings import Reading
from tigersetup_lab.running.scenarios import footprint, recovery_scenario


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
