"""Perform an action in a process of another session.

The agent is elevated and, on TigerWinLab, has no desktop. What only the signed-in user can see,
such as a per-user ``App Paths`` entry or a terminal's text, is read by a second Python there.
"""

import json
import sys
from pathlib import Path
from typing import Any

from . import commands
from .agent import perform
from .context import Context

_START = "import sys; sys.path.insert(0, sys.argv[1]); import guest.delegate as d; d.answer()"
_SECONDS = 120


def ask(context: Context, run_as: str, kind: str, **parameters: Any) -> Any:
    # In hexadecimal, so that no quoting rule or placeholder can change it on the way.
    action = json.dumps({"kind": kind, "parameters": parameters}).encode().hex()
    done = commands.run(
        context,
        name=kind,
        executable=sys.executable,
        arguments=["-E", "-S", "-B", "-c", _START, str(Path(__file__).parent.parent), action],
        verbatim="",
        working_directory=None,
        run_as=run_as,
        timeout_seconds=_SECONDS,
        silent=False,
        until=None,
    )
    if done["end"] != "exited" or done["exit_code"]:
        said = done.get("error") or done.get("stderr", "")
        raise OSError(f"{kind} as {run_as}: {done['end']}, code {done.get('exit_code')}: {said}")
    reply = json.loads(done["stdout"])
    if "error" in reply:
        raise OSError(f"{kind} as {run_as}: {reply['error']}")
    return reply["value"]


def answer() -> None:
    print(json.dumps(perform(Context(), json.loads(bytes.fromhex(sys.argv[2])))))
