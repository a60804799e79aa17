"""Wizards: start one, answer its pages, and see how it ends.

    start, walk, end = start_wizard(package), AnswerPages(), EndWizard()
    seen = row.job("wizard", start, walk, end)

A control is named by a pattern for its label, or by its id: ``"^I accept"``, ``"#122"``.
"""

from typing import Literal

from .base import Answers, DesktopUse, Model, Probe
from .commands import Command, Run

WalkEnd = Literal[
    "exited",
    "left running",
    "last page",
    "no window",
    "other title",
    "obstructed",
    "unchanging",
    "prompt",
    "page limit",
    "timeout",
]


class Session(Model):
    user: str | None
    scale_percent: int | None
    obstructions: list[str] | None
    """What was open on the desktop beforehand; None if the lab did not say."""


class Started(Model):
    executable: str
    command_line: str
    session: Session
    title: str | None
    """Of its first window; None if none appeared."""
    control_ids: list[str]
    engine: int | None
    """The process that owns the window, which a loader leaves to its child."""
    elevated: bool | None
    lacked: list[str] = []
    unseen: list[str] = []


class StartWizard(Probe, Answers[Started]):
    """Start a program on the desktop, and wait for its first page."""

    kind = "wizard.start"

    name: str
    """Its pictures are ``<name>-page-<n>.png``."""
    executable: str
    arguments: list[str] = []
    verbatim: str = ""
    working_directory: str | None = None
    run_as: Literal["interactiveUser", "elevatedUser"] = "interactiveUser"
    timeout_seconds: float = 60
    life_seconds: float = 1800

    @classmethod
    def of(cls, command: Run, *, elevated: bool = False) -> "StartWizard":
        shared = {"name", "executable", "arguments", "verbatim", "working_directory"}
        return cls(
            **command.model_dump(include=shared),
            run_as="elevatedUser" if elevated else "interactiveUser",
            uploads=command.uploads,
        )

    @property
    def desktop(self) -> DesktopUse:
        elevated = DesktopUse.ELEVATED if self.run_as == "elevatedUser" else DesktopUse.NONE
        return DesktopUse.SESSION | DesktopUse.CLEAR | elevated


class Control(Model):
    id: str
    kind: Literal["button", "check", "radio", "progress", "input", "document", "other"]
    label: str
    """For a text field, what it holds, unless that is a password."""
    enabled: bool
    checked: bool | None


class Page(Model):
    number: int
    title: str
    class_name: str
    size: tuple[int, int]
    controls: list[Control]
    """As they were when the picture was taken, before any answer."""
    picture: str
    obscured_by: list[str]
    chosen: list[Control]
    """The boxes and radio buttons that were operated, as that left them."""
    statuses: list[str]
    """What a progress page said while it worked."""
    answered: bool
    insisted: bool = False
    """Its defaults were refused, so all its boxes were ticked."""
    last: bool = False
    probes: int
    hangs: int
    """How many of the probes it left unanswered."""
    answers_after: bool | None = None
    """Whether the window took a message right after this page was answered."""

    def control(self, id: str) -> Control | None:
        return next((c for c in self.controls if c.id == id.removeprefix("#")), None)

    @property
    def shows_progress(self) -> bool:
        return any(control.kind == "progress" for control in self.controls)


class Standing(Model):
    number: int
    leads_on: bool | None
    """Whether the page's Next was enabled; None if the lab found no such button."""


class Walk(Model):
    end: WalkEnd
    pages: list[Page]
    stood_on: Standing | None = None
    """The page that was seen last. Those after it were messages, and have been dismissed."""
    lacked: list[str] = []
    unseen: list[str] = []
    """Both as in `Command`."""


class AnswerPages(Probe, Answers[Walk]):
    """Photograph and answer each page. With no `advance`, find the way, accepting any licence."""

    kind = "wizard.answer"

    title: str = ""
    """A pattern that each window's title must match."""
    advance: list[str] = []
    prefer: list[str] = []
    """Boxes and radio buttons to click first, wherever they are shown."""
    keys: dict[str, list[str]] = {}
    """Use the keyboard: a control's chord wherever it is shown, then Enter."""
    pause_at_last: bool = False
    decline_offers: bool = False
    """On the last page, clear the boxes that start a program or show a document."""
    cancel_at: int | None = None
    """Cancel on the page of this number, and confirm that."""
    must_stay_in_front: bool = False
    """Stop at any window that comes over it, instead of bringing the wizard forward again."""
    max_pages: int = 30
    patience_seconds: float = 20
    """How long a page that shows no work may stay as it is."""
    timeout_seconds: float = 600


class Ending(Model):
    exit_code: int | None
    stdout: str
    seconds: float
    stayed: list[str]
    """The wizard's own processes that had to be killed."""
    launched: list[str]
    """The other programs that it left running."""
    lacked: list[str] = []
    unseen: list[str] = []

    def as_command(self, name: str) -> Command:
        """Return it in the shape that the judges of silent runs take."""
        return Command(
            name=name,
            command_line=name,
            session="interactiveUser",
            end="timeout" if self.stayed else "exited",
            running=self.stayed,
            **self.model_dump(include={"exit_code", "stdout", "seconds"}, by_alias=False),
        )


class EndWizard(Probe, Answers[Ending]):
    """Wait for the wizard's processes to go, and kill what remains."""

    kind = "wizard.end"

    timeout_seconds: float = 90
    leave_running: bool = False
    """Spare the programs that it launched."""
