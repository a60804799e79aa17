"""A lab without machines: it answers a row's steps from the documents of an earlier run.

For Wine only the machine is replaced. The Wine lab's own code works on top of it, so the
checks that its scenarios make are made again too.
"""

import json
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path

from tigersetup_lab.errors import LabError
from tigersetup_lab.labs.contract import LabRun
from tigersetup_lab.labs.documents import JobResult, SessionClose, VmState
from tigersetup_lab.labs.job_log import MachineInUse
from tigersetup_lab.labs.jobs import Job
from tigersetup_lab.labs.run_job import carry_out
from tigersetup_lab.labs.wine.quirks import QUIRKS
from tigersetup_lab.labs.wine.seed import BUILDS
from tigersetup_lab.results.saved import SavedRun
from tigersetup_lab.running.lab_checks import adopted

_ALIKE = 4
_EXIT_CODES = {"OK": 0, "BUSY": 2}

# What a lab tells besides its probes' answers is treated as answers of these kinds.
ENVIRONMENT, OUTCOME, MACHINE, CLOSE = "environment", "outcome", "lab.vm", "close"


@dataclass(frozen=True, eq=False)
class Answer:
    step: str
    kind: str
    label: str
    value: object

    def __str__(self):
        return f"{self.label} in the step {self.step}"


# A session's close is the one thing that no row saves.
_CLOSED = Answer("-", CLOSE, "the close", {"resources": [{}], "maintenance": {"started": True}})


class Recording:
    """One saved step."""

    def __init__(self, name, file):
        self.name = name
        self.document = document = json.loads(file.read_bytes())
        outcome = {key: document[key] for key in ("status", "artifacts")}
        self.outcome = Answer(name, OUTCOME, "the lab's result", outcome)
        self.environment = Answer(name, ENVIRONMENT, "the environment", document["environment"])
        self.answers = [
            Answer(name, answer["kind"], answer["label"], answer.get("value"))
            for answer in (document["result"] or {"answers": []})["answers"]
        ]


class Clock:
    """Stands in for the module `time`, in the rows that time the lab."""

    now = 0

    def monotonic(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds


class ReplayLab:
    def __init__(self, folder, real):
        self.name, self.description = real.name, real.description
        self.quirks = real.quirks
        self.capabilities, self.lacks_platforms = real.capabilities, real.lacks_platforms
        self.clock = Clock()
        self.records = {record.row: record for record in SavedRun(folder).records}
        self.recordings = {
            row: [Recording(s.name, folder / s.document) for s in record.steps if s.document]
            for row, record in self.records.items()
        }
        self._states = {
            row: [
                Answer(step, MACHINE, "the machine's state", answer["value"])
                for step, answers in record.evidence.items()
                for answer in answers
                if answer["kind"] == MACHINE
            ]
            for row, record in self.records.items()
        }
        self._ahead, self._states_ahead, self._replaced = [], [], {}

    def rewind(self, row, replaced):
        """Serve this row next. `replaced` gives some answers another value, or None."""
        self._ahead, self._replaced = list(self.recordings[row]), replaced
        self._states_ahead = list(self._states[row])

    def own_answers(self, row):
        """Return what the lab said of itself in this row."""
        steps = (each for step in self.recordings[row] for each in (step.environment, step.outcome))
        return [*self._states[row], *[_CLOSED] * bool(self._states[row]), *steps]

    @property
    def foreign_rules(self):
        """The codes that another lab's own checks have. They are its to test."""
        steps = (step for row in self.recordings.values() for step in row if self.name != "wine")
        documents = [JobResult(**step.document) for step in steps]
        phases = (phase for each in documents if each.result for phase in each.result.phases)
        lists = [*(each.health for each in documents), *(phase.checks for phase in phases)]
        return {adopted(check).rule for checks in lists for check in checks}

    def alike(self, answer):
        """Return a few other values that such a probe saw: of the same thing first, and nearby."""
        steps = (step for row in self.recordings.values() for step in row)
        others = [each for step in steps for each in step.answers if each.kind == answer.kind]
        here = others.index(answer) if answer in others else 0
        order = {
            each: (each.label != answer.label, abs(at - here)) for at, each in enumerate(others)
        }
        distinct = [answer.value]
        for other in sorted(others, key=order.get):
            if len(distinct) <= _ALIKE and other.value not in distinct:
                distinct.append(other.value)
        return distinct[1:]

    def run(self, work, lease, output):
        recording, replaced = self._next(work)
        if not recording or replaced.get(recording.outcome, {}) is None:
            return LabRun("NO_RESULT", "Nothing like this was recorded.", None, None)
        outcome = replaced.get(recording.outcome, recording.outcome.value)
        kept = JobResult(output_path=recording.document["outputPath"], **outcome)
        if kept.status != "OK":
            return LabRun(kept.status, "", _EXIT_CODES.get(kept.status, 1), kept)
        try:
            machine = _Machine(recording, replaced)
            if self.name == "wine":
                in_use, build = MachineInUse(machine, QUIRKS), BUILDS[lease.baseline]
                document = carry_out(work, in_use, lease, Path(output), build)
                document.environment.baseline = machine.environment.get("baseline")
            else:
                document = JobResult(**recording.document | {"environment": machine.environment})
                document.result.answers = [*map(machine.perform, getattr(work, "probes", ()))]
        except LabError as error:
            return LabRun("FAILED", str(error), 1, JobResult(status="FAILED"))
        document.output_path, document.artifacts = kept.output_path, kept.artifacts
        return LabRun("OK", document.message, 0, document)

    def _next(self, work):
        """On spoiled evidence a row may ask for more, such as a second install to compare with."""
        ahead = [(recording, self._replaced) for recording in self._ahead[:1]]
        others = ((each, {}) for row in self.recordings.values() for each in row)
        if not isinstance(work, Job):
            return (self._ahead.pop(0), self._replaced) if ahead else (None, {})
        kinds = [probe.kind for probe in work.probes]
        for recording, replaced in (*ahead, *others):
            refused = recording.outcome.value["status"] != "OK" and replaced is self._replaced
            if refused or [answer.kind for answer in recording.answers] == kinds:
                del self._ahead[: replaced is self._replaced]
                return recording, replaced
        return None, {}

    def close_session(self, session):
        report = self._replaced.get(_CLOSED, _CLOSED.value)
        self.clock.sleep(report.get("seconds", 0))
        if "refusal" in report:
            raise LabError(report["refusal"])
        return SessionClose.model_validate(report)

    def vm_state(self, baseline):
        answer, *rest = self._states_ahead
        self._states_ahead = rest or [answer]
        if (value := self._replaced.get(answer, answer.value)) is None:
            raise LabError("The state was not recorded.")
        return VmState.model_validate(value)

    def _nothing(self, *arguments):
        pass

    open_session = anticipate = close = _nothing


class _Machine:
    def __init__(self, recording, replaced):
        self._answers, self._replaced = list(recording.answers), replaced
        self.environment = replaced.get(recording.environment, recording.environment.value)
        if not self.environment or not self.environment.get("os"):
            raise LabError("the machine was not measured")

    def perform(self, probe):
        answer = next((answer for answer in self._answers if answer.kind == probe.kind), None)
        if answer is None:
            return {"label": probe.label, "kind": probe.kind, "error": "it was not recorded"}
        del self._answers[: self._answers.index(answer) + 1]
        # A removed answer has no `error` either: the row must notice by itself.
        value = self._replaced.get(answer, answer.value)
        return {"label": probe.label, "kind": probe.kind, "value": value, "recorded": answer}

    def adapt(self, conditions):
        return deepcopy(self.environment)

    def _nothing(self, *arguments):
        pass

    put = restart = cut_power = _nothing
