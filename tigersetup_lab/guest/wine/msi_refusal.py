"""Add to an MSI's log the sentence with which it refused to install: Wine leaves that out."""

import re
from pathlib import Path

from .msi_database import query, read_sequence, reading
from .msi_replay import custom_actions, formatted, holds, is_repeatable, replayed

_FAILED_ACTION = re.compile(rb"Action ended \S+ ([\w.]+)\. Return value [03]\.")
_CONDITIONS = "LaunchConditions"
_SHOWS_ERROR = 19


def explain(package: str, given: dict[str, str], log: str) -> None:
    """`given` holds the properties on the command line."""
    content = Path(log).read_bytes() if Path(log).is_file() else b""
    if (failed := _FAILED_ACTION.search(content)) and (
        sentences := _sentences(package, given, failed[1].decode())
    ):
        with Path(log).open("a", encoding="utf-8") as file:
            print("Product: this package --", " Or: ".join(sentences), file=file)


def _sentences(package: str, given: dict[str, str], failed: str) -> list[str]:
    with reading(package) as database:
        sequence = read_sequence(database)
        conditions = query(database, "SELECT `Condition`, `Description` FROM `LaunchCondition`")
        targets = query(database, "SELECT `Action`, `Target` FROM `CustomAction`")
        kinds = custom_actions(database)
    if kinds.get(failed) == _SHOWS_ERROR:
        conditions = [["0", target] for action, target in targets if action == failed]
    elif failed != _CONDITIONS:
        return []
    earlier = [*sequence][: [*sequence, failed].index(failed)]
    with replayed(package, given, earlier) as session:
        texts = [formatted(session, text) for test, text in conditions if not holds(session, test)]
    unmet = [" ".join(text.split()) for text in texts]
    # The package's own code may have met some of them, and it is not run again.
    skipped = any(action in kinds and not is_repeatable(action, kinds) for action in earlier)
    return unmet if skipped else unmet[:1]
