"""A lab with no machines, for testing the plugin. It answers commands and remembers its calls."""

from tigersetup_lab import LabKind, Quirks
from tigersetup_lab.capabilities import Capability, Support
from tigersetup_lab.labs.contract import LabRun
from tigersetup_lab.labs.documents import JobResult, SessionClose


class FakeLab:
    name = "fake"
    description = "a fake lab"
    quirks = Quirks()
    lacks_platforms = frozenset()

    def __init__(self):
        self.capabilities = {Capability.SNAPSHOT: Support.REAL, Capability.UAC: Support.SIMULATED}
        self.sessions = []
        self.leases = []
        self.closed = False

    def pytest_tigersetup_labs(self):
        """As a plugin, it is the default lab."""
        yield LabKind("fake", lambda *_: self, parallel=True, preference=lambda settings: 10)

    def open_session(self, session):
        self.sessions.append(("open", session))

    def close_session(self, session):
        self.sessions.append(("close", session))
        return SessionClose()

    def anticipate(self, baseline):
        pass

    def close(self):
        self.closed = True

    def run(self, work, lease, output):
        """A job's name says how it goes: ``timeout``, ``interrupt``, or anything else."""
        self.leases.append(lease)
        if work.name == "interrupt":
            raise KeyboardInterrupt
        if work.name == "timeout":
            return LabRun("TIMEOUT", "It took too long.", 3, None)
        document = {
            "environment": {"baseline": lease.baseline, "interactive": {"uiLanguage": "de-DE"}},
            "result": {"answers": [self._answer(probe) for probe in work.probes]},
        }
        return LabRun("OK", "Done.", 0, JobResult.model_validate(document))

    def _answer(self, probe):
        if probe.kind != "commands.run":
            return {"label": probe.label, "error": "the disk is on fire"}
        ended = {"session": "job", "end": "exited", "exitCode": 0, "commandLine": probe.executable}
        return {"label": probe.label, "value": {"name": probe.name, **ended}}
