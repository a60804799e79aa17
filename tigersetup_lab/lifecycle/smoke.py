"""Run the installed product as its ``lab-matrix.json`` says."""

from ..checks import installed_files
from ..checks.verify import Promise, verify_smoke
from ..evidence.base import collected
from ..evidence.commands import Run
from ..evidence.files import ReadVersion
from ..evidence.folders import Folders
from ..evidence.noise import significant
from ..evidence.snapshot import TakeSnapshot
from ..installers.matrix import in_root
from ..installers.package import Package
from ..running.row import Row
from .hangs import Hangs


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
        hangs.note(kind, outcome, plain=plain)
        checks = verify_smoke(
            outcome, test.expected_exit_code, test.expected_output_pattern, promise
        )
        row.add(checks, under="smoke")
    row.add(
        [installed_files.versioned("version.file", seen[f], versions) for f in files], under=step
    )
    written = significant(collected(seen[before]), collected(seen[after]))
    return {change.subject for change in written if change.how == "added"}
