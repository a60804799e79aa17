"""`check` on installers that others wrote. Each expected finding was examined, and says why."""

import pytest
from real_installers import toolchains
from real_installers.obtaining import from_debian, from_pypi
from support import check

pytestmark = [pytest.mark.wine, pytest.mark.slow]

UNSIGNED = {("signature.missing", "the installer")}


def rows(*names):
    return f"--lab-rows={','.join(names)}"


def both_versions(folder, suffix):
    previous, new = (folder / f"Notes-{version}{suffix}" for version in toolchains.VERSIONS)
    return new, "--lab-previous", previous


def found(outcome):
    """Return the rule and subject of each row's findings, whatever their severity."""
    return {
        row: {
            (finding["rule"], finding["subject"])
            for status in ("FAIL", "WARN")
            for finding in outcome.checks(row, status)
        }
        for row, status in outcome.statuses.items()
        if status != "SKIP"
    }


def test_cpack(tmp_path):
    installers = both_versions(toolchains.cpack(), ".exe")
    outcome = check(tmp_path, *installers, rows("clean", "upgrade", "killed", "wizard"))
    assert found(outcome) == {
        # The template deletes Software\<vendor>\<product>, and never the key above it.
        "clean": {("leftover.key", r"HKLM\Software\Wow6432Node\Tests")},
        # By default the version is part of the folder's and the entry's name, so both stay.
        "upgrade": {("registration.count", "Add/Remove Programs")},
        "killed": set(),
        "wizard": set(),
    }
    assert outcome.exit_code == 1
    assert "CPack's template leaves" in outcome.checks("clean", "WARN")[0]["remedy"]


def test_stock_cpack_has_only_warnings(tmp_path):
    outcome = check(tmp_path, toolchains.cpack() / "Notes-2.0.0.exe", rows("clean", "files"))
    assert found(outcome)["files"] == UNSIGNED | {("version.resource", "the installer")}
    assert outcome.exit_code == 0


def test_pynsist(tmp_path):
    outcome = check(
        tmp_path,
        *both_versions(toolchains.pynsist(), ".exe"),
        rows("upgrade", "spaced-folder", "locked-file", "killed", "per-user"),
    )
    assert found(outcome) == {
        "upgrade": set(),
        "spaced-folder": set(),
        # The template leaves AllowSkipFiles on, so a silent run skips a file that is open.
        "locked-file": {("locked.reported", r"%INSTALLROOT%\pkgs\notes.py")},
        # With its SetOverwrite ifnewer, the second run keeps the file that the kill left empty.
        "killed": {("converge.different", r"%INSTALLROOT%\Python\python.exe")},
        "per-user": set(),
    }
    assert outcome.exit_code == 1


def test_cx_freeze(tmp_path):
    installers = both_versions(toolchains.cx_freeze(), ".msi")
    outcome = check(tmp_path, *installers, rows("clean", "upgrade", "locked-file", "killed"))
    assert found(outcome) == {
        "clean": set(),
        "upgrade": set(),
        # Wine's msiexec skips an open file, which Windows' would replace at the next restart.
        "locked-file": {
            ("locked.reported", r"%INSTALLROOT%\notes.exe"),
            ("locked.reported", r"%INSTALLROOT%\lib\library.zip"),
        },
        "killed": set(),
    }
    assert outcome.exit_code == 0


def test_distutils(tmp_path):
    installer = toolchains.distutils() / "Notes-2.0.0.msi"
    outcome = check(tmp_path, installer, rows("clean", "killed", "per-user", "wizard"))
    # Only its wizard offers "just for me", so there is no per-user row to fail.
    assert found(outcome) == {"clean": set(), "killed": set(), "wizard": set()}
    assert outcome.exit_code == 0


def test_win32_loader(tmp_path):
    installer = from_debian("win32-loader", "0.10.6") / "usr/share/win32/win32-loader.exe"
    outcome = check(tmp_path, installer, rows("clean"))
    # Its .onInit shows the language dialog without asking whether the run is silent.
    ((rule, question),) = found(outcome)["clean"]
    assert rule == "dialog"
    assert question.startswith("Please choose the language")
    assert outcome.exit_code == 1


def test_vigembus_is_not_blamed_for_a_driver_that_wine_cannot_remove(tmp_path):
    folder = from_pypi("vgamepad", "0.1.0") / "vgamepad/win/vigem/install/x64"
    outcome = check(tmp_path, folder / "ViGEmBusSetup_x64.msi", rows("clean"))
    # devcon.exe adds and removes the driver, which Wine cannot load; so its files stay.
    findings = found(outcome)["clean"]
    assert findings >= {
        ("lab.lacked", "a kernel driver"),
        ("leftover.file", r"%SYSTEMROOT%\system32\drivers\ViGEmBus.sys"),
        ("leftover.service", r"HKLM\System\CurrentControlSet\Services\ViGEmBus"),
    }
    assert all("vigembus" in subject.lower() for rule, subject in findings if rule != "lab.lacked")
    assert outcome.statuses == {"clean": "WARN"}
    assert outcome.exit_code == 0


def test_squirrel_gets_no_verdict(tmp_path):
    installer = toolchains.squirrel() / "Setup.exe"
    outcome = check(tmp_path, installer, rows("clean"))
    # All its work is done by a .NET program.
    assert outcome.statuses == {"clean": "SKIP"}
    assert outcome.record("clean")["skip"]["reason"].startswith("the lab lacks the .NET Framework")
    assert outcome.exit_code == 1
