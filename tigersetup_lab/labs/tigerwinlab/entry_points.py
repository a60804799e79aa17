"""The lab's scripts: what each is sent, and what its exit code and result file mean."""

import json
import tempfile
from pathlib import Path
from typing import TypeVar

from ... import unreadable
from ...errors import LabError
from ...evidence.base import DesktopUse
from ...guest import wire
from ..contract import LabRun, Lease, Policy, RunStatus, Work
from ..documents import JobResult, LabDocument
from ..jobs import Job
from ..scenarios.specifications import (
    InstallerSpecification,
    RecoverySpecification,
    WinGetSpecification,
)
from .payload import ENTRY_SCRIPT
from .powershell import Ended, Parameters, run_script
from .resolve import JOB_SCRIPT

D = TypeVar("D", bound=LabDocument)

# By kind of specification: its script, its minutes, and the surroundings that it can be asked for.
_SCENARIOS: dict[type, tuple[str, int, tuple[str, ...]]] = {
    InstallerSpecification: ("Installer", 45, ("NetworkState", "Language", "ScalePercent")),
    RecoverySpecification: ("Recovery", 45, ()),
    WinGetSpecification: ("WinGet", 60, ()),
}
_JOB_MINUTES = (15, 45)
_STATUSES: dict[int, RunStatus] = {0: "OK", 2: "BUSY", 3: "TIMEOUT"}
_SESSION_SECONDS = 300
_CHECK_STATUSES = ("PASS", "WARN", "FAIL")
_ENVELOPE = "a job's or a scenario's result is one JSON object with the fields of a recorded job"
_CHECKS = "checks come in health[] and result.phases[].checks[], each PASS, WARN or FAIL"
_SESSION = "a session script writes one JSON object with the fields of its recorded reply"


def scripts() -> list[str]:
    """Return the name of each script that the client may call."""
    scenarios = (_scenario_script(kind) for kind, _, _ in _SCENARIOS.values())
    return [JOB_SCRIPT, *scenarios, *map(_session_script, ("Open", "Close", "Get"))]


def _scenario_script(kind: str) -> str:
    return f"Invoke-TigerWinLab{kind}Scenario.ps1"


def _session_script(verb: str) -> str:
    return f"{verb}-TigerWinLabSession.ps1"


def invocation(work: Work, lease: Lease, source: Path) -> tuple[str, int, Parameters]:
    """Return the script, its minutes and its parameters. `source` is the payload or the file."""
    asked = lease.conditions
    entry, exit = (None, None) if lease.policy is Policy.ISOLATED else lease.policy.value
    common: Parameters = {
        "SessionId": lease.session,
        "Baseline": lease.baseline,
        "EntryPolicy": entry,
        "ExitPolicy": exit,
    }
    surroundings: Parameters = {
        "NetworkState": "offline" if asked.offline else None,
        "Language": asked.language,
        "ScalePercent": asked.scale_percent,
        "Theme": asked.theme,
        "InteractiveKind": asked.signed_in,
    }
    if isinstance(work, Job):
        job: Parameters = {
            "PayloadPath": source,
            "EntryScript": ENTRY_SCRIPT.name,
            "Name": work.name.lstrip("._-") or "job",
            "Desktop": on_desktop(work, lease),
            "ElevatedDesktop": DesktopUse.ELEVATED in work.desktop,
            "HostConsole": DesktopUse.CONSOLE in work.desktop,
            "RequireClearDesktop": DesktopUse.CLEAR in work.desktop,
        }
        return JOB_SCRIPT, _job_minutes(work), {**common, **surroundings, **job}
    kind, minutes, takes = _SCENARIOS[type(work)]
    # Whatever else a scenario cannot be asked for is caught when its environment is compared.
    if asked.signed_in == "administrator":
        raise LabError("a scenario cannot be run on an administrator's desktop")
    taken = {name: surroundings[name] for name in takes}
    return _scenario_script(kind), minutes, {**common, **taken, "SpecPath": source}


def on_desktop(job: Job, lease: Lease) -> bool:
    return bool(job.desktop or lease.conditions.signed_in)


def _job_minutes(job: Job) -> int:
    """Stay within what the lab is known to take, unless one probe alone may need more."""
    least, most = _JOB_MINUTES
    limits = [getattr(probe, "timeout_seconds", 0) / 60 for probe in job.probes]
    return int(min(least + sum(limits), max(most, least + max(limits, default=0))))


def read_document(kind: type[D], file: Path) -> D:
    """Raise `OSError` if there is no such file, and `ValueError` if it makes no sense."""
    try:
        # Not pydantic's parser: this one takes a BOM, UTF-16 and half a surrogate pair.
        return kind.model_validate_json(wire.encode(json.loads(file.read_bytes())))
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def outcome(script: str, ended: Ended, result: Path) -> LabRun:
    code = ended.exit_code
    if code is None:
        message = f"{script} outlasted its time and was ended. It had said: {ended.said}"
        return LabRun("OUTER_TIMEOUT", message, None, None)
    status = _STATUSES.get(code, "FAILED")
    try:
        document = read_document(JobResult, result)
    except FileNotFoundError:
        message = f"{script} exited {code} and wrote no result. It said: {ended.said}"
        return LabRun("NO_RESULT" if status == "OK" else status, message, code, None)
    except (OSError, ValueError) as error:
        return _unreadable(script, code, unreadable.described(error, _ENVELOPE, result))
    if status == "OK" and (document.status or "").upper() != "OK":
        message = f"{script} exited 0, but its status is {document.status}. {document.message}"
        return LabRun("FAILED", message.strip(), code, document)
    if fault := _fault_in_checks(document, required=status == "OK" and script != JOB_SCRIPT):
        return _unreadable(script, code, unreadable.described(ValueError(fault), _CHECKS, result))
    return LabRun(status, document.message or f"{script} exited {code}.", code, document)


def _unreadable(script: str, code: int, why: str) -> LabRun:
    message = f"{script} exited {code}, and its result is unreadable: {why}"
    return LabRun("UNREADABLE_RESULT", message, code, None)


def _fault_in_checks(document: JobResult, *, required: bool) -> str | None:
    phases = document.result.phases if document.result else []
    if required and not any(phase.checks for phase in phases):
        return "its field result.phases holds no check"
    lists = {f"result.phases.{number}.checks": p.checks for number, p in enumerate(phases)}
    for place, checks in ({"health": document.health} | lists).items():
        for number, check in enumerate(checks):
            if check.status and check.status.upper() not in _CHECK_STATUSES:
                return f"its field {place}.{number}.status holds {check.status!r}"
    return None


def session_call(root: Path, verb: str, kind: type[D], **parameters: str) -> D:
    """Run ``Open``, ``Close`` or ``Get``, and return its document. Raise `LabError` otherwise."""
    script = _session_script(verb)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        result = Path(folder, "result.json")
        sent: Parameters = {**parameters, "ResultPath": result}
        ended = run_script(root / script, sent, result.with_suffix(""), _SESSION_SECONDS)
        if ended.exit_code != 0:
            how = "did not finish" if ended.exit_code is None else f"exited {ended.exit_code}"
            raise LabError(f"{script} {how} and said: {ended.said}")
        if verb != "Get" and not result.exists():
            # The exit code has said that it worked, and it may have had nothing to report.
            return kind()
        try:
            return read_document(kind, result)
        except OSError as error:
            raise LabError(f"{script} left no readable result: {error.strerror}.") from None
        except ValueError as error:
            kept = unreadable.keep(f"{verb.lower()}-session.json", result.read_bytes())
            why = unreadable.described(error, _SESSION, kept)
            raise LabError(f"{script} left no readable result: {why}") from None
