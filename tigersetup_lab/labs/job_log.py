"""Everything that one lease asked of its machine, and the phases that a scenario made of it."""

from collections.abc import Iterable
from typing import Any

from ..checks.core import Check, under, worst
from ..evidence.base import Probe
from ..evidence.snapshot import Change
from .jobs import Answer, Observations
from .wine.machine import Machine


class Visit:
    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.answers: list[Answer] = []
        self.phases: list[dict[str, Any]] = []
        self.changes: dict[str, list[dict[str, str | None]]] = {}

    def ask(self, *probes: Probe) -> Observations:
        answers = [self.machine.perform(probe) for probe in probes]
        self.answers += answers
        return Observations(probes, answers, self.machine.quirks)

    def show_changes(self, label: str, changes: Iterable[Change]) -> None:
        self.changes[label] = [change.document() for change in changes]

    def phase(self, name: str, checks: Iterable[Check]) -> None:
        named = under(name, checks)
        documents = [check.model_dump(exclude_none=True) for check in named]
        self.phases.append({"name": name, "status": worst(named), "checks": documents})
