"""From an installation made by Inno Setup to one made by TigerSetup."""

import pytest

from tigersetup_lab import (
    WIN11,
    Lifecycle,
    ReadVariable,
    Row,
    Trait,
)
from tigersetup_lab.checks import tigersetup as engine
from tigersetup_lab.installers.tigersetup.package import TigerSetup, log_of
from tigersetup_lab.running.settings import Settings
from tigersetup_lab.suite.common.runtimes import Premise, Runtimes
from tigersetup_lab.suite.matrix.migration import Cycle, Migration
from tigersetup_lab.suite.matrix.user_data_checks import on_path_once
from tigersetup_lab.suite.matrix.user_settings import UserSettings
from tigersetup_lab.suite.traits import SuiteTrait


@pytest.mark.lab_row(
    id="M16", baseline=WIN11, needs=[Trait.TIGERSETUP, SuiteTrait.LEGACY, Trait.MACHINE_SCOPE]
)
def test_migration(
    row: Row, package: TigerSetup, lifecycle: Lifecycle, lab_settings: Settings
) -> None:
    """The predecessor is wholly gone before the install, each of many times, in each scope."""
    if not (stated := package.matrix.legacy or package.contents.legacy):
        row.skip("neither the installer nor lab-matrix.json names a predecessor")
    key_name, state = stated.registration_key, package.state("machine")
    first = Migration(package, "machine", key_name)
    log, path = log_of(first.install), ReadVariable(variable="Path")
    settings = UserSettings(row, package, package.layout("machine"))
    # The race that this row guards against was intermittent.
    cycles = [Cycle(package, "machine", key_name, 0)] + [
        Cycle(package, scope, key_name, number)
        for scope in sorted(package.contents.package.scopes, reverse=True)
        for number in range(1, lab_settings.repeat + 1)
    ]
    seen = Runtimes(lifecycle, Premise.BOTH).job(
        "migrate",
        *(*first.old, *settings.write, *first.new),
        *(log, *state, *settings.read, path),
        *(probe for cycle in cycles for probe in cycle.probes),
    )
    row.add(
        first.checks(seen),
        engine.log_has("legacy.uninstalled", seen[log], "legacy_uninstalled"),
        engine.present(seen, state, [package.new.version]),
        engine.shipped_files("files.shipped", seen[state.root], package.new.digests()),
        settings.survived(seen),
        [
            on_path_once("path.single", seen[path], seen[state.root], entry.path)
            for entry in package.contents.selected().path_entries
        ],
        under="migrate",
    )
    for cycle in cycles:
        row.add(cycle.checks(seen), under=f"cycle-{cycle.tag}")
