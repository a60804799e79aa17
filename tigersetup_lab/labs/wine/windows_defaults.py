"""What a new Windows has and a new Wine prefix lacks.

Without it, an installer that uses such a thing would seem to leave it behind, and one that
destroys it would pass.
"""

from pathlib import Path

from . import registrations, substitutes
from .hives import Keys, expandable
from .seed import PROFILE, START_MENU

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
    *("cleanmgr.exe", "magnify.exe", "msconfig.exe", "odbcad32.exe", "osk.exe", "perfmon.exe"),
    *("optionalfeatures.exe", "resmon.exe", "snippingtool.exe", "certlm.msc", "certmgr.msc"),
    *("diskmgmt.msc", "gpedit.msc", "lusrmgr.msc", "perfmon.msc", "secpol.msc", "wf.msc"),
    *("firewall.cpl", "main.cpl", "mmsys.cpl", "ncpa.cpl", "powercfg.cpl", "sysdm.cpl"),
)
_FILE_TYPES = {
    ("txtfile", "text"): (".log", ".txt"),
    ("xmlfile", "text"): (".xml",),
    ("htmlfile", "text"): (".htm", ".html"),
    ("giffile", "image"): (".gif",),
    ("jpegfile", "image"): (".jpeg", ".jpg"),
    ("pngfile", "image"): (".png",),
    ("Paint.Picture", "image"): (".bmp",),
    ("CompressedFolder", "compressed"): (".zip",),
    ("Windows.IsoFile", "system"): (".iso",),
    ("Microsoft.PowerShellScript.1", "text"): (".ps1",),
    **{(f"WMP11.AssocFile.{name.upper()}", "audio"): (f".{name}",) for name in ("mp3", "wav")},
    **{(f"WMP11.AssocFile.{name.upper()}", "video"): (f".{name}",) for name in ("avi", "mp4")},
}
_WINDOWS = r"Microsoft\Windows\CurrentVersion"
_SYSTEM = r"System\CurrentControlSet"
_EMPTY_CLASSES = (
    *(r"*\shell", r"*\shellex\ContextMenuHandlers", "Applications", r"Directory\shell"),
    *(r"Directory\Background\shell", r"Drive\shell", "SystemFileAssociations"),
)


def _software(view: str, framework: str) -> Keys:
    # Windows 10 and later include the .NET Framework, so an installer need not look further.
    root = rf"C:\windows\Microsoft.NET\{framework}" + "\\"
    net: dict[str, str | int] = {"Install": 1, "Release": 528040, "Version": "4.8.04084"}
    net |= {"InstallPath": f"{root}v4.0.30319\\", "Servicing": 0, "TargetVersion": "4.0.0"}
    return {
        rf"{view}\Microsoft\.NETFramework": {"InstallRoot": root},
        rf"{view}\Microsoft\.NETFramework\policy\v4.0": {"30319": "30319-30319"},
        rf"{view}\Microsoft\NET Framework Setup\NDP\v4\Client": net,
        rf"{view}\Microsoft\NET Framework Setup\NDP\v4\Full": net,
        rf"{view}\{_WINDOWS}\SharedDLLs": {},
        rf"{view}\RegisteredApplications": {},
    }


MACHINE_KEYS: Keys = {
    **_software("Software", "Framework64"),
    **_software(r"Software\Wow6432Node", "Framework"),
    **{
        rf"Software\Classes\{extension}": {"": kind, "PerceivedType": perceived}
        for (kind, perceived), extensions in _FILE_TYPES.items()
        for extension in extensions
    },
    **{rf"Software\Classes\{key}": {} for key in _EMPTY_CLASSES},
    rf"{_SYSTEM}\Control\FileSystem": {"LongPathsEnabled": 0},
    rf"{_SYSTEM}\Control\Windows": {"CSDVersion": 0},
    rf"{_SYSTEM}\Services\EventLog\Application": {},
    rf"{_SYSTEM}\Services\SharedAccess\Parameters\FirewallPolicy\FirewallRules": {},
}
USER_KEYS: Keys = {
    # Windows ends it with a semicolon, with which Wine 8's cmd takes a missing program for success.
    "Environment": {"Path": expandable(r"%USERPROFILE%\AppData\Local\Microsoft\WindowsApps")},
    r"Software\RegisteredApplications": {},
    rf"Software\{_WINDOWS}\App Paths": {},
    # WinINet writes this when a program first uses it.
    rf"Software\{_WINDOWS}\Internet Settings": {"ProxyEnable": 0},
    rf"Software\{_WINDOWS}\RunOnce": {},
}


def complete(drive: Path) -> None:
    for folder in (*_FOLDERS, *_SHELL_FOLDERS):
        (drive / folder).mkdir(parents=True, exist_ok=True)
    for folder in _SHELL_FOLDERS:
        (drive / folder / "desktop.ini").write_bytes(b"[.ShellClassInfo]\r\n")
    for system in ("system32", "syswow64"):
        for name in _TOOLS:
            (drive / "windows" / system / name).touch()
    registrations.record(drive)
    substitutes.install(drive)
