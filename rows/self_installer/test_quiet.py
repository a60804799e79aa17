"""TigerSetup's own installer, run quietly: each scope, and the upgrade from the last release."""

import pytest

from tigersetup_lab import Inventory, ReadFile, ReadVersion, Row, Run, Scope, Trait, WriteFile, case
from tigersetup_lab.checks.core import equal
from tigersetup_lab.checks.tigersetup import (
    ended,
    installed_version,
    no_folder,
    no_key,
    verifies,
)
from tigersetup_lab.evidence.paths import leaf, parent
from tigersetup_lab.evidence.registry import VARIABLES, AppendToVariable
from tigersetup_lab.installers.tigersetup.contents import Selection
from tigersetup_lab.installers.tigersetup.package import TigerSetup
from tigersetup_lab.running.settings import Settings
from tigersetup_lab.suite.common.batch import Batch, Part
from tigersetup_lab.suite.features.action_checks import starts_with_line
from tigersetup_lab.suite.self_installer import installed_checks as own
from tigersetup_lab.suite.self_installer import steps as groups
from tigersetup_lab.suite.self_installer.shipped import LOADER_RESIDUE, Menu
from tigersetup_lab.suite.traits import SuiteTrait

UNRELATED_ENTRY, UNRELATED_TEXT = r"C:\UnrelatedTools\bin", "Another program's file."


@pytest.mark.parametrize(
    "scope",
    [
        case("self-user", "user", needs=[SuiteTrait.SELF_INSTALLER, Trait.USER_SCOPE]),
        case("self-machine", "machine", needs=[SuiteTrait.SELF_INSTALLER, Trait.MACHINE_SCOPE]),
    ],
)
def test_install_and_remove(row: Row, package: TigerSetup, scope: Scope) -> None:
    """It installs whole, and its registered uninstaller removes all of it and nothing else."""
    menu, batch = groups.declared_menu(row, package, scope, "self.install"), Batch(row)
    site = menu.site
    neighbours = (parent(site.root), parent(site.state_root), "%TEMP%")
    unrelated = [rf"{folder}\Unrelated.txt" for folder in neighbours]
    seeds = [WriteFile(path=path, text=UNRELATED_TEXT) for path in unrelated]
    entry = AppendToVariable(key=VARIABLES[scope], variable="Path", text=f";{UNRELATED_ENTRY}")
    install(batch.part("self.install", *seeds, entry), package, menu)

    uninstall(part := batch.part("self.uninstall"), package, menu)
    kept = [part.read(ReadFile(path=path)) for path in unrelated]
    part.expect(lambda seen: [starts_with_line("preserved", seen[f], UNRELATED_TEXT) for f in kept])
    groups.expect_on_path(part, "preserved", UNRELATED_ENTRY, scope)
    batch.run()


def install(part: Part, package: TigerSetup, menu: Menu) -> None:
    scope, version, shipped = menu.site.scope, package.new.version, package.new.digests()
    command, state = package.install(scope), package.state(scope)
    asked = Run(name="builder-version", executable=menu.program, arguments=["--version"])
    programs = [ReadVersion(path=menu.site.path(f)) for f in shipped if f.endswith(".exe")]
    part.probes += [command, asked, *programs, *state]
    part.expect(
        lambda seen: ended("install", seen[command], outcome="installed"),
        lambda seen: [*ended("verify", seen[state.verify]), *ended("inspect", seen[state.inspect])],
        lambda seen: own.installed_in("scope", seen[command], scope),
        lambda seen: own.prints_version("builder-version.version", seen[asked], version),
        lambda seen: [own.stamped("versioninfo", seen[program], version) for program in programs],
        lambda seen: verifies("verify.status", seen[state.verify]),
        lambda seen: own.identity("inspect.identity", seen[state.inspect], version, scope),
        lambda seen: [own.has_file("file", seen[state.root], *file) for file in shipped.items()],
        lambda seen: own.holds_only("root.exact", seen[state.root], shipped),
        lambda seen: own.has_file("state.db", seen[state.directory], "state.db"),
        lambda seen: own.has_file("state.uninstaller", seen[state.directory], "uninstall.exe"),
        lambda seen: equal(
            "registration",
            lambda: seen[state.registration].text("DisplayVersion"),
            package.versions[0],
            "the registered DisplayVersion",
        ),
    )
    for entry in package.layout(scope).path_entries:
        groups.expect_on_path(part, "path", entry, scope)
    groups.expect_clean_loader(part)


def uninstall(part: Part, package: TigerSetup, menu: Menu) -> None:
    """As Add/Remove Programs and WinGet do it: with no log, by a copy that a helper deletes."""
    site, arguments = menu.site, ["uninstall", "--quiet", "--json"]
    command = part.read(Run(name="uninstall", executable=site.uninstaller, arguments=arguments))
    temporary = parent(LOADER_RESIDUE[0])
    groups.expect_gone(part, "residue", temporary, *LOADER_RESIDUE, site.state_root, seconds=120)
    state = package.state(site.scope)
    links = Inventory(path=menu.folder)
    part.probes += [state.root, state.directory, state.registration, links]
    part.expect(
        lambda seen: ended("uninstall", seen[command], outcome="uninstalled"),
        lambda seen: own.names_no_log("log.removed", seen[command]),
        lambda seen: no_folder("root.absent", seen[state.root]),
        lambda seen: no_folder("state.absent", seen[state.directory]),
        lambda seen: no_key("registration.absent", seen[state.registration]),
        lambda seen: no_folder("startmenu.absent", seen[links]),
    )
    for entry in package.layout(site.scope).path_entries:
        groups.expect_on_path(part, "path.absent", entry, None)


@pytest.mark.lab_row(
    id="self-upgrade", needs=[SuiteTrait.SELF_INSTALLER, Trait.USER_SCOPE, Trait.PREVIOUS]
)
def test_upgrade(row: Row, package: TigerSetup, lab_settings: Settings) -> None:
    """An upgrade brings this release's help and links, retires the old, and keeps PATH off."""
    menu, batch = groups.declared_menu(row, package, "user", "self.upgrade"), Batch(row)
    row.add(groups.help_is_its_source(package, menu, lab_settings), under="self.upgrade")
    earlier = package.site("user", previous=True)
    path_off = earlier.contents.favouring(earlier.contents.path_entries, wanted=False)
    had = [link.path for link in earlier.layout(path_off).shortcuts]

    part = batch.part("self.previous")
    groups.install_as(part, package, "user", path_off, previous=True)
    folder = part.read(Inventory(path=menu.folder))
    names = [leaf(path) for path in had if parent(path) == menu.folder]
    part.expect(lambda seen: own.holds_only("folder", seen[folder], names))

    # The same version with no option named would do nothing at all.
    same_version = earlier.contents.package.version == package.new.version
    retired = sorted(set(had) - set(map(menu.file, menu.links)))
    upgrade(batch, "upgrade", package, menu, path_off if same_version else {}, retired)
    upgrade(batch, "again", package, menu, {}, retired)
    groups.uninstall_and_expect_nothing(batch.part("self.uninstall"), package, menu)
    batch.run()


def upgrade(
    batch: Batch, name: str, package: TigerSetup, menu: Menu, options: Selection, retired: list[str]
) -> None:
    part, version = batch.part(f"self.{name}"), package.new.version
    groups.install_as(part, package, "user", options)
    inspect = part.read(package.inspect("user", name=f"inspect-{name}", run_as="interactiveUser"))
    part.expect(lambda seen: installed_version("version", seen[inspect], [version]))
    groups.expect_help_and_links(part, package, menu)
    for link in retired:
        groups.expect_gone(part, "shortcut.retired", link)
