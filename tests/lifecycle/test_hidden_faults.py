"""Faults that a default install and uninstall on a clean machine would not show."""

import pytest
from small_installers import environment, findings, found, insert, msi, nsis, removing, write_matrix
from support import check

pytestmark = pytest.mark.wine
slow = pytest.mark.slow

RUN = r"Software\Microsoft\Windows\CurrentVersion\Run"


def test_an_install_over_another_wipes_the_folder_and_the_settings(tmp_path):
    write_matrix(tmp_path, expected={"settingsFile": "app.ini"})
    wipe = 'IfFileExists "$INSTDIR\\app.exe" 0 +2\nRMDir /r $INSTDIR'
    older = f"--lab-previous={nsis(tmp_path, '1.0')}"
    assert found(tmp_path, "reinstall,upgrade", older, first=wipe) == {
        r"damage.lost  %INSTALLROOT%\Later notes.txt": {"reinstall", "upgrade"},
        r"settings.kept  %INSTALLROOT%\app.ini": {"reinstall", "upgrade"},
    }


def test_values_name_the_default_folder_wherever_it_is_installed(tmp_path):
    install = rf"""WriteRegStr HKLM "{RUN}" App '"$PROGRAMFILES\App\app.exe" /tray'"""
    uninstall = f'DeleteRegValue HKLM "{RUN}" App'
    run = RUN.replace("Software", r"HKLM\Software\Wow6432Node")
    assert found(tmp_path, "clean,spaced-folder", install=install, uninstall=uninstall) == {
        rf"folder.used  {run}\App": {"spaced-folder"}
    }


@slow
def test_a_helper_fails_unnoticed_in_a_spaced_folder(tmp_path):
    install = r"nsExec::Exec 'reg add HKCU\Software\App /v Home /d $INSTDIR /f'"
    parts = {"install": install, "uninstall": r"DeleteRegKey HKCU Software\App", "per_user": True}
    assert found(tmp_path, "clean,spaced-folder", **parts) == {
        r"converge.missing  HKCU\Software\App": {"spaced-folder"}
    }


@slow
def test_calling_home_does_not_excuse_a_failure_that_a_plain_install_has_not(tmp_path):
    first = r"""
    InitPluginsDir
    NSISdl::download_quiet http://downloads.invalid/count $PLUGINSDIR\count
    StrCmp $INSTDIR "$PROGRAMFILES\App" +2
    Abort
    """
    assert found(tmp_path, "spaced-folder", first=first) == {
        "exit  installer, exit code 2": {"spaced-folder"}
    }


@slow
def test_what_is_registered_must_outlast_the_setup(tmp_path):
    install = r"""
    CopyFiles /SILENT "$INSTDIR\uninstall.exe" "$TEMP\repair.exe"
    WriteRegStr SHCTX "${ENTRY}" ModifyPath '"$TEMP\repair.exe"'
    CreateShortcut "$SMPROGRAMS\Repair.lnk" $EXEPATH
    WriteRegStr HKCR CLSID\{5B0C8F0E-1111-4A57-9C53-0123456789AB}\InprocServer32 "" $INSTDIR\a.dll
    """
    uninstall = r"""
    Delete "$SMPROGRAMS\Repair.lnk"
    DeleteRegKey HKCR CLSID\{5B0C8F0E-1111-4A57-9C53-0123456789AB}
    """
    assert set(found(tmp_path, "clean", install=install, uninstall=uninstall)) == {
        "registration.command  ModifyPath",
        r"shortcut.target  %PROGRAMDATA%\Microsoft\Windows\Start Menu\Programs\Repair.lnk",
        r"program.missing  %INSTALLROOT%\a.dll",
    }


@slow
def test_a_service_path_has_spaces_and_no_quotes(tmp_path):
    install = r"""
    nsExec::Exec 'sc create Careless binPath= "$INSTDIR\app.exe --serve"'
    nsExec::Exec 'sc create Careful binPath= "\"$INSTDIR\app.exe\" --serve"'
    """
    uninstall = "nsExec::Exec 'sc delete Careless'\nnsExec::Exec 'sc delete Careful'"
    assert set(found(tmp_path, "clean", install=install, uninstall=uninstall)) == {
        r"service.quoted  HKLM\System\CurrentControlSet\Services\Careless"
    }


@slow
@pytest.mark.parametrize("command", ['"$INSTDIR"', "uninstall.exe"])
def test_only_the_quiet_command_works(tmp_path, command):
    install = rf"""
    WriteRegStr SHCTX "${{ENTRY}}" QuietUninstallString '"$INSTDIR\uninstall.exe" /S'
    WriteRegStr SHCTX "${{ENTRY}}" UninstallString '{command}'
    """
    assert set(found(tmp_path, "clean", install=install)) == {
        "registration.command  UninstallString"
    }


@slow
def test_an_msi_empties_its_folder_by_a_wildcard(tmp_path):
    package = msi(tmp_path, sql=[removing("*.*", "INSTALLDIR")])
    assert findings(check(tmp_path, package, "--lab-rows=user-files")) == {
        r"damage.lost  %INSTALLROOT%\Later notes.txt": {"user-files"}
    }


@slow
def test_a_path_entry_names_no_folder(tmp_path):
    package = msi(tmp_path, sql=environment(("=-*PATH", "[~];[INSTALLDIR]tools")))
    assert findings(check(tmp_path, package, "--lab-rows=clean")) == {
        r"path.target  %INSTALLROOT%\tools": {"clean"}
    }


@slow
def test_the_profile_loses_letters_on_its_way_through_an_ini_file(tmp_path):
    install = rf"""
    WriteINIStr $INSTDIR\app.ini paths home $INSTDIR
    ReadINIStr $0 $INSTDIR\app.ini paths home
    WriteRegStr HKCU "{RUN}" App '"$0\app.exe"'
    GetFullPathName /SHORT $0 $INSTDIR
    WriteRegStr SHCTX "${{ENTRY}}" ShortLocation $0
    """
    parts = {"install": install, "uninstall": f'DeleteRegValue HKCU "{RUN}" App', "per_user": True}
    assert found(tmp_path, "clean,unicode-profile", **parts) == {
        rf"profile.named  HKCU\{RUN}\App": {"unicode-profile"}
    }


@slow
def test_a_stray_default_folder_excuses_only_what_is_in_it(tmp_path):
    install = r"""
    CreateDirectory "$PROGRAMFILES\App\logs"
    WriteRegStr HKLM Software\App Logs "$PROGRAMFILES\App\logs"
    WriteRegStr HKLM Software\App Start "$PROGRAMFILES\App\app.exe /tray"
    """
    uninstall = r"""
    DeleteRegKey HKLM Software\App
    RMDir "$PROGRAMFILES\App\logs"
    RMDir "$PROGRAMFILES\App"
    """
    assert found(tmp_path, "spaced-folder", install=install, uninstall=uninstall) == {
        r"folder.used  HKLM\Software\Wow6432Node\App\Start": {"spaced-folder"}
    }


def test_a_wildcard_applies_to_its_own_folder_and_moment(tmp_path):
    menu = {"Directory": "Menu", "Directory_Parent": "ProgramMenuFolder", "DefaultDir": "App"}
    early = {"FileKey": "Early", "Component_": "app.exe", "FileName": "Earl*", "InstallMode": 1}
    sql = [
        insert("Directory", **menu),
        removing("*.*", "Menu"),
        insert("RemoveFile", DirProperty="INSTALLDIR", **early),
    ]
    assert findings(check(tmp_path, msi(tmp_path, sql=sql), "--lab-rows=user-files")) == {
        r"damage.lost  %INSTALLROOT%\Earlier notes.txt": {"user-files"}
    }


@slow
def test_an_uninstaller_in_windows_temporary_folder_does_not_last(tmp_path):
    key = r"Software\Microsoft\Windows\CurrentVersion\Uninstall\App"
    install = rf"""
    WriteUninstaller $WINDIR\temp\remove.exe
    WriteRegStr HKLM {key} ModifyPath $WINDIR\temp\remove.exe
    """
    assert found(tmp_path, "clean", install=install) == {
        "registration.command  ModifyPath": {"clean"}
    }
