"""Whether one installer can be the previous version of another."""

import filecmp

from ..errors import InputError
from .installer import Installer
from .releases import RELEASE_FIELDS, numbers, padded


def require_older(previous: Installer, installer: Installer) -> None:
    """Refuse a pair with which the upgrade rows would test no upgrade."""
    if filecmp.cmp(previous.path, installer.path, shallow=False):
        raise InputError(
            f"The previous version, {previous.path}, is the same file as the installer, so no "
            "upgrade would be tested. Give --lab-previous the last release, or leave it out."
        )
    old, new = _version(previous), _version(installer)
    was, now = numbers(old), numbers(new)
    # Windows Installer ignores a fourth field, and one that only one file has compares to nothing.
    by_msi = previous.technology.is_windows_installer or installer.technology.is_windows_installer
    count = RELEASE_FIELDS if by_msi else max(RELEASE_FIELDS, min(len(was), len(now)))
    if was and now and padded(was, count) > padded(now, count):
        raise InputError(
            f"The previous version, {previous.path}, is {old}, which is newer than the "
            f"installer's {new}. Swap the two files, or give --lab-previous an older release."
        )


def _version(installer: Installer) -> str | None:
    """The version that the file states, or else the only one that its name offers."""
    if numbers(installer.version):
        return installer.version
    named = installer.release_versions
    return named[0] if len({tuple(padded(numbers(version))) for version in named}) == 1 else None
