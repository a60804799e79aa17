"""What a person at the desktop finds: icons, a shell in its terminal, documents, WinGet."""

from typing import ClassVar, Literal

from ...capabilities import Capability
from ...evidence.base import Answers, DesktopUse, Done, Model, Probe


class _OnDesktop(Probe):
    capability: ClassVar[Capability] = Capability.EXPLORER
    path: str

    @property
    def needs(self) -> frozenset[Capability]:
        return frozenset({self.capability})

    @property
    def desktop(self) -> DesktopUse:
        return DesktopUse.SESSION | DesktopUse.CLEAR


class Icon(Model):
    """Places in the system's image list: equal places show the same picture."""

    index: int
    others: dict[str, int]


class ReadIcon(_OnDesktop, Answers[Icon]):
    """Ask which icon the signed-in user sees for a file, and for those `beside` it."""

    kind = "shell.icon"
    beside: list[str]
    run_as: Literal["interactiveUser"] = "interactiveUser"


class Opened(Model):
    title: str | None
    """Of the awaited window; None if it never came."""
    appeared: list[str]
    """Every new window."""


class Line(Model):
    text: str
    colours: list[int]
    """Of its characters; empty if the terminal does not say."""
    visible: bool


class Screen(Model):
    lines: list[Line]
    shell: str
    owner: str
    """The executable of the shell's parent."""
    comspec: str


class Reply(Model):
    succeeded: bool
    output: str


class ShellVisit(Opened):
    screen: Screen | None
    """As it was before anything was typed."""
    replies: dict[str, Reply]
    closed: bool


class UseShell(_OnDesktop, Answers[ShellVisit]):
    """Open a link to a command shell, read its terminal, type each command, then ``exit``."""

    kind = "presence.use_shell"
    capability = Capability.TERMINAL_TEXT
    title: str
    from_start: bool = False
    """Search Start for the title instead of opening the link."""
    commands: list[str]
    timeout_seconds: float = 60


class Document(Opened):
    asked_for_app: bool
    """Whether Windows showed its app picker first."""


class OpenDocument(_OnDesktop, Answers[Document]):
    """Open a link, photograph the window whose title has `title` in it, and close that."""

    kind = "presence.open_document"
    title: str
    viewer: str | None = None
    """The program that must show it, which is also the answer to the app picker."""
    timeout_seconds: float = 60


class ServeRelease(Probe, Answers[Done]):
    """Serve a file over loopback, and change the URL, and nothing else, in staged manifests."""

    kind = "release_server.serve"
    path: str
    manifests: str


class Request(Model):
    method: str | None
    status: int


class Requests(Model):
    requests: list[Request]


class ReadRequests(Probe, Answers[Requests]):
    """List what `ServeRelease` has answered."""

    kind = "release_server.requests"
