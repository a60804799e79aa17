"""The desktop that the agent itself runs on, through Win32."""

import os
import re
import struct
from collections.abc import Collection
from ctypes import wintypes
from datetime import datetime
from pathlib import Path, PureWindowsPath
from typing import Any

from .. import limits, screen
from ..context import Context
from ..environment import fresh_environment
from ..process_tree import ProcessTree, image_path
from ..waiting import until
from ..win32 import kernel32, library
from ..windows import Window as Native
from ..windows import send, visible
from . import native_controls, processes
from .protocol import Box, Control, Picture, Program, Window

_WM_NULL, _WM_CLOSE = 0x0, 0x10
# Windows itself calls a window hung after this long. Less would blame it for a busy host.
_RESPONSE_MILLISECONDS = 5000
_LEFT_DOWN, _LEFT_UP, _KEY_UP, _KEY_IS_UNICODE = 0x2, 0x4, 0x2, 0x4
_MOVE, _SHIFT = 0x1, 0x10
_KEYS = {"Return": 0x0D, "Enter": 0x0D, "Menu": 0x12, "LWin": 0x5B}


class _Started(ProcessTree):
    def __init__(
        self, command_line: str, directory: str, output: Path, environment: dict[str, str]
    ) -> None:
        self._output = output
        with output.open("wb") as file:
            super().__init__(
                command_line,
                directory=directory,
                environment=environment,
                stdout=file,
                stderr=file,
            )

    def outcome(self) -> tuple[int | None, str]:
        with self._output.open("rb") as file:
            return self.exit_code(), file.read(limits.OUTPUT_BYTES).decode(errors="replace")


class NativeDesktop:
    def __init__(self, context: Context, run_as: str) -> None:
        self._context, self._run_as = context, run_as
        self._user32 = library("user32")

    def session(self) -> dict[str, Any]:
        return {
            "user": os.environ["USERNAME"],
            "scale_percent": self._user32.GetDpiForSystem() * 100 // 96,
            "obstructions": [str(window) for window in self.windows()],
        }

    def start(
        self, executable: str, arguments: str, seconds: float, directory: str | None = None
    ) -> Program:
        output = self._context.work / f"desktop-{datetime.now():%H%M%S%f}.output"
        line = f'"{executable}" {arguments}'.rstrip()
        return _Started(line, directory or str(self._context.work), output, self._environment())

    def _environment(self) -> dict[str, str]:
        return fresh_environment(self._context, self._run_as)

    def windows(self, process_ids: Collection[int] | None = None) -> list[Window]:
        found = (w for w in visible() if process_ids is None or w.process_id in process_ids)
        # Delphi programs keep a window of no size for the task bar.
        return [window for window in map(_window, found) if min(window.box[2:]) > 1]

    def controls(self, window: Window) -> list[Control]:
        usable = bool(self._user32.IsWindowEnabled(wintypes.HWND(window.handle)))
        return [native_controls.read(child, usable) for child in visible(window.handle)]

    def boxes_in(self, control: Control) -> list[Control]:
        return native_controls.boxes_in(control)

    def find(self, window: Window, label: str) -> Box | None:
        return next((c.box for c in self.controls(window) if re.search(label, c.label)), None)

    def window_at(self, x: int, y: int) -> Window | None:
        # WindowFromPoint would ask the window, and wait for as long as that is busy.
        return next((w for w in self.windows() if w.box.overlap(Box(x, y, 1, 1))), None)

    def responds(self, window: Window) -> bool:
        answered = send(window.handle, _WM_NULL, milliseconds=_RESPONSE_MILLISECONDS) is not None
        return answered or not self._user32.IsWindow(wintypes.HWND(window.handle))

    def capture(self, window: Window, name: str) -> Picture:
        x, y, width, height = window.box
        file = self._context.work / name
        file.write_bytes(screen.capture((x, y, x + width, y + height)))
        return Picture(file, x, y)

    def activate(self, window: Window) -> None:
        if self.responds(window):
            if not self._user32.SetForegroundWindow(wintypes.HWND(window.handle)):
                # Windows grants the foreground to the process that made the latest input.
                self._user32.mouse_event(_MOVE, 0, 0, 0, None)
                self._user32.SetForegroundWindow(wintypes.HWND(window.handle))
            self._user32.BringWindowToTop(wintypes.HWND(window.handle))

    def close(self, window: Window) -> None:
        self._user32.PostMessageW(wintypes.HWND(window.handle), _WM_CLOSE, None, None)

    def point_at(self, x: int, y: int) -> None:
        self._user32.SetCursorPos(x, y)

    def click(self, x: int, y: int) -> None:
        self.point_at(x, y)
        for event in (_LEFT_DOWN, _LEFT_UP):
            self._user32.mouse_event(event, 0, 0, 0, None)

    def press(self, *chord: str) -> None:
        self._hold([_KEYS.get(key) or ord(key.upper()) for key in chord])

    def _hold(self, codes: list[int]) -> None:
        self._keys([(code, 0, 0) for code in codes] + [(c, 0, _KEY_UP) for c in reversed(codes)])

    def type(self, text: str) -> None:
        """Use the layout's own keys where it has them: Wine's console hears no others."""
        for unit in memoryview(text.encode("utf-16-le")).cast("H"):
            modifiers, key = divmod(self._user32.VkKeyScanW(unit) & 0xFFFF, 0x100)
            if modifiers > 1:
                self._keys([(0, unit, _KEY_IS_UNICODE | up) for up in (0, _KEY_UP)])
            else:
                self._hold([_SHIFT] * modifiers + [key])

    def _keys(self, events: list[tuple[int, int, int]]) -> None:
        keyboard_input = struct.Struct("<I4xHHI24x")
        packed = b"".join(keyboard_input.pack(1, *event) for event in events)
        self._user32.SendInput(len(events), packed, keyboard_input.size)

    def stop(self, process_id: int) -> None:
        process = wintypes.HANDLE(kernel32.OpenProcess(1, False, process_id))
        kernel32.TerminateProcess(process, 1)
        kernel32.CloseHandle(process)

    def is_elevated(self, process_id: int) -> bool | None:
        """Not measured: a lab that offers UAC has a desktop of its own."""
        return None

    def prompt_is_up(self) -> bool:
        return bool(processes.named("consent.exe"))

    def now(self) -> object:
        return datetime.now()

    def await_prompt(self, since: object, seconds: float) -> dict[str, Any]:
        prompted = until(self.prompt_is_up, seconds)
        return {"prompted": prompted, "secure_desktop": prompted}

    def answer_prompt(self, since: object, approve: bool) -> dict[str, Any]:
        return {
            "performed": False,
            "reason": "no program can reach the secure desktop",
            "elevated": [],
        }


def _window(window: Native) -> Window:
    program = PureWindowsPath(image_path(window.process_id)).stem
    return Window(
        window.handle, window.text, window.class_name, program, Box.within(*window.bounds)
    )
