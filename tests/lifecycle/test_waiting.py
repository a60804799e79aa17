"""What is waited for, what is stopped, and what is the lab's lack and not the installer's fault."""

import struct

import pefile
import pytest
from PIL import Image
from small_installers import findings, inno, nsis, program, write_matrix
from support import check

pytestmark = pytest.mark.wine
slow = pytest.mark.slow

CLEAN = "--lab-rows=clean"
# The name can never be resolved, and the sandbox has no network to ask.
DOWNLOAD = r"""
InitPluginsDir
NSISdl::download_quiet http://downloads.invalid/data.zip $PLUGINSDIR\data.zip
Pop $0
"""
OR_ABORT = "${If} $0 != success\nAbort\n${EndIf}"


def launching(folder, body):
    program(folder, "child.exe", body)
    install, uninstall = "File child.exe\nExec $INSTDIR\\child.exe", "Delete $INSTDIR\\child.exe"
    return nsis(folder, install=install, uninstall=f"{uninstall}\nDelete $INSTDIR\\late.txt")


def test_a_question_is_reported_once_with_its_text_and_picture(tmp_path):
    installer = nsis(tmp_path, first='MessageBox MB_YESNO "Create a desktop shortcut?"')
    outcome = check(tmp_path, installer, "--lab-rows=clean,reinstall")
    assert findings(outcome) == {"dialog  Create a desktop shortcut?": {"clean", "reinstall"}}
    assert "[Yes, No]" in outcome.output
    (picture,) = outcome.folder.glob("lab/*/*/install-dialog.png")
    assert len(Image.open(picture).convert("RGB").getcolors(2**16)) > 2


@slow
def test_a_slow_installer_with_a_banner_is_waited_for(tmp_path):
    installer = nsis(tmp_path, first='Banner::show "Working"\nSleep 9000\nBanner::destroy')
    assert check(tmp_path, installer, CLEAN).statuses == {"clean": "PASS"}


@slow
def test_a_detached_child_is_waited_for(tmp_path):
    write_matrix(tmp_path, expected={"files": ["late.txt"]})
    installer = launching(tmp_path, "Sleep 9000\nFileOpen $0 $EXEDIR\\late.txt w\nFileClose $0")
    assert check(tmp_path, installer, CLEAN).statuses == {"clean": "PASS"}


@slow
@pytest.mark.parametrize(
    ("build", "name"),
    [
        (lambda folder: launching(folder, 'MessageBox MB_OK "Welcome"'), "child.exe"),
        (lambda folder: launching(folder, "Sleep 900000"), "child.exe"),
        (lambda at: nsis(at, install='Exec "notepad.exe $INSTDIR\\manual.txt"'), "notepad.exe"),
    ],
    ids=["window", "no-window", "read-me"],
)
def test_a_launched_program_is_a_warning(tmp_path, build, name):
    outcome = check(tmp_path, build(tmp_path), "--lab-rows=clean,offline")
    assert findings(outcome, "WARN") == {f"silent.program  {name}": {"clean", "offline"}}
    assert outcome.exit_code == 0


def needing_dot_net(folder):
    helper = program(folder, "helper.exe", "")
    image = pefile.PE(data=helper.read_bytes())
    runtime_header = image.OPTIONAL_HEADER.DATA_DIRECTORY[14]
    runtime_header.VirtualAddress, runtime_header.Size = 0x1000, 72
    image.set_bytes_at_rva(0x1000, struct.pack("<IHHIII", 72, 2, 5, 0, 0, 1))
    helper.write_bytes(image.write())
    run = "SetOutPath $TEMP\nFile helper.exe\nStrCpy $0 1\nExecWait $TEMP\\helper.exe $0"
    return nsis(folder, first=f"{run}\n${{If}} $0 != 0\nAbort\n${{EndIf}}")


def needing_a_driver(folder):
    start = r"""
    SetOutPath $INSTDIR
    File /oname=app.sys app.ini
    ExecWait 'sc create App type= kernel binPath= "$INSTDIR\app.sys"'
    ExecWait "sc start App" $0
    IntCmp $0 0 +2
    Abort
    """
    return nsis(folder, first=start)


def built_for_arm64(folder):
    installer = nsis(folder)
    image = pefile.PE(data=installer.read_bytes(), fast_load=True)
    image.FILE_HEADER.Machine = pefile.MACHINE_TYPE["IMAGE_FILE_MACHINE_ARM64"]
    installer.write_bytes(image.write())
    return installer


@pytest.mark.parametrize(
    ("build", "lacked"),
    [
        (built_for_arm64, "ARM64"),
        pytest.param(needing_dot_net, "the .NET Framework", marks=slow),
        pytest.param(needing_a_driver, "a kernel driver", marks=slow),
        pytest.param(lambda at: inno(at, setup="ArchitecturesAllowed=arm64"), "ARM64", marks=slow),
    ],
)
def test_what_wine_lacks_is_a_skip_that_fails_the_run(tmp_path, build, lacked):
    outcome = check(tmp_path, build(tmp_path), "--lab-rows=clean,offline")
    assert outcome.statuses == {"clean": "SKIP", "offline": "SKIP"}
    assert lacked in outcome.record("clean")["skip"]["reason"]
    assert outcome.exit_code == 1


def test_a_download_is_skipped_online_and_may_fail_cleanly_offline(tmp_path):
    installer = nsis(tmp_path, first=DOWNLOAD + OR_ABORT)
    outcome = check(tmp_path, installer, "--lab-rows=clean,offline")
    assert outcome.statuses == {"clean": "SKIP", "offline": "PASS"}
    assert "--lab-internet" in outcome.output
    assert outcome.exit_code == 1


@slow
@pytest.mark.parametrize(
    ("parts", "finding"),
    [
        ({"first": f"SetOutPath $INSTDIR\nFile app.exe\n{DOWNLOAD}{OR_ABORT}"}, "rollback  failed"),
        ({"first": DOWNLOAD, "copy": ""}, "files.count"),
    ],
    ids=["leaves-files", "exits-with-0"],
)
def test_a_failed_download_is_the_installers_to_handle_offline(tmp_path, parts, finding):
    (found,) = findings(check(tmp_path, nsis(tmp_path, **parts), "--lab-rows=offline"))
    assert found.startswith(finding)


@slow
def test_calling_home_excuses_no_other_fault(tmp_path):
    wrong = 'WriteRegStr SHCTX "${ENTRY}" DisplayVersion 1.0'
    outcome = check(tmp_path, nsis(tmp_path, first=DOWNLOAD, install=wrong), CLEAN)
    assert findings(outcome) == {"registration.version  DisplayVersion": {"clean"}}
