"""A thin layer over user32 and gdi32: a window class, its controls and a message loop."""

import ctypes
from collections.abc import Callable
from ctypes import wintypes

WM_DESTROY, WM_PAINT, WM_CLOSE, WM_ERASEBKGND, WM_SETFONT = 0x2, 0xF, 0x10, 0x14, 0x30
WM_COMMAND, WM_TIMER, WM_CTLCOLOREDIT, WM_CTLCOLORSTATIC = 0x111, 0x113, 0x133, 0x138
WM_PRINTCLIENT, DM_GETDEFID, PBM_SETPOS = 0x318, 0x400, 0x402
BM_GETCHECK, BM_SETCHECK = 0xF0, 0xF1
WS_CHILD, WS_BORDER, WS_VSCROLL = 0x40000000, 0x800000, 0x200000
WS_GROUP, WS_TABSTOP = 0x20000, 0x10000
WS_DIALOG = 0x2C80000  # a caption and a system menu; clips its children
SW_HIDE, SW_SHOW = 0, 5

Box = tuple[int, int, int, int]
Handler = Callable[[int, int, int, int], int | None]
PROCEDURE = ctypes.WINFUNCTYPE(
    ctypes.c_ssize_t, ctypes.c_ssize_t, ctypes.c_uint, ctypes.c_ssize_t, ctypes.c_ssize_t
)


class _Library:
    """Passes every integer at pointer width, which spares each function a prototype."""

    def __init__(self, name: str) -> None:
        self._library = ctypes.WinDLL(name)

    def __getattr__(self, name: str) -> Callable[..., int]:
        function = getattr(self._library, name)
        function.restype = ctypes.c_ssize_t
        return lambda *values: int(
            function(*(ctypes.c_ssize_t(v) if isinstance(v, int) else v for v in values))
        )


user32, gdi32 = _Library("user32"), _Library("gdi32")
# Windows calls these for as long as the process lives.
_procedures: list[object] = []


class _WindowClass(ctypes.Structure):
    _fields_ = (
        ("style", wintypes.UINT),
        ("procedure", PROCEDURE),
        ("extra_bytes", ctypes.c_int * 2),
        ("instance", wintypes.HANDLE),
        ("icon", wintypes.HANDLE),
        ("cursor", wintypes.HANDLE),
        ("background", wintypes.HANDLE),
        ("menu", wintypes.LPCWSTR),
        ("name", wintypes.LPCWSTR),
    )


def screen_dpi() -> int:
    user32.SetProcessDPIAware()
    return gdi32.GetDeviceCaps(user32.GetDC(0), 88) & 0xFFFF


def create_window(
    name: str, title: str, size: tuple[int, int], handler: Handler, owner: int = 0
) -> int:
    """A hidden, centred window. `handler` returns None for the messages that it leaves alone."""

    def procedure(window: int, message: int, wparam: int, lparam: int) -> int:
        result = handler(window, message, wparam, lparam)
        return user32.DefWindowProcW(window, message, wparam, lparam) if result is None else result

    callback = PROCEDURE(procedure)
    _procedures.append(callback)
    cursor = user32.LoadCursorW(0, 32512)
    window_class = _WindowClass(procedure=callback, cursor=cursor, background=6, name=name)
    user32.UnregisterClassW(name, 0)
    user32.RegisterClassW(ctypes.byref(window_class))
    frame = wintypes.RECT(0, 0, *size)
    user32.AdjustWindowRect(ctypes.byref(frame), WS_DIALOG, False)
    width, height = frame.right - frame.left, frame.bottom - frame.top
    left = max(0, (user32.GetSystemMetrics(0) - width) // 2)
    top = max(0, (user32.GetSystemMetrics(1) - height) // 2)
    return user32.CreateWindowExW(
        0, name, title, WS_DIALOG, left, top, width, height, owner, 0, 0, 0
    )


def after_each_message(window: int, observer: Callable[[int, int], None]) -> None:
    """Call `observer(message, wparam)` once the control has handled a message itself."""

    def procedure(window: int, message: int, wparam: int, lparam: int) -> int:
        result = user32.CallWindowProcW(original, window, message, wparam, lparam)
        observer(message, wparam)
        return result

    callback = PROCEDURE(procedure)
    _procedures.append(callback)
    original = user32.SetWindowLongPtrW(window, -4, callback)


def present(window: int) -> None:
    user32.ShowWindow(window, SW_SHOW)
    user32.SetForegroundWindow(window)


def holds(result: int) -> bool:
    """A BOOL result, whose upper half is undefined at pointer width."""
    return bool(result & 0xFFFFFFFF)


def pump(window: int) -> None:
    """Dispatch messages, with a dialog's keyboard handling, until the window is destroyed."""
    message = ctypes.byref(wintypes.MSG())
    while holds(user32.IsWindow(window)) and holds(user32.GetMessageW(message, 0, 0, 0)):
        if not holds(user32.IsDialogMessageW(window, message)):
            user32.TranslateMessage(message)
            user32.DispatchMessageW(message)


def destroy(window: int) -> None:
    user32.DestroyWindow(window)
    # Wakes `pump` when the request came in a sent message, which GetMessage handles inside.
    user32.PostMessageW(0, 0, 0, 0)
