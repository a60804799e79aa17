"""What an install put on the machine."""

import re
from collections.abc import Iterator, Sequence

from ..evidence.base import Observed
from ..evidence.files import VersionInfo
from ..evidence.installation import Installation
from ..evidence.noise import is_temporary, outermost
from ..evidence.paths import fold, inside, leaf, parent, wildcards
from ..evidence.registry import VARIABLES, Scope, Value
from .core import Verdict, fault, holds, judge, judge_each, listed
from .registration import SERVICE_COMMAND
from .versions import same_version

_STARTED = (
    r"*\CurrentVersion\Run\*",
    r"*\App Paths\*\(default)",
    SERVICE_COMMAND,
    r"*\command\(default)",
    r"*\Uninstall\*\DisplayIcon",
    r"*\DefaultIcon\(default)",
    r"*\CLSID\*Server32\(default)",
)
# A URL, or a path that starts with a variable, below some folder.
_MISTAKEN_FOR_RELATIVE = re.compile(r"\\(?:[a-z][\w+.-]+:|%[^%\\]+%)", re.IGNORECASE)


@judge
def enough_files(installation: Installation, minimum: int) -> Verdict:
    count = len(installation.files)
    return holds(
        count >= minimum,
        f"at least {minimum} installed files" if minimum > 1 else "installed files",
        f"{count} in {installation.root}" if installation.root else "none",
        subject="%INSTALLROOT%",
    )


@judge
def delivered(installation: Installation, private_files: Sequence[str]) -> Verdict:
    """An uninstaller, its records and its shortcuts are no product."""
    entry, root = installation.registration, installation.root
    command = installation.folders.expand(entry.text("UninstallString")) if entry else ""
    # A program that is registered with arguments may be the product, which removes itself.
    uninstallers = {fold(command), fold(installation.uninstaller or "")}
    ignored = wildcards(*private_files, "*.log", "*.lnk", "*.url").fullmatch
    if any(fold(path) not in uninstallers and not ignored(path) for path in installation.written):
        return Verdict("PASS", "It installed files.", "%INSTALLROOT%")
    records = {key.key for key in installation.registrations}
    version = entry.text("DisplayVersion") if entry else ""
    settings = [
        change
        for change in installation.changes
        if isinstance(change.after, Value)
        and change.path not in records
        and change.after.text != version
        and not (root and root.lower() in change.after.text.lower())
    ]
    if settings and not installation.written:
        return Verdict("PASS", "It installed registry values alone.", "%INSTALLROOT%")
    remedy = 'If the product has no files, state "minimumFileCount": 0 in lab-matrix.json.'
    names = listed(map(leaf, installation.written))
    return holds(
        False,
        "the product's files",
        f"only {names}" if installation.written else "none",
        subject="%INSTALLROOT%",
        remedy=remedy if settings else None,
        otherwise="WARN" if settings else "FAIL",
    )


@judge_each("No expected file is missing.")
def files_present(installation: Installation, paths: Sequence[str]) -> Iterator[Verdict]:
    for path in paths:
        if not installation.exists(path):
            yield fault(
                installation.folders.expand(path),
                "no such file",
                subject=path,
            )


@judge_each("No shortcut leads nowhere.")
def shortcuts_resolve(installation: Installation) -> Iterator[Verdict]:
    quirks = installation.quirks
    for link in installation.shortcuts:
        target = link.target or ""
        windows_own = inside(target, installation.folders.paths["SYSTEMROOT"])
        absent = link.target_exists is False and not (windows_own and quirks.lacks_system_programs)
        temporary = is_temporary(parent(target), installation.folders)
        mistaken = quirks.makes_link_targets_relative and _MISTAKEN_FOR_RELATIVE.search(target)
        if (absent or temporary) and not mistaken:
            yield fault(
                f"{link.path} to lead to an existing file",
                f"no {target or 'target'}" if absent else f"{target}, which is temporary",
                subject=installation.folders.portable(link.path),
            )


@judge_each("No expected shortcut is missing or has another target.")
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


@judge_each("No expected PATH entry is missing.")
def on_path(installation: Installation, scope: Scope, entries: Sequence[str]) -> Iterator[Verdict]:
    expand, added = installation.folders.expand, installation.path_entries(scope)
    for entry in entries:
        if fold(expand(entry)) not in (fold(expand(found)) for found in added):
            yield fault(
                f"{expand(entry)} added to the {scope} PATH",
                f"{listed(added)} added",
                subject=entry,
            )


@judge_each("No PATH entry of the product's leads to a missing folder.")
def path_leads_somewhere(installation: Installation) -> Iterator[Verdict]:
    """One entry is enough: the others may be for folders that the product makes later."""
    folders, root = installation.folders, installation.root
    for scope in VARIABLES:
        added = [folders.expand(entry) for entry in installation.path_entries(scope)]
        own = root and all(
            inside(fold(entry), root) and fold(entry) != fold(root) for entry in added
        )
        if added and own and not any(map(installation.exists, added)):
            yield fault(
                f"{added[0]}, which it added to the {scope} PATH",
                "no such folder",
                subject=folders.portable(added[0]),
            )


@judge
def versioned(file: Observed[VersionInfo], versions: Sequence[str]) -> Verdict:
    stated = file.product_version or file.file_version
    return holds(
        stated and any(same_version(version, stated) for version in versions),
        f"version {' or '.join(versions)} in {file.path}",
        (stated or "no version") if file.exists else "no such file",
        subject=leaf(file.path),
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
            )


@judge_each("Windows is not told to start a program that is missing.")
def programs_present(installation: Installation) -> Iterator[Verdict]:
    root = installation.root
    for change in installation.changes:
        if (
            root
            and isinstance(change.after, Value)
            and wildcards(*_STARTED).fullmatch(change.subject)
        ):
            command = installation.folders.expand(str(change.after.data))
            program = rf'"?({re.escape(root)}\\[^"]*?\.(?:exe|dll|ocx|bat|cmd|ico))(?![^", ])'
            named = re.match(program, command, re.IGNORECASE)
            if named and not installation.provides(named[1]):
                yield fault(
                    f"{named[1]}, which {change.subject} names",
                    "no such file",
                    subject=installation.folders.portable(named[1]),
                )
