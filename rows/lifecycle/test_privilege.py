"""Nobody gains a privilege by way of the installer."""

import pytest

from tigersetup_lab import (
    Capability,
    Lifecycle,
    Package,
    PlantDecoys,
    ReadDecoys,
    Row,
    no_decoy_started,
)

pytestmark = pytest.mark.lab_row(needs=[Capability.SNAPSHOT])


def test_downloads_folder(row: Row, package: Package, lifecycle: Lifecycle) -> None:
    """An elevated installer starts Windows' programs, not others of those names beside it."""
    if package.installer.technology.is_windows_installer:
        row.skip("Windows Installer does not look for programs beside a package")
    if lifecycle.reference().scope == "user":
        row.skip("the installer installs for one user, which needs no elevation")
    decoys = PlantDecoys(beside=[upload.destination for upload in package.install().uploads])
    attempt, started = lifecycle.attempt("install", decoys), ReadDecoys()
    checks = no_decoy_started("privilege.search", row.job("decoys", started)[started])
    if row.add(checks, under="install"):
        lifecycle.judge(attempt)
