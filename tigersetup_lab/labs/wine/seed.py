"""The lived-in seed as the image holds it, and what tells one baseline from another."""

from pathlib import Path, PureWindowsPath

from ...baselines import SERVER2019, WIN10, WIN11
from ...evidence.folders import Folders
from .. import seed
from .hives import Keys, expandable

USER = "LabUser"
PROFILE = f"users/{USER}"
START_MENU = "Microsoft/Windows/Start Menu/Programs"
_FOLDERS = {
    "USERPROFILE": PROFILE,
    "APPDATA": f"{PROFILE}/AppData/Roaming",
    "LOCALAPPDATA": f"{PROFILE}/AppData/Local",
    "TEMP": f"{PROFILE}/Temp",
    "PUBLIC": "users/Public",
    "PROGRAMDATA": "ProgramData",
    "PROGRAMFILES": "Program Files",
    "PROGRAMFILES(X86)": "Program Files (x86)",
    "SYSTEMROOT": "windows",
}
_VARIABLES = r"System\CurrentControlSet\Control\Session Manager\Environment"
_PATH = expandable(
    r"%SystemRoot%\system32;%SystemRoot%;%SystemRoot%\system32\wbem;"
    rf"%SystemRoot%\system32\WindowsPowershell\v1.0;{seed.EDITOR}"
)
MACHINE_KEYS: Keys = {
    **seed.MACHINE_KEYS,
    _VARIABLES: {**seed.MACHINE_KEYS[_VARIABLES], "PATH": _PATH},
}
USER_KEYS = seed.USER_KEYS

BUILDS = {WIN11: 26100, WIN10: 19045, SERVER2019: 17763}
_NAMES = {WIN11: "Windows 11", WIN10: "Windows 10", SERVER2019: "Windows Server 2019"}
_WEBVIEW2 = (
    r"Software\Wow6432Node\Microsoft\EdgeUpdate\Clients\{F3017226-FE2A-4295-8BDF-00C3A9A7E4C5}"
)


def move_in(drive: Path) -> None:
    folders = Folders(paths={name: f"C:/{folder}" for name, folder in _FOLDERS.items()})
    for path, content in seed.FILES.items():
        file = drive.joinpath(*PureWindowsPath(folders.expand(path)).parts[1:])
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content)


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
