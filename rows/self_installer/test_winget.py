"""TigerSetup's own installer through WinGet. Nothing here submits anything."""

import re

import pytest

from tigersetup_lab import Capability, Lifecycle, Row, Run, Scope, Trait, WriteValue, case
from tigersetup_lab.checks.commands import exited
from tigersetup_lab.evidence.base import Upload
from tigersetup_lab.installers.package import STAGE
from tigersetup_lab.installers.tigersetup.package import TigerSetup
from tigersetup_lab.labs.scenarios.specifications import CommandSmoke
from tigersetup_lab.suite.common.batch import Batch
from tigersetup_lab.suite.common.manifests import manifest_value
from tigersetup_lab.suite.common.scenarios import footprint
from tigersetup_lab.suite.common.winget import finished_manifests, winget_scenario
from tigersetup_lab.suite.self_installer import steps as groups
from tigersetup_lab.suite.self_installer.start_menu_checks import downloaded, winget_lists
from tigersetup_lab.suite.self_installer.start_menu_probes import ReadRequests, ServeRelease
from tigersetup_lab.suite.traits import SuiteTrait

NEEDS = (SuiteTrait.SELF_INSTALLER, SuiteTrait.WINGET, Capability.WINGET)
AT_THE_DESKTOP = [Capability.EXPLORER, Capability.TERMINAL_TEXT]
MANIFESTS = rf"{STAGE}\manifests"
# The policies of winget-pkgs' own sandbox. Hash verification stays as it is.
POLICIES = (
    WriteValue(
        key=r"HKLM\Software\Policies\Microsoft\Windows\AppInstaller",
        value="EnableLocalManifestFiles",
        type="REG_DWORD",
        data=1,
    ),
    WriteValue(
        key=r"HKCU\Software\Microsoft\Windows\CurrentVersion\Policies\Associations",
        value="ModRiskFileTypes",
        data=".bat;.exe;.reg;.vbs;.chm;.msi;.js;.cmd",
    ),
)


@pytest.mark.parametrize(
    "scope",
    [
        case("self-winget-user", "user", needs=[*NEEDS, Trait.USER_SCOPE]),
        case("self-winget-machine", "machine", needs=[*NEEDS, Trait.MACHINE_SCOPE]),
    ],
)
def test_scenario(row: Row, package: TigerSetup, lifecycle: Lifecycle, scope: Scope) -> None:
    """The manifests validate, a wrong hash is refused, and the command works until removal."""
    menu = groups.declared_menu(row, package, scope, "winget")
    manifests, installed = finished_manifests(row, package), footprint(lifecycle, scope)
    spec = winget_scenario(row.record.row, package, installed, manifests)
    if menu.command not in (smoke.command for smoke in spec.expected.smoke):
        spec.expected.commands = sorted({*spec.expected.commands, menu.command})
        spec.expected.smoke.append(
            CommandSmoke(
                name="version",
                command=menu.command,
                arguments=["--version"],
                expected_exit_code=0,
                expected_output_pattern=re.escape(package.new.version),
            )
        )
    row.scenario("winget", spec)


@pytest.mark.lab_row(id="self-moderator", needs=[*NEEDS, *AT_THE_DESKTOP, Trait.USER_SCOPE])
def test_moderator(row: Row, package: TigerSetup) -> None:
    """A WinGet moderator installs it, finds it in Start, uses it and removes it."""
    menu, batch = groups.declared_menu(row, package, "user", "moderator"), Batch(row)
    site, installer = menu.site, package.installer.path
    manifests = sorted(finished_manifests(row, package).glob("*.yaml"))
    release = Upload(installer, rf"{STAGE}\release\{installer.name}")
    uploads = (release, *(Upload(file, rf"{MANIFESTS}\{file.name}") for file in manifests))
    serve = ServeRelease(path=release.destination, manifests=MANIFESTS, uploads=uploads)
    agreed = "--accept-package-agreements"
    install = winget("install", "install", "--manifest", MANIFESTS, "--scope", "user", agreed)
    uninstall = winget("uninstall", "uninstall", "--product-code", site.key_name, "--exact")
    listed, unlisted = (
        winget(name, "list", "--name", package.name, "--exact") for name in ("list", "list-after")
    )
    ids = [site.key_name, manifest_value(manifests[0].parent, "PackageIdentifier")]
    requests, version = ReadRequests(), package.versions[0]

    part = batch.part("moderator", *POLICIES, serve, install, requests, listed)
    part.expect(
        lambda seen: exited("winget.install", seen[install]),
        lambda seen: downloaded("winget.download", seen[requests]),
        lambda seen: winget_lists("winget.list", seen[listed], ids, version),
    )
    groups.expect_presence(part, menu, on_path=bool(site.layout().path_entries), from_start=True)
    part.probes.append(uninstall)
    part.expect(lambda seen: exited("winget.uninstall", seen[uninstall]))
    groups.expect_gone(part, "winget.cleanup.root", site.root, seconds=60)
    groups.expect_gone(part, "winget.cleanup.folder", menu.folder, seconds=60)
    groups.expect_gone(part, "winget.cleanup.registration", site.registration, seconds=60)
    part.probes.append(unlisted)
    part.expect(lambda seen: winget_lists("winget.cleanup.list", seen[unlisted], ids, None))
    batch.run()


def winget(name: str, *words: str) -> Run:
    # Only a shell can start an app execution alias.
    unattended = ["--accept-source-agreements", "--disable-interactivity"]
    return Run(
        name=f"winget-{name}",
        executable="%ComSpec%",
        arguments=["/d", "/c", "winget", *words, *unattended],
        run_as="interactiveUser",
        silent=False,
    )
