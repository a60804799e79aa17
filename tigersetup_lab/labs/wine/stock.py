"""What a new Windows has and a new Wine prefix lacks.

Without it, an installer that uses such a thing would seem to leave it behind, and one that
destroys it would pass.
"""

from pathlib import Path

from .hives import Keys
from .lived_in import PROFILE, START_MENU

_FOLDERS = (
    f"{PROFILE}/AppData/Local/Programs/Common",
    f"{PROFILE}/AppData/Local/Microsoft/WindowsApps",
    "ProgramData/Package Cache",
)
# Their desktop.ini keeps an uninstaller from removing them as empty.
_SHELL_FOLDERS = (
    *(f"{PROFILE}/{name}" for name in ("Favorites", "Links", "Saved Games")),
    f"{PROFILE}/AppData/Roaming/Microsoft/Internet Explorer/Quick Launch",
    f"{PROFILE}/AppData/Roaming/Microsoft/Windows/SendTo",
    *(
        f"{data}/{START_MENU}/{name}"
        for data in ("ProgramData", f"{PROFILE}/AppData/Roaming")
        for name in ("StartUp", "Administrative Tools")
    ),
)
# A shortcut may name these without their folder, which is then looked up as it is made.
_TOOLS = (
    *("calc.exe", "charmap.exe", "eventvwr.exe", "mmc.exe", "mspaint.exe", "mstsc.exe"),
    *("compmgmt.msc", "devmgmt.msc", "eventvwr.msc", "services.msc", "taskschd.msc"),
)
_FILE_TYPES = {
    "txtfile": (".log", ".txt"),
    "xmlfile": (".xml",),
    "htmlfile": (".htm", ".html"),
    "giffile": (".gif",),
    "jpegfile": (".jpeg", ".jpg"),
    "pngfile": (".png",),
    "Paint.Picture": (".bmp",),
    "CompressedFolder": (".zip",),
    "Windows.IsoFile": (".iso",),
    "Microsoft.PowerShellScript.1": (".ps1",),
    **{f"WMP11.AssocFile.{name.upper()}": (f".{name}",) for name in ("avi", "mp3", "mp4", "wav")},
}
MACHINE_KEYS: Keys = {
    rf"Software\Classes\{extension}": {"": kind}
    for kind, extensions in _FILE_TYPES.items()
    for extension in extensions
}


def complete(drive: Path) -> None:
    for folder in (*_FOLDERS, *_SHELL_FOLDERS):
        (drive / folder).mkdir(parents=True, exist_ok=True)
    for folder in _SHELL_FOLDERS:
        (drive / folder / "desktop.ini").write_bytes(b"[.ShellClassInfo]\r\n")
    for system in ("system32", "syswow64"):
        for name in _TOOLS:
            (drive / "windows" / system / name).touch()
