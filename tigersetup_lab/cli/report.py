"""``tigersetup-lab report``: write a run's report.html again, from its saved records alone."""

import argparse
from pathlib import Path

from ..errors import InputError, ResultsError
from ..results import page
from ..results.saved import SavedRun


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(
        "tigersetup-lab report", description="Write a run's report.html again, with no machine."
    )
    parser.add_argument("run", type=Path, metavar="RUN", help="a run's folder, such as results/42")
    run = SavedRun(parser.parse_args(arguments).run)
    try:
        print(page.write(run))
    except ResultsError:
        raise InputError(
            f"Cannot write the report in {run.folder.path}. "
            "Copy the folder to a place that can be written and has room."
        ) from None
    return 0
