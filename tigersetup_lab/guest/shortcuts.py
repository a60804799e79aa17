"""Shell links and Internet shortcuts."""

import ctypes
import os
import struct
import winreg
from contextlib import suppress
from pathlib import Path
from typing import Any

from . import shell_link
from .context import Context
from .win32 import kernel32

_APP_PATHS = r"Software\Microsoft\Windows\CurrentVersion\App Paths"
# Windows registers these there, whether or not Wine does.
_WINDOWS_APPS = ("msedge.exe", "pbrush.exe", "wab.exe", "wmplayer.exe", "wordpad.exe")
_LINK_FOLDERS = (
    *(r"%USERPROFILE%\Desktop", r"%PUBLIC%\Desktop", r"%APPDATA%\Microsoft"),
    r"%PROGRAMDATA%\Microsoft\Windows\Start Menu",
)


def read(context: Context, *, path: str) -> dict[str, Any]:
    file = context.path(path)
    record: dict[str, Any] = {"path": str(file), "exists": file.is_file()}
    if not record["exists"]:
        return record
    if file.suffix.lower() == ".url":
        url = ctypes.create_unicode_buffer(4096)
        kernel32.GetPrivateProfileStringW("InternetShortcut", "URL", "", url, len(url), str(file))
        return record | {"url": url.value}
    try:
        link = shell_link.parse(content := file.read_bytes())
    except (ValueError, struct.error):
        return record | {"target": "", "target_exists": False}
    if link["target"] is not None:
        target = context.expand(link["target"])
        record["target_exists"] = bool(target) and Path(target).exists()
        if target and not record["target_exists"] and shell_link.names_no_folder(content):
            name = Path(target).name
            if name.lower() in _WINDOWS_APPS or _has_app_path(name):
                return record | link | {"target": name, "target_exists": True}
    return record | link


def amend(context: Context) -> None:
    """Let Wine read back the links whose target has letters that the code page lacks.

    Uninstallers such as Tauri's delete a link only if its target is still their program.
    """
    for folder in _LINK_FOLDERS:
        for parent, _, names in os.walk(context.path(folder)):
            for link in (Path(parent, name) for name in names if name.lower().endswith(".lnk")):
                with suppress(OSError, ValueError, struct.error):
                    content = link.read_bytes()
                    if (amended := shell_link.readable_by_wine(content)) != content:
                        link.write_bytes(amended)


def _has_app_path(name: str) -> bool:
    for hive in (winreg.HKEY_CURRENT_USER, winreg.HKEY_LOCAL_MACHINE):
        with suppress(OSError), winreg.OpenKey(hive, rf"{_APP_PATHS}\{name}"):
            return True
    return False
