"""Notice that a silent run waits for a person, or is done but for a program that it launched."""

import time
from collections.abc import Collection
from ctypes import wintypes
from pathlib import PureWindowsPath
from typing import Any

from . import windows
from .context import HOME, Context
from .win32 import library
from .windows import Window

PATIENCE_SECONDS = 6
_LOOK_SECONDS = 0.5
_APPLICATION_SECONDS = 3
_WINDOWLESS_SECONDS = 60
_INTERRUPTING = {"cancel", "abort", "stop"}


class DialogWatch:
    """A question is a window that offers a choice, or has a menu, and does not change."""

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
        try:
            context.artifacts[picture] = capture(window.bounds)
        except OSError:
            # Session 0 has windows, and no screen to photograph them on.
            picture = "none"
        return {
            "title": window.text,
            "text": "\n".join(c.text for c in controls if c.text and not _is_button(c)),
            "buttons": [c.text.replace("&", "") for c in controls if _is_button(c)],
            "picture": picture,
        }


class ResidentWatch:
    """Tells a program that the installer launched from a helper that is still installing.

    A helper runs from a temporary, system or staging folder, and is awaited for as long as the
    command's timeout allows. An installed program is awaited until it shows a window, or for a
    minute; one that is `known` to stay, only briefly.
    """

    def __init__(self, context: Context, first_process: int, known: Collection[str]) -> None:
        folders = (context.variables["TEMP"], context.variables["SYSTEMROOT"], str(HOME))
        self._helper_folders = tuple(folder.lower() + "\\" for folder in folders)
        self._first, self._known = first_process, {name.lower() for name in known}
        self._looked = self._last_helper = self._last_doubt = time.monotonic()

    def stay(self, running: dict[int, str]) -> bool:
        now = time.monotonic()
        if self._first in running:
            self._looked = self._last_helper = self._last_doubt = now
        if now - self._looked < _LOOK_SECONDS:
            return False
        self._looked = now
        if doubtful := self._not_applications(running):
            self._last_doubt = now
        if any(self._is_helper(image) for image in doubtful):
            self._last_helper = now
        return (
            now - self._last_doubt > _APPLICATION_SECONDS
            or now - self._last_helper > _WINDOWLESS_SECONDS
        )

    def _not_applications(self, running: dict[int, str]) -> list[str]:
        applications = {
            running[window.process_id]
            for window in windows.visible()
            if window.process_id in running
            and not _shows_progress(windows.visible(window.handle))
            and (_has_menu(window) or not self._is_helper(running[window.process_id]))
        }
        return [
            image
            for image in running.values()
            if image not in applications and PureWindowsPath(image).name.lower() not in self._known
        ]

    def _is_helper(self, image: str) -> bool:
        return image.lower().startswith(self._helper_folders)


def _question(running: dict[int, str]) -> tuple[Window, list[Window]] | None:
    for window in windows.visible():
        if window.process_id in running and window.enabled:
            controls = windows.visible(window.handle)
            answers = [c.text.replace("&", "").lower() for c in controls if _is_answer(c)]
            if _shows_progress(controls):
                # Beside a progress bar, a single button is Cancel in any language.
                asks = len(answers) > 1
            else:
                asks = bool(set(answers) - _INTERRUPTING) or _has_menu(window)
            if asks:
                return window, controls
    return None


def _is_button(control: Window) -> bool:
    return "button" in control.class_name.lower() and bool(control.text)


def _is_answer(control: Window) -> bool:
    return _is_button(control) and control.enabled


def _shows_progress(controls: list[Window]) -> bool:
    return any("progress" in control.class_name.lower() for control in controls)


def _has_menu(window: Window) -> bool:
    """Editors and viewers have a menu bar, and installers have none."""
    return bool(library("user32").GetMenu(wintypes.HWND(window.handle)))
