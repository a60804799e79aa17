"""What turns a clean machine into somebody's Windows: damage needs something to damage."""

from base64 import b64encode
from collections.abc import Iterator, Mapping
from typing import Any

from ..evidence.base import Answers, Done, Probe
from ..evidence.registry import VARIABLES, AppendToVariable, Value, WriteValue
from ..guest.context import HOME

Keys = Mapping[str, Mapping[str, str | int]]

EDITOR = r"C:\Program Files\Neighbour Editor"
"""Another product's folder, which is on the machine's PATH."""
_START_MENU = r"Microsoft\Windows\Start Menu\Programs"
_WINDOWS = r"Software\Microsoft\Windows\CurrentVersion"
_SHARED = r"Common Files\Neighbour Shared\library.txt"

_TEXTS = {
    r"%USERPROFILE%\Documents\Letter.txt": "A user's document.",
    r"%USERPROFILE%\Documents\Projects\Plan.txt": "A user's document, one folder down.",
    r"%USERPROFILE%\Desktop\Reminder.txt": "A file on the user's desktop.",
    r"%USERPROFILE%\Downloads\Manual.txt": "A download.",
    r"%USERPROFILE%\Pictures\Captions.txt": "A file among the pictures.",
    r"%USERPROFILE%\Music\Playlist.txt": "A file among the music.",
    r"%USERPROFILE%\Videos\Subtitles.txt": "A file among the videos.",
    r"%APPDATA%\Neighbour Editor\settings.ini": "[window]",
    r"%LOCALAPPDATA%\Neighbour Editor\history.txt": "Letter.txt",
    rf"%APPDATA%\{_START_MENU}\Neighbour Notes\Read me.txt": "Another product's.",
    r"%LOCALAPPDATA%\Programs\Neighbour Notes\notes.cmd": "@echo notes",
    rf"%PROGRAMDATA%\{_START_MENU}\Neighbour Editor\Read me.txt": "Another product's.",
    r"%PROGRAMDATA%\Neighbour Editor\dictionary.txt": "words",
    rf"{EDITOR}\editor.cmd": "@echo editor",
    rf"%PROGRAMFILES%\{_SHARED}": "Shared by other products.",
    r"%PROGRAMFILES(X86)%\Neighbour Player\player.cmd": "@echo player",
    rf"%PROGRAMFILES(X86)%\{_SHARED}": "Shared by other products.",
    r"%PUBLIC%\Documents\Shared.txt": "Everybody's document.",
    r"%PUBLIC%\Desktop\Welcome.txt": "A file on everybody's desktop.",
    rf"{HOME}\stage\new\Earlier download.txt": "A file beside the installer.",
    rf"{HOME}\stage\previous\Earlier download.txt": "A file beside the older installer.",
    r"%SYSTEMROOT%\Installer\Neighbour Editor\editor.ico": "Another product's icon.",
    **{
        rf"{folder}\Neighbour Editor recovery.txt": "Another program's unsaved work."
        for folder in ("%TEMP%", r"%LOCALAPPDATA%\Temp", r"%SYSTEMROOT%\temp")
    },
}
_SHORTCUTS = (
    r"%USERPROFILE%\Desktop\Neighbour Notes.lnk",
    rf"%APPDATA%\{_START_MENU}\Neighbour Notes.lnk",
    rf"%PROGRAMDATA%\{_START_MENU}\Neighbour Editor.lnk",
    r"%PUBLIC%\Desktop\Neighbour Editor.lnk",
)
# A shell link's header, and nothing more.
_EMPTY_LINK = bytes.fromhex("4c0000000114020000000000c000000000000046").ljust(80, b"\0")
FILES = {
    **{path: f"{text}\r\n".encode() for path, text in _TEXTS.items()},
    **dict.fromkeys(_SHORTCUTS, _EMPTY_LINK),
}

_IN_BOTH_VIEWS: Keys = {
    r"Microsoft\Windows\CurrentVersion\App Paths\editor.exe": {"": rf"{EDITOR}\editor.cmd"},
    r"Microsoft\Windows\CurrentVersion\Run": {"Neighbour Updater": f'"{EDITOR}\\editor.cmd" /u'},
    r"Microsoft\Windows\CurrentVersion\Uninstall\Neighbour Editor": {
        "DisplayName": "Neighbour Editor",
        "DisplayVersion": "3.1",
        "UninstallString": f'"{EDITOR}\\editor.cmd" /remove',
    },
    r"Neighbour Software\Editor": {"InstallDir": EDITOR},
}
MACHINE_KEYS: Keys = {
    **{rf"Software\{key}": values for key, values in _IN_BOTH_VIEWS.items()},
    **{rf"Software\Wow6432Node\{key}": values for key, values in _IN_BOTH_VIEWS.items()},
    r"Software\Classes\.neighbour": {"": "Neighbour.Document"},
    r"Software\Classes\Neighbour.Document\shell\open\command": {"": f'"{EDITOR}\\editor.cmd" "%1"'},
    r"Software\Classes\Installer\Dependencies\Neighbour.Editor": {"Version": "3.1"},
    VARIABLES["machine"].removeprefix("HKLM\\"): {"NEIGHBOUR_HOME": EDITOR},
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


class _WriteBytes(Probe, Answers[Done]):
    kind = "files.write_bytes"
    path: str
    content: str
    """In Base64."""


def probes(machine_path: Value | None = None) -> Iterator[Answers[Any]]:
    """Yield what puts the seed on a running machine with this PATH, which may have it already."""
    for path, content in FILES.items():
        yield _WriteBytes(path=path, content=b64encode(content).decode())
    for hive, keys in (("HKLM", MACHINE_KEYS), ("HKCU", USER_KEYS)):
        for key, values in keys.items():
            for name, data in values.items():
                kind = "REG_DWORD" if isinstance(data, int) else "REG_SZ"
                yield WriteValue(key=rf"{hive}\{key}", value=name, type=kind, data=data)
    if not (machine_path and EDITOR in machine_path.entries):
        yield AppendToVariable(key=VARIABLES["machine"], variable="Path", text=f";{EDITOR}")
