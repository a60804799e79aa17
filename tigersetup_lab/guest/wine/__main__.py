"""``python -m guest.wine``: the agent, with the tokens and the UAC prompt that Wine lacks."""

from ctypes import wintypes
from typing import TYPE_CHECKING

from .. import wire
from ..agent import serve
from ..context import Context
from ..sessions import Sessions

if TYPE_CHECKING:
    from ..desktop.protocol import Desktop


class SimulatedSessions(Sessions):
    def token(self, run_as: str) -> wintypes.HANDLE | None:
        if run_as != "interactiveUser":
            return None
        from .standard_user import restricted_token

        return restricted_token()

    def variables(self, run_as: str) -> dict[str, str]:
        return wire.token_for_stand_in(run_as)

    def desktop(self, context: Context, run_as: str) -> "Desktop":
        from .desktop import SimulatedDesktop

        return SimulatedDesktop(context, run_as)


if __name__ == "__main__":
    serve(Context(SimulatedSessions()))
