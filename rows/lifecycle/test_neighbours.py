"""Other products, and other users, on the same machine."""

import pytest

from tigersetup_lab import (
    Capability,
    Lifecycle,
    Row,
    Trait,
    WriteFile,
    WriteValue,
    places_for_siblings,
    siblings_kept,
)

pytestmark = pytest.mark.lab_row(needs=[Capability.SNAPSHOT])


def test_siblings(row: Row, lifecycle: Lifecycle) -> None:
    """The vendor's other products survive in the folders and keys that they share with this one."""
    siblings = places_for_siblings(lifecycle.reference())
    if not siblings:
        row.skip("the installer makes no folder or key of its vendor's")
    planting = (
        WriteValue(key=path, value="Setting", data="theirs")
        if path.startswith("HK")
        else WriteFile(path=path, text="theirs")
        for path in siblings
    )
    installed = lifecycle.install("install", *planting)
    if row.add(siblings_kept("sibling.lost", siblings, installed), under="install"):
        left = lifecycle.remove(installed).installation
        row.add(siblings_kept("sibling.lost", siblings, left), under="uninstall")


@pytest.mark.lab_row(needs=[Trait.MACHINE_SCOPE])
def test_per_machine(row: Row, lifecycle: Lifecycle) -> None:
    """An installer that is per user by default also installs for all users, as Intune would."""
    if lifecycle.reference().scope == "machine":
        row.skip("the plain install is already per machine")
    installed = lifecycle.install(scope="machine")
    if installed.scope != "machine":
        row.skip("the installer offers no per-machine install")
    lifecycle.verify(installed)
    lifecycle.uninstall(installed)
