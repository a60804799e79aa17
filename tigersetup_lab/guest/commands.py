"""Run a command and wait for everything it starts."""

import math
import subprocess
import time
from collections.abc import Callable, Sequence
from itertools import count
from pathlib import Path
from typing import Any

from . import installer_service, limits
from .context import Context
from .dialogs import DialogWatch, Replies, ResidentWatch, WindowWatch, described, shown_by
from .environment import fresh_environment
from .process_tree import ProcessTree
from .sessions import in_requested_session

_POLL_SECONDS = 0.01
# Each look at the limits competes with the installer for Wine's server.
_LOOK_SECONDS = 0.2
# A small installer is done a few milliseconds after its first file.
_SIGNAL_POLL_SECONDS = 0.0005
_INTERNAL_ERROR = 1359
# Several agents may share the work folder.
_serial = count(time.time_ns())


def command_line(context: Context, executable: str, arguments: list[str], verbatim: str) -> str:
    """Quote by the rules of ``CommandLineToArgvW``, then add the part that must not be quoted."""
    words = [executable, *arguments] if executable else arguments
    quoted = subprocess.list2cmdline(map(context.expand, words))
    return " ".join(part for part in (quoted, context.expand(verbatim)) if part)


@in_requested_session
@installer_service.awaited
def run(
    context: Context,
    *,
    name: str,
    executable: str,
    arguments: list[str],
    verbatim: str,
    working_directory: str | None,
    run_as: str,
    timeout_seconds: float,
    silent: bool,
    until: dict[str, Any] | None,
    residents: Sequence[str] = (),
    replies: Sequence[dict[str, str]] = (),
    variables: dict[str, str] | None = None,
    successor: str | None = None,
    output_limit: int = limits.OUTPUT_BYTES,
    process_limit: int = limits.PROCESSES,
) -> dict[str, Any]:
    line = command_line(context, executable, arguments, verbatim)
    record: dict[str, Any] = {"name": name, "command_line": line, "session": run_as}
    # Files, not pipes: a detached child would hold a pipe open.
    outputs = [context.work / f"{next(_serial)}.{stream}" for stream in ("stdout", "stderr")]
    directory = context.expand(working_directory) if working_directory else str(context.work)
    environment = fresh_environment(context, run_as) | (variables or {})
    token = context.sessions.token(run_as)
    started = time.monotonic()
    with outputs[0].open("wb") as stdout, outputs[1].open("wb") as stderr:
        try:
            tree = ProcessTree(
                line,
                directory=directory,
                environment=environment,
                stdout=stdout,
                stderr=stderr,
                successor=successor,
                token=token,
            )
        except OSError as error:
            if error.winerror == _INTERNAL_ERROR:
                raise  # The system's failure, not the program's.
            return record | {"end": "not started", "error": str(error)}

    dialogs, launched = DialogWatch(), ResidentWatch(context, tree.process_id, residents)
    stops: dict[str, Callable[[dict[int, str]], object]] = {
        "process limit": lambda running: len(running) > process_limit,
        "output limit": lambda _: sum(path.stat().st_size for path in outputs) > output_limit,
        "timeout": lambda _: time.monotonic() - started > timeout_seconds,
    }
    if silent:
        stops["dialog"] = lambda running: dialogs.stuck(running | installer_service.workers())
        stops["left running"] = launched.stay
    if until and until.get("window_seconds") is not None:
        watch, seconds = WindowWatch(until["window_seconds"]), until["seconds"] or math.inf
        stops["triggered"] = lambda now: watch.stands(now) or time.monotonic() - started > seconds
    replying = Replies(context, name, replies)
    end, running = _wait(tree, stops, _trigger(context, until, started), replying)
    if end == "exited" and stops["output limit"]({}):
        end = "output limit"

    record |= {
        "end": end,
        "exit_code": tree.exit_code(),
        "seconds": round(time.monotonic() - started, 3),
        "running": sorted(running.values())[:process_limit],
        "awaited": launched.awaited,
        "launched": tree.launches.described(ended=end == "exited"),
        "answered": replying.given,
    }
    if end == "dialog":
        record["dialog"] = described(context, dialogs.window, f"{name}-dialog.png")
    if end == "triggered" and end in stops and (shown := shown_by(running)):
        record["window"] = described(context, shown[0], f"{name}-window.png")
    if end != "exited" and not (end == "triggered" and until and until["leave_running"]):
        tree.kill()
        while tree.running():
            time.sleep(_POLL_SECONDS)
    stdout_text, stderr_text = (_text(path, output_limit) for path in outputs)
    return record | {"stdout": stdout_text, "stderr": stderr_text}


def _wait(
    tree: ProcessTree,
    stops: dict[str, Callable[[dict[int, str]], object]],
    triggered: Callable[[], bool] | None,
    replies: Replies,
) -> tuple[str, dict[int, str]]:
    while running := tree.running():
        replies.give(running)
        for reason, applies in stops.items():
            if applies(running):
                return reason, running
        if triggered is None:
            # A successor that gives up at once must not come and go between two looks.
            seconds = _POLL_SECONDS if tree.awaits_successor else _LOOK_SECONDS
            tree.wait_for(next(iter(running)), seconds)
            continue
        next_look = time.monotonic() + _POLL_SECONDS
        while time.monotonic() < next_look:
            if triggered():
                return "triggered", running
            time.sleep(_SIGNAL_POLL_SECONDS)
    while tree.exit_code() is None:
        time.sleep(_POLL_SECONDS)
    return "exited", {}


def _trigger(
    context: Context, until: dict[str, Any] | None, started: float
) -> Callable[[], bool] | None:
    if until is None or until.get("window_seconds") is not None:
        return None
    if until["path"]:
        return context.path(until["path"]).exists
    return lambda: time.monotonic() - started >= until["seconds"]


def _text(path: Path, limit: int) -> str:
    with path.open("rb") as file:
        return file.read(limit).decode(errors="replace")
