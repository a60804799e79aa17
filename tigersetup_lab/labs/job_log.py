"""Everything that one lease asked of its machine, and the phases that a scenario made of it."""

from collections.abc import Iterable
from typing import Any

from ..checks.core import Check, under, worst
from ..errors import LabError
from ..evidence.base import Answers, M, Missing, Probe, Upload
from ..evidence.files import RemoveFile
from ..evidence.quirks import Quirks
from ..evidence.snapshot import Change
from .artifacts import Artifacts
from .contract import Machine
from .jobs import Answer, Observations

_STARTS_PROGRAMS = ("commands.", "wizard.")


class MachineInUse:
    """A machine from one restore to the next. Each upload is staged on it once."""

    def __init__(self, machine: Machine, quirks: Quirks) -> None:
        self.machine, self.quirks = machine, quirks
        self.ran_programs = False
        self._staged: set[Upload] = set()

    def perform(self, probe: Probe) -> Answer:
        for upload in probe.uploads:
            if upload not in self._staged:
                self.machine.put(upload)
                self._staged.add(upload)
        self.ran_programs |= probe.kind.startswith(_STARTS_PROGRAMS)
        return {"label": probe.label, "kind": probe.kind, **self.machine.perform(probe)}

    def observe(self, probe: Answers[M]) -> M:
        """Perform one of the lab's own probes, which must not fail."""
        assert isinstance(probe, Probe)
        seen = Observations([probe], [self.perform(probe)], self.quirks)[probe]
        if isinstance(seen, Missing):
            raise LabError(seen.reason)
        return seen

    def unstage(self) -> None:
        while self._staged:
            self.observe(RemoveFile(path=self._staged.pop().destination, missing_ok=True))


class JobLog:
    def __init__(self, in_use: MachineInUse, artifacts: Artifacts) -> None:
        self.in_use, self.machine, self._artifacts = in_use, in_use.machine, artifacts
        self.answers: list[Answer] = []
        self.phases: list[dict[str, Any]] = []
        self.changes: dict[str, list[dict[str, str | None]]] = {}

    def ask(self, *probes: Probe) -> Observations:
        answers = [self._without_artifacts(self.in_use.perform(probe)) for probe in probes]
        self.answers += answers
        return Observations(probes, answers, self.in_use.quirks)

    def _without_artifacts(self, answer: Answer) -> Answer:
        for name, content in answer.pop("artifacts", {}).items():
            self._artifacts.keep(name, content)
        return answer

    def show_changes(self, label: str, changes: Iterable[Change]) -> None:
        self.changes[label] = [change.document() for change in changes]

    def phase(self, name: str, checks: Iterable[Check]) -> None:
        named = under(name, checks)
        documents = [check.model_dump(exclude_none=True) for check in named]
        self.phases.append({"name": name, "status": worst(named), "checks": documents})
