"""Whether an installer asks Windows for the rights that its install uses."""

from ..evidence.installation import Installation
from ..evidence.noise import outermost
from ..evidence.paths import inside, wildcards
from ..installers.installer import Installer
from .core import Verdict, fault, holds, judge, listed, unproved

# A standard user may create folders in C:\ and in ProgramData.
_PROTECTED = (
    "HKLM",
    "%PROGRAMFILES%",
    "%PROGRAMFILES(X86)%",
    "%SYSTEMROOT%",
    r"%PROGRAMDATA%\Microsoft\Windows\Start Menu",
    r"*\Public\Desktop",
)
_SUBJECT = "the installer"


def protected_writes(installation: Installation) -> list[str]:
    """Return what it changed that only an administrator may."""
    folders = installation.folders
    protected = wildcards(*map(folders.expand, _PROTECTED), below=True)
    # Windows Installer registers a per-user product there by itself.
    by_service = [e.key for e in installation.registrations if e.text("WindowsInstaller") == "1"]
    return [
        change.subject
        for change in outermost(installation.changes)
        if protected.fullmatch(change.path) and not any(inside(change.path, k) for k in by_service)
    ]


@judge
def asks_for_rights(installer: Installer, installation: Installation) -> Verdict:
    """For an install that was made with no more rights than the installer asks for."""
    if written := protected_writes(installation):
        found = f"that it asks for no elevation, and writes {listed(written, 3)}"
        if installer.may_elevate_itself is None:
            return unproved(
                f"It may elevate itself; otherwise it is a fault {found}.", subject=_SUBJECT
            )
        return fault("the installer to ask for an administrator", found, subject=_SUBJECT)
    return holds(
        installation.registration,
        "an install that works with the rights that it asks for",
        "that it asks for no elevation, and installs nothing for a standard user",
        subject=_SUBJECT,
    )


@judge
def needs_its_rights(installation: Installation) -> Verdict:
    """For an installer that always asks for an administrator."""
    return holds(
        installation.scope == "machine" or protected_writes(installation),
        "an installer that asks for an administrator to need one",
        "an install into the profile alone, which will be that administrator's",
        subject=_SUBJECT,
    )
