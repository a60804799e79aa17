"""Patterns for the places in which Windows keeps each kind of thing that acts."""

from .registry import VARIABLES

AUTOSTART = (
    r"HK*\CurrentVersion\Run\*",
    r"HK*\CurrentVersion\RunOnce\*",
    r"?:*\Programs\Startup\*",
)
SHORTCUTS = ("?:*.lnk", "?:*.url")
SERVICES = (r"HKLM\System\CurrentControlSet\Services\*",)
REGISTRATIONS = (r"HK*\Microsoft\Windows\CurrentVersion\Uninstall\*",)
ASSOCIATIONS = (r"HK*\Classes*\.*", r"HK*\Classes\*\shell\*")
ENVIRONMENT = tuple(rf"{key}\*" for key in VARIABLES.values())
