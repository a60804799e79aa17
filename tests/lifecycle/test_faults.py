"""Faults that real installers shipped: the right row catches each, and names it once."""

import pytest
from small_installers import (
    FILES,
    environment,
    findings,
    inno,
    insert,
    msi,
    nsis,
    scheduled,
    write_matrix,
)
from support import check

pytestmark = pytest.mark.wine
slow = pytest.mark.slow

RUN = r"Software\Microsoft\Windows\CurrentVersion\Run"
PER_USER = "PrivilegesRequired=lowest"
ADD_TO_PATH = r"""
ReadRegStr $0 HKCU Environment Path
{write} HKCU Environment Path "$0;$INSTDIR"
"""
TAKE_FROM_PATH = r"""
ReadRegStr $0 HKCU Environment Path
${{WordReplace}} $0 ";$INSTDIR" "" "+" $0
{write} HKCU Environment Path $0
"""


def run(folder, rows, installer, previous=None):
    older = [f"--lab-previous={previous}"] if previous else []
    outcome = check(folder, installer, f"--lab-rows={rows}", *older)
    assert outcome.exit_code == 1
    return outcome


def editing_path(folder, write):
    parts = {"install": ADD_TO_PATH, "uninstall": TAKE_FROM_PATH}
    return nsis(
        folder, per_user=True, **{part: text.format(write=write) for part, text in parts.items()}
    )


def test_a_long_path_is_replaced(tmp_path):
    outcome = run(tmp_path, "clean,long-path", editing_path(tmp_path, "WriteRegExpandStr"))
    assert findings(outcome) == {"path.kept  user PATH": {"long-path"}}
    assert r"missing: %SystemRoot%\system32" in outcome.output


@slow
def test_path_loses_its_type_only_without_a_percent_sign(tmp_path):
    choose = r"""
    ReadRegStr $0 HKCU Environment Path
    ${If} $0 != ""
      ${WordFind} $0 "%" "E+1" $1
      IfErrors 0 +2
      WriteRegStr HKCU Environment Path $0
    ${EndIf}
    """
    outcome = run(tmp_path, "clean,long-path", nsis(tmp_path, install=choose, per_user=True))
    assert findings(outcome) == {"path.type  user PATH": {"long-path"}}


@slow
def test_path_is_written_back_expanded(tmp_path):
    expand = r"""
    ReadRegStr $0 HKCU Environment Path
    ExpandEnvStrings $0 $0
    WriteRegExpandStr HKCU Environment Path $0
    """
    outcome = run(tmp_path, "clean", nsis(tmp_path, install=expand, per_user=True))
    assert findings(outcome) == {"path.kept  user PATH": {"clean"}}


@slow
def test_an_inno_upgrade_repeats_its_path_entry_and_piles_up_files(tmp_path):
    append = r"""[Registry]
Root: HKCU; Subkey: Environment; ValueType: expandsz; ValueName: Path; ValueData: "{olddata};{app}"
"""
    old = inno(tmp_path, "1.0", files=(*FILES, "lib-1.0.jar"), setup=PER_USER, sections=append)
    new = inno(tmp_path, files=(*FILES, "lib-2.0.jar"), setup=PER_USER, sections=append)
    assert findings(run(tmp_path, "clean,upgrade", new, old)) == {
        "leftover.path, path.duplicate  %INSTALLROOT%": {"clean", "upgrade"},
        r"converge.extra  %INSTALLROOT%\lib-1.0.jar": {"upgrade"},
    }


def test_an_msi_path_entry_outlives_the_uninstall(tmp_path):
    package = msi(tmp_path, sql=environment(("=*PATH", "[~];[Bin]")))
    assert findings(run(tmp_path, "clean", package)) == {
        "leftover.path  %INSTALLROOT%\\bin\\": {"clean"}
    }


def test_the_uninstaller_empties_the_folder(tmp_path):
    outcome = run(tmp_path, "user-files", nsis(tmp_path, uninstall="RMDir /r $INSTDIR"))
    assert findings(outcome) == {"damage.lost  %INSTALLROOT%  (4 findings)": {"user-files"}}
    assert "Earlier notes.txt" in outcome.output
    assert "Later notes.txt" in outcome.output


def test_an_msi_upgrade_resets_the_settings(tmp_path):
    write_matrix(tmp_path, expected={"settingsFile": r"bin\app.ini"})
    outcome = run(tmp_path, "upgrade", msi(tmp_path), msi(tmp_path, "1.0"))
    assert findings(outcome) == {r"settings.kept  %INSTALLROOT%\bin\app.ini": {"upgrade"}}


@slow
def test_versions_that_differ_in_the_fourth_field_are_both_registered(tmp_path):
    outcome = run(tmp_path, "clean,upgrade", msi(tmp_path, "8.9.6.1"), msi(tmp_path, "8.9.6"))
    assert findings(outcome) == {"registration.count  Add/Remove Programs": {"upgrade"}}


@slow
def test_a_release_registers_another_version(tmp_path):
    package = msi(tmp_path, "2.8.0").rename(tmp_path / "App.2.8.11.x86.msi")
    assert findings(run(tmp_path, "clean", package)) == {
        "registration.version  DisplayVersion": {"clean"}
    }


def test_an_nsis_upgrade_keeps_an_old_file_and_skips_a_locked_one(tmp_path):
    guard_the_program_only = r"""
    IfFileExists "$INSTDIR\app.exe" 0 +5
    ClearErrors
    FileOpen $0 "$INSTDIR\app.exe" a
    IfErrors 0 +2
    Abort
    FileClose $0
    """
    old = nsis(tmp_path, "1.0", files=(*FILES, "old.dll"))
    new = nsis(tmp_path, head="", first=guard_the_program_only)
    outcome = run(tmp_path, "upgrade,locked-file", new, old)
    assert findings(outcome) == {
        r"leftover.file, converge.extra  %INSTALLROOT%\old.dll": {"upgrade"},
    }
    assert findings(outcome, "WARN") == {
        r"locked.reported  %INSTALLROOT%\archive.dat": {"locked-file"}
    }


def test_an_unsound_registration_and_a_wrong_exit_code(tmp_path):
    install = r"""
    WriteRegStr SHCTX "${ENTRY}" UninstallString "$INSTDIR\uninstall.exe"
    WriteRegStr SHCTX "${ENTRY}" DisplayVersion 1.9
    WriteRegStr SHCTX "${ENTRY}" DisplayIcon "$INSTDIR\viewer.exe,0"
    CreateShortcut "$DESKTOP\App.lnk" "$INSTDIR\nothing.exe"
    SetErrorLevel 1223
    """
    installer = nsis(tmp_path, install=install, uninstall=r'Delete "$DESKTOP\App.lnk"')
    both = {"clean", "spaced-folder"}
    assert findings(run(tmp_path, "clean,spaced-folder", installer)) == {
        "exit  installer, exit code 1223": both,
        r"shortcut.target  %PUBLIC%\Desktop\App.lnk": both,
        r"program.missing  %INSTALLROOT%\viewer.exe": both,
        "registration.quoted  UninstallString": both,
        "registration.version  DisplayVersion": both,
    }


def test_leftovers_of_every_kind_and_damage_to_other_software(tmp_path):
    install = rf"""
    CreateShortcut "$DESKTOP\App.lnk" "$INSTDIR\app.exe"
    nsExec::Exec 'sc create AppService binPath= "\"$INSTDIR\app.exe\""'
    WriteRegStr HKCU "{RUN}" App "$INSTDIR\app.exe"
    WriteRegStr HKCR .appdoc "" App.Document
    WriteRegStr HKCU Environment APP_HOME $INSTDIR
    WriteRegStr HKLM Software\App Colour red
    WriteRegStr HKCR .neighbour "" App.Document
    """
    uninstall = r"""
    DeleteRegKey HKCU "Software\Neighbour Software"
    Delete "$SMPROGRAMS\*.lnk"
    """
    installer = nsis(tmp_path, install=install, uninstall=uninstall, delete="")
    menu = r"%PROGRAMDATA%\Microsoft\Windows\Start Menu\Programs"
    assert set(findings(run(tmp_path, "clean", installer))) == {
        "leftover.file  %INSTALLROOT%  (4 findings)",
        r"leftover.shortcut  %PUBLIC%\Desktop\App.lnk",
        r"leftover.service  HKLM\System\CurrentControlSet\Services\AppService",
        rf"scope.personal, leftover.autostart  HKCU\{RUN}\App",
        r"leftover.association  HKLM\Software\Classes\.appdoc",
        r"scope.personal, leftover.variable  HKCU\Environment\APP_HOME",
        r"leftover.key  HKLM\Software\Wow6432Node\App",
        r"damage.changed  HKLM\Software\Classes\.neighbour\(default)",
        r"damage.lost  HKCU\Software\Neighbour Software\Notes",
        rf"damage.lost  {menu}\Neighbour Editor.lnk",
    }


@slow
def test_a_per_user_inno_install_writes_to_hklm(tmp_path):
    write = r"""[Registry]
Root: HKLM; Subkey: Software\App; ValueType: string; ValueName: Home; Flags: uninsdeletekey
"""
    assert findings(run(tmp_path, "clean,per-user", inno(tmp_path, sections=write))) == {
        r"scope.escaped  HKLM\Software\Wow6432Node\App": {"per-user"}
    }


@slow
def test_a_per_user_install_registers_for_the_machine(tmp_path):
    installer = nsis(tmp_path, root=r"$PROFILE\App")
    found = findings(run(tmp_path, "per-user", installer))
    entry = r"HKLM\Software\Wow6432Node\Microsoft\Windows\CurrentVersion\Uninstall\App"
    assert set(found) == {f"registration.hive  {entry}"}


@slow
def test_an_inno_upgrade_asks_a_question(tmp_path):
    ask = r"""[Code]
function InitializeSetup: Boolean;
begin
  Result := not DirExists(ExpandConstant('{autopf}\App'))
    or (MsgBox('Replace version 1?', mbConfirmation, MB_YESNO) = IDYES);
end;
"""
    outcome = run(tmp_path, "clean,upgrade", inno(tmp_path, sections=ask), inno(tmp_path, "1.0"))
    assert findings(outcome) == {"dialog  Replace version 1?": {"upgrade"}}


@slow
def test_a_failed_install_exits_with_0(tmp_path):
    installer = nsis(tmp_path, first="SetErrorLevel 0\nQuit")
    assert findings(run(tmp_path, "clean,offline", installer)) == {
        "files.count  %INSTALLROOT%": {"clean", "offline"}
    }


@slow
def test_an_ansi_installer_fails_in_a_unicode_profile(tmp_path):
    outcome = run(tmp_path, "clean,unicode-profile", nsis(tmp_path, unicode="false", per_user=True))
    assert outcome.statuses == {"clean": "PASS", "unicode-profile": "FAIL"}
    assert len(findings(outcome)) == 1


@slow
def test_an_msi_fails_in_a_spaced_folder_and_leaves_a_key(tmp_path):
    def action(name, sequence, command):
        row = insert("CustomAction", Action=name, Type=1058, Source="TARGETDIR", Target=command)
        return [row, scheduled(name, sequence, "NOT Installed")]

    package = msi(
        tmp_path,
        per_user=True,
        sql=[
            *action("Mark", 4100, r"reg add HKCU\Software\Classes\App /v Busy /d 1 /f"),
            *action("Unpack", 4200, "cmd /c type [Bin]app.ini"),
            *action("Unmark", 4300, r"reg delete HKCU\Software\Classes\App /f"),
        ],
    )
    outcome = run(tmp_path, "clean,spaced-folder", package)
    assert findings(outcome) == {
        "rollback  failed install": {"spaced-folder"},
        "exit  installer, exit code 1627": {"spaced-folder"},
    }
    assert r"traces of it: HKCU\Software\Classes\App" in outcome.output
    assert "Unpack. Return value 0" in outcome.output


@slow
def test_a_chosen_folder_is_cut_at_its_first_space(tmp_path):
    cut = '${WordFind} $INSTDIR " " "+1{" $INSTDIR'
    installer = nsis(tmp_path, root=r"C:\App", first=cut)
    assert findings(run(tmp_path, "clean,spaced-folder", installer)) == {
        "folder.used  %INSTALLROOT%": {"spaced-folder"}
    }


def test_a_rerun_takes_a_half_written_file_for_an_install(tmp_path):
    installer = nsis(tmp_path, files=["app.exe"], first="SetOverwrite off")
    assert findings(run(tmp_path, "killed", installer)) == {
        r"converge.different  %INSTALLROOT%\app.exe": {"killed"}
    }
