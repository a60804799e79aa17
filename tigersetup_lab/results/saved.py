"""A run, read back from its folder, which may have been moved or have come from someone else."""

from functools import cache
from itertools import chain
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from ..errors import InputError
from ..labs.documents import JobResult
from ..labs.jobs import Answer
from .folder import SUMMARY, RunFolder
from .record import (
    PLAIN_ROW,
    Error,
    LabRecord,
    MachineChanges,
    PackageRecord,
    RowRecord,
    RowStatus,
    StepRecord,
    SummaryLine,
)

_NO_LAB = LabRecord(name="", description="not recorded")


class SavedRun:
    """`records` has an entry for each selected row; one that is lost or damaged is an ERROR."""

    def __init__(self, path: Path) -> None:
        self.folder = RunFolder(path)
        self.name = path.resolve().name
        self.records = [self._record(line) for line in self._summary()]
        _infer_blocking(self.records)

    @property
    def verdict(self) -> RowStatus:
        """The worst row's status. A row that the lab could not run leaves something unproved."""
        statuses = {record.status for record in self.records}
        if statuses == {"SKIP"}:
            return "SKIP"
        if any(record.skip and record.skip.lacking == "lab" for record in self.records):
            statuses.add("WARN")
        if {record.installed for record in self.records} - {None} == {False} or any(
            record.skip and record.skip.unjudged for record in self.records
        ):
            statuses.add("ERROR")
        worst_first: tuple[RowStatus, ...] = ("FAIL", "ERROR", "WARN", "PASS")
        return next(status for status in worst_first if status in statuses)

    @property
    def labs(self) -> list[str]:
        known = (record.lab.description for record in self.records if record.lab is not _NO_LAB)
        return list(dict.fromkeys(known)) or [_NO_LAB.description]

    @property
    def packages(self) -> list[PackageRecord]:
        return list({str(r.package): r.package for r in self.records if r.package}.values())

    def changes(self, record: RowRecord) -> MachineChanges | None:
        """Return what the row saw change, without the noise; None if its file is damaged."""
        if (found := self._read_changes(record.changes)) is None:
            return None
        return {label: [c for c in changes if not c.ignored] for label, changes in found.items()}

    def ignored(self) -> dict[str, list[str]]:
        """Return, by reason, what changed in the plain row and was taken for noise."""
        found: dict[str, set[str]] = {}
        for record in (record for record in self.records if record.row == PLAIN_ROW):
            for change in chain(*(self._read_changes(record.changes) or {}).values()):
                if change.ignored:
                    found.setdefault(change.ignored, set()).add(change.subject)
        return {reason: sorted(subjects) for reason, subjects in found.items()}

    def _read_changes(self, name: str | None) -> MachineChanges | None:
        if name is None:
            return {}
        file = self.folder.file(name)
        try:
            return _changes().validate_json(file.read_bytes()) if file else None
        except (OSError, ValidationError):
            return None

    def answers(self, step: StepRecord) -> list[Answer]:
        """Return all of a step's answers, snapshots included; none if its document is lost."""
        file = self.folder.file(step.document)
        try:
            result = JobResult.model_validate_json(file.read_bytes()).result if file else None
        except (OSError, ValidationError):
            return []
        return result.answers if result else []

    def _summary(self) -> list[SummaryLine]:
        path = self.folder.path
        if (file := self.folder.file(SUMMARY)) is None:
            runs = sorted(summary.parent for summary in path.glob(f"*/{SUMMARY}"))
            raise InputError(
                f"{path} is not a run's folder: it has no {SUMMARY}. "
                f"Name a folder such as {runs[-1] if runs else 'results/RUN'}."
            )
        try:
            lines = TypeAdapter(list[SummaryLine]).validate_json(file.read_bytes())
        except (OSError, ValidationError) as error:
            raise InputError(f"{file} cannot be read: {_reason(error)}") from None
        if not lines:
            raise InputError(f"{file} lists no row, so there is nothing to read.")
        return lines

    def _record(self, line: SummaryLine) -> RowRecord:
        """The row's own file is the authority: after a kill, the summary lags behind it."""
        name = f"{line.row}.json"
        problem = f"{name} is missing." if line.finished else "The row did not run."
        try:
            if file := self.folder.file(name):
                return RowRecord.model_validate_json(file.read_bytes())
        except (OSError, ValidationError) as error:
            problem = f"{name} cannot be read: {_reason(error)}"
        known = line.model_dump(include={"row", "family", "baseline", "finished"})
        return RowRecord(**known, lab=_NO_LAB, error=Error(message=problem))


def _infer_blocking(records: list[RowRecord]) -> None:
    """Early releases did not record `blocked_by`: such a row has another's failure and no step."""
    first_met: dict[tuple[str, str], str] = {}
    for record in sorted(records, key=lambda record: not record.steps):
        for failure in ((c.rule, c.message) for c in record.checks if c.status == "FAIL"):
            if record.steps:
                first_met.setdefault(failure, record.row)
            else:
                record.blocked_by = record.blocked_by or first_met.get(failure)


@cache
def _changes() -> TypeAdapter[MachineChanges]:
    return TypeAdapter(MachineChanges)


def _reason(error: OSError | ValidationError) -> str:
    if isinstance(error, OSError):
        return f"{error.strerror}."
    first = error.errors()[0]
    if first["loc"] == ("schemaVersion",):
        return "a later release wrote it. Upgrade tigersetup-lab."
    return f"{'.'.join(map(str, first['loc'])) or 'it is damaged'}: {first['msg']}."
