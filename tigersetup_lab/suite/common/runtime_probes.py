"""Runtimes that a product needs, such as .NET and WebView2."""

from ...capabilities import Capability
from ...evidence.base import Answers, Done, Model, Probe

_FIXTURE_SERVER = "%TIGERSETUP_LAB_FIXTURES%"


def needs_of_address(url: str) -> frozenset[Capability]:
    return frozenset(() if url.startswith(_FIXTURE_SERVER) else {Capability.INTERNET})


class Download(Probe, Answers[Done]):
    kind = "runtimes.download"
    url: str
    path: str
    timeout_seconds: float = 120
    """How long it waits for name resolution to start working."""

    @property
    def needs(self) -> frozenset[Capability]:
        return needs_of_address(self.url)


class AwaitName(Probe, Answers[Done]):
    """Wait until the machine can resolve the host of an address."""

    kind = "runtimes.await_name"
    url: str
    timeout_seconds: float = 120


class Detected(Model):
    name: str
    versions: list[str]


class DetectRuntime(Probe, Answers[Detected]):
    """Look for version folders below `path`, and for `value` in each of `keys`."""

    kind = "runtimes.detect"
    name: str
    path: str | None = None
    pattern: str = "*"
    is_expression: bool = False
    """Whether `pattern` is a regular expression for the whole name, and no wildcard."""
    keys: list[str] = []
    value: str = ""


class Presence(Model):
    id: str
    present: bool | None = None
    version: str | None = None


class Measured(Model):
    dependencies: list[Presence]


class MeasureRuntimes(Probe, Answers[Measured]):
    """Take, in the middle of a job, the measurement that a lab takes at the start of each."""

    kind = "machine.measure"
