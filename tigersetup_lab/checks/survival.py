"""Rows that disturb an install: what must survive, and what a failure must look like."""

from collections.abc import Collection, Iterator, Sequence

from ..evidence.base import Observed, collected
from ..evidence.commands import Command
from ..evidence.folders import fold, inside
from ..evidence.installation import Installation, queued_for_restart
from ..evidence.snapshot import Change, Snapshot
from .commands import how_it_ended
from .core import Verdict, fault, holds, judge, judge_each, listed, unproved


def _contents(snapshot: Snapshot) -> dict[str, str]:
    return {path.lower(): content for path, content in snapshot.now.files.items()}


@judge_each("Each file is still there, unchanged.")
def survived(
    paths: Sequence[str], earlier: Installation, later: Snapshot, remedy: str
) -> Iterator[Verdict]:
    before, after = _contents(earlier.after), _contents(later)
    for path in map(earlier.folders.expand, paths):
        if fold(path) not in before:
            yield Verdict("FAIL", f"The row did not manage to write {path}.", about="lab")
        elif after.get(fold(path)) != before[fold(path)]:
            yield fault(
                f"{path} to survive unchanged",
                "other content" if fold(path) in after else "the file gone",
                subject=earlier.folders.portable(path),
                remedy=remedy,
            )


@judge
def replaced_or_refused(
    command: Observed[Command],
    successes: Collection[int],
    held: str,
    fresh: Installation,
    found: Installation,
) -> Verdict:
    if command.end == "exited" and command.exit_code not in successes:
        return Verdict("PASS", f"It reported the failure, with exit code {command.exit_code}.")
    queued = queued_for_restart(found.after)
    if fold(held) in {*queued, *queued.values()}:
        return Verdict("PASS", f"It will replace {held} at the next restart.")
    return holds(
        command.end == "exited"
        and _contents(found.after).get(fold(held)) == _contents(fresh.after).get(fold(held)),
        f"{held} replaced although it is open, or a failure code",
        f"the old file, and {how_it_ended(collected(command))}",
        subject=fresh.folders.portable(held),
        remedy="Fail when a file cannot be written; in NSIS, use AllowSkipFiles off.",
    )


@judge
def cut_in_time(command: Observed[Command], undone: Sequence[str]) -> Verdict:
    """`undone` names what a whole install has and the interrupted one had not."""
    if command.end == "triggered" and undone:
        return Verdict("PASS", f"It was killed before it had finished {listed(undone, 3)}.")
    return unproved("The install was complete before the kill landed, so this proved nothing.")


def file_to_hold(old_against_fresh: Sequence[Change], fresh: Installation) -> str | None:
    """Choose a file that the upgrade must replace: the program, if that is one of them."""
    replaced = [
        change.path
        for change in old_against_fresh
        if change.what == "file"
        and change.how == "changed"
        and inside(change.path, fresh.root or "")
    ]
    return min(
        (path for path in replaced if path != fresh.uninstaller),
        key=lambda path: not path.lower().endswith(".exe"),
        default=None,
    )
