"""A TigerWinLab job: do the payload's actions in order, with no host to talk to.

The answers leave as an artifact, a line each, and the job's result holds only that file's hash.
The lab reads a result into PowerShell and writes it out again, which rewrites text that looks
like a date and cannot hold an empty key, such as the name of a registry key's default value.
"""

import json
import os
import subprocess
from pathlib import Path
from typing import Any

from .. import files, wire
from ..agent import perform
from ..context import HOME, Context
from . import desktop_session
from .relay import Relay
from .sessions import RelayedSessions

_USERS = "*S-1-5-32-545"
_VISITED = HOME / "visited"


def run() -> None:
    payload, workspace, artifacts, result = (
        Path(os.environ[f"TIGERWINLAB_JOB_{name}"])
        for name in ("INPUT", "WORKSPACE", "ARTIFACTS", "RESULT")
    )
    request = json.loads((payload / wire.REQUEST).read_bytes())
    context = Context(RelayedSessions())
    context.inbox, context.relay = payload, Relay(workspace)
    if not _VISITED.exists():
        if request["continues"]:
            # On a clean machine, every check that something is gone would pass.
            raise SystemExit("The lab has restored this machine since the row's last job.")
        _share_with_users(context)
        _VISITED.touch()
        _flush(_VISITED)
    if request["desktop"]:
        desktop_session.follow_signed_in_user(context)
    with (artifacts / wire.ANSWERS).open("wb", buffering=0) as answers:
        for action in request["actions"]:
            answer = {"label": action["label"], "kind": action["kind"], **_do(context, action)}
            answers.write(wire.encode(answer) + b"\n")
    result.write_bytes(wire.encode({wire.DIGEST: files.sha256(artifacts / wire.ANSWERS)}))


def _do(context: Context, action: dict[str, Any]) -> dict[str, Any]:
    for upload in action["uploads"]:
        _stage(context, **upload)
    return perform(context, action)


def _stage(context: Context, *, source: str, destination: str) -> None:
    files.stage(context, source=source, destination=destination)
    _flush(context.path(destination))


def _flush(path: Path) -> None:
    """A later step may cut the power."""
    with path.open("r+b") as file:
        os.fsync(file.fileno())


def _share_with_users(context: Context) -> None:
    """Let the desktop's user run what is staged, and write logs."""
    icacls = context.expand(r"%SystemRoot%\System32\icacls.exe")
    for folder, rights in ((HOME, "RX"), (context.work, "M")):
        grant = [icacls, str(folder), "/grant", f"{_USERS}:(OI)(CI){rights}", "/Q"]
        subprocess.run(grant, check=True, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
