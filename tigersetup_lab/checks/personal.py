"""What lies in one user's profile or hive: harmless settings, or something that acts."""

from collections.abc import Iterator, Sequence

from ..evidence.folders import Folders
from ..evidence.installation import Installation, path_scope
from ..evidence.noise import outermost, without, without_empty
from ..evidence.paths import inside, parent, wildcards
from ..evidence.snapshot import Change
from .core import Verdict, holds, judge_each

_PROGRAMS = ("*.exe", "*.dll", "*.com", "*.bat", "*.cmd", "*.ps1", "*.vbs", "*.sys", "*.scr")
_LINKS = ("*.lnk", "*.url")
# Windows or another program reads these, and starts or loads what they name.
_ACTING_KEYS = (
    r"HKCU\Environment",
    *(
        rf"HKCU\Software\{name}"
        for name in ("Classes", "Clients", "Microsoft", "Policies", "RegisteredApplications")
    ),
    r"HKCU\*\NativeMessagingHosts",
    r"HKCU\*\Extensions",
)


def is_personal(change: Change, folders: Folders) -> bool:
    return inside(change.path, "HKCU") or inside(change.path, folders.paths["USERPROFILE"])


def acts(change: Change) -> bool:
    """Whether a personal file, key or value is more than the product's settings or data."""
    if change.what in ("key", "value"):
        # WiX's manual keeps a shortcut's marker in HKCU\Software\Microsoft\<product>.
        marker = parent(change.path).lower() == r"hkcu\software\microsoft"
        return not marker and bool(wildcards(*_ACTING_KEYS, below=True).fullmatch(change.path))
    # Nothing starts the copy of an installer that an updater keeps to compute its downloads.
    if wildcards(r"*-updater\installer.exe").fullmatch(change.path):
        return False
    return bool(wildcards(*_PROGRAMS, *_LINKS, r"*\Programs\Startup\*").fullmatch(change.path))


@judge_each("It gave nothing to the installing account alone.")
def for_everyone(installation: Installation, ignored: Sequence[str] = ()) -> Iterator[Verdict]:
    """Deployed as SYSTEM, or by another administrator, none of this reaches the real user."""
    folders, quirks = installation.folders, installation.quirks
    by_msi = installation.by_windows_installer
    added = (c for c in installation.changes if c.after and is_personal(c, folders))
    links = installation.after.shortcuts
    profile = folders.paths["USERPROFILE"]
    shared = {link.target for link in installation.shortcuts if not inside(link.path, profile)}
    for change in outermost(without_empty(without(added, ignored), lambda _: True)):
        link = links.get(change.path)
        # An MSI needs a value in HKCU for each shortcut, and the lab may misplace those.
        key_path = change.what != "file" and not acts(change)
        if by_msi and (key_path or (link and quirks.msi_uses_own_start_menu)):
            continue
        everyone_has_it = link and link.target in shared
        what = "the user's PATH" if path_scope(change) else change.subject
        yield holds(
            False,
            "an install for all users to give each of them the same",
            f"{what}, which only the installing account gets",
            subject="user PATH" if path_scope(change) else folders.portable(change.subject),
            otherwise="FAIL" if acts(change) and not everyone_has_it else "WARN",
        )
