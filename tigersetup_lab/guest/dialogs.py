"""Notice that a silent run is waiting for a person."""

import time
from typing import Any

from . import windows
from .context import Context
from .windows import Window

PATIENCE_SECONDS = 6
_LOOK_SECONDS = 0.5


class DialogWatch:
    """A question is a window with a button and no progress bar that does not change."""

    def __init__(self) -> None:
        self._looked = self._since = time.monotonic()
        self._shown: tuple[Window, list[Window]] | None = None

    def stuck(self, running: dict[int, str]) -> bool:
        now = time.monotonic()
        if now - self._looked < _LOOK_SECONDS:
            return False
        self._looked = now
        shown = _question(running)
        if shown != self._shown:
            self._shown, self._since = shown, now
        return shown is not None and now - self._since >= PATIENCE_SECONDS

    def describe(self, context: Context, picture: str) -> dict[str, Any]:
        from .screen import capture

        assert self._shown
        window, controls = self._shown
        context.artifacts[picture] = capture(window.bounds)
        return {
            "title": window.text,
            "text": "\n".join(c.text for c in controls if c.text and not _is_button(c)),
            "buttons": [c.text.replace("&", "") for c in controls if _is_button(c)],
            "picture": picture,
        }


def _question(running: dict[int, str]) -> tuple[Window, list[Window]] | None:
    for window in windows.visible():
        if window.process_id in running and window.enabled:
            controls = windows.visible(window.handle)
            answers = [c for c in controls if _is_button(c) and c.enabled]
            working = any("progress" in c.class_name.lower() for c in controls)
            # Beside a progress bar, a single button is Cancel.
            if len(answers) > working:
                return window, controls
    return None


def _is_button(control: Window) -> bool:
    return "button" in control.class_name.lower() and bool(control.text)
