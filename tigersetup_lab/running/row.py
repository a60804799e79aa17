"""A row: a chain of steps on one machine, and the checks on what they observed.

The first step starts from the clean baseline and each later one continues it. No method starts a
job without that policy. A step that yields no evidence ends the row, since later checks would
only be interpreting its absence.
"""

import time
import traceback
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal, NoReturn

from ..capabilities import Capability, Support
from ..checks.acceptance import Acceptances
from ..checks.advice import advised
from ..checks.core import Check, Status, Verdict, is_true, worst
from ..evidence import noise
from ..evidence.base import EvidenceMissing, Observed, Probe
from ..evidence.quirks import NO_QUIRKS, Quirks
from ..evidence.snapshot import Change, Snapshot, TakeSnapshot
from ..installers.matrix import Acceptance
from ..installers.technology import UNKNOWN, Technology
from ..labs.artifacts import file_name
from ..labs.contract import DECLINED, Conditions, LabRun, Lease, Policy, Work
from ..labs.documents import Environment, JobResult, Payload
from ..labs.jobs import Job, Observations
from ..labs.scenarios.specifications import Specification
from ..labs.stored_output import abridged
from ..results.folder import RunFolder
from ..results.record import PLAIN_ROW, Counts, Error, RowRecord, Skip, StepRecord
from .lab_checks import about_lab, adopted, as_requested, described, lab_status, shortfalls
from .sessions import Sessions

AS_IT_IS = Conditions()


class RowEnded(Exception):
    """Stops a row early. Its checks so far are its verdict."""


class Step(Observations):
    """What one step observed. ``step[probe]`` is that probe's observation."""

    def __init__(
        self, probes: Sequence[Probe], document: JobResult, quirks: Quirks = NO_QUIRKS
    ) -> None:
        super().__init__(probes, document.result.answers if document.result else [], quirks)
        self.environment = document.environment or Environment()


class Row:
    def __init__(
        self,
        record: RowRecord,
        folder: RunFolder,
        sessions: Sessions,
        accepted: Sequence[Acceptance] = (),
        on_step: Callable[[str], None] = lambda name: None,
        technology: Technology = UNKNOWN,
    ) -> None:
        self.record, self.folder, self.sessions = record, folder, sessions
        self._acceptances = Acceptances(accepted)
        self._on_step, self._technology = on_step, technology
        self._policy = Policy.FIRST_STEP
        self._judged = False
        self._breakdown: Error | None = None
        self._changes: dict[str, list[dict[str, str | None]]] = {}
        self._noise: dict[str, list[dict[str, str | None]]] = {}
        self._started = time.monotonic()
        record.started_at = datetime.now(UTC)
        record.lab = described(sessions.lab)

    def job(self, name: str, *probes: Probe, conditions: Conditions = AS_IT_IS) -> Step:
        """Run the probes in order, as one lab job.

        ``row.job("install", install, files)[files].exists`` is what the `Inventory` saw.
        """
        document = self._step(name, Job(file_name(name)[:32], probes), conditions)
        step = Step(probes, document, self.sessions.lab.quirks)
        # One row shows it for all, since it costs a second comparison of the snapshots.
        if self.record.row == PLAIN_ROW:
            self._noise[name] = _ignored([step[p] for p in probes if isinstance(p, TakeSnapshot)])
        return step

    def scenario(self, name: str, spec: Specification, conditions: Conditions = AS_IT_IS) -> Step:
        """Have the lab run a scenario, and take its checks over under the step's name."""
        return Step((), self._step(name, spec, conditions))

    def start_over(self) -> None:
        """Make the next step start from the clean baseline again."""
        self._policy = Policy.FIRST_STEP

    def add(self, *checks: Check | Iterable[Check], under: str | None = None) -> bool:
        """Record checks, with a prefix if one is given. Return whether none of them fails."""
        flat = [c for each in checks for c in ([each] if isinstance(each, Check) else each)]
        self._judged |= bool(flat)
        return self._note(flat, under)

    def check(self, code: str, holds: object, message: str, subject: str | None = None) -> bool:
        """Record one check and go on: ``row.check("docs.present", found, "Ships README.txt")``."""
        status: Status = "PASS" if is_true(holds) else "FAIL"
        return self.add(Verdict(status, message, subject).coded(code))

    def need(self, *capabilities: Capability) -> None:
        """Skip the row if the lab lacks one of these. One that it simulates makes it a WARN."""
        self._require_unfinished()
        if self.record.skip:
            raise RowEnded
        offered = self.sessions.lab.capabilities
        for capability in sorted(capabilities):
            if capability not in offered:
                self.skip(f"the lab lacks {capability}", lacking="lab")
            if offered[capability] is Support.SIMULATED and capability not in self.record.simulated:
                self.record.simulated.append(capability.value)
                message = f"The lab only simulated {capability}: this was a rehearsal, not a proof."
                self._note([about_lab("lab.simulated", Verdict("WARN", message, capability))])

    def untested(self, what: str) -> None:
        """Say what this row would cover with another package or lab, and here did not."""
        if what not in self.record.untested:
            self.record.untested.append(what)

    def show_changes(self, label: str, changes: Iterable[Change]) -> None:
        """Keep a list of the machine's changes for the report."""
        self._changes[label] = [change.document() for change in changes]

    def skip(
        self, reason: str, *, lacking: Literal["lab", "package"] = "package", unjudged: bool = False
    ) -> NoReturn:
        """End the row as one that cannot apply. A check that has already failed still fails it."""
        self.record.skip = Skip(reason=reason, lacking=lacking, unjudged=unjudged)
        raise RowEnded

    def end(self) -> NoReturn:
        """Stop here, because a check that failed leaves nothing more to judge."""
        if worst(self.record.checks) != "FAIL":
            accepted = any(check.accepted for check in self.record.checks)
            why = (
                "at a finding that lab-matrix.json accepts" if accepted else "with no failed check"
            )
            message = f"The row ended early, {why}."
            self._note([about_lab("row.ended", Verdict("WARN", message))])
        raise RowEnded

    def lease(self, name: str, work: Work, lease: Lease) -> LabRun:
        """Run and record a step on terms of the caller's own, for rows that test the lab."""
        self.need(*work.needs, *lease.conditions.needs)
        self._on_step(name)
        record, stem = (
            self.record,
            f"{self.record.row}-{len(self.record.steps) + 1}-{file_name(name)}",
        )
        step = StepRecord(
            name=name,
            kind="job",
            from_baseline=lease.policy.restores,
            status="RUNNING",
            started_at=datetime.now(UTC),
            seconds=0,
        )
        if isinstance(work, Specification):
            step.kind = "scenario"
            step.specification = self.folder.write_json(f"specs/{stem}.json", work.document())
        record.steps.append(step)
        self.save()
        started = time.monotonic()
        with self.folder.lent(f"lab/{record.row}") as output:
            run = self.sessions.lab.run(work, lease, output)
        run = _moved(run, str(output), str(self.folder.path / "lab" / record.row))
        step.status, step.seconds = run.status, round(time.monotonic() - started, 3)
        record.jobs += run.status not in ("BUSY", *DECLINED)
        if run.document:
            self._keep(step, stem, run.document)
        self.save()
        return run

    def _keep(self, step: StepRecord, stem: str, document: JobResult) -> None:
        document = abridged(document)
        step.document = self.folder.write_json(f"runs/{stem}.json", document, indent=None)
        files = (
            Path(document.output_path or "", a.path.replace("\\", "/")) for a in document.artifacts
        )
        step.artifacts = [stored for file in files if (stored := self.folder.stored(file))]
        if document.environment and self.record.environment is None:
            self.record.environment = document.environment.model_dump(mode="json")
        if payload := document.result:
            label = step.name if step.name not in self.record.evidence else stem
            self.record.evidence[label] = [
                answer for answer in payload.answers if answer.get("kind") != TakeSnapshot.kind
            ]

    def adopt(self, name: str, run: LabRun, lease: Lease) -> JobResult:
        """Take a lab run's checks over, and end the row if it gave no evidence."""
        document = run.document or JobResult()
        payload = document.result or Payload()
        phases = [adopted(check) for phase in payload.phases for check in phase.checks]
        self._note([lab_status(run), *(adopted(c, about="lab") for c in document.health)], name)
        self.add(phases, under=name)
        if run.status != "OK":
            raise RowEnded
        self._note(as_requested(document.environment, lease), name)
        unanswered = [f"{a.get('label')}: {a['error']}" for a in payload.answers if "error" in a]
        self._note((about_lab("lab.evidence", Verdict("FAIL", why)) for why in unanswered), name)
        told = {(check.rule, check.subject) for check in self.record.checks}
        self._note(c for c in shortfalls(payload.answers) if (c.rule, c.subject) not in told)
        for value in (answer.get("value") for answer in payload.answers):
            if isinstance(value, dict) and value.get("left_out_bytes"):
                self.untested(f"the start of {value['path']}, which is past the limit for a log")
        self._changes |= payload.changes
        return document

    def _step(self, name: str, work: Work, conditions: Conditions) -> JobResult:
        self.need(*work.needs, *conditions.needs)
        baseline = self.record.baseline
        lease = Lease(self.sessions.on(baseline), baseline, self._policy, conditions)
        self._policy = Policy.LATER_STEP
        run = self.lease(name, work, lease)
        if run.status in DECLINED:
            self.skip(run.message, lacking="lab", unjudged=run.status == "NOT_CLEAN")
        document = self.adopt(name, run, lease)
        judged = document.result and any(phase.checks for phase in document.result.phases)
        if isinstance(work, Specification) and not judged:
            raise EvidenceMissing(f"the scenario {name} returned no checks.")
        return document

    def _note(self, checks: Iterable[Check], under: str | None = None) -> bool:
        self._require_unfinished()
        noted = [self._weighed(c.under(under) if under else c) for c in checks]
        self.record.checks += noted
        return worst(noted) != "FAIL"

    def _weighed(self, check: Check) -> Check:
        check = advised(check, self._technology)
        reason = self._acceptances.reason(check, self.record.row)
        if not reason and check.subject and self.folder.secrets:
            # The entry that a run prints has the subject as it was shown.
            shown = check.model_copy(update={"subject": self.folder.secrets.text(check.subject)})
            reason = self._acceptances.reason(shown, self.record.row)
        return check.model_copy(update={"status": "PASS", "accepted": reason}) if reason else check

    def _require_unfinished(self) -> None:
        if self.record.finished:
            raise RuntimeError(
                f"The row {self.record.row} reached its verdict when the test returned. "
                "Move this step or check from the fixture's teardown into the test."
            )

    def note_earlier_failure(self, failure: str) -> None:
        message = f"An earlier attempt at this row failed: {failure}"
        self._note([about_lab("row.repeated", Verdict("WARN", message))])

    def break_down(self, error: BaseException) -> None:
        """Make it an ERROR for a fault beside its steps, whether before its verdict or after."""
        self._breakdown = self._breakdown or _as_error(error)
        if self.record.finished:
            self.record.status, self.record.error = "ERROR", self._breakdown
            self.save()

    def save(self) -> None:
        record = self.record
        record.counts = Counts.of(record.checks)
        record.seconds = round(time.monotonic() - self._started, 3)
        self.folder.write_record(record)

    def finish(self, error: BaseException | None = None) -> None:
        """Reach the verdict and save it. `error` is what ended the row, if anything did."""
        record = self.record
        record.error = self._breakdown
        if isinstance(error, EvidenceMissing):
            verdict = Verdict("FAIL", f"The evidence was not collected: {error}")
            self._note([about_lab("lab.evidence", verdict)])
        elif error and not isinstance(error, RowEnded):
            record.error = _as_error(error)
        status = worst(record.checks)
        if status == "FAIL":
            record.skip = None
        elif not (record.error or record.skip or self._judged):
            record.error = Error(message="The row made no check. Use row.check or row.add.")
        record.status = "ERROR" if record.error else "SKIP" if record.skip else status
        record.finished = not isinstance(error, KeyboardInterrupt)
        record.completed_at = datetime.now(UTC)
        if self._changes:
            name = f"changes/{record.row}.json"
            changes = {k: [*seen, *self._noise.get(k, ())] for k, seen in self._changes.items()}
            record.changes = self.folder.write_json(name, changes, indent=None)
        self.save()


def _ignored(snapshots: Sequence[Observed[Snapshot]]) -> list[dict[str, str | None]]:
    """Return the noise between a step's first and last snapshot, as it is saved."""
    taken = [each for each in snapshots if isinstance(each, Snapshot)]
    return [c.document() for c in noise.ignored(taken[0], taken[-1])] if len(taken) > 1 else []


def _moved(run: LabRun, old: str, new: str) -> LabRun:
    """Make a lab's answer name the folder where its files now are."""
    if run.document and run.document.output_path:
        run.document.output_path = run.document.output_path.replace(old, new)
    return replace(run, message=run.message.replace(old, new))


def _as_error(error: BaseException) -> Error:
    frames = traceback.extract_tb(error.__traceback__)
    ours = [
        frame for frame in frames if not {"_pytest", "pluggy"} & set(Path(frame.filename).parts)
    ]
    message = traceback.format_exception_only(error)[0].strip()
    return Error(
        message=message.encode(errors="backslashreplace").decode(),
        at=f"{ours[-1].filename}:{ours[-1].lineno}" if ours else None,
        statement=ours[-1].line if ours else None,
        stack=[f"{frame.filename}:{frame.lineno} in {frame.name}" for frame in ours],
    )
