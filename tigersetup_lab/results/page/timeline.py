"""A row's steps, each with what it ran, changed and left for the reader."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from pydantic import ValidationError

from ...checks.core import worst
from ...evidence.commands import Command, Run
from ..record import MachineChanges, RowRecord, StepRecord
from . import findings


@dataclass
class Moment:
    step: StepRecord
    status: str
    """Of the checks that carry the step's name."""
    start: float
    length: float
    """Like `start`, in percent of the row's time."""
    commands: list[Command]
    changes: MachineChanges = field(default_factory=dict)


class Timeline:
    def __init__(self, record: RowRecord, changes: MachineChanges | None) -> None:
        self.record = record
        self.changes_lost = changes is None
        self.findings = findings.of_row(record)
        self.held = [check for check in record.checks if check.status == "PASS"]
        self.moments = [self._moment(step) for step in record.steps]
        for label, found in (changes or {}).items() if self.moments else ():
            owners = [
                moment
                for moment in self.moments
                if label in (moment.step.name, *(command.name for command in moment.commands))
            ]
            (owners or self.moments)[-1].changes[label] = found

    def _moment(self, step: StepRecord) -> Moment:
        steps = self.record.steps
        origin = steps[0].started_at.timestamp()
        whole = max(each.started_at.timestamp() + each.seconds for each in steps) - origin or 1
        own = (f.causes[0].first for f in self.findings if f.codes.startswith(f"{step.name}."))
        return Moment(
            step,
            status="UNFINISHED" if step.status == "RUNNING" else worst(own),
            start=round(100 * (step.started_at.timestamp() - origin) / whole, 1),
            length=round(100 * step.seconds / whole, 1),
            commands=list(self._commands(step)),
        )

    def _commands(self, step: StepRecord) -> Iterator[Command]:
        if step.document is None:
            return
        # A second step of one name has its evidence under its document's name.
        evidence = self.record.evidence
        answers = evidence.get(PurePosixPath(step.document).stem, evidence.get(step.name))
        for answer in answers if isinstance(answers, list) else ():
            if isinstance(answer, dict) and answer.get("kind") == Run.kind:
                try:
                    yield Command.model_validate(answer.get("value"))
                except ValidationError:
                    continue  # A check has said so, and the step's document has the rest.
