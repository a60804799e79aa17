"""What a person finds at the desktop once TigerSetup is installed with its PATH option off."""

import pytest

from tigersetup_lab import Capability, Row, Scope, Trait, case
from tigersetup_lab.installers.tigersetup.package import TigerSetup
from tigersetup_lab.running.settings import Settings
from tigersetup_lab.suite.common.batch import Batch
from tigersetup_lab.suite.self_installer import steps as groups
from tigersetup_lab.suite.traits import SuiteTrait

NEEDS = (SuiteTrait.SELF_INSTALLER, Capability.EXPLORER, Capability.TERMINAL_TEXT)


@pytest.mark.parametrize(
    "scope",
    [
        case("self-user-nopath", "user", needs=[*NEEDS, Trait.USER_SCOPE]),
        case("self-machine-nopath", "machine", needs=[*NEEDS, Trait.MACHINE_SCOPE]),
    ],
)
def test_presence(row: Row, package: TigerSetup, lab_settings: Settings, scope: Scope) -> None:
    """Without PATH, the Start Menu leads a standard user to a working shell and to both helps."""
    menu, batch = groups.declared_menu(row, package, scope, "self.install"), Batch(row)
    row.add(groups.help_is_its_source(package, menu, lab_settings), under="self.install")
    path_off = package.contents.favouring(package.contents.path_entries, wanted=False)

    part = batch.part("self.install")
    groups.install_as(part, package, scope, path_off)
    groups.expect_help_and_links(part, package, menu)
    groups.expect_clean_loader(part)
    groups.expect_presence(batch.part("desktop"), menu, on_path=False)
    groups.uninstall_and_expect_nothing(part := batch.part("self.uninstall"), package, menu)
    groups.expect_clean_loader(part)
    batch.run()
