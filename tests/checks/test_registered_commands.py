import pytest

from tigersetup_lab.checks.registration import can_uninstall, sound_registration
from tigersetup_lab.evidence.folders import Folders
from tigersetup_lab.evidence.installation import Installation
from tigersetup_lab.evidence.registry import UNINSTALL, Value
from tigersetup_lab.evidence.snapshot import Contents, Snapshot

NAMES = ("USERPROFILE", "SYSTEMROOT", "PROGRAMFILES", "PROGRAMFILES(X86)")
FOLDERS = Folders(paths={name: rf"C:\{name}" for name in NAMES})


def registered(**commands):
    values = {"DisplayName": "App", **commands}
    entry = {name: Value(type="REG_SZ", data=data) for name, data in values.items()}
    now = Contents(
        files={r"C:\My App\un.bat": "1"}, keys={rf"HKLM\Software\{UNINSTALL}\App": entry}
    )
    return Installation(Snapshot(folders=FOLDERS), Snapshot(now=now, folders=FOLDERS))


@pytest.mark.parametrize(
    ("command", "failing"),
    [
        (r'"C:\My App\un.bat" /S', set()),
        (r"cmd /c C:\Other\un.bat", set()),
        (r"C:\My App\un.bat /S", {"registration.quoted"}),
        (r'"C:\My App\gone.exe"', {"registration.command"}),
    ],
)
def test_the_program_is_told_from_its_arguments(command, failing):
    checks = sound_registration(registered(UninstallString=command), [])
    assert {check.code for check in checks if check.status == "FAIL"} == failing


def test_a_broken_modify_command_does_not_stop_the_uninstall():
    assert can_uninstall(registered(UninstallString=r'"C:\My App\un.bat"', ModifyPath=r"C:\no.exe"))
