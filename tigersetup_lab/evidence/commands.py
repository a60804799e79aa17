"""Commands and how they ended."""

import json
from functools import cached_property
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from ..capabilities import Capability
from ..guest import limits
from .base import Answers, DesktopUse, Model, Probe

RunAs = Literal["job", "interactiveUser", "elevatedUser"]
End = Literal[
    "exited",
    "not started",
    "timeout",
    "dialog",
    "left running",
    "triggered",
    "output limit",
    "process limit",
]


class Dialog(Model):
    title: str
    text: str
    buttons: list[str]
    picture: str


class Command(Model):
    name: str
    command_line: str
    session: RunAs
    end: End
    exit_code: int | None = None
    """The first process's or its successor's, if it had exited."""
    seconds: float = 0
    stdout: str = ""
    stderr: str = ""
    error: str | None = None
    """Why it did not start, or what its log gives as the reason for a failure."""
    running: list[str] = []
    """The executables still alive when the wait ended."""
    dialog: Dialog | None = None
    lacked: list[str] = []
    """What the command reached for and the lab does not have, such as ``the Internet``."""
    unseen: list[str] = []
    """What it asked for and the lab only pretended to do, such as ``its scheduled tasks``."""

    @cached_property
    def document(self) -> dict[str, Any] | None:
        """The JSON object on standard output, if that is what it holds."""
        try:
            parsed = json.loads(self.stdout.removeprefix("\ufeff"))
        except (ValueError, RecursionError):
            return None
        return parsed if isinstance(parsed, dict) else None


class Until(BaseModel):
    """Ends the wait for a command once `path` exists, or else after `seconds`."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    path: str | None = None
    seconds: float = 0
    leave_running: bool = False
    exact: bool = False
    """Hold the command still from the instant when it creates `path`, if the lab can."""


class Run(Probe, Answers[Command]):
    """Run a program and wait for it and everything it starts.

    ``Run(name="version", executable=r"%ProgramFiles%\\App\\app.exe", arguments=["--version"])``
    """

    kind = "commands.run"

    name: str
    executable: str = ""
    arguments: list[str] = []
    verbatim: str = ""
    """Appended to the command line unquoted, for programs with rules of their own."""
    working_directory: str | None = None
    run_as: RunAs = "job"
    timeout_seconds: float = 600
    silent: bool = True
    """Stop it if it waits on a dialog, or if only an installed program is left running."""
    residents: list[str] = []
    """Names of programs that an earlier run left running, and that need not be awaited."""
    successor: str | None = None
    """A pattern for the path of a program that takes the work over, and gives the exit code."""
    until: Until | None = None
    output_limit: int = limits.OUTPUT_BYTES
    process_limit: int = limits.PROCESSES

    @property
    def needs(self) -> frozenset[Capability]:
        return frozenset() if self.run_as == "job" else frozenset({Capability.STANDARD_USER})

    @property
    def desktop(self) -> DesktopUse:
        uses = {"interactiveUser": DesktopUse.SESSION, "elevatedUser": DesktopUse.ELEVATED}
        return uses.get(self.run_as, DesktopUse.NONE)

    def but(self, **changes: Any) -> "Run":
        """Return a copy with some fields changed."""
        return Run(**{**dict(self), **changes})
