"""How a product joins Windows beyond files and keys: the firewall and the shell."""

from ...capabilities import Capability
from ...evidence.base import Answers, DesktopUse, Done, Model, Probe
from ...evidence.commands import RunAs


class FirewallRule(Model):
    enabled: bool
    direction: str
    """``in`` or ``out``."""
    action: str
    """``allow`` or ``block``."""
    program: str
    protocol: str
    """``tcp``, ``udp``, ``any``, or another protocol's number."""
    local_ports: str
    group: str


class FirewallRules(Model):
    name: str
    rules: list[FirewallRule]


class _FirewallProbe(Probe):
    name: str

    @property
    def needs(self) -> frozenset[Capability]:
        return frozenset({Capability.FIREWALL})


class ReadFirewallRules(_FirewallProbe, Answers[FirewallRules]):
    """Read every rule that has this display name."""

    kind = "firewall.read"


class RemoveFirewallRules(_FirewallProbe, Answers[Done]):
    kind = "firewall.remove"


class Resolution(Model):
    name: str
    error: int
    """The Win32 error, or 0 if something started."""
    started: str | None
    """Its executable; empty if it ended too soon to tell."""


class ResolveName(Probe, Answers[Resolution]):
    """Have the shell open a bare name such as ``app.exe``, with nothing of the product on PATH."""

    kind = "shell.resolve"
    name: str
    run_as: RunAs = "job"

    @property
    def needs(self) -> frozenset[Capability]:
        return frozenset() if self.run_as == "job" else frozenset({Capability.STANDARD_USER})

    @property
    def desktop(self) -> DesktopUse:
        return DesktopUse.NONE if self.run_as == "job" else DesktopUse.SESSION
