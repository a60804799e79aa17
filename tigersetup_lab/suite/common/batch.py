"""Several parts of a row in one lab job, each judged under a prefix of its own.

A job costs about 14 s on TigerWinLab, and evidence can be collected between its commands.

    batch = Batch(row)
    batch.part("install", install, root).expect(lambda seen: ended("install", seen[install]))
    batch.run()
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TypeVar

from ...checks.core import Check, Verdict, listed
from ...evidence.base import Answers, Missing, Probe
from ...running.lab_checks import about_lab
from ...running.row import Row, Step

AnyProbe = TypeVar("AnyProbe", bound=Probe)
Expectation = Callable[[Step], Check | Iterable[Check]]


@dataclass
class Part:
    name: str
    probes: list[Probe]
    expectations: list[Expectation]

    def read(self, probe: AnyProbe) -> AnyProbe:
        """Ask for this after the probes so far."""
        self.probes.append(probe)
        return probe

    def expect(self, *expectations: Expectation) -> None:
        self.expectations += expectations


class Batch:
    def __init__(self, row: Row) -> None:
        self._row = row
        self._parts: list[Part] = []

    def part(self, name: str, *probes: Probe) -> Part:
        self.add(part := Part(name, [*probes], []))
        return part

    def add(self, part: Part) -> None:
        self._parts.append(part)

    def run(self) -> None:
        seen = self._row.job("job", *(probe for part in self._parts for probe in part.probes))
        for part in self._parts:
            # The catalogue has both ``install.lab.status`` and ``self.install.lab``.
            code = "lab" if "." in part.name else "lab.status"
            checks = (expectation(seen) for expectation in part.expectations)
            self._row.add(about_lab(code, _answered(seen, part)), *checks, under=part.name)


def _answered(seen: Step, part: Part) -> Verdict:
    answers = (seen[probe] for probe in part.probes if isinstance(probe, Answers))
    if reasons := [answer.reason for answer in answers if isinstance(answer, Missing)]:
        return Verdict("FAIL", f"The evidence was not collected: {listed(reasons, 2)}")
    return Verdict("PASS", f"The lab answered all {len(part.probes)} probes.")
