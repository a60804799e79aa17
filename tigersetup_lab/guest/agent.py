"""Dispatch: an action of kind ``files.inventory`` is the function ``inventory`` in ``files``."""

from binascii import b2a_base64
from importlib import import_module
from typing import Any

from .context import Context


def perform(context: Context, action: dict[str, Any]) -> dict[str, Any]:
    """Return the action's ``value`` or its ``error``, with the ``artifacts`` it produced."""
    module, _, function = action["kind"].rpartition(".")
    try:
        act = getattr(import_module(f".{module}", __package__), function)
        answer = {"value": act(context, **action["parameters"])}
    except Exception as error:  # noqa: BLE001 - one failed reading must not cost the others
        answer = {"error": f"{type(error).__name__}: {error}"}
    answer["artifacts"] = {
        name: b2a_base64(content, newline=False).decode()
        for name, content in context.artifacts.items()
    }
    context.artifacts.clear()
    return answer
