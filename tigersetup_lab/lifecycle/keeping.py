"""Keep small leftover files with the results."""

from collections.abc import Iterable

from ..checks.core import Check
from ..evidence.installation import Installation
from ..evidence.keeping import KeepFiles
from ..running.row import Row

_MOST_TRIED = 200


def keep_leftovers(row: Row, left: Installation, checks: Iterable[Check]) -> None:
    """A run with no leftover file pays nothing for this."""
    faults = (c for c in checks if c.rule == "leftover.file" and c.status != "PASS")
    if paths := [left.folders.expand(c.subject) for c in faults if c.subject][:_MOST_TRIED]:
        row.job("keep-leftovers", KeepFiles(paths=paths))
