"""A job is a list of probes; its observations are their answers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import or_
from typing import Any

from pydantic import ValidationError

from ..capabilities import Capability
from ..evidence.base import Answers, DesktopUse, M, Missing, Observed, Probe, Upload
from ..evidence.quirks import NO_QUIRKS, Quirks
from ..evidence.snapshot import Snapshot

Answer = dict[str, Any]
"""``label`` and ``kind``, with the probe's ``value`` or its ``error``."""


@dataclass(frozen=True)
class Job:
    name: str
    probes: Sequence[Probe]

    def __post_init__(self) -> None:
        if len(set(map(id, self.probes))) < len(self.probes):
            raise ValueError(f"job {self.name} holds one probe twice; make one for each reading")

    @property
    def needs(self) -> frozenset[Capability]:
        return frozenset().union(*(probe.needs for probe in self.probes))

    @property
    def desktop(self) -> DesktopUse:
        return reduce(or_, (probe.desktop for probe in self.probes), DesktopUse.NONE)

    @property
    def uploads(self) -> list[Upload]:
        return list(dict.fromkeys(upload for probe in self.probes for upload in probe.uploads))


class Observations:
    """Looks an answer up by the probe that asked for it: ``seen[probe]``."""

    def __init__(
        self, probes: Sequence[Probe], answers: Iterable[Answer], quirks: Quirks = NO_QUIRKS
    ) -> None:
        self._probes, self._quirks = probes, quirks
        self._answers = dict(zip(map(id, probes), answers, strict=False))
        self._read: dict[int, Any] = {}

    def __getitem__(self, probe: Answers[M]) -> Observed[M]:
        if id(probe) not in self._read:
            assert isinstance(probe, Probe)
            if not any(probe is asked for asked in self._probes):
                return Missing(f"this job did not ask for {probe.label}.")
            read = _read(probe, probe.label, self._answers.get(id(probe), {}))
            if isinstance(read, Snapshot):
                read.quirks = self._quirks
            self._read[id(probe)] = read
        return self._read[id(probe)]  # type: ignore[no-any-return]


def _read(probe: Answers[M], label: str, answer: Answer) -> Observed[M]:
    if answer.get("value") is None:
        return Missing(f"{label}: {answer.get('error', 'the lab gave no answer')}.")
    try:
        return probe.observation().model_validate(answer["value"])
    except ValidationError as error:
        return Missing(f"{label}: the answer is unreadable ({error.errors()[0]['msg']}).")
