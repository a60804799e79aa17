"""Snapshots written by hand, for the tests of pure checks."""

from tigersetup_lab import Installation, Quirks
from tigersetup_lab.evidence.folders import Folders
from tigersetup_lab.evidence.registry import Value
from tigersetup_lab.evidence.snapshot import Contents, Snapshot

PROFILE, ROOT = r"C:\Users\Me", r"C:\Program Files\App"
ENTRY = r"HKLM\Software\Microsoft\Windows\CurrentVersion\Uninstall\App"
FOLDERS = Folders(
    paths={
        "SYSTEMROOT": r"C:\Windows",
        "USERPROFILE": PROFILE,
        "APPDATA": rf"{PROFILE}\AppData\Roaming",
        "LOCALAPPDATA": rf"{PROFILE}\AppData\Local",
        "PROGRAMDATA": r"C:\ProgramData",
        "PROGRAMFILES": r"C:\Program Files",
        "PROGRAMFILES(X86)": r"C:\Program Files (x86)",
    }
)


def machine(files=(), keys=(), shortcuts=(), quirks=Quirks()):  # noqa: B008 - it is frozen
    """`files` has each path's content, and `keys` each key's values, as text."""
    values = {
        key: {name: Value(type="REG_SZ", data=data) for name, data in named.items()}
        for key, named in dict(keys).items()
    }
    links = {link.path: link for link in shortcuts}
    now = Contents(files=dict(files) | dict.fromkeys(links, "link"), keys=values)
    return Snapshot(now=now, shortcuts=links, folders=FOLDERS, quirks=quirks)


def installed(*contents, **more):
    """Return what an install of `machine`'s contents did to an empty machine."""
    after = machine(*contents, **more)
    return Installation(machine(quirks=after.quirks), after)
