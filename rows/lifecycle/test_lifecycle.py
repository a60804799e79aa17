"""What every installer should get right, judged by whole-machine snapshots."""

import pytest

from tigersetup_lab import (
    Capability,
    Conditions,
    HoldOpen,
    Lifecycle,
    Row,
    Trait,
    WriteFile,
    WriteValue,
)
from tigersetup_lab.checks import contents, survival
from tigersetup_lab.checks.commands import ended_well, no_dialog
from tigersetup_lab.checks.residue import left_as_found
from tigersetup_lab.evidence.commands import Until
from tigersetup_lab.evidence.folders import fold
from tigersetup_lab.evidence.registry import VARIABLES

pytestmark = pytest.mark.lab_row(needs=[Capability.SNAPSHOT])

_TOOLS = ";".join(rf"C:\Tools\Neighbour tool number {number}\bin" for number in range(90))
_KILL_ATTEMPTS = 5


def test_clean(lifecycle: Lifecycle) -> None:
    """A silent install succeeds, says so and registers soundly; its uninstall leaves no trace."""
    installed = lifecycle.install()
    lifecycle.verify(installed)
    lifecycle.uninstall(installed)


def test_reinstall(lifecycle: Lifecycle) -> None:
    """A second install changes nothing that matters."""
    again = lifecycle.install("reinstall", over=lifecycle.install())
    lifecycle.verify(again, "reinstall")
    lifecycle.uninstall(again)
    lifecycle.equals_fresh(again, "reinstall")


@pytest.mark.lab_row(needs=[Trait.PREVIOUS])
def test_upgrade(row: Row, lifecycle: Lifecycle) -> None:
    """Old then new equals a fresh new, declared settings survive, and the uninstall is clean."""
    lifecycle.reference()
    old = lifecycle.install_previous()
    settings = [*map(old.folders.expand, lifecycle.package.matrix.expected.settings_files)]
    # A blank line is an edit that every settings format tolerates.
    edits = [WriteFile(path=path, text="\r\n", append=True) for path in settings]
    upgrade = lifecycle.attempt("upgrade", *edits, over=old)
    upgraded = lifecycle.judge(upgrade)
    if settings:
        remedy = "Write default settings only where there are none."
        kept = survival.survived("settings.kept", settings, upgrade.start, upgraded.after, remedy)
        row.add(kept, under="upgrade")
    else:
        row.untested("that settings survive, since lab-matrix.json names no settingsFile")
    lifecycle.verify(upgraded, "upgrade")
    lifecycle.uninstall(upgraded)
    lifecycle.equals_fresh(upgraded, "upgrade")


def test_long_path(lifecycle: Lifecycle) -> None:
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
        lifecycle.uninstall(installed, f"uninstall-{name}")


def test_user_files(row: Row, lifecycle: Lifecycle) -> None:
    """Files that were in the target folder, or were put there later, survive."""
    root = lifecycle.reference().root or row.skip("the installer writes no folder of its own")
    earlier = [rf"{root}\Earlier notes.txt", rf"{root}\My projects\Earlier plan.txt"]
    later = [rf"{root}\Later notes.txt", rf"{root}\My drafts\Later draft.txt"]
    installed = lifecycle.install("install", *(WriteFile(path=p, text="mine") for p in earlier))
    additions = (WriteFile(path=path, text="mine") for path in later)
    removal = lifecycle.uninstall(installed, "uninstall", *additions, kept=later)
    remedy = "Remove only what the installer created; RMDir /r takes everything."
    gone = removal.installation.after
    row.add(survival.survived("damage.lost", later, removal.start, gone, remedy), under="uninstall")


@pytest.mark.lab_row(needs=[Trait.FOLDER_CHOICE])
def test_spaced_folder(row: Row, lifecycle: Lifecycle) -> None:
    """The lifecycle holds in a chosen folder with spaces in its name."""
    fresh = lifecycle.reference()
    home = fresh.folders.paths["USERPROFILE"] if fresh.scope == "user" else "C:"
    folder = rf"{home}\Lab Programs (spaced name)"
    installed = lifecycle.install(folder=folder)
    if fold(installed.root or "") == fold(fresh.root or ""):
        row.skip("the installer ignores the switch that chooses its folder")
    row.add(contents.same_files("files.present", fresh, installed), under="install")
    lifecycle.verify(installed)
    lifecycle.uninstall(installed)


@pytest.mark.lab_row(needs=[Capability.PROFILE_NAME])
def test_unicode_profile(row: Row, lifecycle: Lifecycle) -> None:
    """The lifecycle holds for a user whose name fits no single code page."""
    fresh = lifecycle.reference()
    installed = lifecycle.install(conditions=Conditions(profile="Zoë Ωμέγα Жук"))
    row.add(contents.same_files("files.present", fresh, installed), under="install")
    lifecycle.verify(installed)
    lifecycle.uninstall(installed)


@pytest.mark.lab_row(needs=[Trait.PREVIOUS])
def test_locked_file(row: Row, lifecycle: Lifecycle) -> None:
    """With a file held open, the upgrade either completes or reports failure."""
    fresh = lifecycle.reference()
    old = lifecycle.install_previous()
    held = survival.file_to_hold(lifecycle.differences(fresh, old), fresh)
    if held is None:
        row.skip("the two versions have no file in common that differs")
    attempt = lifecycle.attempt("upgrade", HoldOpen(path=held), over=old)
    if (
        row.add(no_dialog("dialog", attempt.command), under="upgrade")
        and not attempt.command.dialog
    ):
        outcome = survival.replaced_or_refused(
            "locked.reported",
            attempt.command,
            lifecycle.successes,
            held,
            fresh,
            attempt.installation,
        )
        row.add(outcome, under="upgrade")


def test_killed(row: Row, lifecycle: Lifecycle) -> None:
    """A rerun after a kill in mid-install converges."""
    fresh = lifecycle.reference()
    if not fresh.files:
        row.skip("the installer writes no file to time the kill by")
    trigger = Until(path=rf"{fresh.root}\{fresh.files[(len(fresh.files) - 1) // 4]}")
    # A small installer can be done within a millisecond of its first file.
    for _ in range(_KILL_ATTEMPTS):
        cut = lifecycle.attempt("killed", until=trigger)
        undone = [change.subject for change in lifecycle.differences(fresh, cut.installation)]
        landed = survival.cut_in_time("landed", cut.command, undone)
        if landed.status == "PASS":
            break
    row.add(landed, under="killed")
    lifecycle.equals_fresh(lifecycle.install("rerun", over=cut.installation), "rerun")


@pytest.mark.lab_row(needs=[Trait.USER_SCOPE])
def test_per_user(row: Row, lifecycle: Lifecycle) -> None:
    """A per-user install stays inside the profile."""
    lifecycle.reference()
    attempt = lifecycle.attempt("install", scope="user")
    if attempt.installation.root and attempt.installation.scope == "machine":
        row.skip("the installer offers no per-user install")
    installed = lifecycle.judge(attempt)
    row.add(contents.inside_profile("scope.escaped", installed), under="install")
    lifecycle.verify(installed)
    lifecycle.uninstall(installed)


def test_offline(row: Row, lifecycle: Lifecycle) -> None:
    """With no network it installs, or fails and leaves nothing."""
    attempt = lifecycle.attempt("install", conditions=Conditions(offline=True))
    command, installed = attempt.command, attempt.installation
    if Capability.INTERNET not in command.lacked:
        lifecycle.verify(lifecycle.judge(attempt))
    elif command.end != "exited" or command.exit_code in lifecycle.successes:
        if row.add(ended_well(command, lifecycle.successes), under="install"):
            lifecycle.verify(installed)
    else:
        row.add(left_as_found(installed.before, installed.after, installed.folders), under="failed")
