"""Programs beside an installer that have the names of Windows' own, as a download might."""

from importlib.resources import files
from pathlib import Path

from pydantic import Field

from ..guest.context import HOME
from .base import Answers, Done, Model, Probe, Upload


def _launcher() -> tuple[Upload, ...]:
    return (Upload(Path(str(files("distlib") / "t64.exe")), rf"{HOME}\work\decoy.exe"),)


class PlantDecoys(Probe, Answers[Done]):
    """Each notes that it was started, and then starts Windows' own with the same arguments."""

    kind = "decoys.plant"
    uploads: tuple[Upload, ...] = Field(default_factory=_launcher, exclude=True)
    beside: list[str]
    """The installer's files, which need not be there yet."""


class Started(Model):
    commands: dict[str, str]
    """By the name of each decoy that ran, its first command line."""


class ReadDecoys(Probe, Answers[Started]):
    kind = "decoys.started"
