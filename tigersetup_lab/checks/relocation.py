"""An install in another folder or profile is still the plain install."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from ..evidence.installation import Installation
from ..evidence.noise import outermost, without
from ..evidence.paths import inside, leaf, split, wildcards
from ..evidence.registry import Value
from ..evidence.snapshot import Change
from .convergence import without_digits
from .core import Check, Verdict, fault, holds, judge, judge_each, shortened

_END_OF_PATH = re.compile(r'[";, ]|$')


def as_plain(fresh: Installation, found: Installation, incidental: Sequence[str]) -> list[Check]:
    return [
        *same_files("files.present", fresh, found, incidental),
        *_same_entries("converge.missing", fresh, found, incidental),
    ]


def outdated(
    fresh: Installation, old: Installation, found: Installation, incidental: Sequence[str]
) -> list[Change]:
    """List the old version's files that an upgrade has kept, wherever each of them is installed."""
    stale = (
        Change("file", rf"{found.root}\{name}", fresh.root_contents.get(name.lower()), content)
        for name in found.files
        if (content := found.root_contents[name.lower()]) == old.root_contents.get(name.lower())
    )
    return without((c for c in stale if c.before != c.after), [*incidental, "*.log"])


@judge
def in_folder(installation: Installation, folder: str) -> Verdict:
    return holds(
        inside(installation.root or "", folder),
        f"the files in {folder}, as the command line asked",
        f"them in {installation.root}",
        subject="%INSTALLROOT%",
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
    spare = Counter(without_digits(leaf(path)) for path in found.written)
    spare.subtract(without_digits(leaf(name)) for name in fresh.files)
    for name in fresh.files:
        absent = name.lower() not in ends and spare[without_digits(leaf(name))] < 0
        if absent and not ignored.fullmatch(rf"{fresh.root}\{name}"):
            yield fault(
                f"{name} in {found.root}, as in a plain install",
                "no such file",
                subject=rf"%INSTALLROOT%\{name}",
            )


@judge_each("Each shortcut and registry value of a plain install is there.")
def _same_entries(
    fresh: Installation, found: Installation, incidental: Sequence[str]
) -> Iterator[Verdict]:
    plain, here = (_entries(installation, incidental) for installation in (fresh, found))
    # Some are named after the folder, so one that has another name stands in for one that is not.
    lacking = Counter(change.what for _, change in plain) - Counter(c.what for _, c in here)
    names = {name for name, _ in here}
    for change in outermost(c for name, c in plain if name not in names and lacking[c.what]):
        yield fault(
            f"{change.subject} {change.how}, as in a plain install",
            "it left out",
            subject=fresh.folders.portable(change.subject),
            remedy="Quote the paths that you give to helpers, and fail when a helper does.",
        )


def _entries(installation: Installation, incidental: Sequence[str]) -> list[tuple[str, Change]]:
    """Return its shortcuts, keys and values, each with a name that is the same in any place."""
    root = installation.root or "%INSTALLROOT%"
    links = {link.path for link in installation.shortcuts if not inside(link.path, root)}
    entries = (c for c in installation.changes if c.what in ("key", "value") or c.path in links)
    return [
        (without_digits(installation.folders.portable(change.subject.replace(root, ""))), change)
        for change in without(entries, incidental)
    ]


@judge_each("No registry value names the default folder.")
def default_unnamed(fresh: Installation, found: Installation) -> Iterator[Verdict]:
    default = fresh.root
    if not default or not fresh.exists(default):
        return
    named = re.compile(rf'{re.escape(default)}(?![^\\";,])', re.IGNORECASE)
    for change in found.changes:
        if isinstance(change.after, Value):
            text = found.folders.expand(change.after.text)
            if not all(_leads_to_something(text, at, found) for at in named.finditer(text)):
                yield fault(
                    f"{change.subject} to name {found.root}, where the files are",
                    f"the default folder in {shortened(text, 200)}",
                    subject=change.subject,
                )


def _leads_to_something(text: str, folder: re.Match[str], found: Installation) -> bool:
    """A product may keep a part of itself in the default folder, wherever the rest goes."""
    ends = _END_OF_PATH.finditer(text, folder.end())
    return any(found.exists(text[folder.start() : end.start()]) for end in ends)


@judge_each("No registry value misspells the profile's name.")
def profile_whole(found: Installation) -> Iterator[Verdict]:
    profile = found.folders.paths["USERPROFILE"]
    users, name = split(profile)
    # A code page spares the ASCII start of a name. So does a short name, which is no fault.
    start = re.escape(re.split(r"[^ -~]", name)[0])
    misspelt = re.compile(
        rf"{re.escape(users)}\\(?={start})(?!{re.escape(name)}|[^\\]*~)", re.IGNORECASE
    )
    for change in found.changes:
        if isinstance(change.after, Value) and misspelt.search(change.after.text):
            yield fault(
                f"{change.subject} to name {profile}",
                shortened(str(change.after), 200),
                subject=change.subject,
            )
