"""Places and parts that are Windows' own: using them is no fault, and harming them is."""

import pytest
from small_installers import findings, found, msi, nsis
from support import check

pytestmark = pytest.mark.wine


def test_the_systems_own_places_hold_other_products_things(tmp_path):
    classes = r"System\CurrentControlSet\Control\Class"
    drives = rf"{classes}\{{4D36E965-E325-11CE-BFC1-08002BE10318}}"
    install = rf"""
    WriteRegStr HKLM {drives} UpperFilters appfilter
    WriteRegStr HKU .DEFAULT\Software\App Port 80
    """
    uninstall = r"""
    RMDir /r $TEMP
    RMDir /r $WINDIR\Installer
    DeleteRegKey HKLM Software\Classes\Installer
    """
    assert set(found(tmp_path, "clean", install=install, uninstall=uninstall)) == {
        rf"leftover.key  HKLM\{drives}",
        r"leftover.key  HKU\.Default\Software\App",
        r"damage.lost  %TEMP%\Neighbour Editor recovery.txt",
        r"damage.lost  %SYSTEMROOT%\Installer\Neighbour Editor\editor.ico",
        r"damage.lost  HKLM\Software\Classes\Installer\Dependencies\Neighbour.Editor\Version",
    }


def test_using_windows_own_parts_is_no_fault_but_taking_one_over_is(tmp_path):
    dictionary = r"CLSID\{EE09B103-97E0-11CF-978F-00A02463E06F}\InprocServer32"
    libraries = ("scrrun", "msxml3", "vbscript", "oleaut32", "olepro32", "comcat")
    libraries += ("shdocvw", "atl", "rsaenh")
    install = "\n".join(f"ExecWait 'regsvr32 /s {name}.dll'" for name in libraries)
    install += rf"""
    ExecWait 'cmd /c echo a console window'
    CreateShortcut $INSTDIR\Services.lnk services.msc
    CreateShortcut $INSTDIR\Calculator.lnk calc.exe
    CreateShortcut $INSTDIR\Editor.lnk wordpad.exe
    FileOpen $0 $TEMP\step.vbs w
    FileWrite $0 "Set pattern = New RegExp: pattern.Global = True"
    FileClose $0
    ExecWait 'cscript $TEMP\step.vbs'
    System::Call 'shell32::SHAddToRecentDocs(i 3, w "$INSTDIR\manual.txt")'
    WriteRegStr HKCR {dictionary} "" $SYSDIR\other.dll
    """
    uninstall = "Delete $INSTDIR\\*.lnk\nRMDir $SMSTARTUP\nRMDir $TEMP"
    assert set(found(tmp_path, "clean", install=install, uninstall=uninstall)) == {
        rf"damage.changed  HKLM\Software\Classes\Wow6432Node\{dictionary}\(default)"
    }


def test_the_installers_own_folder_is_the_users(tmp_path):
    first = "FileOpen $0 trace.txt w\nFileClose $0\nDelete $EXEDIR\\Earlier*"
    assert set(found(tmp_path, "clean", first=first)) == {
        r"leftover.file  C:\TigerSetupLab\stage\new\trace.txt",
        r"damage.lost  C:\TigerSetupLab\stage\new\Earlier download.txt",
    }


def test_a_file_type_must_be_given_back(tmp_path):
    install = """
    ReadRegStr $0 HKCR .png ""
    WriteRegStr HKCR .png Earlier $0
    WriteRegStr HKCR .png "" App.Picture
    WriteRegStr HKCR .txt "" App.Text
    """
    uninstall = """
    ReadRegStr $0 HKCR .png Earlier
    WriteRegStr HKCR .png "" $0
    DeleteRegValue HKCR .png Earlier
    DeleteRegKey HKCR .txt
    """
    assert set(found(tmp_path, "clean", install=install, uninstall=uninstall)) == {
        r"damage.lost  HKLM\Software\Classes\.txt"
    }


def test_an_msi_may_own_a_new_file_type_but_only_offer_to_open_another(tmp_path):
    values = (r'Key=".txt"', r'Key=".png\OpenWithProgids" Name="App.File"', r'Key=".appfile"')
    beside = "".join(
        f'<RegistryValue Root="HKCR" {value} Type="string" Value="App.File"/>' for value in values
    )
    assert set(findings(check(tmp_path, msi(tmp_path, beside=beside), "--lab-rows=clean"))) == {
        r"damage.lost  HKLM\Software\Classes\.txt\(default)"
    }


def test_what_wine_only_pretends_is_a_warning_and_excuses_nothing(tmp_path):
    install = r"""
    ExecWait 'net localgroup AppUsers /add'
    WriteRegStr HKLM System\App Left behind
    """
    uninstall = "ExecWait 'netsh http delete urlacl url=http://+:80/'"
    outcome = check(
        tmp_path, nsis(tmp_path, install=install, uninstall=uninstall), "--lab-rows=clean"
    )
    assert set(findings(outcome)) == {r"leftover.key  HKLM\System\App"}
    warned = " ".join(findings(outcome, "WARN"))
    assert "lab.pretended  its net commands" in warned
    assert "lab.pretended  its netsh commands" in warned


def test_a_task_defined_in_xml_and_deleted_again_leaves_nothing(tmp_path):
    (tmp_path / "task.xml").write_text(
        '<Task xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">'
        "<Actions><Exec><Command>app.exe</Command></Exec></Actions></Task>"
    )
    install = """
    File /oname=$TEMP\\task.xml task.xml
    ExecWait 'schtasks /Create /TN App /XML "$TEMP\\task.xml"'
    IfFileExists $WINDIR\\Sysnative\\Tasks\\App +2
    Abort
    """
    uninstall = "ExecWait 'schtasks /Delete /TN App /F'"
    assert not found(tmp_path, "clean", install=install, uninstall=uninstall)
