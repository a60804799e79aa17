"""What is queued for the next restart counts as done."""

import pytest
from small_installers import findings, nsis
from support import check

from tigersetup_lab.checks.leftovers import left_as_found
from tigersetup_lab.evidence.files import Identity
from tigersetup_lab.evidence.folders import Folders
from tigersetup_lab.evidence.registry import Value
from tigersetup_lab.evidence.restart import restarted, untouched
from tigersetup_lab.evidence.snapshot import Contents, Snapshot

PLAYER = r"$PROGRAMFILES\Neighbour Player"
FOLDERS = Folders(paths={"USERPROFILE": r"C:\Users\Me", "INSTALLROOT": r"C:\App"})


def queue(source, target=None):
    destination, flags = (f'w "{target}"', 5) if target else ("p 0", 4)
    return f"System::Call 'kernel32::MoveFileExW(w \"{source}\", {destination}, i {flags})'\n"


@pytest.mark.wine
def test_queued_damage_is_damage(tmp_path):
    replace = "File /oname=$TEMP\\new.txt app.ini\n" + queue(
        r"$TEMP\new.txt", r"$COMMONFILES\Neighbour Shared\library.txt"
    )
    delete = queue(rf"{PLAYER}\player.cmd") + queue(r"$INSTDIR\Later notes.txt")
    harmless = queue(rf"{PLAYER}\absent.dll") + queue("$COMMONFILES") + queue("$INSTDIR")
    installer = nsis(tmp_path, install=replace, uninstall=delete + harmless)
    outcome = check(tmp_path, installer, "--lab-rows=clean,user-files")
    both, shared = {"clean", "user-files"}, r"Common Files\Neighbour Shared\library.txt"
    assert findings(outcome) == {
        r"damage.lost  %PROGRAMFILES(X86)%\Neighbour Player\player.cmd": both,
        rf"damage.changed  %PROGRAMFILES(X86)%\{shared}": both,
        r"damage.lost  %INSTALLROOT%\Later notes.txt": {"user-files"},
    }
    assert "the file gone at the next restart" in outcome.output


@pytest.mark.wine
@pytest.mark.slow
@pytest.mark.parametrize(
    ("source", "found"),
    [("$0.new", set()), ("$0.misspelt", {"locked.reported"})],
)
def test_an_open_file_is_replaced_at_restart_only_by_one_that_exists(tmp_path, source, found):
    copy = r"""
    StrCpy $0 $INSTDIR\app.exe
    File /oname=$0.new app.exe
    ClearErrors
    Delete $0
    IfErrors +3
    Rename $0.new $0
    Goto +2
    Call Later
    """
    later = f"Function Later\n{queue(source, '$0')}SetErrorLevel 3010\nFunctionEnd"
    old, new = (nsis(tmp_path, v, files=["app.exe"], copy=copy, head=later) for v in ("1.0", "2.0"))
    outcome = check(tmp_path, new, f"--lab-previous={old}", "--lab-rows=locked-file")
    assert {heading.split()[0] for heading in findings(outcome, "WARN")} == found
    assert outcome.exit_code == 0


@pytest.mark.wine
@pytest.mark.slow
def test_a_file_that_is_queued_by_its_short_name_is_no_leftover(tmp_path):
    short = "GetFullPathName /SHORT $0 $INSTDIR\\app.exe\n" + queue("$0") + queue("$INSTDIR")
    installer = nsis(tmp_path, files=["app.exe"], delete=short)
    assert check(tmp_path, installer, "--lab-rows=clean").statuses == {"clean": "PASS"}


@pytest.mark.parametrize(
    ("entries", "found"),
    [
        ([r"C:\App\a.dll", "", r"C:\App\gone.dll", "", r"C:\App", ""], set()),
        ([r"C:\App", "", r"c:\app\A.DLL"], {("leftover.folder", "%INSTALLROOT%")}),
        ([r"C:\App", r"C:\Old"], {("leftover.file", r"C:\Old\a.dll")}),
        (
            [r"C:\App\a.dll", "", r"C:\App", "", r"C:\Other\b.dll", ""],
            {("damage.lost", r"C:\Other\b.dll")},
        ),
        ([r"C:\App\a.dll", r"C:\Other\b.dll"], {("leftover.file", r"%INSTALLROOT%\a.dll")}),
    ],
    ids=["own", "folder-first", "folder-moved", "another-products", "may-not-replace"],
)
def test_the_queue_is_worked_through_as_windows_does(entries, found):
    queued = Value(type="REG_MULTI_SZ", data=[path and rf"\??\{path}" for path in entries])
    key = r"HKLM\System\CurrentControlSet\Control\Session Manager"
    now = Contents(
        files={r"C:\App": "folder", r"C:\App\a.dll": "1"},
        keys={key: {"PendingFileRenameOperations": queued}},
    )
    after = Snapshot(was=Contents(keys={key: {}}), now=now, folders=FOLDERS)
    others = {r"C:\Other\b.dll": "2"}

    def look(paths):
        return {path: Identity(path=path, content=others.get(path)) for path in paths}

    checks = left_as_found(Snapshot(folders=FOLDERS), restarted(after, look), FOLDERS)
    assert {(c.code, c.subject) for c in checks if c.status != "PASS"} == found


def test_a_short_name_does_not_make_the_installs_file_one_of_the_clean_machines():
    installed = Snapshot(now=Contents(files={r"C:\Long name\a.dll": "1"}), folders=FOLDERS)
    found = {
        r"C:\LONG~ABC\a.dll": Identity(path=r"C:\Long name\a.dll", content="1"),
        r"C:\b.dll": Identity(path=r"C:\b.dll", content="2"),
    }
    assert [at.content for at in untouched(found, installed).values()] == [None, "2"]
