"""What the actions of one agent share."""

import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .sessions import Sessions

HOME_NAME = "TigerSetupLab"
HOME = Path(rf"C:\{HOME_NAME}")
MACHINE_VARIABLES = r"HKLM\System\CurrentControlSet\Control\Session Manager\Environment"
USER_VARIABLES = r"HKCU\Environment"
_PLACEHOLDER = re.compile(r"%([^%\s]+)%")


def long_path(path: str) -> str:
    """Spell out short names, such as ``RUNNER~1``, as far as the path exists."""
    return os.path.realpath(path) if "~" in path else path


class Context:
    def __init__(self, sessions: "Sessions") -> None:
        self.sessions = sessions
        self.inbox = HOME / "inbox"
        self.work = HOME / "work"
        self.work.mkdir(parents=True, exist_ok=True)
        self.variables = dict(os.environ)
        # With a long user name, Windows gives these in their short form.
        for name in self.variables.keys() & {"TEMP", "TMP"}:
            self.variables[name] = long_path(self.variables[name])
        self.user_hive = "HKCU"
        # On TigerWinLab, calls one of the lab's PowerShell functions by name; see `relay`.
        self.relay: Callable[..., Any] | None = None
        self.artifacts: dict[str, bytes] = {}
        # Handles and servers that an action leaves alive for a later one.
        self.kept: dict[str, Any] = {}

    def expand(self, text: str) -> str:
        """Replace each known ``%NAME%``; anything else, such as ``100%``, stays."""
        return _PLACEHOLDER.sub(lambda name: self.variables.get(name[1].upper(), name[0]), text)

    def path(self, text: str) -> Path:
        return Path(self.expand(text))
