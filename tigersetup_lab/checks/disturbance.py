"""Rows that disturb an install: what must survive, and what a failure must look like."""

from collections.abc import Collection, Iterator, Sequence

from ..evidence.base import Observed, collected
from ..evidence.commands import Command
from ..evidence.installation import Installation
from ..evidence.paths import fold, wildcards
from ..evidence.snapshot import Change
from ..installers.sweeps import Sweep
from .commands import how_it_ended
from .convergence import looks_like_settings
from .core import Check, Verdict, fault, holds, judge, judge_each, listed, unproved
from .leftovers import when


def _disturbed(
    paths: Sequence[str], earlier: Installation, later: Installation
) -> Iterator[tuple[str, Verdict]]:
    before, after = earlier.contents, later.contents
    for path in paths:
        if fold(path) not in before:
            yield path, Verdict("FAIL", f"The row did not manage to write {path}.", about="lab")
        elif after.get(fold(path)) != before[fold(path)]:
            found = "other content" if fold(path) in after else "the file gone"
            found += when(later.after, path)
            subject = earlier.folders.portable(path)
            yield path, fault(f"{path} to survive unchanged", found, subject=subject)


@judge_each("Each file is still there, unchanged.")
def files_spared(paths: Sequence[str], earlier: Installation, later: Installation) -> list[Verdict]:
    return [verdict for _, verdict in _disturbed(paths, earlier, later)]


def swept(
    code: str, paths: Sequence[str], sweeps: Sequence[Sweep], installed: Installation
) -> list[Check]:
    """Report those of the user's files that survive only because the lab ignores a wildcard."""
    folders = installed.folders
    return [
        fault(
            f"{path} to survive",
            f"{sweep.name} for its folder in the RemoveFile table, so Windows will delete it",
            subject=folders.portable(path),
            remedy="Name only the product's own files in RemoveFile.",
        ).coded(code)
        for path in paths
        for sweep in sweeps
        if installed.quirks.msi_ignores_wildcards and sweep.takes(path, folders)
    ]


@judge_each("No settings file was replaced.")
def settings_kept(
    paths: Sequence[str], earlier: Installation, later: Installation, spared: Collection[str]
) -> Iterator[Verdict]:
    """`spared` names the files that Windows Installer would keep."""
    for path, verdict in _disturbed(paths, earlier, later):
        excused = later.quirks.msi_replaces_edited_files and path in spared and later.exists(path)
        if excused and verdict.about == "installer":
            message = f"The lab replaced the edited {path}, which Windows Installer should keep."
            yield Verdict("WARN", message, verdict.subject)
        else:
            yield verdict


@judge
def rolled_back(residue: Sequence[Check]) -> Verdict:
    left = [check.subject or check.message for check in residue if check.status == "FAIL"]
    return holds(
        not left,
        "a failed install to leave the machine as it was",
        f"traces of it: {listed(left)}",
        subject="failed install",
    )


@judge_each("Cancelling the wizard left the machine as it was.")
def left_by_cancel(residue: Sequence[Check]) -> Iterator[Verdict]:
    for check in (check for check in residue if check.status != "PASS"):
        found = f"{check.subject}: {check.found}"
        expected = "a cancelled wizard to leave the machine as it was"
        yield holds(False, expected, found, subject=check.subject, otherwise=check.status)


def asked_about(held: str, dialog: Check) -> Check:
    """Weigh a question that only a file held by another program brings up: a rare accident."""
    if dialog.status != "FAIL" or dialog.about != "installer":
        return dialog
    message = f"{dialog.message} This happens only while another program holds {held}."
    return dialog.model_copy(update={"status": "WARN", "message": message})


@judge
def still_installed(
    earlier: Installation, left: Installation, fresh: Installation, incidental: Sequence[str]
) -> Verdict:
    """A file that only the earlier version has may go, and one of both may be the new one's."""
    ignored = wildcards(*incidental, "*.log", below=True).fullmatch
    shared = {name.lower() for name in fresh.files}
    paths = (rf"{earlier.root}\{name}" for name in earlier.files if name.lower() in shared)
    gone = [path for path in paths if not left.exists(path) and not ignored(path)]
    if earlier.registration and not left.registration:
        gone.append("its entry in Add/Remove Programs")
    return holds(
        not gone,
        "a failed upgrade to leave the earlier version installed",
        f"it without {listed(gone)}",
        subject="failed upgrade",
    )


@judge
def replaced_or_refused(
    command: Observed[Command],
    successes: Collection[int],
    held: str,
    fresh: Installation,
    found: Installation,
) -> Verdict:
    finished = command.end in ("exited", "left running")
    if finished and command.exit_code not in successes:
        return Verdict("PASS", f"It reported the failure, with exit code {command.exit_code}.")
    return holds(
        finished and found.contents.get(fold(held)) == fresh.contents.get(fold(held)),
        f"{held} replaced although it is open, now or at the next restart, or a failure code",
        f"the old file, and {how_it_ended(collected(command))}; this happens only while another "
        "program holds the file",
        subject=fresh.folders.portable(held),
        # Something other than the product holding its file is a rare accident.
        otherwise="WARN" if finished else "FAIL",
    )


def unless_msi_recovers(
    checks: Sequence[Check], fresh: Installation, windows_does: str
) -> list[Check]:
    """Make warnings of failures that judge the lab's installer service, and not the package."""
    if not (fresh.by_windows_installer and fresh.quirks.msi_cannot_recover):
        return list(checks)
    doubt = f" This shows only what the lab does; Windows Installer {windows_does}."
    return [
        check.model_copy(update={"status": "WARN", "message": check.message + doubt})
        if check.status != "PASS" and check.about == "installer"
        else check
        for check in checks
    ]


@judge
def cut_in_time(command: Observed[Command], undone: Sequence[str]) -> Verdict:
    """`undone` names what a whole install has and the interrupted one had not."""
    if command.end == "triggered" and undone:
        return Verdict("PASS", f"It was killed before it had finished {listed(undone, 3)}.")
    return unproved("The install was complete before the kill landed, so this proved nothing.")


def files_to_hold(old_against_fresh: Sequence[Change], fresh: Installation) -> list[str]:
    """Choose a program and another file that the upgrade must replace: it may guard only one."""
    changed = {c.path.lower() for c in old_against_fresh if (c.what, c.how) == ("file", "changed")}
    replaced = sorted(path for path in _payload(fresh) if path.lower() in changed)
    kinds = ([p for p in replaced if _is_program(p)], [p for p in replaced if not _is_program(p)])
    return [min(kind, key=looks_like_settings) for kind in kinds if kind]


def file_to_kill_at(fresh: Installation, incidental: Sequence[str]) -> str | None:
    """Choose the middle file, or the program if that comes later: it marks an install as there.

    Settings are avoided, since an installer is right to keep the ones that it finds.
    """
    ignored = wildcards(*incidental, "*.log", below=True)
    payload = [path for path in _payload(fresh) if not ignored.fullmatch(path)]
    files = [path for path in payload if not looks_like_settings(path)] or payload
    if not files:
        return fresh.uninstaller
    program = next((number for number, path in enumerate(files) if _is_program(path)), 0)
    return files[max(program, (len(files) - 1) // 2)]


def _payload(fresh: Installation) -> list[str]:
    paths = (rf"{fresh.root}\{name}" for name in fresh.files)
    uninstaller = fresh.uninstaller
    return [path for path in paths if path != uninstaller and path not in fresh.after.shortcuts]


def _is_program(path: str) -> bool:
    return path.lower().endswith(".exe")
