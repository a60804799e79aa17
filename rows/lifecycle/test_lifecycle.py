"""What every installer should get right, judged by whole-machine snapshots."""

import pytest

from tigersetup_lab import (
    VARIABLES,
    Capability,
    Conditions,
    HoldOpen,
    Lifecycle,
    Package,
    Row,
    Trait,
    Until,
    WriteFile,
    WriteValue,
    as_plain,
    asked_about,
    cut_in_time,
    default_unnamed,
    file_to_kill_at,
    files_spared,
    files_to_hold,
    fold,
    in_folder,
    no_dialog,
    one_entry,
    profile_whole,
    replaced_or_refused,
    rolled_back,
    swept,
    unless_msi_recovers,
)

pytestmark = pytest.mark.lab_row(needs=[Capability.SNAPSHOT])

_TOOLS = ";".join(rf"C:\Tools\Neighbour tool number {number}\bin" for number in range(90))


def test_clean(lifecycle: Lifecycle) -> None:
    """A silent install works and is listed in Add/Remove Programs; its uninstall leaves nothing."""
    installed = lifecycle.install()
    lifecycle.verify(installed)
    lifecycle.uninstall(installed)


def test_reinstall(lifecycle: Lifecycle) -> None:
    """Installing the same version again gives the same result, and keeps the user's files."""
    again = lifecycle.upgrade(lifecycle.install(), "reinstall")
    lifecycle.verify(again, "reinstall")
    lifecycle.uninstall(again)
    lifecycle.equals_fresh(again, "reinstall")


@pytest.mark.lab_row(needs=[Trait.PREVIOUS])
def test_upgrade(row: Row, package: Package, lifecycle: Lifecycle) -> None:
    """An upgrade gives the same result as a fresh install, and keeps the user's settings."""
    fresh = lifecycle.reference()
    upgraded = lifecycle.upgrade(lifecycle.install_previous())
    if not package.matrix.expected.settings_files:
        row.untested("that settings survive, since lab-matrix.json names no settingsFile")
    if len(upgraded.registrations) > max(len(fresh.registrations), 1):
        # With both versions installed, every further finding would only repeat this one.
        row.add(one_entry("registration.count", upgraded), under="upgrade")
        row.end()
    lifecycle.verify(upgraded, "upgrade")
    lifecycle.uninstall(upgraded)
    lifecycle.equals_fresh(upgraded, "upgrade")


def test_long_path(row: Row, lifecycle: Lifecycle) -> None:
    """A PATH of thousands of characters keeps its entries and its type."""
    system = r"C:\windows\system32;C:\windows"
    paths = {
        "long": rf"%SystemRoot%\system32;{system};;%NEIGHBOUR_HOME%\bin;{_TOOLS};;",
        # Some installers choose the type by whether the text has a % in it.
        "literal": rf"{system};C:\Tools",
    }
    for name, path in paths.items():
        seeds = [
            WriteValue(key=key, value="Path", type="REG_EXPAND_SZ", data=path)
            for key in VARIABLES.values()
        ]
        installed = lifecycle.install(f"install-{name}", *seeds)
        keeps_type = installed.by_windows_installer and installed.quirks.msi_keeps_path_type
        if keeps_type and any(map(installed.path_entries, VARIABLES)):
            row.untested(
                "the type that Windows Installer gives PATH, since the lab's never changes it"
            )
        lifecycle.uninstall(installed, f"uninstall-{name}")


def test_user_files(row: Row, package: Package, lifecycle: Lifecycle) -> None:
    """Files that were in the target folder, or were put there later, survive."""
    root = lifecycle.reference().root or row.skip("the installer writes no folder of its own")
    earlier = [rf"{root}\Earlier notes.txt", rf"{root}\My projects\Earlier plan.txt"]
    later = [rf"{root}\Later notes.txt", rf"{root}\My drafts\Later draft.txt"]
    attempt = lifecycle.attempt("install", *(WriteFile(path=path, text="mine") for path in earlier))
    if lifecycle.refused(attempt) and not attempt.installation.changes:
        row.untested("earlier files, since the installer refuses a folder that holds any")
        attempt = lifecycle.attempt("install-again")
    additions = (WriteFile(path=path, text="mine") for path in later)
    removal = lifecycle.uninstall(lifecycle.judge(attempt), "uninstall", *additions, kept=later)
    kept = files_spared("damage.lost", later, removal.start, removal.installation)
    sweeps, installed = package.installer.technology.sweeps, attempt.installation
    first, last = [s for s in sweeps if s.at_install], [s for s in sweeps if s.at_uninstall]
    row.add(swept("damage.lost", earlier, first, installed), under="install")
    row.add(kept, swept("damage.lost", later, last, installed), under="uninstall")


@pytest.mark.lab_row(needs=[Trait.FOLDER_CHOICE])
def test_spaced_folder(row: Row, lifecycle: Lifecycle) -> None:
    """It installs and uninstalls in a chosen folder with spaces in its name."""
    fresh = lifecycle.reference()
    home = fresh.folders.paths["USERPROFILE"] if fresh.scope == "user" else "C:"
    folder = rf"{home}\Lab Programs (spaced name)"
    attempt = lifecycle.attempt("install", folder=folder)
    if lifecycle.refused(attempt):
        left = lifecycle.residue(attempt.installation)
        row.add(rolled_back("rollback", left), under="install")
    installed = lifecycle.judge(attempt)
    if fold(installed.root or "") == fold(fresh.root or ""):
        row.skip("the installer ignores the switch that chooses its folder")
    row.add(
        in_folder("folder.used", installed, folder),
        default_unnamed("folder.used", fresh, installed),
        as_plain(fresh, installed, lifecycle.incidental(fresh)),
        under="install",
    )
    lifecycle.verify(installed)
    lifecycle.uninstall(installed)


@pytest.mark.lab_row(needs=[Capability.PROFILE_NAME])
def test_unicode_profile(row: Row, lifecycle: Lifecycle) -> None:
    """It installs and uninstalls for a user whose name mixes Latin, Greek and Cyrillic."""
    fresh = lifecycle.reference()
    installed = lifecycle.install(conditions=Conditions(profile="Zoë Ωμέγα Жук"))
    row.add(
        as_plain(fresh, installed, lifecycle.incidental(fresh)),
        profile_whole("profile.named", installed),
        under="install",
    )
    lifecycle.verify(installed)
    lifecycle.uninstall(installed)


@pytest.mark.lab_row(needs=[Trait.PREVIOUS])
def test_locked_file(row: Row, lifecycle: Lifecycle) -> None:
    """With a file held open, the upgrade completes, or fails and leaves the old version."""
    fresh = lifecycle.reference()
    old = lifecycle.install_previous()
    files = files_to_hold(lifecycle.differences(fresh, old), fresh)
    if not files:
        row.skip("the two versions have no file in common that differs")
    for held in files:
        earlier = old if held == files[0] else lifecycle.install_previous()
        attempt = lifecycle.attempt("upgrade", HoldOpen(path=held), over=earlier)
        command, found = attempt.command, attempt.installation
        row.add(asked_about(held, no_dialog("dialog", command)), under="upgrade")
        if command.dialog:
            return
        outcome = replaced_or_refused(
            "locked.reported", command, lifecycle.successes, held, fresh, found
        )
        checks = [outcome, *lifecycle.kept_working(attempt)]
        checks = unless_msi_recovers(checks, fresh, "replaces an open file at the next restart")
        if not row.add(checks, under="upgrade"):
            row.end()


def test_killed(row: Row, lifecycle: Lifecycle) -> None:
    """If the installer is killed halfway, running it again completes the install."""
    fresh = lifecycle.reference()
    trigger = file_to_kill_at(fresh, lifecycle.incidental(fresh))
    if trigger is None:
        row.skip("the installer writes no file to time the kill by")
    cut = lifecycle.attempt("killed", until=Until(path=trigger, exact=True))
    undone = [change.subject for change in lifecycle.differences(fresh, cut.installation)]
    row.add(cut_in_time("landed", cut.command, undone), under="killed")
    checks = lifecycle.compared(lifecycle.install("rerun", over=cut.installation))
    checks = unless_msi_recovers(checks, fresh, "first rolls an interrupted install back")
    row.add(checks, under="rerun")


@pytest.mark.lab_row(needs=[Trait.USER_SCOPE])
def test_per_user(row: Row, package: Package, lifecycle: Lifecycle) -> None:
    """A per-user install stays inside the profile."""
    fresh = lifecycle.reference()
    installed = lifecycle.judge(lifecycle.attempt("install", scope="user"))
    unmoved = installed.scope == "machine" and installed.hive == fresh.hive
    if unmoved and Trait.MACHINE_SCOPE in package.traits:
        if (
            package.installer.technology.is_windows_installer
            and installed.quirks.msi_ignores_per_user
        ):
            row.skip(
                "the lab lacks a Windows Installer that obeys MSIINSTALLPERUSER", lacking="lab"
            )
        row.skip("the installer offers no per-user install")
    lifecycle.verify(installed)
    as_administrator = (installed.hive, installed.root) == ("HKLM", fresh.root)
    # Windows Installer may itself register a per-user product in HKLM.
    if (
        as_administrator
        and not installed.by_windows_installer
        and Trait.MACHINE_SCOPE in package.traits
    ):
        row.skip("the installer offers no per-user install")
    lifecycle.uninstall(installed)
    row.add(lifecycle.inside_profile(installed), under="install")


def test_offline(row: Row, lifecycle: Lifecycle) -> None:
    """With no network it installs, or fails and leaves nothing."""
    attempt = lifecycle.attempt("install", conditions=Conditions(offline=True))
    lacked, attempt = attempt.command.lacked, attempt.not_excused_by(Capability.INTERNET)
    if lifecycle.refused(attempt):
        if lacked != [Capability.INTERNET]:
            # The network is the cause only if the install works with it.
            lifecycle.reference()
        left = lifecycle.residue(attempt.installation)
        row.add(rolled_back("rollback", left), under="install")
    else:
        lifecycle.verify(lifecycle.judge(attempt))
