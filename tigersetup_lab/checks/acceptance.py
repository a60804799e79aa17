"""Findings that a product's ``lab-matrix.json`` accepts."""

import json
from collections.abc import Sequence

from ..evidence.noise import wildcards
from ..installers.matrix import Acceptance
from .core import Check


def covers(entry: Acceptance, check: Check) -> bool:
    """The code may leave out the step's prefix, and a folder or key covers all below it."""
    return bool(
        wildcards(entry.code, f"*.{entry.code}").fullmatch(check.code)
        and wildcards(entry.subject, below=True).fullmatch(check.subject or "")
    )


def accept(check: Check, entries: Sequence[Acceptance]) -> Check:
    """What the lab failed to see or only simulated is never accepted."""
    if check.status == "PASS" or check.about == "lab":
        return check
    entry = next((entry for entry in entries if covers(entry, check)), None)
    return check.model_copy(update={"status": "PASS", "accepted": entry.reason}) if entry else check


def entry_for(check: Check) -> str:
    """Return the text to add to ``accept`` for this finding."""
    entry = {"code": check.rule, "subject": check.subject or "*", "reason": "..."}
    return json.dumps(entry, ensure_ascii=False)
