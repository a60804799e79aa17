"""What a Win32 control is to the person who sees it."""

import ctypes
import re
from ctypes import wintypes

from .. import screen, windows
from ..win32 import library
from .protocol import Box, Control, Kind

_WM_GETTEXT, _BM_GETCHECK = 0xD, 0xF0
_LB_GETTEXT, _LB_GETTEXTLEN, _LB_GETCOUNT, _LB_GETITEMRECT = 0x189, 0x18A, 0x18B, 0x198
_PASSWORD, _READ_ONLY = 0x20, 0x800
_FIELD_LENGTH = 300
# By the lowest four bits of a button's style; 1 is the default button and 11 draws itself.
_BUTTON_KINDS: dict[int, Kind] = {
    **dict.fromkeys((0, 1, 11, 14, 15), "button"),
    **dict.fromkeys((2, 3, 5, 6), "check"),
    **dict.fromkeys((4, 9), "radio"),
}
_TEXT_FIELD = re.compile("edit|memo", re.IGNORECASE)
_CHOOSER = re.compile("combobox|listbox|listview|treeview|ipaddress|datetime", re.IGNORECASE)
_INNO_SETUPS_LIST = "TNewCheckListBox"
# At 96 dots per inch: a patch that lies within an item's box, whatever the list's margin.
_TICK_LEFT, _TICK_SIZE = 6, 4


def read(child: windows.Window, usable: bool) -> Control:
    kind = _kind(child)
    state = windows.send(child.handle, _BM_GETCHECK) if kind in ("check", "radio") else None
    typed = kind == "input" and _TEXT_FIELD.search(child.class_name)
    return Control(
        id=str(library("user32").GetDlgCtrlID(wintypes.HWND(child.handle))),
        kind=kind,
        label=_typed_into(child) if typed else _without_marks(child.text),
        enabled=usable and child.enabled,
        checked=None if state is None else bool(state),
        default=kind == "button" and child.style & 0xF in (1, 15),
        box=Box.within(*child.bounds),
        handle=child.handle,
    )


def _kind(child: windows.Window) -> Kind:
    name = child.class_name.lower()
    if "button" in name or "checkbox" in name:
        return _BUTTON_KINDS.get(child.style & 0xF, "other")
    if _TEXT_FIELD.search(name):
        return "document" if child.style & _READ_ONLY else "input"
    if _CHOOSER.search(name):
        return "input"
    return "progress" if "progress" in name else "other"


def _typed_into(field: windows.Window) -> str:
    text = ctypes.create_unicode_buffer(_FIELD_LENGTH)
    if not field.style & _PASSWORD:
        windows.send(field.handle, _WM_GETTEXT, len(text), text)
    return text.value


def _without_marks(label: str) -> str:
    return re.sub("&(.)", r"\1", label)


def boxes_in(control: Control) -> list[Control]:
    """Return the items of Inno Setup's list of things to do at the end."""
    if not (handle := control.handle) or windows.read(handle).class_name != _INNO_SETUPS_LIST:
        return []
    return [_item(control, handle, n) for n in range(windows.send(handle, _LB_GETCOUNT) or 0)]


def _item(control: Control, handle: int, number: int) -> Control:
    text, area = ctypes.create_unicode_buffer(1), wintypes.RECT()
    if (length := windows.send(handle, _LB_GETTEXTLEN, number) or 0) > 0:
        text = ctypes.create_unicode_buffer(length + 1)
        windows.send(handle, _LB_GETTEXT, number, text)
    windows.send(handle, _LB_GETITEMRECT, number, ctypes.byref(area))
    library("user32").MapWindowPoints(wintypes.HWND(handle), None, ctypes.byref(area), 2)
    box = Box.within(area.left, area.top, area.right, area.bottom)
    return Control(
        id=f"{control.id}.{number}",
        kind="check",
        label=_without_marks(text.value),
        enabled=control.enabled and bool(box.overlap(control.box)),
        checked=_shows_tick(box),
        default=False,
        box=box,
    )


def _shows_tick(item: Box) -> bool:
    """The list answers no message about its boxes, but an empty one is of a single colour."""
    dots = library("user32").GetDpiForSystem()
    left, size = (length * dots // 96 for length in (_TICK_LEFT, _TICK_SIZE))
    patch = screen.pixels(item.x + left, item.point()[1] - size // 2, size, size)
    greens = patch[1::4]
    return max(greens) - min(greens) > 0x40
