"""Do what a person does with Start Menu links, and record what appears."""

import os
import re
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from .. import desktop
from ..context import Context
from ..desktop.protocol import WHOLE_DESKTOP, Window
from ..waiting import until
from . import terminal

_ANSWER_SECONDS = 30
_START_MENU_SECONDS = 15
_LINK_LIFE_SECONDS = 900
_START_MENU = re.compile("StartMenuExperienceHost|SearchHost|SearchApp", re.IGNORECASE)
_APP_PICKER = re.compile("OpenWith", re.IGNORECASE)
_PICKER_SECONDS = 7
_JUST_ONCE = "^Just once$"
# The first app and "Just once" in the picker of Windows 11, on a screen of 1920 by 1080 at 100 %.
_PICKER_POINTS = ((831, 458), (1062, 681))
_PICKER_PAUSE_SECONDS = 1


class _Visit:
    """Tells the windows that a link brought up from those that were there."""

    def __init__(self, context: Context) -> None:
        self._context, self.desktop = context, desktop.of(context)
        self._earlier = {(window.handle, window.title) for window in self.desktop.windows()}

    def new_windows(self) -> list[Window]:
        return [w for w in self.desktop.windows() if (w.handle, w.title) not in self._earlier]

    def wait_for(self, wanted: Callable[[Window], object], seconds: float) -> Window | None:
        return until(lambda: next(filter(wanted, self.new_windows()), None), seconds)

    def open(self, link: str) -> None:
        arguments = f'/d /c start "" "{self._context.expand(link)}"'
        self.desktop.start(self._context.expand("%ComSpec%"), arguments, _LINK_LIFE_SECONDS)

    def search_start(self, name: str) -> None:
        """Type a name into Start. Windows may hide that window from us; then the waits run out."""

        def menu() -> Window | None:
            return self.wait_for(lambda w: _START_MENU.fullmatch(w.program), _START_MENU_SECONDS)

        self.desktop.press("LWin")
        menu()
        self.desktop.type(name)
        if results := menu():
            # The search box holds the bare name; a result's name goes on to say what it is.
            until(lambda: self.desktop.find(results, f"^{re.escape(name)}."), _START_MENU_SECONDS)
        self.desktop.press("Return")

    def choose(self, window: Window, label: str) -> None:
        if box := until(lambda: self.desktop.find(window, label), _ANSWER_SECONDS):
            self.desktop.click(*box.point())

    def answer_hidden_picker(self, viewer: str) -> None:
        """Windows 11 lists no window for its picker, and may not show its elements either."""
        if self.desktop.find(WHOLE_DESKTOP, _JUST_ONCE):
            self.choose(WHOLE_DESKTOP, f"^{viewer}")
            self.choose(WHOLE_DESKTOP, _JUST_ONCE)
            return
        for point in _PICKER_POINTS:
            self.desktop.click(*point)
            time.sleep(_PICKER_PAUSE_SECONDS)

    def record(self, window: Window | None, picture: str) -> dict[str, Any]:
        if window:
            self.desktop.activate(window)
            self._context.artifacts[picture] = self.desktop.capture(
                window, picture
            ).file.read_bytes()
        appeared = [str(each) for each in self.new_windows()]
        return {"title": window.title if window else None, "appeared": appeared}

    def enter(self, window: Window, line: str) -> None:
        self.desktop.activate(window)
        self.desktop.type(line)
        self.desktop.press("Return")

    def ask(self, window: Window, command: str) -> dict[str, Any] | None:
        """Type a command into a shell, which leaves its answer in files."""
        output = self._context.work / f"typed-{os.urandom(4).hex()}.txt"
        status = output.with_suffix(".code")
        self.enter(window, f"{command} >{output} 2>&1")
        self.enter(window, f"echo %errorlevel% >{status}")

        def exit_code() -> bytes:
            with suppress(OSError):
                return status.read_bytes().strip()
            return b""

        if not (code := until(exit_code, _ANSWER_SECONDS)):
            return None
        return {"succeeded": code == b"0", "output": _text(output.read_bytes())}

    def closes(self, window: Window) -> bool:
        def gone() -> bool:
            return all(each.handle != window.handle for each in self.desktop.windows())

        return until(gone, _ANSWER_SECONDS)


def use_shell(
    context: Context,
    *,
    path: str,
    title: str,
    from_start: bool,
    commands: list[str],
    timeout_seconds: float,
) -> dict[str, Any]:
    visit = _Visit(context)
    visit.search_start(title) if from_start else visit.open(path)
    if not (window := visit.wait_for(lambda w: w.title.startswith(title), timeout_seconds)):
        return visit.record(None, "") | {"screen": None, "replies": {}, "closed": False}
    screen = terminal.read(
        context, title=title, run_as="interactiveUser", timeout_seconds=_ANSWER_SECONDS
    )
    seen, replies = visit.record(window, "shell.png"), {}
    for command in commands:
        # Without an answer the keys are going elsewhere, and no more must follow them.
        if not (reply := visit.ask(window, command)):
            break
        replies[command] = reply
    else:
        visit.enter(window, "exit")
    if not (closed := len(replies) == len(commands) and visit.closes(window)):
        visit.desktop.close(window)
    return seen | {"screen": screen, "replies": replies, "closed": closed}


def open_document(
    context: Context, *, path: str, title: str, viewer: str | None, timeout_seconds: float
) -> dict[str, Any]:
    def shows_it(window: Window) -> bool:
        return title in window.title and (viewer or "").lower() in window.program.lower()

    def is_picker(window: Window | None) -> bool:
        return bool(window and _APP_PICKER.fullmatch(window.program))

    def came(window: Window) -> bool:
        return shows_it(window) or is_picker(window)

    visit = _Visit(context)
    visit.open(path)
    hidden = bool(viewer) and not visit.wait_for(came, _PICKER_SECONDS)
    if hidden and viewer:
        visit.answer_hidden_picker(viewer)
    window = visit.wait_for(came, timeout_seconds)
    # Only the document shows that there was a hidden picker to answer.
    asked = is_picker(window) or (hidden and bool(window))
    if is_picker(window) and window and viewer:
        visit.choose(window, f"^{viewer}")
        visit.choose(window, f"{_JUST_ONCE}|^OK$")
        window = visit.wait_for(shows_it, timeout_seconds) or window
    seen = visit.record(window, f"{context.path(path).stem}.png")
    if window:
        visit.desktop.close(window)
    return seen | {"asked_for_app": asked} | ({"title": None} if is_picker(window) else {})


def _text(output: bytes) -> str:
    """A program writes UTF-8, and the shell's own commands the console's code page."""
    try:
        return output.decode()
    except UnicodeDecodeError:
        return output.decode("oem", "replace")
