"""The shield, the elevation prompt and the launch after install, on an open wizard."""

from typing import Any

from ...capabilities import Capability
from ...evidence.base import Answers, DesktopUse, Model, Probe
from ...evidence.files import TextFile


class ButtonLook(Model):
    picture: str | None
    """None if the wizard did not show the button, or the control to choose."""
    colours: dict[str, int]
    """How many of the button's pixels have each ``rrggbb``."""


class LookAtNext(Probe, Answers[ButtonLook]):
    """Photograph Next, after choosing a control or passing the pointer over the button."""

    kind = "wizard.elevation.look_at_next"
    name: str
    choose: str | None = None
    hover: bool = False


class ElevatedProcess(Model):
    executable: str
    command_line: str
    integrity: str


class PromptAnswer(Model):
    performed: bool
    reason: str
    method: str | None = None
    elevated: list[ElevatedProcess]


class Parent(Model):
    alive: bool
    responsive: bool
    visible: bool
    enabled_ids: list[str]


class Elevation(Model):
    """Each part is None if what comes before it did not happen."""

    prompted: bool
    secure_desktop: bool | None = None
    responsive: bool | None = None
    """Whether the wizard took messages while the prompt was up."""
    answer: PromptAnswer | None = None
    child_title: str | None = None
    message_title: str | None = None
    """Of the window that followed a refusal."""
    parent: Parent | None = None


class Elevate(Probe, Answers[Elevation]):
    """Press Next and answer the prompt. Later pages are the elevated child's."""

    kind = "wizard.elevation.elevate"
    approve: bool
    timeout_seconds: float = 30

    @property
    def needs(self) -> frozenset[Capability]:
        return frozenset({Capability.UAC})

    @property
    def desktop(self) -> DesktopUse:
        return DesktopUse.CONSOLE | (DesktopUse.ELEVATED if self.approve else DesktopUse.SESSION)


class Launched(Model):
    running: bool
    report: dict[str, Any] | None
    """What the program wrote down about how it was started."""
    shells: list[int]
    """The process ids of Explorer."""


class ReadLaunch(Probe, Answers[Launched]):
    """Look for a running `program`, and wait for its report at `path`."""

    kind = "wizard.launch.launched"
    program: str
    path: str
    timeout_seconds: float = 60


class ReadNewestLog(Probe, Answers[TextFile]):
    kind = "wizard.launch.newest_log"
    path: str
    """A folder."""
    lines: int = 200


class Shell(Model):
    before: list[str]
    after: list[str]


class LookForShell(Probe, Answers[Shell]):
    """List the shell's windows. With `end`, Explorer is ended in between."""

    kind = "wizard.launch.shell"
    end: bool = False

    @property
    def needs(self) -> frozenset[Capability]:
        return frozenset({Capability.EXPLORER})

    @property
    def desktop(self) -> DesktopUse:
        return DesktopUse.ELEVATED
