"""Run the installed product as its ``lab-matrix.json`` says."""

from ..checks import installed_files
from ..checks.commands import printed
from ..checks.core import Check, Verdict, fault, shortened, unproved
from ..checks.verify import Promise, verify_smoke
from ..evidence.base import collected
from ..evidence.commands import Command, Run, Until
from ..evidence.files import ReadVersion
from ..evidence.folders import Folders
from ..evidence.noise import significant
from ..evidence.snapshot import TakeSnapshot
from ..installers.matrix import Smoke, in_root
from ..installers.package import Package
from ..running.row import Row
from .hangs import Hangs

# A program that is to exit may well show a window while it works.
_WINDOW_SECONDS, _WORKING_SECONDS = 2, 30


def try_product(
    row: Row, package: Package, folders: Folders, step: str, hangs: Hangs, *, plain: bool
) -> set[str]:
    """Check the smoke commands and the version file. Return what the product itself wrote."""
    expected, versions = package.matrix.expected, package.versions
    promise = Promise(package.installer.technology, versions)
    seconds = package.matrix.installer.timeout_minutes * 60
    kinds = [("smoke", number) for number in range(len(expected.smoke))]
    commands = {
        kind: hangs.bounded(
            kind,
            Run(
                name=test.name,
                executable=folders.expand(in_root(test.path)),
                arguments=test.arguments,
                timeout_seconds=seconds,
                replies=package.matrix.installer.replies,
                until=Until(window_seconds=_WORKING_SECONDS if _exits(test) else _WINDOW_SECONDS),
            ),
        )
        for kind, test in zip(kinds, expected.smoke, strict=True)
        if not hangs.certain(kind)
    }
    named = [expected.version_file] if expected.version_file and versions else []
    files = [ReadVersion(path=folders.expand(in_root(path))) for path in named]
    if not kinds and not files:
        return set()
    before, after = TakeSnapshot(), TakeSnapshot()
    seen = row.job("smoke", before, *commands.values(), *files, after)
    for kind, test in zip(kinds, expected.smoke, strict=True):
        outcome = hangs.certain(kind) or collected(seen[commands[kind]])
        hangs.note(kind, outcome, plain=plain and (_exits(test) or not outcome.window))
        row.add(_judged(test, outcome, promise), under="smoke")
    row.add(
        [installed_files.versioned("version.file", seen[f], versions) for f in files], under=step
    )
    written = significant(collected(seen[before]), collected(seen[after]))
    return {change.subject for change in written if change.how == "added"}


def _exits(test: Smoke) -> bool:
    """Whether more is expected of it than to start."""
    return bool(test.model_fields_set - {"name", "path"})


def _judged(test: Smoke, outcome: Command, promise: Promise) -> list[Check]:
    window, pattern = outcome.window or outcome.dialog, test.expected_output_pattern
    if not window:
        return verify_smoke(outcome, test.expected_exit_code, pattern, promise)
    shown = f'the window "{window.title}" (picture: {window.picture})'
    if window.is_message:
        found = f'it stopped at "{shortened(window.text)}" in {shown}'
        verdict = fault(f"{test.name} to run", found, subject=test.name)
    elif _exits(test):
        message = f"{test.name} gave no exit code: it kept {shown} open, and the lab ended it."
        verdict = unproved(message, subject=test.name)
    else:
        verdict = Verdict("PASS", f"{test.name} showed {shown}.", test.name)
    checks = [verdict.coded("exit"), printed("output", outcome, pattern, promise.versions)]
    return [check.model_copy(update={"rule": f"smoke.{check.rule}"}) for check in checks]
