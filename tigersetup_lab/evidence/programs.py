"""An installed program: start it, keep it running across steps, look at it and stop it."""

from typing import Literal

from .base import Answers, Model, Probe
from .commands import Dialog, Launch, Run, Until


class StartProgram(Run):
    """Start a program, wait for its window and photograph it. The program stays running.

    ``StartProgram(name="app", executable=r"%ProgramFiles%\\App\\app.exe")`` observes a `Command`
    with a `window`, or without one if the program exited or showed none in 15 seconds.
    """

    silent: bool = False
    until: Until | None = Until(window_seconds=1, seconds=15, leave_running=True)


class Running(Model):
    running: list[str]
    """The executable of each process."""
    window: Dialog | None = None
    responds: bool = False
    """Whether a window of theirs answers, even a hidden one such as a tray icon's."""


class FindProgram(Probe, Answers[Running]):
    """See what runs from `path`, a program or a folder, and photograph the window with `title`."""

    kind = "programs.find"

    path: str
    title: str | None = None
    """Wait for a window with this text in its title; ``""`` is any window."""
    timeout_seconds: float = 30


class StopProgram(Probe, Answers[Running]):
    """End what runs from `path`, a program or a folder, and tell what that was."""

    kind = "programs.stop"

    path: str


class Program(Model):
    path: str
    exists: bool
    interface: Literal["windows", "console"] | None = None
    """None if the file is no Windows program."""
    processor: str | None = None
    wants_administrator: bool = False


class ReadProgram(Probe, Answers[Program]):
    """Tell from a file's header and manifest what kind of program it is."""

    kind = "programs.read"

    path: str


class Launches(Model):
    launched: list[Launch]


class ListLaunches(Probe, Answers[Launches]):
    """List the processes that the open wizard has started."""

    kind = "wizard.launches"
