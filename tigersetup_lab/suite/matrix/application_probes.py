"""An installed application that is running while its installer works."""

from ...evidence.base import Answers, DesktopUse, Done, Model, Probe


class _OnDesktop(Probe):
    path: str

    @property
    def desktop(self) -> DesktopUse:
        return DesktopUse.SESSION


class Launched(Model):
    path: str
    sessions: list[int]
    """The Windows session of each of its processes. Services and jobs live in session 0."""
    windows: list[str]
    """The titles of those that answer."""


class LaunchApplication(_OnDesktop, Answers[Launched]):
    kind = "application.launch"
    timeout_seconds: float = 90


class Restarted(Model):
    path: str
    count: int


class AwaitRestart(_OnDesktop, Answers[Restarted]):
    """Wait for a process of a launched application that is not one of its first."""

    kind = "application.await_restart"
    timeout_seconds: float = 15


class StopApplication(_OnDesktop, Answers[Done]):
    kind = "application.stop"
