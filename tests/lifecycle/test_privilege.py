"""Who can change what runs elevated, and which program an elevated installer starts."""

import pytest
from small_installers import found, inno, insert, msi, nsis
from support import check

pytestmark = pytest.mark.wine

ROOT = r"%PROGRAMFILES(X86)%\App"
MACHINE = r"System\CurrentControlSet\Control\Session Manager\Environment"
ICACLS = r"$SYSDIR\icacls.exe"
LOCKED = "/inheritance:r /grant *S-1-5-32-544:(OI)(CI)F /grant:r Users:(OI)(CI)RX"


def writable(outcome):
    checks = outcome.record("clean")["checks"]
    verdicts = [check for check in checks if check["rule"] == "privilege.writable"]
    assert verdicts
    return {verdict["subject"] for verdict in verdicts if verdict["status"] != "PASS"}


def program_in(folder):
    return f'CreateDirectory "{folder}"\nCopyFiles /SILENT "$INSTDIR\\app.exe" "{folder}"'


def service(name, folder):
    key = rf"System\CurrentControlSet\Services\{name}"
    return f"""{program_in(folder)}\nWriteRegStr HKLM {key} ImagePath '"{folder}\\app.exe"'"""


def by_api(folder, sddl, *, protected=False):
    information = 0x80000004 if protected else 4
    return f"""
    System::Call 'advapi32::ConvertStringSecurityDescriptorToSecurityDescriptorW(\
w "{sddl}", i 1, *p .r1, p 0)'
    System::Call 'advapi32::GetSecurityDescriptorDacl(p r1, *i, *p .r2, *i)'
    System::Call 'advapi32::SetNamedSecurityInfoA(m "{folder}", i 1, i {information}, \
p 0, p 0, p r2, p 0)'
    """


def test_each_way_to_open_a_program_to_ordinary_users_is_one_finding(tmp_path):
    third, in_drive = r"$INSTDIR\c", r"C:\Service"
    updater, tray = r"$APPDATA\Updater", r"$APPDATA\Tray"
    install = "\n".join(program_in(rf"$INSTDIR\{name}") for name in ("a", r"a\deep", "b", "c"))
    install += rf"""
    ExecWait '{ICACLS} "$INSTDIR\a" /grant *S-1-5-32-545:(OI)(CI)M /T'
    ExecWait '$SYSDIR\cacls.exe "$INSTDIR\b\app.exe" /E /G Everyone:F'
    {by_api(third, "D:(A;OICI;GA;;;BA)(A;OICI;GA;;;AU)")}
    {service("App", in_drive)}
    {program_in(updater)}
    ExecWait '$SYSDIR\schtasks.exe /create /tn App /sc daily /ru SYSTEM /tr {updater}\app.exe'
    {program_in(tray)}
    WriteRegStr HKLM Software\Microsoft\Windows\CurrentVersion\Run App {tray}\app.exe
    ReadRegStr $0 HKLM "{MACHINE}" Path
    WriteRegExpandStr HKLM "{MACHINE}" Path "$0;C:\AppTools\bin"
    """
    assert writable(check(tmp_path, nsis(tmp_path, install=install), "--lab-rows=clean")) == {
        *(rf"{ROOT}\a", rf"{ROOT}\b\app.exe", rf"{ROOT}\c"),
        *(r"C:\Service", r"%PROGRAMDATA%\Updater", r"%PROGRAMDATA%\Tray", r"C:\AppTools"),
    }


def test_writable_data_and_locked_folders_are_right(tmp_path):
    by_tool, by_call, own_task = r"C:\Service", r"$APPDATA\Service", r"$APPDATA\Helper"
    install = rf"""
    CreateDirectory $INSTDIR\logs
    ExecWait '{ICACLS} "$INSTDIR\logs" /grant Everyone:(OI)(CI)F'
    ExecWait '{ICACLS} "$INSTDIR\app.ini" /grant Users:M'
    ExecWait '{ICACLS} "$INSTDIR" /grant Users:(OI)(CI)RX "NT AUTHORITY\LocalService:F"'
    {service("One", by_tool)}
    ExecWait '{ICACLS} {by_tool} {LOCKED}'
    {service("Other", by_call)}
    {by_api(by_call, "D:(A;OICI;GA;;;BA)(A;OICI;GRGX;;;WD)", protected=True)}
    {program_in(own_task)}
    ExecWait '$SYSDIR\schtasks.exe /create /tn App /sc daily /tr {own_task}\app.exe'
    """
    outcome = check(tmp_path, nsis(tmp_path, install=install), "--lab-rows=clean")
    assert not writable(outcome)
    assert "lab.pretended" not in outcome.output


@pytest.mark.slow
def test_an_msis_tables_of_permissions_count(tmp_path):
    columns = "`LockObject` CHAR(72) NOT NULL, `Table` CHAR(32) NOT NULL"
    sql = [
        f"CREATE TABLE `LockPermissions` ({columns}, `Domain` CHAR(255), "
        "`User` CHAR(255) NOT NULL, "
        "`Permission` LONG PRIMARY KEY `LockObject`, `Table`, `Domain`, `User`)",
        f"CREATE TABLE `MsiLockPermissionsEx` (`Id` CHAR(72) NOT NULL, {columns}, "
        "`SDDLText` CHAR(255) NOT NULL, `Condition` CHAR(255) PRIMARY KEY `Id`)",
        *(
            insert(
                "LockPermissions", LockObject=file, Table="File", User="Users", Permission=rights
            )
            for file, rights in (("app.exe", 2**28), ("tool.exe", 2**29), ("app.ini", 2**28))
        ),
        insert(
            "MsiLockPermissionsEx",
            Id="Open",
            LockObject="Bin",
            Table="CreateFolder",
            SDDLText="D:(A;;FA;;;WD)(A;OICI;FA;;;BA)",
        ),
    ]
    files, root = ("app.exe", "tool.exe", "app.ini"), r"%PROGRAMFILES(X86)%\Vendor\App\bin"
    for tables, place in ((sql[:-1], rf"{root}\app.exe"), (sql, root)):
        package = msi(tmp_path, files=files, sql=tables)
        assert writable(check(tmp_path, package, "--lab-rows=clean")) == {place}


@pytest.mark.slow
@pytest.mark.parametrize(("folder", "places"), [("{app}", {ROOT}), (r"{app}\data", set())])
def test_inno_setups_grant_to_users_is_seen(tmp_path, folder, places):
    installer = inno(tmp_path, sections=f'[Dirs]\nName: "{folder}"; Permissions: users-modify')
    assert writable(check(tmp_path, installer, "--lab-rows=clean")) == places


def test_only_a_program_named_without_its_folder_is_taken_from_beside_the_installer(tmp_path):
    first = r"""
    nsExec::Exec 'taskkill /f /im app.exe'
    ExecWait '"$SYSDIR\cmd.exe" /c hostname'
    ExecWait '"$SYSDIR\tasklist.exe"'
    ExecWait '"$SYSDIR\regsvr32.exe" /s scrrun.dll'
    """
    install = "ExecWait 'reg add HKLM\\Software\\App /v \"a b\" /d c' $0\nStrCmp $0 0 +2\nAbort"
    assert set(found(tmp_path, "downloads-folder", first=first, install=install)) == {
        f"privilege.search  {name}.exe" for name in ("taskkill", "hostname", "reg")
    }
