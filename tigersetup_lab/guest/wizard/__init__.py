"""The wizard driver. One wizard is open at a time, and each action continues where it stands.

A wizard that does not behave is an observation and no error, so every action answers.
"""

import time
from typing import Any

from .. import desktop as desktops
from ..commands import command_line
from ..context import Context
from ..process_tree import ProcessTree
from ..waiting import until
from .walk import Answers, Walk
from .wizard import Wizard

_KILL_SECONDS = 30


def opened(context: Context) -> Wizard:
    """Return the wizard as it was started, which may have an elevated child."""
    if "wizard" not in context.kept:
        raise LookupError("no wizard was started")
    wizard: Wizard = context.kept["wizard"]
    return wizard


def start(
    context: Context,
    *,
    name: str,
    executable: str,
    arguments: list[str],
    verbatim: str,
    working_directory: str | None,
    run_as: str,
    timeout_seconds: float,
    life_seconds: float,
) -> dict[str, Any]:
    context.kept.pop("wizard", None)
    desktop, executable = desktops.of(context, run_as), context.expand(executable)
    session = desktop.session()
    rest = command_line(context, "", arguments, verbatim)
    directory = working_directory and context.expand(working_directory)
    program = desktop.start(executable, rest, life_seconds, directory)
    wizard = context.kept["wizard"] = Wizard(context, desktop, program, name, executable)
    page = wizard.await_page(timeout_seconds)
    engine = wizard.engine(page.window) if page else None
    return {
        "executable": executable,
        "command_line": f"{executable} {rest}".rstrip(),
        "session": session,
        "title": page.window.title if page else None,
        "control_ids": [control.id for control in page.controls] if page else [],
        "engine": engine,
        "elevated": desktop.is_elevated(engine) if engine else None,
    }


def answer(context: Context, **answers: Any) -> dict[str, Any]:
    wizard = opened(context)
    # What stopped one walk would stop the next, after the same wait.
    if wizard.stopped_by:
        return {"end": wizard.stopped_by, "pages": []}
    walk = Walk(wizard.elevated_child or wizard, Answers(**answers))
    end = walk.run()
    wizard.stopped_by = None if end in ("last page", "exited") else end
    return {"end": end, "pages": walk.visited, "stood_on": walk.stood_on}


def launches(context: Context) -> dict[str, Any]:
    """Only a program that the agent started itself can be followed so closely."""
    program = opened(context).program
    if not isinstance(program, ProcessTree):
        raise LookupError("the wizard was started by another agent")
    return {"launched": program.launches.described(ended=False)}


def end(context: Context, *, timeout_seconds: float, leave_running: bool) -> dict[str, Any]:
    """Wait for the wizard's own processes to go, unless it is stuck; then end what remains."""
    wizard = opened(context)
    both = [wizard, *filter(None, [wizard.elevated_child])]

    def remaining() -> set[int]:
        return {process_id for each in both for process_id in each.processes()[0]}

    leaving = wizard.stopped_by in (None, "left running")
    own = until(remaining, timeout_seconds if leaving else 0, lambda found: not found)
    running = {n: image for each in both for n, image in each.program.running().items()}
    exit_code, output = wizard.program.outcome()
    if own or not leave_running:
        for each in reversed(both):
            each.program.kill()
        until(lambda: not wizard.program.running(), _KILL_SECONDS)
    return {
        "exit_code": exit_code,
        "stdout": output,
        "seconds": round(time.monotonic() - wizard.started, 3),
        "stayed": sorted(running[n] for n in own if n in running),
        "launched": sorted(image for n, image in running.items() if n not in own),
    }
