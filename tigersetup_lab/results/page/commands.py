"""The commands of a step, silent ones and wizards alike, each with its own log."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from pydantic import ValidationError

from ...evidence.commands import Command, Dialog, Run
from ...evidence.files import ReadFile, TextFile
from ...evidence.paths import leaf
from ...evidence.wizard import Ending, EndWizard, Started, StartWizard

_ENDS = {
    "not started": "did not start",
    "timeout": "timed out",
    "dialog": "stopped at a dialog",
    "left running": "left a program running",
    "triggered": "was interrupted, as the row intended",
    "output limit": "printed more than the limit",
    "process limit": "started more processes than the limit",
}


@dataclass
class Ran:
    name: str
    line: str
    ending: str
    seconds: float | None = None
    is_wizard: bool = False
    dialog: Dialog | None = None
    outputs: dict[str, str] = field(default_factory=dict)
    log: TextFile | None = None
    """None if none was asked for."""

    def took(self, picture: str) -> bool:
        name = leaf(picture)
        return name.startswith(f"{self.name}-") or bool(self.dialog and self.dialog.picture == name)

    def wrote(self, log: TextFile) -> bool:
        return log.path in self.line or leaf(log.path) == f"{self.name}.log"


def of_step(answers: Sequence[Any]) -> list[Ran]:
    found: list[Ran] = []
    for answer in (answer for answer in answers if isinstance(answer, dict)):
        # A check has reported an unreadable answer, and the step's document has the rest.
        with suppress(ValidationError):
            _read(answer, found)
    return found


def _read(answer: dict[str, Any], found: list[Ran]) -> None:
    value = answer.get("value")
    match answer.get("kind"):
        case Run.kind:
            found.append(_silent(Command.model_validate(value)))
        case StartWizard.kind:
            name = str(answer.get("label")).removeprefix(f"{StartWizard.kind} ")
            line = Started.model_validate(value).command_line
            found.append(Ran(name, line, "was not awaited", is_wizard=True))
        case EndWizard.kind if wizards := [ran for ran in found if ran.is_wizard]:
            ending = Ending.model_validate(value)
            closed = f"exit code {ending.exit_code}"
            wizards[-1].ending = "was closed by the lab" if ending.stayed else closed
        case ReadFile.kind:
            log = TextFile.model_validate(value)
            if writer := next((ran for ran in reversed(found) if ran.wrote(log)), None):
                writer.log = log


def _silent(command: Command) -> Ran:
    exited = command.end == "exited"
    outputs = {"Output": command.stdout, "Error output": command.stderr}
    return Ran(
        command.name,
        command.command_line,
        f"exit code {command.exit_code}" if exited else _ENDS.get(command.end, command.end),
        command.seconds,
        dialog=command.dialog,
        outputs={stream: text for stream, text in outputs.items() if text.strip()},
    )
