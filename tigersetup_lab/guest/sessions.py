"""Where and as whom a program runs. Each lab's agent starts with its own kind of `Sessions`."""

from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any

from .context import Context

if TYPE_CHECKING:
    from ctypes import wintypes

    from .desktop.protocol import Desktop

Action = Callable[..., Any]


class Sessions:
    """The agent's own session is the only one: programs run on its desktop, with its token."""

    def route(self, context: Context, action: Action, parameters: dict[str, Any]) -> Any:
        """Have the action done in the session that its ``run_as`` names."""
        return action(context, **parameters)

    def token(self, run_as: str) -> "wintypes.HANDLE | None":
        """Return the token to start a program with, unless the agent's own is right."""
        return None

    def variables(self, run_as: str) -> dict[str, str]:
        """Return what a program gets besides the variables of a new sign-in."""
        return {}

    def desktop(self, context: Context, run_as: str) -> "Desktop":
        # Only wizards need it, and each import costs a Wine machine's start some milliseconds.
        from .desktop.native import NativeDesktop

        return NativeDesktop(context, run_as)


def kind_of(action: Action) -> str:
    return f"{action.__module__.rpartition('.')[2]}.{action.__name__}"


def in_requested_session(action: Action) -> Action:
    @wraps(action)
    def routed(context: Context, **parameters: Any) -> Any:
        return context.sessions.route(context, action, parameters)

    return routed
