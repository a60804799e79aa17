"""``tigersetup-lab compare``: what changed between two runs. Exits 1 on a regression."""

import argparse
from pathlib import Path

from ..errors import InputError
from ..results.comparison import Comparison
from ..results.saved import SavedRun
from ..results.text import plain

_SHOWN = 20


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(
        "tigersetup-lab compare",
        description="List the checks that newly fail or pass, and what the installer newly leaves "
        "on the machine. Exits 1 on a regression.",
    )
    parser.add_argument("old", type=Path, metavar="OLD", help="the earlier run's folder")
    parser.add_argument("new", type=Path, metavar="NEW", help="the later run's folder")
    parser.add_argument("--all", action="store_true", help=f"list more than {_SHOWN} of a kind")
    given = parser.parse_args(arguments)
    old, new = SavedRun(given.old), SavedRun(given.new)
    comparison = Comparison(old, new)
    if not comparison.compared and not comparison.regressed:
        raise InputError(
            f"No row reached a verdict in both {given.old} and {given.new}, so there is nothing "
            "to compare. Run the same rows in both."
        )
    for label, run in (("old", old), ("new", new)):
        print(plain(f"{label}: {run.name}, {run.verdict} on {' and '.join(run.labs)}"))
        for package in run.packages:
            print(plain(f"     {package}"))
    for line in comparison.lines(None if given.all else _SHOWN):
        print(line)
    rows = f"{comparison.compared} row{'s' * (comparison.compared != 1)} compared"
    print(f"\n{'REGRESSION' if comparison.regressed else 'No regression'}: {rows}.")
    return int(comparison.regressed)
