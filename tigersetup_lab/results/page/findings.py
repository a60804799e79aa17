"""Checks that did not pass, gathered so that a thousand leftover files make one card."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ...checks.core import Status
from ...installers.matrix import Acceptance
from .. import text
from ..accepting import entries_for
from ..record import RowRecord


@dataclass(frozen=True)
class Finding:
    status: Status
    codes: str
    causes: list[text.Cause]

    @property
    def remedies(self) -> list[str]:
        return [*dict.fromkeys(filter(None, (cause.first.remedy for cause in self.causes)))]

    @property
    def about_the_lab(self) -> bool:
        return all(cause.first.about == "lab" for cause in self.causes)

    @property
    def entries(self) -> list[Acceptance]:
        return entries_for(met for cause in self.causes for met in cause.met)


def of_run(records: Sequence[RowRecord]) -> list[Finding]:
    """Tell each cause once. What the lab only simulated is told with the lab instead."""
    causes = text.causes(records, "FAIL") + text.causes(records, "WARN")
    return _gathered(cause for cause in causes if cause.first.rule != "lab.simulated")


def of_row(record: RowRecord) -> list[Finding]:
    return _gathered(text.Cause({c.code: c}) for c in record.checks if c.status != "PASS")


def _gathered(causes: Iterable[text.Cause]) -> list[Finding]:
    found: dict[tuple[Status, str], list[text.Cause]] = {}
    for cause in sorted(causes, key=lambda cause: cause.first.status != "FAIL"):
        found.setdefault((cause.first.status, ", ".join(cause.checks)), []).append(cause)
    return [Finding(status, codes, same) for (status, codes), same in found.items()]
