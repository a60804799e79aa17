"""A job's agent is in session 0, and reaches the desktop's sessions through the lab."""

from typing import Any

from ..context import Context
from ..desktop.protocol import Desktop
from ..sessions import Action
from .desktop_session import OwnSession, in_session

_SESSIONS = {"interactiveUser": "desktop", "elevatedUser": "elevated"}


class RelayedSessions(OwnSession):
    def route(self, context: Context, action: Action, parameters: dict[str, Any]) -> Any:
        if not (session := _SESSIONS.get(parameters["run_as"])):
            return action(context, **parameters)
        kind = f"{action.__module__.rpartition('.')[2]}.{action.__name__}"
        return in_session(context, session, kind, parameters, parameters.get("timeout_seconds", 0))

    def desktop(self, context: Context, run_as: str) -> Desktop:
        from .relayed_desktop import RelayedDesktop

        return RelayedDesktop(context, run_as)
