"""A lack of the lab's excuses only what it can have caused, and never lets a failed run pass."""

import pytest
from small_installers import FILES, findings, inno, nsis, program, write_matrix
from support import check

from tigersetup_lab.checks.core import fault
from tigersetup_lab.checks.excuses import weighed
from tigersetup_lab.evidence.commands import Command

wine, slow = pytest.mark.wine, pytest.mark.slow

POWERSHELL = 'nsExec::Exec "powershell -Command Stop-Process -Name app"\n'
FAIL_OVER_AN_INSTALL = '${{If}} ${{FileExists}} "$INSTDIR\\app.exe"\n{}Abort\n${{EndIf}}'
CLEAN = "--lab-rows=clean"


@pytest.mark.parametrize(
    ("went_without", "code", "subject", "status"),
    [
        ({"lacked": ["PowerShell"]}, "leftover.file", r"%INSTALLROOT%\a", "WARN"),
        ({"lacked": ["PowerShell"]}, "damage.lost", r"%INSTALLROOT%\a", "FAIL"),
        ({"lacked": ["PowerShell"]}, "path.kept", "user PATH", "FAIL"),
        ({"lacked": ["PowerShell"]}, "damage.changed", "by the install", "WARN"),
        ({"lacked": ["PowerShell"]}, "damage.changed", "by this run", "FAIL"),
        ({"lacked": ["a working setx.exe"]}, "leftover.path", "%INSTALLROOT%", "WARN"),
        ({"lacked": ["a working setx.exe"]}, "leftover.file", r"%INSTALLROOT%\a", "FAIL"),
        ({"lacked": ["a kernel driver"]}, "leftover.file", r"%SYSTEMROOT%\inf\a.inf", "WARN"),
        ({"lacked": ["a kernel driver"]}, "leftover.shortcut", r"%PUBLIC%\a.lnk", "FAIL"),
        ({"lacked": ["the Internet"]}, "leftover.file", r"%INSTALLROOT%\a", "FAIL"),
        ({"unseen": ["its firewall rules"]}, "duplicate.firewall", "App", "WARN"),
        ({"unseen": ["its netsh commands"]}, "leftover.firewall", "App", "FAIL"),
        ({"unseen": ["its firewall rules"]}, "leftover.task", "App", "FAIL"),
        ({"unseen": ["its icacls commands"]}, "leftover.file", r"%INSTALLROOT%\a", "FAIL"),
    ],
)
def test_a_lack_explains_only_work_left_undone_within_its_reach(
    went_without, code, subject, status
):
    command = Command(name="x", command_line="x", session="job", end="exited", **went_without)
    [found] = weighed([fault("a", "b", subject=subject).coded(code)], [command], {"by this run"})
    assert found.status == status


@wine
def test_powershell_excuses_a_leftover_but_no_deletion(tmp_path):
    parts = {
        "install": r"WriteRegStr HKLM Software\App Colour red",
        "uninstall": POWERSHELL + "RMDir /r $INSTDIR",
    }
    outcome = check(tmp_path, nsis(tmp_path, **parts), "--lab-rows=user-files")
    assert outcome.codes("user-files") == {"uninstall.damage.lost"}
    [leftover] = (c for c in outcome.checks("user-files", "WARN") if c["rule"] == "leftover.key")
    assert "PowerShell" in leftover["message"]


@wine
@pytest.mark.parametrize(
    ("parts", "row"),
    [
        ({"first": FAIL_OVER_AN_INSTALL.format(POWERSHELL)}, "reinstall"),
        pytest.param({"uninstall": POWERSHELL + "Abort"}, "user-files", marks=slow),
    ],
)
def test_a_failure_that_cannot_be_judged_fails_the_run(tmp_path, parts, row):
    outcome = check(tmp_path, nsis(tmp_path, **parts), f"--lab-rows={row},offline")
    assert (outcome.statuses[row], outcome.exit_code) == ("SKIP", 1)


@wine
def test_a_word_in_the_name_excuses_nothing_once_it_has_installed(tmp_path):
    installer = nsis(tmp_path, first=FAIL_OVER_AN_INSTALL.format(""))
    outcome = check(tmp_path, installer.rename(tmp_path / "App-arm64.exe"), "--lab-rows=reinstall")
    assert outcome.codes("reinstall") == {"reinstall.exit"}


@wine
@slow
@pytest.mark.parametrize("rows", ["offline", "clean"])
def test_a_run_that_saw_no_install_fails_whatever_is_accepted(tmp_path, rows):
    write_matrix(tmp_path, accept=[{"code": "exit", "reason": "It is known to fail."}])
    assert check(tmp_path, nsis(tmp_path, first="Abort"), f"--lab-rows={rows}").exit_code == 1


@wine
@pytest.mark.parametrize(
    ("install", "status"),
    [
        (r"WriteRegStr HKLM Software\App Home $INSTDIR", "FAIL"),
        pytest.param(r"WriteRegDWORD HKLM Software\App Quiet 1", "WARN", marks=slow),
    ],
)
def test_an_uninstaller_alone_is_no_product(tmp_path, install, status):
    install += '\nDelete "$SMPROGRAMS\\App.lnk"'
    installer = nsis(
        tmp_path, files=[], install=install, uninstall=r"DeleteRegKey HKLM Software\App"
    )
    outcome = check(tmp_path, installer, CLEAN)
    assert outcome.statuses == {"clean": status}
    assert outcome.codes("clean", status) == {"install.files.count"}


@wine
def test_a_failed_upgrade_must_leave_the_old_version(tmp_path):
    old, new = nsis(tmp_path, "1.0"), nsis(tmp_path, first=r'Delete "$INSTDIR\*.*"')
    outcome = check(tmp_path, new, f"--lab-previous={old}", "--lab-rows=locked-file")
    assert findings(outcome) == {"rollback  failed upgrade": {"locked-file"}}


@wine
@slow
@pytest.mark.parametrize("hanging", ["uninstall", "smoke"])
def test_a_hang_is_awaited_once(tmp_path, hanging):
    program(tmp_path, "wait.exe", "Sleep 900000")
    smoke = [{"name": "wait", "path": "wait.exe"}] * (hanging == "smoke")
    write_matrix(tmp_path, installer={"timeoutMinutes": 0.2}, expected={"smoke": smoke})
    uninstall = "Sleep 900000" if hanging == "uninstall" else r"Delete $INSTDIR\wait.exe"
    installer = nsis(tmp_path, install="File wait.exe", uninstall=uninstall)
    outcome = check(tmp_path, installer, "--lab-rows=clean,reinstall,spaced-folder")
    assert set(outcome.statuses.values()) == {"FAIL"}
    steps = (file.read_text() for file in outcome.folder.glob("runs/*.json"))
    assert sum('"end":"timeout"' in step for step in steps) == 1


@wine
@slow
@pytest.mark.parametrize(
    "care", ["Flags: uninsdeletekey noerror", "Flags: uninsdeletekey; Check: IsAdmin"]
)
def test_a_per_user_install_may_write_to_hklm_only_where_it_can(tmp_path, care):
    write = (
        f"[Registry]\nRoot: HKLM; Subkey: Software\\App; ValueType: string; ValueName: A; {care}"
    )
    outcome = check(tmp_path, inno(tmp_path, files=FILES, sections=write), "--lab-rows=per-user")
    assert outcome.codes("per-user", "WARN") == {"lab.simulated"}
    assert outcome.exit_code == 0
