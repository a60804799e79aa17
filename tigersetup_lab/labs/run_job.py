"""Carry out one job or scenario on a machine, and write its result."""

import secrets
from datetime import datetime
from pathlib import Path

from ..errors import LabError
from .artifacts import Artifacts
from .contract import Lease, Work
from .documents import JobResult
from .job_log import JobLog, MachineInUse
from .jobs import Job
from .scenarios.specifications import InstallerSpecification, RecoverySpecification


def carry_out(
    work: Work, in_use: MachineInUse, lease: Lease, output: Path, build: int | None = None
) -> JobResult:
    """`build` is the Windows build that the baseline promises, if it does."""
    job_id = f"{work.name}-{datetime.now():%Y%m%d-%H%M%S}-{secrets.token_hex(3)}"
    artifacts = Artifacts(output / job_id)
    environment = in_use.machine.adapt(lease.conditions)
    log = JobLog(in_use, artifacts)
    match work:
        case Job():
            log.ask(*work.probes)
        case InstallerSpecification():
            from .scenarios.installer import InstallerScenario

            InstallerScenario(work, log).run()
        case RecoverySpecification():
            from .scenarios.recovery import recover

            recover(work, log)
        case _:
            raise LabError(f"it has no scenario for a {type(work).__name__}")
    health = [_right_build(lease.baseline, build, environment["os"]["build"])] if build else []
    return JobResult.model_validate(
        {
            "job_id": job_id,
            "status": "OK",
            "message": "The job completed.",
            "output_path": str(artifacts.folder),
            "artifacts": [{"path": name} for name in artifacts.names],
            "result": {"phases": log.phases, "answers": log.answers, "changes": log.changes},
            "environment": environment | {"baseline": lease.baseline},
            "health": health,
        }
    )


def _right_build(baseline: str, promised: int, measured: int) -> dict[str, str]:
    return {
        "name": "Guest Windows version",
        "code": "env.os",
        "status": "PASS" if measured == promised else "FAIL",
        "message": f"The guest reports build {measured}; {baseline} is {promised}.",
    }
