"""What an install put on the machine."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from ntpath import basename

from ..evidence.base import Observed
from ..evidence.files import VersionInfo
from ..evidence.folders import fold, inside
from ..evidence.installation import Installation
from ..evidence.noise import wildcards
from ..evidence.registry import Scope, Value
from .convergence import without_digits
from .core import Verdict, fault, holds, judge, judge_each, listed
from .residue import outermost
from .versions import same_version

_STARTED = (
    r"*\CurrentVersion\Run\*",
    r"*\App Paths\*\(default)",
    r"*\Services\*\ImagePath",
    r"*\command\(default)",
    r"*\Uninstall\*\DisplayIcon",
)


@judge
def enough_files(installation: Installation, minimum: int) -> Verdict:
    count = len(installation.files)
    return holds(
        count >= minimum,
        f"at least {minimum} installed files" if minimum > 1 else "installed files",
        f"{count} in {installation.root}" if installation.root else "none",
        subject="%INSTALLROOT%",
        remedy="Exit with a failure code when a step of the install fails.",
    )


@judge_each("Each expected file is installed.")
def files_present(installation: Installation, paths: Sequence[str]) -> Iterator[Verdict]:
    for path in paths:
        if not installation.exists(path):
            yield fault(
                installation.folders.expand(path),
                "no such file",
                subject=path,
                remedy="Install it, and exit with a failure code when that fails.",
            )


@judge_each("Each shortcut leads to something.")
def shortcuts_resolve(installation: Installation) -> Iterator[Verdict]:
    for link in installation.shortcuts:
        # Windows has many programs that Wine has not.
        windows_own = inside(link.target or "", installation.folders.paths["SYSTEMROOT"])
        if link.target_exists is False and not windows_own:
            yield fault(
                f"{link.path} to lead to an existing file",
                f"no {link.target or 'target'}",
                subject=installation.folders.portable(link.path),
                remedy="Point the shortcut at a file that the installer writes.",
            )


@judge_each("Each expected shortcut has its target.")
def shortcuts_present(
    installation: Installation, links: Sequence[tuple[str, str]]
) -> Iterator[Verdict]:
    expand = installation.folders.expand
    found = {fold(path): link for path, link in installation.after.shortcuts.items()}
    for path, target in links:
        link = found.get(fold(expand(path)))
        if link is None or fold(expand(link.url or link.target or "")) != fold(expand(target)):
            yield fault(
                f"{expand(path)} leading to {expand(target)}",
                f"it leading to {link.url or link.target}" if link else "no such shortcut",
                subject=path,
            )


@judge_each("Each expected PATH entry is there.")
def on_path(installation: Installation, scope: Scope, entries: Sequence[str]) -> Iterator[Verdict]:
    expand, added = installation.folders.expand, installation.path_entries(scope)
    for entry in entries:
        if fold(expand(entry)) not in (fold(expand(found)) for found in added):
            yield fault(
                f"{expand(entry)} added to the {scope} PATH",
                f"{listed(added)} added",
                subject=entry,
            )


@judge
def versioned(file: Observed[VersionInfo], versions: Sequence[str]) -> Verdict:
    stated = file.product_version or file.file_version
    return holds(
        stated and any(same_version(version, stated) for version in versions),
        f"version {' or '.join(versions)} in {file.path}",
        (stated or "no version") if file.exists else "no such file",
        subject=file.path.rpartition("\\")[2],
    )


@judge_each("The install stayed inside the user's profile and hive.")
def inside_profile(installation: Installation) -> Iterator[Verdict]:
    allowed = [installation.folders.paths["USERPROFILE"], "HKCU"]
    # Windows Installer may itself put a per-user product's entry in HKLM.
    allowed += [e.key for e in installation.registrations if e.text("WindowsInstaller") == "1"]
    places = tuple(f"{place.lower()}\\" for place in allowed)
    for change in outermost(installation.changes):
        if not f"{change.path.lower()}\\".startswith(places):
            yield fault(
                "a per-user install to write only to the profile and HKCU",
                f"{change.subject} {change.how}",
                subject=installation.folders.portable(change.subject),
                remedy="Write to HKCU and the profile: a standard user may write nowhere else.",
            )


@judge
def in_folder(installation: Installation, folder: str) -> Verdict:
    return holds(
        inside(installation.root or "", folder),
        f"the files in {folder}, as the command line asked",
        f"them in {installation.root}",
        subject="%INSTALLROOT%",
        remedy="Keep the folder's name whole, spaces included.",
    )


@judge_each("Each file of a plain install is there.")
def same_files(
    fresh: Installation, found: Installation, incidental: Sequence[str]
) -> Iterator[Verdict]:
    """Paths are compared by their ends: an installer may add a folder of its own to the chosen."""
    if set(fresh.files) <= set(found.files):
        return
    ignored = wildcards(*incidental, "*.log", below=True)
    paths = (path.lower().split("\\") for path in found.written)
    ends = {"\\".join(parts[start:]) for parts in paths for start in range(len(parts))}
    # A name with a time or an id in it is another in each install.
    spare = Counter(without_digits(basename(path)) for path in found.written)
    spare.subtract(without_digits(basename(name)) for name in fresh.files)
    for name in fresh.files:
        absent = name.lower() not in ends and spare[without_digits(basename(name))] < 0
        if absent and not ignored.fullmatch(rf"{fresh.root}\{name}"):
            yield fault(
                f"{name} in {found.root}, as in a plain install",
                "no such file",
                subject=rf"%INSTALLROOT%\{name}",
                remedy="Install it, and exit with a failure code when that fails.",
            )


@judge_each("Each program that it tells Windows to start is installed.")
def programs_present(installation: Installation) -> Iterator[Verdict]:
    root = installation.root
    for change in installation.changes:
        if (
            root
            and isinstance(change.after, Value)
            and wildcards(*_STARTED).fullmatch(change.subject)
        ):
            command = installation.folders.expand(str(change.after.data))
            named = re.match(
                rf'"?({re.escape(root)}\\[^"]*?\.exe)(?![^", ])', command, re.IGNORECASE
            )
            if named and not installation.exists(named[1]):
                yield fault(
                    f"{named[1]}, which {change.subject} names",
                    "no such file",
                    subject=installation.folders.portable(named[1]),
                    remedy="Install it, and exit with a failure code when that fails.",
                )
