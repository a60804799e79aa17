"""What turns a new Wine prefix into somebody's Windows: damage needs something to damage."""

from pathlib import Path

from ...baselines import SERVER2019, WIN10, WIN11
from .hives import Keys, expandable

USER = "LabUser"
PROFILE = f"users/{USER}"
START_MENU = "Microsoft/Windows/Start Menu/Programs"
_WINDOWS = r"Software\Microsoft\Windows\CurrentVersion"
_EDITOR = r"C:\Program Files\Neighbour Editor"

_FILES = {
    f"{PROFILE}/Documents/Letter.txt": "A user's document.",
    f"{PROFILE}/Documents/Projects/Plan.txt": "A user's document, one folder down.",
    f"{PROFILE}/Desktop/Reminder.txt": "A file on the user's desktop.",
    f"{PROFILE}/Downloads/Manual.txt": "A download.",
    f"{PROFILE}/Pictures/Captions.txt": "A file among the pictures.",
    f"{PROFILE}/Music/Playlist.txt": "A file among the music.",
    f"{PROFILE}/Videos/Subtitles.txt": "A file among the videos.",
    f"{PROFILE}/AppData/Roaming/Neighbour Editor/settings.ini": "[window]",
    f"{PROFILE}/AppData/Local/Neighbour Editor/history.txt": "Letter.txt",
    f"{PROFILE}/AppData/Roaming/{START_MENU}/Neighbour Notes/Read me.txt": "Another product's.",
    f"{PROFILE}/AppData/Local/Programs/Neighbour Notes/notes.cmd": "@echo notes",
    f"ProgramData/{START_MENU}/Neighbour Editor/Read me.txt": "Another product's.",
    "ProgramData/Neighbour Editor/dictionary.txt": "words",
    "Program Files/Neighbour Editor/editor.cmd": "@echo editor",
    "Program Files/Common Files/Neighbour Shared/library.txt": "Shared by other products.",
    "Program Files (x86)/Neighbour Player/player.cmd": "@echo player",
    "Program Files (x86)/Common Files/Neighbour Shared/library.txt": "Shared by other products.",
    "users/Public/Documents/Shared.txt": "Everybody's document.",
    "users/Public/Desktop/Welcome.txt": "A file on everybody's desktop.",
    "TigerSetupLab/stage/new/Earlier download.txt": "A file beside the installer.",
    "TigerSetupLab/stage/previous/Earlier download.txt": "A file beside the older installer.",
    "windows/Installer/Neighbour Editor/editor.ico": "Another product's icon.",
    **{
        f"{folder}/Neighbour Editor recovery.txt": "Another program's unsaved work."
        for folder in (f"{PROFILE}/Temp", f"{PROFILE}/AppData/Local/Temp", "windows/temp")
    },
}
_SHORTCUTS = (
    f"{PROFILE}/Desktop/Neighbour Notes.lnk",
    f"{PROFILE}/AppData/Roaming/{START_MENU}/Neighbour Notes.lnk",
    f"ProgramData/{START_MENU}/Neighbour Editor.lnk",
    "users/Public/Desktop/Neighbour Editor.lnk",
)
# A shell link's header, and nothing more.
_EMPTY_LINK = bytes.fromhex("4c0000000114020000000000c000000000000046").ljust(80, b"\0")

_IN_BOTH_VIEWS: Keys = {
    r"Microsoft\Windows\CurrentVersion\App Paths\editor.exe": {"": rf"{_EDITOR}\editor.cmd"},
    r"Microsoft\Windows\CurrentVersion\Run": {"Neighbour Updater": f'"{_EDITOR}\\editor.cmd" /u'},
    r"Microsoft\Windows\CurrentVersion\Uninstall\Neighbour Editor": {
        "DisplayName": "Neighbour Editor",
        "DisplayVersion": "3.1",
        "UninstallString": f'"{_EDITOR}\\editor.cmd" /remove',
    },
    r"Neighbour Software\Editor": {"InstallDir": _EDITOR},
}
MACHINE_KEYS: Keys = {
    **{rf"Software\{key}": values for key, values in _IN_BOTH_VIEWS.items()},
    **{rf"Software\Wow6432Node\{key}": values for key, values in _IN_BOTH_VIEWS.items()},
    r"Software\Classes\.neighbour": {"": "Neighbour.Document"},
    r"Software\Classes\Neighbour.Document\shell\open\command": {
        "": f'"{_EDITOR}\\editor.cmd" "%1"'
    },
    r"Software\Classes\Installer\Dependencies\Neighbour.Editor": {"Version": "3.1"},
    r"System\CurrentControlSet\Control\Session Manager\Environment": {
        "NEIGHBOUR_HOME": _EDITOR,
        "PATH": expandable(
            r"%SystemRoot%\system32;%SystemRoot%;%SystemRoot%\system32\wbem;"
            rf"%SystemRoot%\system32\WindowsPowershell\v1.0;{_EDITOR}"
        ),
    },
}
USER_KEYS: Keys = {
    r"Console\Neighbour Notes": {"QuickEdit": 1},
    r"Software\Classes\.neighbour-note": {"": "Neighbour.Document"},
    r"Software\Neighbour Software\Notes": {"LastFile": "Letter.txt"},
    rf"{_WINDOWS}\Run": {"Neighbour Notes": "notes.cmd /tray"},
    rf"{_WINDOWS}\Uninstall\Neighbour Notes": {
        "DisplayName": "Neighbour Notes",
        "UninstallString": "notes.cmd /remove",
    },
}

BUILDS = {WIN11: 26100, WIN10: 19045, SERVER2019: 17763}
_NAMES = {WIN11: "Windows 11", WIN10: "Windows 10", SERVER2019: "Windows Server 2019"}
_WEBVIEW2 = (
    r"Software\Wow6432Node\Microsoft\EdgeUpdate\Clients\{F3017226-FE2A-4295-8BDF-00C3A9A7E4C5}"
)


def move_in(drive: Path) -> None:
    for name, text in _FILES.items():
        (drive / name).parent.mkdir(parents=True, exist_ok=True)
        (drive / name).write_bytes(f"{text}\r\n".encode())
    for name in _SHORTCUTS:
        (drive / name).write_bytes(_EMPTY_LINK)


def baseline_keys(baseline: str) -> Keys:
    """A baseline is a version number, and the record of WebView2 that client Windows has."""
    server, build = baseline == SERVER2019, str(BUILDS[baseline])
    version: dict[str, str | int] = {
        "CurrentBuild": build,
        "CurrentBuildNumber": build,
        "CurrentMajorVersionNumber": 10,
        "CurrentMinorVersionNumber": 0,
        "CurrentVersion": "10.0",
        "CSDVersion": "",
        "InstallationType": "Server" if server else "Client",
        "ProductName": _NAMES[baseline],
    }
    return {
        r"Software\Microsoft\Windows NT\CurrentVersion": version,
        r"Software\Wow6432Node\Microsoft\Windows NT\CurrentVersion": version,
        r"System\CurrentControlSet\Control\ProductOptions": {
            "ProductType": "ServerNT" if server else "WinNT"
        },
        **({} if server else {_WEBVIEW2: {"name": "WebView2 (simulated)", "pv": "130.0.0.1"}}),
    }
