"""Windows and their controls, read in ways that cannot hang."""

import ctypes
from ctypes import wintypes
from dataclasses import dataclass

from .win32 import library

_GWL_STYLE = -16
_VISITOR = ctypes.WINFUNCTYPE(wintypes.BOOL, wintypes.HWND, wintypes.LPARAM)


@dataclass(frozen=True)
class Window:
    handle: int
    process_id: int
    class_name: str
    text: str
    style: int
    enabled: bool
    bounds: tuple[int, int, int, int]
    """Left, top, right and bottom, in screen pixels."""


def visible(parent: int | None = None) -> list[Window]:
    """Return the visible top-level windows, or the visible controls of ``parent``."""
    user32 = library("user32")
    handles: list[int] = []

    def visit(handle: int, _: int) -> bool:
        handles.append(handle)
        return True

    if parent is None:
        user32.EnumWindows(_VISITOR(visit), None)
    else:
        user32.EnumChildWindows(wintypes.HWND(parent), _VISITOR(visit), None)
    return [read(handle) for handle in handles if user32.IsWindowVisible(wintypes.HWND(handle))]


def send(
    handle: int, message: int, number: int = 0, buffer: object = None, *, milliseconds: int = 500
) -> int | None:
    """Return the window's answer to a message, or None if it gives none in time."""
    result = ctypes.c_ssize_t()
    what = (wintypes.HWND(handle), message, wintypes.WPARAM(number), buffer)
    answered = library("user32").SendMessageTimeoutW(*what, 0, milliseconds, ctypes.byref(result))
    return result.value if answered else None


def read(handle: int) -> Window:
    user32, window = library("user32"), wintypes.HWND(handle)
    class_name, text = ctypes.create_unicode_buffer(256), ctypes.create_unicode_buffer(4096)
    process_id, area = wintypes.DWORD(), wintypes.RECT()
    user32.GetClassNameW(window, class_name, len(class_name))
    user32.InternalGetWindowText(window, text, len(text))
    user32.GetWindowThreadProcessId(window, ctypes.byref(process_id))
    user32.GetWindowRect(window, ctypes.byref(area))
    return Window(
        handle=handle,
        process_id=process_id.value,
        class_name=class_name.value,
        text=text.value,
        style=user32.GetWindowLongW(window, _GWL_STYLE),
        enabled=bool(user32.IsWindowEnabled(window)),
        bounds=(area.left, area.top, area.right, area.bottom),
    )
