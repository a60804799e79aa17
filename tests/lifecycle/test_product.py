"""The installed program: started, running during maintenance, and started by its installer."""

import re

import pytest
from PIL import Image
from small_installers import inno, nsis, program, write_matrix
from support import check, makensis, run_rows

pytestmark = pytest.mark.wine
slow = pytest.mark.slow

WINDOW = """
System::Call 'user32::CreateWindowExW(i 0, t "STATIC", t "Notebook", i 0x10CF0000, \\
    i 40, i 40, i 300, i 200, p 0, p 0, p 0, p 0)'
Sleep 900000
"""
CRASH = "System::Call 'ntdll::RtlFillMemory(p 0, i 8, i 0)'"
ADMIN = "RequestExecutionLevel admin"
START = 'Exec "$INSTDIR\\app.exe"'
CLOSE = "nsExec::Exec 'taskkill /f /im app.exe'\nSleep 300"
IF_RUNNING = 'FindWindow $0 "STATIC" Notebook\nIntCmp $0 0 +2\n{}'.format


def ordinary(folder, name, body):
    script = f"RequestExecutionLevel user\nSilentInstall silent\nSection\n{body}\nSectionEnd"
    return makensis(folder, name, script)


def with_program(folder, version="2.0", body=WINDOW, **parts):
    """Return an `nsis` installer whose app.exe is a real program, and is written first."""
    ordinary(folder, "real.exe", f"StrCpy $9 {version}\n{body}")
    copy = "File /oname=app.exe real.exe\nFile app.ini\nFile archive.dat\nFile manual.txt"
    return nsis(folder, version, **{"copy": copy} | parts)


def with_shortcuts(folder, names):
    lines = (
        f'File {name}.exe\nCreateShortcut "$SMPROGRAMS\\{name}.lnk" "$INSTDIR\\{name}.exe"'
        for name in names
    )
    removal = 'CreateShortcut "$SMPROGRAMS\\Entfernen.lnk" "$INSTDIR\\uninstall.exe" /S'
    return nsis(folder, install="\n".join([removal, *lines]))


def told(outcome, row):
    """Return each finding's status by its rule and the last part of its subject."""
    checks = [*outcome.checks(row), *outcome.checks(row, "WARN")]
    return {(c["rule"], c["subject"].rpartition("\\")[2]): c["status"] for c in checks}


def test_programs_that_come_up_pass_and_are_photographed(tmp_path):
    bodies = {
        "window": WINDOW,
        "brief": "Nop",
        "launcher": 'Exec "$EXEDIR\\window.exe"',
    }
    for name, body in bodies.items():
        program(tmp_path, f"{name}.exe", body)
    outcome = check(tmp_path, with_shortcuts(tmp_path, bodies), "--lab-rows=starts")
    assert outcome.statuses == {"starts": "PASS"}
    started = [c for c in outcome.checks("starts", "PASS") if c["rule"] == "program.starts"]
    assert {c["subject"] for c in started} == {rf"%INSTALLROOT%\{name}.exe" for name in bodies}
    pictures = [*outcome.folder.glob("lab/starts/*/*-window.png")]
    assert [Image.open(picture).size for picture in pictures] == [(300, 200)] * 2


@slow
def test_each_way_of_not_starting_has_its_own_code(tmp_path):
    bodies = {
        "crash": CRASH,
        "launcher": 'Exec "$EXEDIR\\crash.exe"',
        "quits": "SetErrorLevel 3",
        "apology": 'MessageBox MB_OK "Cannot find themes.dat"\nSetErrorLevel 1',
        "grumble": 'MessageBox MB_OK "Cannot find themes.dat"',
        "greeting": 'MessageBox MB_OK "Welcome"',
        "stub": f"System::Call 'rstrtmgr::RmEndSession(i 1)'\n{CRASH}",
        "hang": "Sleep 900000",
    }
    for name, body in bodies.items():
        program(tmp_path, f"{name}.exe", body)
    outcome = check(tmp_path, with_shortcuts(tmp_path, bodies), "--lab-rows=starts")
    assert told(outcome, "starts") == {
        ("program.crash", "crash.exe"): "FAIL",
        ("program.crash", "launcher.exe"): "FAIL",
        ("program.starts", "quits.exe"): "FAIL",
        ("program.starts", "apology.exe"): "FAIL",
        ("program.message", "grumble.exe"): "WARN",
        ("lab.lacked", "stub.exe"): "WARN",
        ("program.window", "hang.exe"): "WARN",
    }
    assert "0xC0000005 (an access violation)" in outcome.output


@slow
def test_a_program_that_lacks_a_library_is_told_by_the_librarys_name(tmp_path):
    needy = program(tmp_path, "needy.exe", "Nop")
    needy.write_bytes(re.sub(rb"(?i)gdi32\.dll", b"notes.dll", needy.read_bytes()))
    outcome = check(tmp_path, with_shortcuts(tmp_path, ["needy"]), "--lab-rows=starts")
    assert told(outcome, "starts") == {("import.missing", "notes.dll"): "FAIL"}


@slow
def test_a_text_file_named_like_a_program_is_not_started(tmp_path):
    outcome = check(tmp_path, nsis(tmp_path), "--lab-rows=clean,starts", "--lab-strict")
    assert outcome.statuses == {"clean": "PASS", "starts": "SKIP"}
    assert outcome.exit_code == 0


def test_an_uninstall_that_leaves_the_running_program_is_caught(tmp_path):
    outcome = check(tmp_path, with_program(tmp_path), "--lab-rows=running-uninstall")
    assert told(outcome, "running-uninstall") == {("running.uninstall", "app.exe"): "FAIL"}


@slow
@pytest.mark.parametrize(
    ("parts", "found"),
    [
        ({"first": CLOSE, "uninstall": 'Delete /REBOOTOK "$INSTDIR\\app.exe"'}, [None, None]),
        ({"uninstall": IF_RUNNING("Abort")}, [None, None]),
        (
            {"head": "", "uninstall": 'Delete "$INSTDIR\\app.ini"\n' + IF_RUNNING("Abort")},
            ["running.whole", "running.upgrade"],
        ),
    ],
    ids=["closes-or-queues", "refuses", "does-half"],
)
def test_maintenance_with_the_program_running(tmp_path, parts, found):
    old, new = (with_program(tmp_path, version, **parts) for version in ("1.0", "2.0"))
    rows = ("running-uninstall", "running-upgrade")
    outcome = check(tmp_path, new, f"--lab-previous={old}", f"--lab-rows={','.join(rows)}")
    assert set(outcome.statuses.values()) <= {"PASS", "FAIL"}
    expected = [{(rule, "app.exe"): "FAIL"} if rule else {} for rule in found]
    assert [told(outcome, row) for row in rows] == expected


@slow
def test_an_installer_that_asks_the_restart_manager_in_vain_is_not_judged(tmp_path):
    asks = "System::Call 'rstrtmgr::RmGetList(i 1, *i, *i, p 0, *i)'"
    outcome = check(
        tmp_path, with_program(tmp_path, uninstall=asks), "--lab-rows=running-uninstall"
    )
    assert told(outcome, "running-uninstall") == {("lab.lacked", "the Restart Manager"): "WARN"}


@slow
@pytest.mark.parametrize(
    ("parts", "elevated"),
    [
        ({"head": ADMIN, "install": START}, True),
        ({"head": ADMIN, "install": "Exec '$WINDIR\\explorer.exe \"$INSTDIR\\app.exe\"'"}, False),
    ],
    ids=["directly", "through-explorer"],
)
def test_a_silent_install_that_starts_the_program(tmp_path, parts, elevated):
    outcome = check(tmp_path, with_program(tmp_path, **parts), "--lab-rows=starts")
    rights = {("program.elevated", "app.exe"): "FAIL"} if elevated else {}
    assert told(outcome, "starts") == {("silent.program", "app.exe"): "WARN"} | rights


@slow
def test_a_wizard_whose_last_page_starts_the_program_as_an_administrator(tmp_path):
    head = r"""
    !include MUI2.nsh
    !define MUI_FINISHPAGE_RUN "$INSTDIR\app.exe"
    !insertmacro MUI_PAGE_INSTFILES
    !insertmacro MUI_PAGE_FINISH
    !insertmacro MUI_LANGUAGE English
    """
    outcome = check(tmp_path, with_program(tmp_path, head=ADMIN + head), "--lab-rows=wizard")
    assert told(outcome, "wizard") == {("program.elevated", "app.exe"): "FAIL"}


@slow
def test_a_silent_install_that_waits_for_the_program_does_not_hang(tmp_path):
    installer = with_program(tmp_path, install='ExecWait "$INSTDIR\\app.exe"')
    outcome = check(tmp_path, installer, "--lab-rows=offline")
    assert told(outcome, "offline")["silent.waits", "app.exe"] == "FAIL"


def test_a_restart_a_web_page_and_an_answered_dialog_are_warnings(tmp_path):
    write_matrix(
        tmp_path,
        installer={"answers": [{"text": "REMOVE your", "press": "yes"}]},
        expected={"smoke": [{"name": "opens", "path": "app.exe"}]},
    )
    uninstall = """
    MessageBox MB_YESNO "Remove your notes?" IDYES +2
    Abort
    SetOutPath $TEMP
    ExecShell open "https://survey.invalid/why?id=7"
    """
    install = 'ExecWait "cmd /c exit"\nSetErrorLevel 3010'
    installer = with_program(tmp_path, head=ADMIN, install=install, uninstall=uninstall)
    assert told(check(tmp_path, installer, "--lab-rows=clean"), "clean") == {
        ("silent.restart", "installer"): "WARN",
        ("silent.browser", "https://survey.invalid/why"): "WARN",
        ("dialog", "Remove your notes?"): "WARN",
    }


@slow
def test_inno_setup_tells_of_a_restart_only_in_its_log(tmp_path):
    outcome = check(tmp_path, inno(tmp_path, setup="AlwaysRestart=yes"), "--lab-rows=offline")
    assert told(outcome, "offline")["silent.restart", "installer"] == "WARN"


OWN_ROW = """
from tigersetup_lab import FindProgram, StartProgram, StopProgram


def test_keeps_running(row, lifecycle):
    installed = lifecycle.install()
    start = StartProgram(name="app", executable=installed.shortcuts[0].target)
    window = row.job("start", start)[start].window
    row.check("window.shown", window is not None, "It shows a window.")

    find = FindProgram(path=installed.root, title="note")
    row.check("window.stays", row.job("look", find)[find].window is not None, "It stays open.")

    row.job("stop", StopProgram(path=installed.root))
    lifecycle.uninstall(installed)
"""


def test_a_row_of_ones_own_keeps_the_program_running_across_steps(tmp_path):
    (rows := tmp_path / "test_own.py").write_text(OWN_ROW)
    installer = with_program(tmp_path)
    outcome = run_rows(tmp_path, rows, "-c", "pyproject.toml", f"--lab-installer={installer}")
    assert outcome.statuses == {"keeps-running": "PASS"}
