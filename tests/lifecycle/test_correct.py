"""Correct installers raise no alarm, whatever Wine does differently from Windows."""

import pytest
from small_installers import (
    FILES,
    environment,
    findings,
    inno,
    insert,
    msi,
    nsis,
    removing,
    scheduled,
    write_matrix,
)
from support import check, run_rows

pytestmark = pytest.mark.wine
slow = pytest.mark.slow

REMEMBERED = r"""
<Property Id="INSTALLDIR">
<RegistrySearch Id="Earlier" Root="HKLM" Key="Software\Vendor\App" Name="Root" Type="raw"/>
</Property>
"""
RESOURCES = r"""
<RegistryValue Root="HKLM" Key="Software\Vendor\App" Name="Root" Type="string"
  Value="[INSTALLDIR]"/>
<Shortcut Id="Link" Directory="ProgramMenuFolder" Name="App" Advertise="yes"/>
<RegistryValue Root="HKLM" Key="Software\Vendor\App" Name="Home" Type="string" Value="[Bin]"/>
<RegistryValue Root="HKCR" Key="Directory\shell\App\command" Type="string" Value="app.exe"/>
<ServiceInstall Id="S" Name="App" Type="ownProcess" Start="demand" ErrorControl="normal"/>
<ServiceControl Id="S" Name="App" Stop="both" Remove="uninstall" Wait="yes"/>
"""
VARIABLES = environment(("=-*PATH", "[~];[Bin]"), ("=-*APP", "[Bin]"))
INNO_RESOURCES = r"""
[Files]
Source: manual.txt; DestDir: {autocf}\App; Flags: sharedfile uninsnosharedfileprompt; \
  Check: IsAdminInstallMode
[Icons]
Name: {autoprograms}\Remove App; Filename: {uninstallexe}
[Registry]
Root: HKA; Subkey: Software\Classes\.appdoc\OpenWithProgids; ValueType: string; \
  ValueName: App.Document; Flags: uninsdeletevalue
"""
WITH_AN_OLD_FILE = (*FILES, "old.dat")
MAY_NOT_APPLY = (
    *("siblings", "per-machine", "downloads-folder"),
    *("starts", "running-uninstall", "running-upgrade"),
)
MSI_SKIPS = ("per-user", "wizard")


def assert_passes(outcome, skipped=()):
    """These installers are unsigned, and some rows do not apply to so small a product."""
    allowed = {"files": "WARN"} | dict.fromkeys([*skipped, *MAY_NOT_APPLY], "SKIP")
    others = {row: status for row, status in outcome.statuses.items() if status != allowed.get(row)}
    assert others == dict.fromkeys(others, "PASS")
    assert not set(skipped) & set(others)
    assert outcome.exit_code == 0


def rich_msis(folder):
    parts = {"head": REMEMBERED, "beside": RESOURCES, "sql": VARIABLES}
    old = msi(folder, "1.0", files=WITH_AN_OLD_FILE, **parts)
    return msi(folder, **parts), f"--lab-previous={old}"


def test_the_nsis_sample(family_run):
    outcome = family_run("lifecycle")
    assert {outcome.statuses[row] for row in ("files", "starts", "downloads-folder")} == {"PASS"}
    assert_passes(outcome)


@slow
def test_the_msi_sample(tmp_path):
    assert_passes(run_rows(tmp_path, "rows/lifecycle", "--lab-package=sample-msi"), MSI_SKIPS)


def test_an_msi_is_upgraded_and_removed_in_the_folder_that_was_chosen(tmp_path):
    chosen = r"--lab-argument=INSTALLDIR=C:\My Apps\App"
    outcome = check(tmp_path, *rich_msis(tmp_path), chosen, "--lab-rows=upgrade")
    assert_passes(outcome)
    assert r"My Apps\\App\\bin\\app.exe" in (outcome.folder / "changes/upgrade.json").read_text()


@slow
def test_an_msi_with_a_service_variables_and_an_advertised_shortcut(tmp_path):
    assert_passes(check(tmp_path, *rich_msis(tmp_path)), MSI_SKIPS)


@slow
def test_a_per_user_msi(tmp_path):
    package = msi(tmp_path, per_user=True, sql=environment())
    assert_passes(check(tmp_path, package, "--lab-rows=per-user,spaced-folder,unicode-profile"))


@slow
@pytest.mark.parametrize(
    ("edit", "status"),
    [
        ("`Component` SET `Attributes`=144 WHERE `Component`='app.ini'", "PASS"),
        ("`Component` SET `Attributes`=16 WHERE `Component`='app.ini'", "WARN"),
        ("`InstallExecuteSequence` SET `Sequence`=6550 WHERE `Sequence`=1401", "WARN"),
    ],
    ids=["never-overwrite", "permanent", "old-version-removed-last"],
)
def test_settings_that_windows_installer_would_keep_are_no_fault(tmp_path, edit, status):
    write_matrix(tmp_path, expected={"settingsFile": r"bin\app.ini"})
    old, new = (msi(tmp_path, version, sql=[f"UPDATE {edit}"]) for version in ("1.0", "2.0"))
    outcome = check(tmp_path, new, f"--lab-previous={old}", "--lab-rows=upgrade")
    assert outcome.statuses == {"upgrade": status}


@slow
@pytest.mark.parametrize("privileges", ["admin", "lowest"])
def test_inno_setup_in_both_scopes(tmp_path, privileges):
    setup = f"PrivilegesRequired={privileges}"
    tidy = '[InstallDelete]\nType: files; Name: "{app}\\old.dat"'
    old = inno(tmp_path, "1.0", files=WITH_AN_OLD_FILE, setup=setup, sections=INNO_RESOURCES)
    new = inno(tmp_path, setup=setup, sections=INNO_RESOURCES + tidy)
    assert_passes(check(tmp_path, new, f"--lab-previous={old}"))


@slow
def test_undeclared_settings_that_an_upgrade_keeps_are_only_pointed_out(tmp_path):
    copy = "File app.exe\nSetOverwrite off\nFile app.ini"
    old, new = (nsis(tmp_path, v, files=FILES[:2], copy=copy) for v in ("1.0", "2.0"))
    outcome = check(tmp_path, new, f"--lab-previous={old}", "--lab-rows=upgrade")
    assert findings(outcome, "WARN") == {r"converge.different  %INSTALLROOT%\app.ini": {"upgrade"}}
    assert outcome.exit_code == 0


def test_time_stamps_in_contents_and_names_are_no_difference(tmp_path):
    stamp = r"""
    System::Call "kernel32::GetCurrentProcessId() i .r0"
    System::Call "kernel32::GetTickCount() i .r1"
    WriteRegStr SHCTX "${ENTRY}" Stamp $0-$1
    FileOpen $2 "$INSTDIR\receipt-$0-$1.txt" w
    FileClose $2
    """
    installer = nsis(tmp_path, install=stamp, uninstall=r'Delete "$INSTDIR\receipt-*.txt"')
    assert_passes(check(tmp_path, installer, "--lab-rows=reinstall,spaced-folder"))


@slow
def test_the_root_is_where_the_program_is_although_the_profile_gets_more_files(tmp_path):
    install = "SetShellVarContext current\nSetOutPath $APPDATA\\App\n" + "\n".join(
        f"File /oname=template-{number}.txt app.exe" for number in range(5)
    )
    uninstall = "SetShellVarContext current\nRMDir /r $APPDATA\\App\nSetShellVarContext all"
    installer = nsis(tmp_path, files=["app.exe"], install=install, uninstall=uninstall)
    outcome = check(tmp_path, installer, "--lab-rows=clean")
    assert (outcome.exit_code, outcome.codes("clean", "WARN")) == (0, {"install.scope.personal"})


@slow
def test_what_windows_writes_on_an_installers_behalf_is_no_leftover(tmp_path):
    use_windows = r"""
    InitPluginsDir
    System::Call "wininet::InternetOpenW(w 'App', i 0, p 0, p 0, i 0) p .r0"
    System::Call "wininet::InternetGetConnectedState(*i .r1, i 0)"
    System::Call "wininet::InternetCloseHandle(p r0)"
    StrCpy $1 "$PLUGINSDIR\copy"
    System::Call "urlmon::URLDownloadToFileW(p 0, w 'C:\windows\win.ini', w r1, i 0, p 0)"
    System::Call "crypt32::CertOpenSystemStoreW(p 0, w 'ROOT') p .r0"
    System::Call "crypt32::CertOpenSystemStoreW(p 0, w 'MY') p .r0"
    System::Call "advapi32::CryptAcquireContextW(*p .r0, p 0, p 0, i 1, i 0xF0000000)"
    System::Call "shell32::SHChangeNotify(i 0x8000000, i 0, p 0, p 0)"
    System::Call "shell32::SHAddToRecentDocs(i 3, p 0)"
    CopyFiles /SILENT "$INSTDIR\app.ini" $PLUGINSDIR
    DetailPrint "$ADMINTOOLS $SENDTO $FAVORITES $TEMPLATES $QUICKLAUNCH $CDBURN_AREA $RESOURCES"
    nsExec::Exec "taskkill /f /im app.exe"
    nsExec::Exec "wmic os get caption"
    ExecWait "cmd /c ver"
    """
    assert_passes(check(tmp_path, nsis(tmp_path, install=use_windows), "--lab-rows=clean"))


@slow
def test_refusing_a_folder_with_files_in_it_spares_them(tmp_path):
    refuse = '${If} ${FileExists} "$INSTDIR\\*.txt"\nAbort\n${EndIf}'
    outcome = check(tmp_path, nsis(tmp_path, first=refuse), "--lab-rows=user-files")
    assert_passes(outcome)
    assert "refuses a folder" in outcome.output


@slow
@pytest.mark.parametrize("build", [nsis, msi, inno])
def test_the_kill_lands_in_a_one_file_install_every_time(tmp_path, build):
    installer = build(tmp_path, files=["app.exe"])
    for _ in range(3):
        outcome = check(tmp_path, installer, "--lab-rows=killed")
        assert_passes(outcome)
        assert not findings(outcome, "WARN")


def test_short_names_need_no_quotes_and_a_shortcut_may_name_no_file(tmp_path):
    install = r"""
    GetFullPathName /SHORT $0 $INSTDIR
    WriteRegStr SHCTX "${ENTRY}" UninstallString $0\uninstall.exe
    CreateShortcut "$SMPROGRAMS\App site.lnk" "https://example.invalid/"
    CreateShortcut "$SMPROGRAMS\App prompt.lnk" "%COMSPEC%" "/k ver"
    """
    installer = nsis(tmp_path, install=install, uninstall=r'Delete "$SMPROGRAMS\App *.lnk"')
    assert_passes(check(tmp_path, installer, "--lab-rows=clean"))


@slow
def test_an_upgrade_may_move_to_another_folder(tmp_path):
    write_matrix(tmp_path, expected={"files": ["app.exe"]})
    remove_the_old = r"""
    IfFileExists "$PROGRAMFILES\App 1\uninstall.exe" 0 +4
    ExecWait '"$PROGRAMFILES\App 1\uninstall.exe" /S _?=$PROGRAMFILES\App 1'
    Delete "$PROGRAMFILES\App 1\uninstall.exe"
    RMDir "$PROGRAMFILES\App 1"
    """
    old = nsis(tmp_path, "1.0", root=r"$PROGRAMFILES\App 1")
    new = nsis(tmp_path, root=r"$PROGRAMFILES\App 2", first=remove_the_old)
    assert_passes(check(tmp_path, new, f"--lab-previous={old}", "--lab-rows=upgrade"))


@slow
def test_entries_may_be_named_after_the_chosen_folder(tmp_path):
    head = "!include FileFunc.nsh"
    install = r"""
    ${GetFileName} $INSTDIR $0
    CreateShortcut "$SMPROGRAMS\App ($0).lnk" "$INSTDIR\app.exe"
    WriteRegStr HKLM Software\App\Copies\$0 "$INSTDIR\app.exe" 2.0
    """
    uninstall = 'Delete "$SMPROGRAMS\\App (*).lnk"\nDeleteRegKey HKLM Software\\App'
    installer = nsis(tmp_path, head=head, install=install, uninstall=uninstall)
    assert_passes(check(tmp_path, installer, "--lab-rows=spaced-folder"))


@slow
def test_an_msi_removes_what_it_generated_by_a_wildcard_and_nothing_below(tmp_path):
    command = 'cmd /c echo 1 > "[Bin]a.cache" & echo 1 > "[INSTALLDIR]b.cache"'
    generate = insert("CustomAction", Action="Make", Type=1058, Source="TARGETDIR", Target=command)
    sql = [generate, scheduled("Make", 4100, "NOT Installed"), removing("*.cache", "INSTALLDIR")]
    outcome = check(tmp_path, msi(tmp_path, sql=sql), "--lab-rows=clean")
    assert set(findings(outcome)) == {r"leftover.file  %INSTALLROOT%\bin\a.cache"}
    package = msi(tmp_path, sql=[*sql, removing("*.cache", "Bin")])
    assert_passes(check(tmp_path, package, "--lab-rows=clean,user-files"))
