"""What the machine really is, measured from inside."""

import ctypes
import os
from pathlib import Path
from typing import Any

from . import registry
from .context import Context, long_path
from .win32 import kernel32, library, ntdll

_WINDOWS = r"HKLM\Software\Microsoft\Windows NT\CurrentVersion"
_WINDOWS_11_BUILD = 22000
_THEME = r"HKCU\Software\Microsoft\Windows\CurrentVersion\Themes\Personalize"
_WEBVIEW2 = r"Microsoft\EdgeUpdate\Clients\{F3017226-FE2A-4295-8BDF-00C3A9A7E4C5}"
_WEBVIEW2_ROOTS = (r"HKLM\Software\Wow6432Node", r"HKLM\Software", r"HKCU\Software")
_PLACEHOLDERS = (
    "APPDATA",
    "LOCALAPPDATA",
    "PROGRAMDATA",
    "PROGRAMFILES",
    "PROGRAMFILES(X86)",
    "PUBLIC",
    "SYSTEMROOT",
    "TEMP",
    "USERPROFILE",
)


def open_desktop(context: Context) -> None:
    """Have Wine start its desktop process now, so that it joins no command's process tree."""
    library("user32").SetProcessDPIAware()
    library("user32").GetDesktopWindow()


def folders(context: Context) -> dict[str, Any]:
    return {"paths": {name: long_path(context.variables[name]) for name in _PLACEHOLDERS}}


def measure(context: Context) -> dict[str, Any]:
    """Return the parts of the ``environment`` block that only the guest can know."""
    user32 = library("user32")
    major, minor, build = (ctypes.c_ulong() for _ in range(3))
    ntdll.RtlGetNtVersionNumbers(*map(ctypes.byref, (major, minor, build)))
    build_number = build.value & 0xFFFF
    language = ctypes.create_unicode_buffer(85)
    kernel32.LCIDToLocaleName(kernel32.GetUserDefaultUILanguage(), language, len(language), 0)
    dpi = user32.GetDpiForSystem()
    dark = registry.data(context, _THEME, "AppsUseLightTheme") == 0
    return {
        "os": {
            "caption": _caption(registry.data(context, _WINDOWS, "ProductName"), build_number),
            "version": f"{major.value}.{minor.value}.{build_number}",
            "build": build_number,
            "installation_type": registry.data(context, _WINDOWS, "InstallationType"),
        },
        "account": {"name": f"{os.environ['COMPUTERNAME']}\\{os.environ['USERNAME']}"},
        "interactive": {
            "account": os.environ["USERNAME"],
            "ui_language": language.value,
            "screen_width": user32.GetSystemMetrics(0),
            "screen_height": user32.GetSystemMetrics(1),
            "dpi": dpi,
            "scale_percent": dpi * 100 // 96,
            "theme": {"apps": "dark" if dark else "light"},
        },
        "dependencies": [
            {"id": runtime, "present": version is not None, "version": version}
            for runtime, version in (
                ("dotnet-desktop", _dotnet_desktop(context)),
                ("webview2", _webview2(context)),
            )
        ],
    }


def _caption(product: str, build: int) -> str:
    """Windows 11 never changed the name in its registry."""
    return product.replace("Windows 10", "Windows 11") if build >= _WINDOWS_11_BUILD else product


def _dotnet_desktop(context: Context) -> str | None:
    shared = Path(context.expand(r"%ProgramFiles%\dotnet\shared\Microsoft.WindowsDesktop.App"))
    return max((folder.name for folder in shared.glob("*.*")), key=_newness, default=None)


def _newness(version: str) -> tuple[list[int], bool]:
    """10.0.0 follows 9.0.1, and follows its own previews."""
    release, _, preview = version.partition("-")
    return [int(field) for field in release.split(".") if field.isdecimal()], not preview


def _webview2(context: Context) -> str | None:
    versions = (registry.data(context, f"{root}\\{_WEBVIEW2}", "pv") for root in _WEBVIEW2_ROOTS)
    return next((version for version in versions if version and version != "0.0.0.0"), None)
