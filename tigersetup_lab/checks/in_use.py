"""An upgrade or an uninstall while the program runs: it does the whole job, or none and says so."""

from collections.abc import Collection, Sequence

from ..evidence.commands import Command
from ..evidence.installation import Installation
from ..evidence.paths import fold, wildcards
from .commands import how_it_ended
from .core import Check, Verdict, holds, judge, listed
from .excuses import fatal_to_uninstall
from .starting import not_proved

_RESTART_MANAGER = "the Restart Manager"


def payload(installation: Installation, incidental: Sequence[str]) -> list[str]:
    """Return the files that it wrote, without records, settings and shortcuts."""
    ignored, links = wildcards(*incidental, "*.log", below=True), installation.after.shortcuts
    return [p for p in installation.written if not ignored.fullmatch(p) and p not in links]


def alike(paths: Sequence[str], one: Installation, other: Installation) -> list[str]:
    """Return those files that both have, with one content."""
    first, second = one.contents, other.contents
    return [path for path in paths if first.get(fold(path), "") == second.get(fold(path))]


def not_upgraded(
    paths: Sequence[str], old: Installation, fresh: Installation, found: Installation
) -> list[str]:
    """Return those of the new version's files that are absent, or still the old version's."""
    undone = []
    for path in paths:
        # An upgrade may stay in the old version's folder.
        there = fold(found.folders.expand(fresh.folders.portable(path)))
        content = found.contents.get(there)
        if content is None or old.contents.get(there) == content != fresh.contents.get(fold(path)):
            undone.append(path)
    return undone


@judge
def done_in_full(command: Command, job: str, undone: Sequence[str], subject: str) -> Verdict:
    """`undone` names the files that it left as they were, even after a restart."""
    return holds(
        not undone,
        f"the {job} to close the running program, to finish at the next restart, or to refuse",
        f"{how_it_ended(command)}, and {listed(undone)} left for good",
        subject=subject,
    )


@judge
def refused_whole(
    command: Command, job: str, files: Sequence[str], states: Sequence[Installation], subject: str
) -> Verdict:
    """`states` are the machine before and after the run."""
    before, after = states
    same = set(alike(files, before, after))
    gone = [path for path in files if not after.exists(path)]
    gone += ["its entry in Add/Remove Programs"] * (not after.registration)
    replaced = [path for path in files if path not in same and after.exists(path)]
    harm = [
        f"{listed(paths)} {how}" for paths, how in ((gone, "gone"), (replaced, "replaced")) if paths
    ]
    mixes_code = any(path.lower().endswith((".exe", ".dll")) for path in replaced)
    return holds(
        not harm,
        f"an {job} that the running program stops to leave the product whole",
        f"{how_it_ended(command)}, with {' and '.join(harm)}",
        subject=subject,
        otherwise="FAIL" if gone or mixes_code else "WARN",
    )


def as_far_as_proved(
    checks: Sequence[Check], command: Command, successes: Collection[int], installed: Installation
) -> list[Check]:
    """Give no verdict on a run that failed or refused for want of a way to close the program."""
    by_msi = installed.by_windows_installer and installed.quirks.msi_cannot_recover
    asked_in_vain = by_msi or any(stub.startswith("rstrtmgr.") for stub in command.stubs)
    lacked = [_RESTART_MANAGER] * asked_in_vain + fatal_to_uninstall(command.lacked)
    problems = [check for check in checks if check.status != "PASS" and check.about == "installer"]
    if not lacked or not (problems or (asked_in_vain and command.exit_code not in successes)):
        return list(checks)
    seen = (
        problems[0] if problems else Verdict("WARN", f"It refused, with {how_it_ended(command)}.")
    )
    why = f"the lab lacks {' and '.join(lacked)}, with which it may close the running program"
    return [not_proved(why, seen, lacked[0])]
