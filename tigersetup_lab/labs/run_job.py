"""Do one job or scenario on a machine, and write its result as a lab would."""

import secrets
from datetime import datetime
from pathlib import Path
from typing import Any

from ..errors import LabError
from .artifacts import Artifacts
from .contract import Conditions, Work
from .documents import JobResult
from .job_log import Visit
from .jobs import Job
from .scenarios.specifications import InstallerSpecification, RecoverySpecification
from .wine.machine import Machine
from .wine.seed import BUILDS


def do(work: Work, machine: Machine, conditions: Conditions, output: Path, lab: str) -> JobResult:
    job_id = f"{work.name}-{datetime.now():%Y%m%d-%H%M%S}-{secrets.token_hex(3)}"
    artifacts = Artifacts(output / job_id)
    machine.keep_artifact = artifacts.keep
    machine.adapt(conditions)
    environment = _environment(machine, lab)
    visit = Visit(machine)
    match work:
        case Job():
            visit.ask(*work.probes)
        case InstallerSpecification():
            from .scenarios.installer import InstallerScenario

            InstallerScenario(work, visit).run()
        case RecoverySpecification():
            from .scenarios.recovery import recover

            recover(work, visit)
        case _:
            raise LabError(f"it has no scenario for a {type(work).__name__}")
    return JobResult.model_validate(
        {
            "job_id": job_id,
            "status": "OK",
            "message": "The job completed.",
            "output_path": str(artifacts.folder),
            "artifacts": [{"path": name} for name in artifacts.names],
            "result": {"phases": visit.phases, "answers": visit.answers, "changes": visit.changes},
            "environment": environment,
            "health": [_right_image(machine.baseline, environment["os"])],
        }
    )


def _environment(machine: Machine, lab: str) -> dict[str, Any]:
    measured: dict[str, Any] = machine.ask("machine.measure")
    measured["os"]["caption"] = f"{lab}, with the version number of {measured['os']['caption']}"
    return measured | {
        "baseline": machine.baseline,
        "network": {
            "requested": "offline" if machine.conditions.offline else "online",
            "state": "online" if machine.ask("fixture_server.answers") else "offline",
        },
    }


def _right_image(baseline: str, system: dict[str, Any]) -> dict[str, str]:
    return {
        "name": "Guest Windows version",
        "code": "env.os",
        "status": "PASS" if system["build"] == BUILDS[baseline] else "FAIL",
        "message": f"The guest reports build {system['build']}; {baseline} is {BUILDS[baseline]}.",
    }
