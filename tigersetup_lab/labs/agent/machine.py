"""A `Machine` that is all agent. A subclass says only how to start it and how to stop it."""

from abc import ABC, abstractmethod
from base64 import b64encode
from collections.abc import Sequence
from typing import Any

from ...errors import LabError
from ...evidence.base import DesktopUse, Model, Probe, Upload
from ...evidence.files import RemoveFile, Stage
from ...guest import limits
from ...guest.context import HOME
from ..contract import Conditions, Unable
from ..documents import Environment
from ..jobs import Answer
from .link import AgentLink
from .process import AgentProcess

PYTHON_OPTIONS = ("-I", "-S", "-B", "-X", "utf8", rf"{HOME}\agent.zip")
COMMAND = (rf"{HOME}\python\python.exe", *PYTHON_OPTIONS)
"""Starts the agent. It has no space or quote, so that every shell reads it alike."""
_PIECE_BYTES = 4 * limits.MEBIBYTE
_ARRIVING = "upload"


class Rights(Model):
    """Where a process may write."""

    programs: bool
    registry: bool
    profile: bool


class Abilities(Model):
    computer: str
    user: str
    wine: str | None
    """Its version, if the machine is not Windows at all."""
    arm64: bool
    desktop: bool
    online: bool
    own_rights: Rights
    standard_rights: Rights | None
    standard_error: str
    powershell: bool

    @property
    def standard_user(self) -> bool:
        """Whether the machine really keeps a standard user to the profile."""
        return self.standard_rights == Rights(programs=False, registry=False, profile=True)


class AgentMachine(ABC):
    reset_needs_proof = False
    """Whether no step may run before one `restore` has been seen to take the marker away."""

    def __init__(self) -> None:
        self._link: AgentLink | None = None
        self._abilities: Abilities | None = None

    @abstractmethod
    def start(self, conditions: Conditions) -> AgentLink:
        """Make the machine as clean as it can be made, and start the agent on it."""

    @abstractmethod
    def stop(self) -> None:
        """Undo `start`, however far that came."""

    @abstractmethod
    def refuse_used(self) -> None:
        """Raise `LabError`: the machine was to be clean, and bears an earlier start's marker."""

    @property
    def link(self) -> AgentLink:
        assert self._link, "the machine is not running"
        return self._link

    @property
    def is_running(self) -> bool:
        return self._link is not None

    @property
    def abilities(self) -> Abilities:
        self._abilities = self._abilities or Abilities(**self.link.ask("survey.abilities"))
        return self._abilities

    def restore(self, conditions: Conditions) -> None:
        self.discard()
        try:
            self._link = self.start(conditions)
            if self.mark(used=True):
                self.refuse_used()
            self.link.ask("machine.open_desktop")
        except BaseException:
            self.discard()
            raise

    def mark(self, *, used: bool) -> bool:
        """Write or remove the marker that only a reset takes away. Return whether it was there."""
        return bool(self.link.ask("survey.mark", used=used))

    def adapt(self, conditions: Conditions) -> dict[str, Any]:
        measured: dict[str, Any] = self.link.ask("machine.measure")
        online = self.link.ask("survey.online")
        if conditions.offline and online:
            raise Unable("a way to take its machine off the network")
        found = Environment.model_validate(measured)
        assert found.interactive
        for what, asked, has in (
            ("the display language {}", conditions.language, found.interactive.ui_language),
            ("a scale of {}%", conditions.scale_percent, found.interactive.scale_percent),
            ("the {} theme", conditions.theme, found.theme),
        ):
            if asked not in (None, has):
                raise Unable(what.format(asked))
        if wine := self.abilities.wine:
            caption = measured["os"]["caption"]
            measured["os"]["caption"] = f"Wine {wine}, not Windows, posing as {caption}"
        network = {
            "requested": "offline" if conditions.offline else "online",
            "state": "online" if online else "offline",
        }
        return measured | {"network": network}

    def put(self, upload: Upload) -> None:
        arriving = rf"{HOME}\inbox\{_ARRIVING}"
        self.link.ask("files.write_bytes", path=arriving, content="")
        with upload.source.open("rb") as file:
            while piece := file.read(_PIECE_BYTES):
                content = b64encode(piece).decode()
                self.link.ask("files.write_bytes", path=arriving, content=content, append=True)
        self.link.ask(Stage.kind, source=_ARRIVING, destination=upload.destination)
        self.link.ask(RemoveFile.kind, path=arriving)

    def perform(self, probe: Probe) -> Answer:
        # Other probes name the desktop only to be done as its user.
        shows = probe.kind.startswith("wizard.") or DesktopUse.CLEAR in probe.desktop
        if shows and not self.abilities.desktop:
            raise Unable("a desktop that can be seen")
        return self.link.exchange(probe.request(), getattr(probe, "timeout_seconds", 0))

    def restart(self) -> None:
        raise Unable("a way to restart its machine")

    def cut_power(self) -> None:
        raise Unable("a power cut")

    def discard(self) -> None:
        self._link = None
        self.stop()


class ProcessMachine(AgentMachine):
    """Its agent is reached through the pipes of a process on this computer."""

    def __init__(self) -> None:
        super().__init__()
        self._process: AgentProcess | None = None

    def launch(self, command: Sequence[str], lost: str) -> AgentLink:
        self._process = AgentProcess(command, lost)
        self._process.link.await_greeting()
        return self._process.link

    def stop(self) -> None:
        process, self._process = self._process, None
        if process:
            process.end()


def left_used() -> LabError:
    """For a machine that cannot be reset."""
    return LabError(
        "An earlier run left changes on the machine, which would hide the same changes from this "
        f"one. Use a fresh machine. If you have cleaned it by hand, delete {HOME}\\used."
    )
