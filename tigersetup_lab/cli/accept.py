"""``tigersetup-lab accept``: write a run's findings into ``lab-matrix.json``."""

import argparse
import os
from collections.abc import Sequence
from pathlib import Path

from ..checks.acceptance import Acceptances
from ..checks.core import listed
from ..errors import InputError
from ..installers.matrix import FILE_NAME, Acceptance, Matrix, read_matrix
from ..results.accepting import Met, entries_for
from ..results.findings import Finding, numbered
from ..results.matrix_editing import add_entries
from ..results.record import PackageRecord
from ..results.saved import SavedRun
from ..results.text import plain


def main(arguments: list[str]) -> int:
    given = _parser().parse_intermixed_args(arguments)
    reason = given.reason.strip()
    if not (reason and Acceptance(code="*", reason=reason).has_reason):
        raise InputError("Say why the findings are acceptable, as in --reason 'Users keep these'.")
    run = SavedRun(given.run)
    if len(run.packages) != 1:
        raise InputError(
            f"{given.run} tested {len(run.packages)} products, and a {FILE_NAME} describes one. "
            "Run again with one installer."
        )
    package, findings = run.packages[0], numbered(run.records)
    met = [each for name in given.chosen for each in _named(name, findings)]
    file = given.lab_matrix or _matrix_of(package)
    known = Acceptances((read_matrix(file) if os.path.lexists(file) else Matrix()).accept)
    new = {
        id(check): (row, check)
        for row, check in met or (each for finding in findings for each in finding.met)
        if check.about == "installer" and not known.reason(check, row)
    }
    if not new:
        print(plain(f"There is nothing new to accept, so {file} is unchanged."))
        return 0
    entries = [entry.model_copy(update={"reason": reason}) for entry in entries_for(new.values())]
    add_entries(file, entries, package.name)
    for finding in findings:
        if any(id(check) in new for _, check in finding.met):
            print(plain(f"Accepted: {finding.title}  {finding.subject}".rstrip()))
    print(plain(f"Added {len(entries)} entr{'y' if len(entries) == 1 else 'ies'} to {file}."))
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "tigersetup-lab accept",
        description=f"Add a run's findings to {FILE_NAME}, so that later runs pass them.",
    )
    parser.add_argument("run", type=Path, metavar="RUN", help="a run's folder, such as results/42")
    parser.add_argument(
        "chosen",
        nargs="*",
        default=[],
        metavar="FINDING",
        help="a finding's number or code, as the run printed it; by default all findings",
    )
    parser.add_argument("--reason", required=True, metavar="TEXT", help="why they are acceptable")
    parser.add_argument(
        "--lab-matrix",
        type=Path,
        metavar="FILE",
        help="the file to add to; by default the one that the run read, else the one here",
    )
    return parser


def _named(name: str, findings: Sequence[Finding]) -> list[Met]:
    met = [
        (row, check)
        for finding in findings
        for row, check in finding.met
        if name in (str(finding.number), check.rule, check.code)
    ]
    if not met:
        known = listed((f"{each.number} ({', '.join(each.codes)})" for each in findings), 30)
        raise InputError(plain(f"The run has no finding {name}. Its findings are: {known}."))
    if all(check.about == "lab" for _, check in met):
        raise InputError(
            plain(f"The finding {name} is about the lab, and not the installer. ")
            + "What a lab failed to see or only simulated cannot be accepted."
        )
    return met


def _matrix_of(package: PackageRecord) -> Path:
    """A run's folder may have come from another computer, whose paths mean nothing here."""
    read, here = [*map(Path, package.configuration or ())], Path(FILE_NAME)
    if read and read[0].is_file():
        return read[0]
    if here.exists():
        if (stated := read_matrix(here).package) in (None, package.name):
            return here
        problem = f'{here} describes "{stated}", and the run tested "{package.name}"'
    elif read:
        problem = f"The run read {read[0]}, which is not on this computer"
    else:
        return here
    raise InputError(plain(f"{problem}. Name the file to add to with --lab-matrix."))
