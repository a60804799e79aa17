"""Dispatch: an action of kind ``files.inventory`` is the function ``inventory`` in ``files``."""

import json
import sys
from binascii import b2a_base64
from importlib import import_module
from typing import Any

from . import wire
from .context import Context

# Kinds are stored in results, so they do not say in which folder their module lies.
_FOLDERS = {
    "extra": (
        "application firewall presence release_server runtimes security shell terminal variables"
    ),
    "wine": "fixture_server msi_cache msi_session simulation standard_user",
    "linked": "custody survey undo",
    "tigerwinlab": "account relay",
}
_MODULES = {
    name: f"{folder}.{name}" for folder, names in _FOLDERS.items() for name in names.split()
}


def perform(context: Context, action: dict[str, Any]) -> dict[str, Any]:
    """Return the action's ``value`` or its ``error``, with the ``artifacts`` it produced."""
    module, _, function = action["kind"].rpartition(".")
    try:
        act = getattr(import_module(f".{_MODULES.get(module, module)}", __package__), function)
        answer = {"value": act(context, **action["parameters"])}
    except Exception as error:  # noqa: BLE001 - one failed reading must not cost the others
        answer = {"error": f"{type(error).__name__}: {error}"}
    answer["artifacts"] = {
        name: b2a_base64(content, newline=False).decode()
        for name, content in context.artifacts.items()
    }
    context.artifacts.clear()
    return answer


def serve(context: Context) -> None:
    """Answer one action per input line until the input ends."""
    for line in sys.stdin.buffer:
        sys.stdout.buffer.write(wire.encode(perform(context, json.loads(line))) + b"\n")
        sys.stdout.buffer.flush()
