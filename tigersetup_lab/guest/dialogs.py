"""Watch a command's windows: for a question, for a program that it launched, or for its own."""

import time
from collections.abc import Collection, Sequence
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
_AWAITED_SECONDS = 20
_REPLIES_AT_MOST = 20
_WM_COMMAND = 0x111
_RESIZES_AND_MINIMIZES = 0x40000 | 0x20000
_DIALOG_CLASS, _CONSOLE_CLASS = "#32770", "ConsoleWindowClass"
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

    @property
    def window(self) -> Window:
        assert self._shown
        return self._shown[0]


class Replies:
    """Presses the buttons that were named for some dialogs, each as soon as it stands still."""

    def __init__(self, context: Context, name: str, replies: Sequence[dict[str, str]]) -> None:
        self._context, self._name, self._replies = context, name, replies
        self._looked = time.monotonic()
        self._shown: tuple[Window, list[Window]] | None = None
        self.given: list[dict[str, Any]] = []

    def give(self, running: dict[int, str]) -> None:
        now = time.monotonic()
        # Retry may bring the same question back for ever.
        willing = self._replies and len(self.given) < _REPLIES_AT_MOST
        if not willing or now - self._looked < _LOOK_SECONDS:
            return
        self._looked, earlier, self._shown = now, self._shown, _question(running)
        if self._shown and self._shown == earlier and (button := self._button(*self._shown)):
            picture = f"{self._name}-dialog-{len(self.given) + 1}.png"
            dialog = described(self._context, self._shown[0], picture)
            self.given.append(dialog | {"pressed": _label(button)})
            self._shown = None
            _press(button)

    def _button(self, window: Window, controls: list[Window]) -> Window | None:
        said = _plain(f"{window.text} {_text(controls)}")
        buttons = {_plain(_label(control)): control for control in controls if _is_answer(control)}
        named = (_plain(r["press"]) for r in self._replies if _plain(r["text"]) in said)
        return next((buttons[name] for name in named if name in buttons), None)


class WindowWatch:
    """Tells when a program has come up: a window of its has stood for some `seconds`."""

    def __init__(self, seconds: float) -> None:
        self._seconds, self._since = seconds, dict[int, float]()

    def stands(self, running: dict[int, str]) -> bool:
        now = time.monotonic()
        ready = (w for w in shown_by(running) if not _shows_progress(windows.visible(w.handle)))
        self._since = {window.handle: self._since.get(window.handle, now) for window in ready}
        return any(now - since >= self._seconds for since in self._since.values())


class ResidentWatch:
    """Tells a program that the installer launched from a helper that is still installing.

    A helper runs from a temporary, system or staging folder, and is awaited for as long as the
    command's timeout allows. An installed program is awaited until it shows a window, or for a
    minute; one that is `known` to stay, only briefly. An installer that itself waits for such a
    program is given up on once that program's main window has been open for a while.
    """

    def __init__(self, context: Context, first_process: int, known: Collection[str]) -> None:
        folders = (context.variables["TEMP"], context.variables["SYSTEMROOT"], str(HOME))
        self._helper_folders = tuple(folder.lower() + "\\" for folder in folders)
        self._first, self._known = first_process, {name.lower() for name in known}
        self._looked = self._last_helper = self._last_doubt = time.monotonic()
        self._last_unawaited = self._looked
        self.awaited: str | None = None
        """The program that the installer waits for."""

    def stay(self, running: dict[int, str]) -> bool:
        now = time.monotonic()
        if self._first in running:
            self._last_helper = self._last_doubt = now
        if now - self._looked < _LOOK_SECONDS:
            return False
        self._looked = now
        if self._is_held_up(running, now):
            return True
        if doubtful := self._not_applications(running):
            self._last_doubt = now
        if any(self._is_helper(image) for image in doubtful):
            self._last_helper = now
        return (
            now - self._last_doubt > _APPLICATION_SECONDS
            or now - self._last_helper > _WINDOWLESS_SECONDS
        )

    def _is_held_up(self, running: dict[int, str], now: float) -> bool:
        launched = {n: i for n, i in running.items() if n != self._first and not self._is_helper(i)}
        waits = self._first in running and launched
        main = next(filter(_is_main_window, shown_by(launched)), None) if waits else None
        if not main:
            self._last_unawaited = now
            return False
        image = running[main.process_id]
        known = PureWindowsPath(image).name.lower() in self._known
        if now - self._last_unawaited > (_APPLICATION_SECONDS if known else _AWAITED_SECONDS):
            self.awaited = image
        return bool(self.awaited)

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


def shown_by(running: Collection[int]) -> list[Window]:
    """Return these processes' windows, the frontmost first."""
    theirs = (window for window in windows.visible() if window.process_id in running)
    # Delphi programs keep a window of no size for the task bar.
    return [w for w in theirs if min(w.bounds[2] - w.bounds[0], w.bounds[3] - w.bounds[1]) > 1]


def described(context: Context, window: Window, picture: str) -> dict[str, Any]:
    """Read a window, and keep a picture of it under that name."""
    from .screen import capture

    controls = windows.visible(window.handle)
    try:
        context.artifacts[picture] = capture(window.bounds)
    except OSError:
        # Session 0 has windows, and no screen to photograph them on.
        picture = "none"
    kinds = {control.class_name.lower() for control in controls}
    return {
        "title": window.text,
        "text": _text(controls),
        "buttons": [_label(control) for control in controls if _is_button(control)],
        "picture": picture,
        "is_message": window.class_name == _DIALOG_CLASS and kinds == {"static", "button"},
    }


def _text(controls: list[Window]) -> str:
    return "\n".join(
        control.text for control in controls if control.text and not _is_button(control)
    )


def _label(button: Window) -> str:
    return button.text.replace("&", "")


def _plain(text: str) -> str:
    return " ".join(text.lower().split())


def _press(button: Window) -> None:
    """Tell the button's owner, as the button would. A click needs the window to be in front."""
    user32, handle = library("user32"), wintypes.HWND(button.handle)
    owner = wintypes.HWND(user32.GetParent(handle))
    user32.PostMessageW(owner, _WM_COMMAND, wintypes.WPARAM(user32.GetDlgCtrlID(handle)), handle)


def _is_main_window(window: Window) -> bool:
    return (
        window.style & _RESIZES_AND_MINIMIZES == _RESIZES_AND_MINIMIZES
        and window.class_name != _CONSOLE_CLASS
        and not _shows_progress(windows.visible(window.handle))
    )


def _question(running: dict[int, str]) -> tuple[Window, list[Window]] | None:
    for window in windows.visible():
        if window.process_id in running and window.enabled:
            controls = windows.visible(window.handle)
            answers = [_label(c).lower() for c in controls if _is_answer(c)]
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
