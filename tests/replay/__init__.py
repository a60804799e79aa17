"""Runs the real rows again on the evidence that they saved, with answers removed or spoiled."""

import json
import tempfile
from pathlib import Path

from support import run_rows


def careless_checks(evidence, *arguments):
    """Return what is wrong with the checks of the run `evidence`, which had these arguments."""
    with tempfile.TemporaryDirectory() as folder:
        findings = Path(folder, "findings.json")
        outcome = run_rows(
            Path(folder),
            *(*arguments, "-p", "replay.trials", "--tb=no"),
            f"--replay={evidence.folder}",
            f"--replay-findings={findings}",
            # The lease rows know their sessions by id.
            f"--lab-session=tigersetup-{evidence.folder.name}",
        )
        # Rows that are on trial write no record, so the run's exit code says nothing.
        assert findings.exists(), outcome.output
        found = json.loads(findings.read_bytes())
    assert found["rules"], "No row made a check."
    print(f"{len(found['rules'])} codes; {found['trials']}")
    return found["problems"]
