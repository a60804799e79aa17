"""Imitates an Inno Setup installer and, under the name unins000.exe, its uninstaller.

Like the real one, the uninstaller exits at once and leaves the work to a copy of itself.
"""

import json
import os
import sys
import time
from pathlib import Path
from winreg import REG_SZ

from .. import machine, process
from ..package import Json, expanded, remove_tree

_UNINSTALL = r"Software\Microsoft\Windows\CurrentVersion\Uninstall"
_ENVIRONMENT = {
    "HKLM": r"HKLM\SYSTEM\CurrentControlSet\Control\Session Manager\Environment",
    "HKCU": r"HKCU\Environment",
}


def _remove(root: Path) -> None:
    time.sleep(0.3)  # Long enough to catch a caller that waits only for the first process.
    for _ in range(100):
        try:
            remove_tree(root)
            return
        except PermissionError:
            time.sleep(0.05)


def main() -> int:
    settings: Json = json.loads(process.member(sys.executable, "settings.json"))
    program, switches = Path(sys.executable), [word.upper() for word in process.arguments()]
    hive = "HKCU" if "/CURRENTUSER" in switches else "HKLM"
    root = expanded(r"%LOCALAPPDATA%\Programs" if hive == "HKCU" else "%ProgramFiles%")
    root /= settings["name"]
    key = f"{hive}\\{_UNINSTALL}\\{settings['key']}"
    if program.name == "unins000.exe":
        copy = expanded("%TEMP%") / f"_unins-{os.getpid()}.exe"
        copy.write_bytes(program.read_bytes())
        process.Child(process.join([str(copy), *switches, "/SECONDPHASE"]))
    elif "/SECONDPHASE" in switches:
        _remove(root)
        machine.set_path_entry(_ENVIRONMENT[hive], str(root), present=False)
        machine.delete_key(key)
        process.remove_after_exit(str(program), [])
    else:
        root.mkdir(parents=True, exist_ok=True)
        (root / "unins000.exe").write_bytes(program.read_bytes())
        (root / "legacy.txt").write_text(f"{settings['name']} {settings['version']}\n")
        scope = "/CURRENTUSER" if hive == "HKCU" else "/ALLUSERS"
        for name, data in {
            "DisplayName": settings["name"],
            "DisplayVersion": settings["version"],
            "InstallLocation": f"{root}\\",
            "UninstallString": f'"{root / "unins000.exe"}" {scope}',
        }.items():
            machine.write_value(key, name, [REG_SZ, data])
        if "/TASKS=ADDTOPATH" in switches:
            entry = {"store": "path", "where": _ENVIRONMENT[hive], "name": str(root)}
            machine.write(entry, True)
    return 0
