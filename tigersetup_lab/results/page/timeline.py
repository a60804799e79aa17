"""A row's steps, each with what it ran, changed and left for the reader."""

from dataclasses import dataclass, field
from pathlib import PurePosixPath

from ...checks.core import Check
from ...evidence.paths import leaf
from ..record import MachineChanges, RowRecord, StepRecord
from . import commands
from .commands import Ran
from .evidence import pictures_of


@dataclass
class Moment:
    step: StepRecord
    start: float
    length: float
    """Like `start`, in percent of the row's time."""
    commands: list[Ran]
    pictures: list[str]
    status: str = "PASS"
    """Of the checks that carry the step's name."""
    changes: MachineChanges = field(default_factory=dict)

    def log_of(self, command: Ran) -> str | None:
        """Return the kept copy of a command's log."""
        name = leaf(command.log.path) if command.log else None
        return next((each.path for each in self.step.artifacts if leaf(each.path) == name), None)

    @property
    def other_files(self) -> list[str]:
        shown = {*self.pictures, *map(self.log_of, self.commands)}
        return [each.path for each in self.step.artifacts if each.path not in shown]


class Timeline:
    def __init__(self, record: RowRecord, changes: MachineChanges | None) -> None:
        self.record = record
        self.changes_lost = changes is None
        self.held = [check for check in record.checks if check.status == "PASS"]
        self.moments = [self._moment(step) for step in record.steps]
        for check in {(c.code, c.status): c for c in record.checks if c.status != "PASS"}.values():
            if (moment := self.moment_of(check)) and moment.status in ("PASS", "WARN"):
                moment.status = check.status
        for label, found in (changes or {}).items() if self.moments else ():
            owners = [
                moment
                for moment in self.moments
                if label in (moment.step.name, *(command.name for command in moment.commands))
            ]
            (owners or self.moments)[-1].changes[label] = found

    def moment_of(self, check: Check) -> Moment | None:
        """Of several steps with one name it is the last, since a row stops where it fails."""
        named = (m for m in reversed(self.moments) if check.code.startswith(f"{m.step.name}."))
        return next(named, None)

    def _moment(self, step: StepRecord) -> Moment:
        steps = self.record.steps
        origin = steps[0].started_at.timestamp()
        whole = max(each.started_at.timestamp() + each.seconds for each in steps) - origin or 1
        return Moment(
            step,
            start=round(100 * (step.started_at.timestamp() - origin) / whole, 1),
            length=round(100 * step.seconds / whole, 1),
            commands=self._commands(step),
            pictures=pictures_of(step),
            status="UNFINISHED" if step.status == "RUNNING" else "PASS",
        )

    def _commands(self, step: StepRecord) -> list[Ran]:
        if step.document is None:
            return []
        # A second step of one name has its evidence under its document's name.
        evidence = self.record.evidence
        answers = evidence.get(PurePosixPath(step.document).stem, evidence.get(step.name))
        return commands.of_step(answers) if isinstance(answers, list) else []
