"""Readies TigerWinLab's machines for snapshots, and proves that they show the truth.

Before the first snapshot after a restore, a job of its own puts the seed on the machine and makes
the reference. Rows that take no snapshot find the baseline as it is.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from ...errors import LabError
from ...evidence.base import EvidenceMissing, Probe
from ...evidence.snapshot import MakeReference, TakeSnapshot
from .. import proof, seed
from ..contract import LabRun, Lease, Policy, Work
from ..jobs import Job, Observations
from ..windows_noise import QUIRKS

Call = Callable[[Work, Lease, Path], LabRun]


class LivedIn:
    def __init__(self, call: Call, announce: Callable[[str], None]) -> None:
        self._call, self._announce = call, announce
        self._ready: set[tuple[str, str]] = set()
        self._faults: dict[str, list[str]] = {}

    def run(self, work: Work, lease: Lease, output: Path) -> LabRun:
        chain = lease.session, lease.baseline
        ready = chain in self._ready and not lease.policy.restores
        self._ready.discard(chain)
        probes = work.probes if isinstance(work, Job) else ()
        if not ready and any(isinstance(probe, TakeSnapshot) for probe in probes):
            if refusal := self._move_in(lease, output):
                return refusal
            going_on = Policy.LATER_STEP if lease.policy.preserves else Policy.LAST_STEP
            ready, lease = True, replace(lease, policy=going_on)
        run = self._call(work, lease, output)
        if ready and run.status == "OK" and lease.policy.preserves:
            self._ready.add(chain)
        return run

    def _move_in(self, lease: Lease, output: Path) -> LabRun | None:
        if faults := self._faults.get(lease.baseline):
            return _unfit(lease.baseline, faults)
        # Programs run as the job's account, so that is whose profile needs the seed.
        lease = replace(lease, conditions=replace(lease.conditions, signed_in=None))
        going_on = replace(lease, policy=Policy.LATER_STEP)
        first = replace(lease, policy=Policy.FIRST_STEP) if lease.policy.restores else going_on
        probes = [probe for probe in seed.probes(machine_path=None) if isinstance(probe, Probe)]
        run = self._call(Job("seed", [*probes, MakeReference()]), first, output)
        if run.status != "OK":
            return run
        try:
            _answers(run)
            if lease.baseline not in self._faults:
                self._announce(f"proving that the lab sees known changes on {lease.baseline}")
                self._faults[lease.baseline] = proof.faults_in_jobs(
                    lambda asked: self._observe(asked, going_on, output)
                )
        except EvidenceMissing as error:
            return LabRun("FAILED", f"The lab could not prepare its machine: {error}", None, None)
        faults = self._faults[lease.baseline]
        return _unfit(lease.baseline, faults) if faults else None

    def _observe(self, probes: Sequence[Probe], lease: Lease, output: Path) -> Observations:
        run = self._call(Job("proof", probes), lease, output)
        if run.status != "OK":
            raise LabError(run.message)
        return Observations(probes, _answers(run), QUIRKS)


def _answers(run: LabRun) -> list[dict[str, object]]:
    assert run.document
    assert run.document.result
    for answer in run.document.result.answers:
        if "error" in answer:
            raise EvidenceMissing(f"{answer['label']}: {answer['error']}.")
    return run.document.result.answers


def _unfit(baseline: str, faults: Sequence[str]) -> LabRun:
    message = (
        f"The lab refuses to judge installers on {baseline}, because it failed its own test: "
        f"{'; '.join(faults)}. Run `tigersetup-lab doctor`, and report this message."
    )
    return LabRun("FAILED", message, None, None)
