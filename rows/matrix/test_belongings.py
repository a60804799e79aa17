"""What the user or other software owns is left alone."""

import pytest

from tigersetup_lab import WIN11, Inventory, Lifecycle, ReadVariable, Row, Trait, WriteFile
from tigersetup_lab.checks import tigersetup as engine
from tigersetup_lab.evidence.registry import VARIABLES, AppendToVariable
from tigersetup_lab.installers.tigersetup.package import TigerSetup, log_of
from tigersetup_lab.suite.common.runtimes import Premise, Runtimes
from tigersetup_lab.suite.matrix import user_data_checks
from tigersetup_lab.suite.matrix.user_settings import UserSettings

pytestmark = pytest.mark.lab_row(baseline=WIN11, needs=[Trait.TIGERSETUP])


@pytest.mark.lab_row(id="M12", needs=[Trait.USER_SCOPE])
def test_edited_file_survives(row: Row, package: TigerSetup, lifecycle: Lifecycle) -> None:
    """An uninstall keeps and reports a file that the user edited, and keeps the settings."""
    site, files = package.site("user"), package.files()
    edited = next((name for name in files if name.lower().endswith((".md", ".txt"))), files[-1])
    edit = WriteFile(path=site.path(edited), text="Edited by the user.\r\n", append=True)
    settings, before = (
        UserSettings(row, package, site.layout()),
        Inventory(path=site.root, hashes=True),
    )
    install = package.install("user", run_as="interactiveUser")
    uninstall = package.uninstall("user", run_as="interactiveUser")
    state = package.state("user", run_as="interactiveUser")
    seen = Runtimes(lifecycle, Premise.BOTH).job(
        "modified",
        *(install, edit, *settings.write, before),
        *(uninstall, log_of(uninstall), *state, *settings.read),
    )
    row.add(
        engine.ended("install", seen[install], 0, "ok"),
        engine.ended("uninstall", seen[uninstall]),
        engine.has_finding("reported", seen[uninstall], "file_modified_preserved", edited),
        user_data_checks.file_kept("preserved", seen[before], seen[state.root], edited),
        settings.survived(seen),
        user_data_checks.nothing_but("others_gone", seen[state.root], edited),
        engine.verifies("verify.absent", seen[state.verify], "not_installed"),
        engine.no_key("registration.absent", seen[state.registration]),
        engine.no_folder("state.absent", seen[state.directory]),
        under="modified",
    )


@pytest.mark.lab_row(id="M15", needs=[Trait.MACHINE_SCOPE])
def test_foreign_path_entries(row: Row, package: TigerSetup, lifecycle: Lifecycle) -> None:
    """A PATH that already has the product's folder, spelt another way, is never changed."""
    contents = package.contents
    if not (entries := package.layout("machine").path_entries):
        row.skip("the package adds nothing to PATH")
    lookalikes = "".join(f";{entry}\\" for entry in entries)
    seed = AppendToVariable(
        key=VARIABLES["machine"], variable="Path", text=rf"{lookalikes};C:\Seeded\Entry;;"
    )
    # Without an option, a second install of one version does nothing at all.
    gates = [entry.when.option for entry in contents.path_entries if entry.when]
    restated = {name: contents.selection()[name] for name in gates}
    commands = [
        package.install("machine"),
        package.install("machine", name="reinstall", options=restated),
        package.uninstall("machine"),
    ]
    start, paths = ReadVariable(variable="Path"), [ReadVariable(variable="Path") for _ in commands]
    steps = list(zip(commands, paths, strict=True))
    probes = [probe for step in steps for probe in step]
    seen = Runtimes(lifecycle, Premise.BOTH).job("path", seed, start, *probes)
    row.add(user_data_checks.seeded("seed", seen[start], seen[seed]), under="path")
    for number, (command, path) in enumerate(steps, start=1):
        row.add(engine.ended(command.name, seen[command]), under="path")
        untouched = user_data_checks.seed_untouched(seen[path], seen[start], seen[seed])
        row.add(untouched, under=f"path.{number}")
