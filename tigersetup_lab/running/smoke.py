"""Run the installed product as its ``lab-matrix.json`` says."""

from ..checks import contents
from ..checks.commands import exited, printed
from ..checks.core import worst
from ..evidence.base import collected
from ..evidence.commands import Run
from ..evidence.files import ReadVersion
from ..evidence.folders import Folders
from ..evidence.noise import significant
from ..evidence.snapshot import TakeSnapshot
from ..installers.matrix import in_root
from ..installers.package import Package
from .blame import shortfalls
from .row import Row


def try_product(row: Row, package: Package, folders: Folders, step: str) -> set[str]:
    """Check the smoke commands and the version file. Return what the product itself wrote."""
    expected, versions = package.matrix.expected, package.versions
    commands = [
        Run(name=test.name, executable=folders.expand(in_root(test.path)), arguments=test.arguments)
        for test in expected.smoke
    ]
    named = [expected.version_file] if expected.version_file and versions else []
    files = [ReadVersion(path=folders.expand(in_root(path))) for path in named]
    if not commands and not files:
        return set()
    before, after = TakeSnapshot(), TakeSnapshot()
    seen = row.job("smoke", before, *commands, *files, after)
    for test, command in zip(expected.smoke, commands, strict=True):
        outcome = collected(seen[command])
        checks = [
            exited("exit", outcome, [test.expected_exit_code]),
            printed("output", outcome, test.expected_output_pattern, versions),
        ]
        excused = outcome.lacked and worst(checks) == "FAIL"
        row.add(shortfalls(outcome) if excused else checks, under="smoke")
    row.add([contents.versioned("version.file", seen[f], versions) for f in files], under=step)
    written = significant(collected(seen[before]), collected(seen[after]))
    return {change.subject for change in written if change.how == "added"}
