"""Commands and how they ended."""

import json
from functools import cached_property
from typing import Any, Literal, Self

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
    is_message: bool = False
    """Whether it is a plain message box."""
    pressed: str | None = None


class Launch(Model):
    """A process that a command started, itself or through others."""

    path: str
    command_line: str
    parents: list[str]
    """The names of the programs between it and the command, in lower case, the nearest first."""
    elevated: bool
    exit_code: int | None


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
    awaited: str | None = None
    """The one of them that has a window, if the command itself was waiting for it to be closed."""
    launched: list[Launch] = []
    dialog: Dialog | None = None
    answered: list[Dialog] = []
    """The dialogs that were given one of the probe's `replies`."""
    window: Dialog | None = None
    """Its frontmost window, if the probe waited for one."""
    lacked: list[str] = []
    """What the command reached for and the lab does not have, such as ``the Internet``."""
    unseen: list[str] = []
    """What it asked for and the lab only pretended to do, such as ``its scheduled tasks``."""
    stubs: list[str] = []
    """Windows functions that it called and the lab has only in part: ``rstrtmgr.RmGetList``."""

    @cached_property
    def document(self) -> dict[str, Any] | None:
        """The JSON object on standard output, if that is what it holds."""
        try:
            parsed = json.loads(self.stdout.removeprefix("\ufeff"))
        except (ValueError, RecursionError):
            return None
        return parsed if isinstance(parsed, dict) else None


class Until(BaseModel):
    """Ends the wait for a command: once `path` exists, at a window, or else after `seconds`."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    path: str | None = None
    window_seconds: float | None = None
    """End once a window has been open for so long, or after `seconds`, if those are given."""
    seconds: float = 0
    leave_running: bool = False
    exact: bool = False
    """Hold the command still from the instant when it creates `path`, if the lab can."""


class Reply(BaseModel):
    """Presses a button of any dialog that has `text` in its title or its text."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    text: str
    press: str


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
    replies: list[Reply] = []
    variables: dict[str, str] = {}
    """Environment variables, besides those of a new sign-in."""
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

    def but(self, **changes: Any) -> Self:
        """Return a copy with some fields changed."""
        return type(self)(**{**dict(self), **changes})
