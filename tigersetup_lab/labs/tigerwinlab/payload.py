"""What travels to the guest with a job, and the answers that come back."""

import hashlib
import json
import os
import shutil
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ...evidence.base import Upload
from ...guest import wire
from ..artifacts import Artifacts
from ..contract import LabRun
from ..documents import Artifact, JobResult, Payload
from ..jobs import Job

ENTRY_SCRIPT = Path(__file__).with_name("Start-Agent.ps1")
_LOGS = {"entry.log": "The entry script", "agent.log": "The agent"}


def write_payload(
    folder: Path, job: Job, agent: Path, *, staged: Collection[Upload] | None, desktop: bool
) -> None:
    """Fill `folder`. `staged` is what earlier jobs left on the machine, if there were any."""
    for file in (ENTRY_SCRIPT, *agent.iterdir()):
        _place(file, folder / file.name)
    waiting = {
        upload: f"upload-{number}"
        for number, upload in enumerate(job.uploads)
        if upload not in (staged or ())
    }
    for upload, name in waiting.items():
        _place(upload.source, folder / name)
    actions = [
        {
            "label": probe.label,
            **probe.request(),
            "uploads": [
                {"source": waiting.pop(upload), "destination": upload.destination}
                for upload in probe.uploads
                if upload in waiting
            ],
        }
        for probe in job.probes
    ]
    request = json.dumps({"desktop": desktop, "continues": staged is not None, "actions": actions})
    (folder / wire.REQUEST).write_text(request, encoding="ascii")


def _place(source: Path, target: Path) -> None:
    try:
        os.link(source.resolve(), target)
    except OSError:
        shutil.copyfile(source, target)


def with_answers(run: LabRun, job: Job, output: Path) -> LabRun:
    """Put the agent's answers into a job's document. Without all of them the job is no success."""
    document = run.document
    if document is None:
        return run
    folder = output / (document.job_id or "")
    if run.status != "OK":
        return replace(run, message=run.message + "".join(_last_words(folder)))
    try:
        _unpack(document, len(job.probes), folder)
    except FileNotFoundError:
        message = f"The job's answers did not come back to {folder}."
        return replace(run, status="NO_RESULT", message=message)
    except (OSError, ValueError) as error:
        message = f"The job's answers in {folder} are unreadable: {error}."
        return replace(run, status="UNREADABLE_RESULT", message=message)
    return run


def _unpack(document: JobResult, expected: int, folder: Path) -> None:
    content = (folder / wire.ANSWERS).read_bytes()
    if not document.result or document.result.answers_sha256 != hashlib.sha256(content).hexdigest():
        raise ValueError("they do not match the hash in the job's result")
    answers = [json.loads(line) for line in content.splitlines()]
    if len(answers) != expected:
        raise ValueError(f"there are {len(answers)} for {expected} probes")
    artifacts = Artifacts(folder / "kept")
    for answer in answers:
        for name, encoded in answer.pop("artifacts", {}).items():
            artifacts.keep(name, encoded)
    (folder / wire.ANSWERS).unlink()
    document.result = Payload(answers=answers)
    document.output_path = str(folder)
    document.artifacts = [
        *(artifact for artifact in document.artifacts if artifact.path != wire.ANSWERS),
        *(Artifact(path=f"kept/{name}") for name in artifacts.names),
    ]


def _last_words(folder: Path) -> Iterator[str]:
    for name, whose in _LOGS.items():
        with suppress(OSError, IndexError):
            lines = (folder / name).read_text(encoding="utf-8", errors="replace").splitlines()
            yield f" {whose} said: {lines[-1]}"
