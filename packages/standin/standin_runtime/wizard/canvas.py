"""A scaled, themed window. Sizes are given at 96 DPI."""

import ctypes
from ctypes import wintypes

from .. import machine, win32
from ..win32 import Box, gdi32, user32

_PERSONALIZE = r"HKCU\Software\Microsoft\Windows\CurrentVersion\Themes\Personalize"
# COLORREF values, so blue comes first.
_LIGHT = {"page": 0xFFFFFF, "band": 0xF3F3F3, "text": 0x1B1B1B, "button": 0xFDFDFD}
_DARK = {"page": 0x202020, "band": 0x2B2B2B, "text": 0xFFFFFF, "button": 0x3A3A3A}
_DIMMED, _ACCENT, _GOLD = 0x909090, 0xD47800, 0x20C0FF
# A button repaints itself on these without a WM_PAINT: focus, enabling, text, style and state.
_REPAINTING = (0x7, 0x8, 0xA, 0xC, 0xF3, 0xF4, win32.WM_PAINT)
_WRAPPED, _CENTRED = 0x810, 0x25

STYLES = {
    "text": ("Static", 0x80),
    "button": ("Button", win32.WS_TABSTOP | win32.WS_GROUP),
    "check": ("Button", win32.WS_TABSTOP | win32.WS_GROUP | 0x3),
    "first-radio": ("Button", win32.WS_TABSTOP | win32.WS_GROUP | 0x9),
    "radio": ("Button", 0x9),
    "edit": ("Edit", win32.WS_TABSTOP | win32.WS_GROUP | win32.WS_BORDER | 0x80),
    "document": ("Edit", win32.WS_GROUP | win32.WS_BORDER | win32.WS_VSCROLL | 0x804),
    "progress": ("msctls_progress32", 0x1),
}


class Canvas:
    """Subclasses add controls and answer `command`."""

    default_button = 1

    def __init__(self, name: str, title: str, size: tuple[int, int], owner: int = 0) -> None:
        ctypes.windll.comctl32.InitCommonControls()
        self._dpi, self._size = win32.screen_dpi(), size
        light = machine.read_value(_PERSONALIZE, "AppsUseLightTheme")
        self._colours = _DARK if light and light[1] == 0 else _LIGHT
        self._page_brush = gdi32.CreateSolidBrush(self._colours["page"])
        self.font, self.heading_font = self._font(12, 400), self._font(17, 700)
        self.controls: dict[int, int] = {}
        self.shielded: int | None = None
        width, height = self._scaled(*size)
        self.window = win32.create_window(name, title, (width, height), self._handle, owner)

    def command(self, control: int) -> None:
        raise NotImplementedError

    def paint(self, device: int) -> None:
        raise NotImplementedError

    def tick(self) -> None:
        """Called by the window's timer, if it has one."""

    def _scaled(self, *lengths: int) -> list[int]:
        return [length * self._dpi // 96 for length in lengths]

    def _font(self, height: int, weight: int) -> int:
        return gdi32.CreateFontW(
            -self._scaled(height)[0], 0, 0, 0, weight, 0, 0, 0, 1, 0, 0, 4, 0, "Tahoma"
        )

    def _rectangle(self, box: Box) -> object:
        left, top, width, height = self._scaled(*box)
        return ctypes.byref(wintypes.RECT(left, top, left + width, top + height))

    def fill(self, device: int, box: Box, colour: int) -> None:
        brush = gdi32.CreateSolidBrush(colour)
        user32.FillRect(device, self._rectangle(box), brush)
        gdi32.DeleteObject(brush)

    def write(self, device: int, box: Box, text: str, font: int) -> None:
        self._prepare(device, font, self._colours["text"])
        user32.DrawTextW(device, text, -1, self._rectangle(box), _WRAPPED)

    def _prepare(self, device: int, font: int, colour: int) -> None:
        gdi32.SelectObject(device, font)
        gdi32.SetBkMode(device, 1)
        gdi32.SetTextColor(device, colour)

    def add(self, control: int, kind: str, text: str, box: Box) -> None:
        class_name, style = STYLES[kind]
        style |= win32.WS_CHILD
        handle = self.controls[control] = user32.CreateWindowExW(
            0, class_name, text, style, *self._scaled(*box), self.window, control, 0, 0
        )
        user32.SendMessageW(handle, win32.WM_SETFONT, self.font, 0)
        if kind == "button":
            win32.after_each_message(
                handle, lambda message, wparam: self._overpaint(control, box, message, wparam)
            )

    def _overpaint(self, control: int, box: Box, message: int, wparam: int) -> None:
        """Wine's buttons know neither a dark theme nor BCM_SETSHIELD, so both are drawn here."""
        if message == win32.WM_PRINTCLIENT:
            self._draw_button(wparam, control, *box[2:])
        elif message in _REPAINTING:
            device = user32.GetDC(self.controls[control])
            self._draw_button(device, control, *box[2:])
            user32.ReleaseDC(self.controls[control], device)

    def _draw_button(self, device: int, control: int, width: int, height: int) -> None:
        enabled = self.is_enabled(control)
        border = _ACCENT if enabled and control == self.default_button else _DIMMED
        self.fill(device, (0, 0, width, height), border)
        self.fill(device, (1, 1, width - 2, height - 2), self._colours["button"])
        self._prepare(device, self.font, self._colours["text"] if enabled else _DIMMED)
        user32.DrawTextW(
            device, self.text(control), -1, self._rectangle((0, 0, width, height)), _CENTRED
        )
        if control == self.shielded:
            for row, half in enumerate((2, 4, 6, 6, 6, 6, 6, 6, 6, 5, 5, 4, 3, 1)):
                left, right = (_ACCENT, _GOLD) if row < 7 else (_GOLD, _ACCENT)
                self.fill(device, (12 - half, 6 + row, half + 1, 2), left)
                self.fill(device, (12, 6 + row, half, 2), right)

    def _handle(self, window: int, message: int, wparam: int, lparam: int) -> int | None:
        if message == win32.WM_ERASEBKGND:
            width, height = self._size
            self.fill(wparam, (0, 0, width + 1, height), self._colours["page"])
            self.fill(wparam, (0, height - 48, width + 1, 49), self._colours["band"])
            self.paint(wparam)
            return 1
        if message in (win32.WM_CTLCOLORSTATIC, win32.WM_CTLCOLOREDIT):
            gdi32.SetTextColor(wparam, self._colours["text"])
            gdi32.SetBkColor(wparam, self._colours["page"])
            return self._page_brush
        if message == win32.DM_GETDEFID:
            return 0x534B0000 | self.default_button
        if message == win32.WM_TIMER:
            self.tick()
        elif message == win32.WM_CLOSE:
            self.command(2)
        elif message == win32.WM_COMMAND and wparam >> 16 == 0:
            self.command(wparam)
        else:
            return None
        return 0

    def text(self, control: int) -> str:
        buffer = ctypes.create_unicode_buffer(1024)
        user32.GetWindowTextW(self.controls[control], buffer, len(buffer))
        return str(buffer.value)

    def set_text(self, control: int, text: str) -> None:
        user32.SetWindowTextW(self.controls[control], text)

    def is_checked(self, control: int) -> bool:
        return user32.SendMessageW(self.controls[control], win32.BM_GETCHECK, 0, 0) == 1

    def check(self, control: int, checked: bool = True) -> None:
        user32.SendMessageW(self.controls[control], win32.BM_SETCHECK, checked, 0)

    def is_enabled(self, control: int) -> bool:
        return win32.holds(user32.IsWindowEnabled(self.controls[control]))

    def enable(self, control: int, enabled: bool) -> None:
        user32.EnableWindow(self.controls[control], enabled)

    def show_only(self, visible: list[int]) -> None:
        for control, handle in self.controls.items():
            user32.ShowWindow(handle, win32.SW_SHOW if control in visible else win32.SW_HIDE)
        user32.InvalidateRect(self.window, 0, True)


class Question(Canvas):
    """A modal message. As in TigerSetup, its text is painted and not a control."""

    def __init__(self, owner: int, title: str, message: str, buttons: list[str]) -> None:
        self._message, self._owner, self._answer = message, owner, 2
        super().__init__("TigerSetupQuestion", title, (400, 140), owner)
        for control, label in enumerate(buttons, 1):
            left = 388 - 104 * (len(buttons) - control) - 96
            self.add(control, "button", label, (left, 102, 96, 28))

    def paint(self, device: int) -> None:
        self.write(device, (20, 18, 360, 70), self._message, self.font)

    def command(self, control: int) -> None:
        self._answer = control
        user32.EnableWindow(self._owner, True)
        win32.destroy(self.window)

    def ask(self) -> bool:
        self.show_only(list(self.controls))
        user32.EnableWindow(self._owner, False)
        win32.present(self.window)
        win32.pump(self.window)
        user32.SetForegroundWindow(self._owner)
        return self._answer == 1
