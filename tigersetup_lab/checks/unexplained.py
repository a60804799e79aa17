"""What differs after an uninstall, and cannot be laid at the installer's door."""

from collections.abc import Iterator, Sequence

from ..evidence.folders import Folders
from ..evidence.noise import outermost, unexplained, without
from ..evidence.snapshot import Change, Snapshot
from .core import Check, Verdict, judge_each, listed, unproved


def all_explained(
    before: Snapshot, after: Snapshot, folders: Folders, kept: Sequence[str] = ()
) -> list[Check]:
    """`kept` names files that are meant to stay or to change."""
    found = without(outermost(unexplained(before, after)), map(folders.expand, kept))
    if not (found or after.quirks.own_places):
        return []
    return _none_unexplained("change.unexplained", found, folders)


@judge_each("Every change in Windows' own places is explained.")
def _none_unexplained(found: Sequence[Change], folders: Folders) -> Iterator[Verdict]:
    if found:
        changes = listed(f"{folders.portable(c.subject)} ({c.how})" for c in found)
        yield unproved(f"Either Windows or the installer made these changes: {changes}.")
