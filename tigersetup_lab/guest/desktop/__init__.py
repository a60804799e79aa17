"""The desktop of whichever lab the agent runs in.

``desktop.of(context).windows()`` lists the signed-in user's windows.
"""

from ..context import Context
from .protocol import Desktop


def of(context: Context, run_as: str = "interactiveUser") -> Desktop:
    """Return the desktop as that session has it. Only an elevated one reaches elevated windows."""
    return context.sessions.desktop(context, run_as)
