"""Calls from the agent to TigerWinLab's PowerShell functions, made by the entry script.

``context.relay`` is a `Relay` in a TigerWinLab job, and None on any other lab:

    windows = listed(relay("Invoke-DesktopCommand", Session="desktop", Command="list-windows"))
    since = relay("Get-Date")
    relay("Approve-ElevationPrompt", Session="desktop", Since=since, TimeoutSeconds=60)

- ``Session`` is ``"desktop"`` or ``"elevated"``. A job has what its probes' `Probe.desktop` asked.
- A dict arrives as a hashtable, True sets a switch, and a parameter that is None is left out.
- ``Get-Date`` returns a handle: the object stays in PowerShell, and is put in the handle's place
  in later calls.
- A function that throws raises `RelayError`. Replies ignore the case of their keys.
- PowerShell returns a list of one as its element, and an empty one as None: use `listed`.
- The commands ``run`` and ``start-process`` quote nothing: pass their arguments through `quoted`.
"""

import json
import subprocess
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeVar

from ..context import Context

T = TypeVar("T")
_POLL_SECONDS = 0.005
_HANDLED = ("Get-Date",)


class RelayError(Exception):
    """The lab's function failed."""


class Reply(dict[str, Any]):
    """An object from PowerShell, where the case of a property's name means nothing."""

    def _spelling(self, key: object) -> Any:
        return next((found for found in self if found.lower() == str(key).lower()), key)

    def __getitem__(self, key: str) -> Any:
        return super().__getitem__(self._spelling(key))

    def __contains__(self, key: object) -> bool:
        return super().__contains__(self._spelling(key))

    def get(self, key: str, default: Any = None) -> Any:
        return super().get(self._spelling(key), default)


def listed(value: Any) -> list[Any]:
    items = value if isinstance(value, list) else [value]
    return [item for item in items if item is not None]


def field(reply: Any, *path: str) -> Any:
    """Any field of a reply may be missing."""
    for name in path:
        reply = reply.get(name) if isinstance(reply, dict) else None
    return reply


def required(context: Context, source: str, reply: Any, name: str, kind: type[T]) -> T:
    """Return a field that nothing can stand in for. A reply without it becomes an artifact."""
    if isinstance(value := field(reply, name), kind):
        return value
    file = f"reply-{source}.json"
    context.artifacts[file] = json.dumps(reply, indent=2).encode()
    raise RelayError(
        f"in the reply of {source}, the field {name} holds {value!r:.80}. That breaks the "
        f"assumption that it gives {name} as {kind.__name__}. The reply is kept whole in {file}."
    )


def quoted(arguments: Iterable[str]) -> list[str]:
    return [subprocess.list2cmdline([argument]) for argument in arguments]


def syntax(context: Context, *, name: str) -> dict[str, str]:
    """Return how PowerShell says that a function is called."""
    assert context.relay
    return {"text": " ".join(listed(context.relay("Get-Command", Name=name, Syntax=True)))}


class Relay:
    """Talks through two files that only grow, a line for each call and each reply.

    Pipes would bring in the console's code page, and stay open in any detached child.
    """

    def __init__(self, workspace: Path) -> None:
        self._calls, self._replies = workspace / "calls.jsonl", workspace / "replies.jsonl"
        self._read_so_far = 0

    def __call__(self, function: str, **parameters: Any) -> Any:
        given = {name: value for name, value in parameters.items() if value is not None}
        call = {"function": function, "parameters": given, "keep": function in _HANDLED}
        with self._calls.open("ab") as calls:
            calls.write(json.dumps(call).encode() + b"\n")
        reply = json.loads(self._next_reply(), object_hook=Reply)
        if "error" in reply:
            raise RelayError(f"{function}: {reply['error']}")
        output = listed(reply["output"])
        return output if len(output) > 1 else next(iter(output), None)

    def _next_reply(self) -> bytes:
        # No deadline here: the lab's functions have their own, and the lab ends the whole job.
        while True:
            with self._replies.open("rb") as replies:
                replies.seek(self._read_so_far)
                line = replies.read()
            if line.endswith(b"\n"):
                self._read_so_far += len(line)
                return line
            time.sleep(_POLL_SECONDS)
