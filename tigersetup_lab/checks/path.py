"""PATH: other software's entries survive, and the product's comes once and goes again."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from ..evidence.folders import Folders
from ..evidence.installation import path_scope
from ..evidence.paths import fold
from ..evidence.registry import Scope, Value
from ..evidence.snapshot import Change
from .core import Check, Verdict, fault, judge_each, listed


@dataclass(frozen=True)
class PathChange:
    scope: Scope
    before: Value | None
    after: Value | None

    @property
    def subject(self) -> str:
        return f"{self.scope} PATH"

    @property
    def earlier(self) -> list[str]:
        return _entries(self.before)

    @property
    def later(self) -> list[str]:
        return _entries(self.after)

    @property
    def added(self) -> list[str]:
        """The entries beyond those that were there, with their repeats."""
        allowance, added = Counter(map(fold, self.earlier)), []
        for entry in self.later:
            allowance[fold(entry)] -= 1
            if allowance[fold(entry)] < 0:
                added.append(entry)
        return added


def _entries(value: Value | None) -> list[str]:
    # An empty segment names no folder, so tidying one away harms nobody.
    return [entry for entry in value.entries if entry.strip()] if value else []


def path_changes(changes: Iterable[Change]) -> list[PathChange]:
    return [
        PathChange(scope, change.before, change.after)
        for change in changes
        if (scope := path_scope(change))
        and not isinstance(change.before, str)
        and not isinstance(change.after, str)
    ]


def path_respected(changes: Iterable[Change], folders: Folders) -> list[Check]:
    paths = path_changes(changes)
    return [
        *entries_kept("path.kept", paths),
        *type_kept("path.type", paths),
        *added_once("path.duplicate", paths, folders),
    ]


@judge_each("Every earlier PATH entry is still there, in its order.")
def entries_kept(paths: list[PathChange]) -> Iterator[Verdict]:
    for path in paths:
        # Only an entry's first place decides what is found.
        earlier = {fold(entry): entry for entry in path.earlier}
        later = dict.fromkeys(map(fold, path.later))
        if lost := [entry for folded, entry in earlier.items() if folded not in later]:
            yield fault(
                f"all {len(earlier)} earlier entries of the {path.subject}, as they were written",
                f"{len(lost)} missing: {listed(lost, 3)}",
                subject=path.subject,
            )
        elif [folded for folded in later if folded in earlier] != list(earlier):
            yield fault(
                f"the earlier entries of the {path.subject} in their order",
                "them in another order",
                subject=path.subject,
            )


@judge_each("PATH did not lose its type.")
def type_kept(paths: list[PathChange]) -> Iterator[Verdict]:
    for path in paths:
        if (
            path.before
            and path.after
            and path.after.type not in (path.before.type, "REG_EXPAND_SZ")
        ):
            yield fault(
                f"the {path.subject} to stay {path.before.type}",
                path.after.type,
                subject=path.subject,
            )


@judge_each("No PATH entry was added twice.")
def added_once(paths: list[PathChange], folders: Folders) -> Iterator[Verdict]:
    for path in paths:
        counts = Counter(map(fold, path.later))
        for entry in dict.fromkeys(path.added):
            if counts[fold(entry)] > 1:
                yield fault(
                    f"{entry} once in the {path.subject}",
                    f"it {counts[fold(entry)]} times",
                    subject=folders.portable(entry),
                )


@judge_each("No entry of the product's is left in PATH.")
def nothing_added(paths: list[PathChange], folders: Folders) -> Iterator[Verdict]:
    for path in paths:
        # An earlier entry in its expanded form is damage, which `entries_kept` reports.
        rewritten = {fold(folders.expand(entry)) for entry in path.earlier if "%" in entry}
        for entry in dict.fromkeys(path.added):
            if fold(entry) not in rewritten:
                yield fault(
                    f"the {path.subject} without {entry}",
                    "the entry still there",
                    subject=folders.portable(entry),
                )
