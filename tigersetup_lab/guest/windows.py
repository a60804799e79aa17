"""Windows and their controls, read in ways that cannot hang."""

import ctypes
from ctypes import wintypes
from dataclasses import dataclass

from .win32 import library

_GWL_STYLE, _CHILD = -16, 0x40000000
_VISIBLE_FRAME, _CLOAKED = 9, 14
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
    shown = (handle for handle in handles if user32.IsWindowVisible(wintypes.HWND(handle)))
    return [read(handle) for handle in shown if parent or not _is_cloaked(handle)]


def _is_cloaked(handle: int) -> bool:
    """A suspended Store app, or a window of another virtual desktop, is "visible" and not drawn."""
    cloaked = wintypes.DWORD()
    _ask_compositor(handle, _CLOAKED, cloaked)
    return bool(cloaked.value)


def _ask_compositor(handle: int, attribute: int, answer: wintypes.DWORD | wintypes.RECT) -> None:
    """Where there is no compositor, `answer` stays as it is."""
    into = ctypes.byref(answer), ctypes.sizeof(answer)
    library("dwmapi").DwmGetWindowAttribute(wintypes.HWND(handle), attribute, *into)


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
    style = user32.GetWindowLongW(window, _GWL_STYLE)
    if not style & _CHILD:
        # That rectangle includes the invisible borders by which a window is resized.
        _ask_compositor(handle, _VISIBLE_FRAME, area)
    return Window(
        handle=handle,
        process_id=process_id.value,
        class_name=class_name.value,
        text=text.value,
        style=style,
        enabled=bool(user32.IsWindowEnabled(window)),
        bounds=(area.left, area.top, area.right, area.bottom),
    )
