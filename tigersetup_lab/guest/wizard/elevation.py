"""The shield on Next, the prompt that Next raises, and the elevated child that takes over."""

import ctypes
from collections import Counter
from typing import Any

from .. import desktop as desktops
from ..context import Context
from ..desktop.processes import Descendants
from ..desktop.protocol import Box, Picture, Window
from ..waiting import until
from ..win32 import library
from . import opened
from .page import Page
from .wizard import Wizard

_PROMPT_SECONDS = 20
_SAMPLES = 6
_STEP_ASIDE_SECONDS = 5


def look_at_next(context: Context, *, name: str, choose: str | None, hover: bool) -> dict[str, Any]:
    wizard = opened(context)
    page = wizard.look()
    if page and choose:
        choice = page.find(choose)
        page = wizard.choose(page, choice) if choice else None
    if not page or not (button := page.forward()):
        return {"picture": None, "colours": {}}
    if hover:
        wizard.desktop.point_at(*button.box.point())
        wizard.desktop.activate(page.window)
    wizard.park_pointer(page)
    file = f"{wizard.name}-next-{name}.png"
    return {"picture": file, "colours": _colours(wizard.photograph(page, file), button.box)}


def _colours(picture: Picture, box: Box) -> dict[str, int]:
    """Count the pixels of each ``rrggbb`` in a part of the screen."""
    gdiplus, token, image = library("gdiplus"), ctypes.c_size_t(), ctypes.c_void_p()
    gdiplus.GdiplusStartup(ctypes.byref(token), (ctypes.c_size_t * 3)(1), None)
    if status := gdiplus.GdipCreateBitmapFromFile(str(picture.file), ctypes.byref(image)):
        raise OSError(f"{picture.file} is no picture: GDI+ status {status}")
    left, top, pixel = box.x - picture.x, box.y - picture.y, ctypes.c_uint()
    counts = Counter(
        f"{pixel.value & 0xFFFFFF:06x}"
        for y in range(top, top + box.height)
        for x in range(left, left + box.width)
        if gdiplus.GdipBitmapGetPixel(image, x, y, ctypes.byref(pixel)) == 0
    )
    gdiplus.GdipDisposeImage(image)
    return dict(counts)


def elevate(context: Context, *, approve: bool, timeout_seconds: float) -> dict[str, Any]:
    """Press Next, answer the prompt, and see who carries on."""
    wizard = opened(context)
    desktop, page = wizard.desktop, wizard.look()
    wizard.stopped_by = "no window"
    if not page or not (button := page.forward()):
        return {"prompted": False}
    since = desktop.now()
    wizard.click(button)
    record = desktop.await_prompt(since, _PROMPT_SECONDS)
    if not record["prompted"]:
        return record
    record["responsive"] = all(desktop.responds(page.window) for _ in range(_SAMPLES))
    record["answer"] = answer = desktop.answer_prompt(since, approve)
    if not answer["performed"]:
        return record
    if approve:
        return record | _hand_over(wizard, page.window, answer["elevated"], timeout_seconds)
    return record | _recover(wizard, page, timeout_seconds)


def _hand_over(
    parent: Wizard, window: Window, elevated: list[dict[str, Any]], seconds: float
) -> dict[str, Any]:
    page = None
    # The child is the loader again, at the same path.
    loaders = (p for p in elevated if p["executable"].lower() == parent.executable.lower())
    if loader := next(loaders, None):
        desktop = desktops.of(parent.context, "elevatedUser")
        program = Descendants(loader["process_id"], desktop.stop)
        child = Wizard(parent.context, desktop, program, parent.name, parent.executable)
        parent.elevated_child = child
        if page := child.await_page(seconds):
            parent.stopped_by = None
    return {
        "child_title": page.window.title if page else None,
        "parent": _state(parent, window, hidden_within=_STEP_ASIDE_SECONDS),
    }


def _recover(wizard: Wizard, asking: Page, seconds: float) -> dict[str, Any]:
    """Dismiss the message that follows a refusal."""

    def message() -> Page | None:
        page = wizard.look()
        return page if page and page.window.handle != asking.window.handle else None

    if (dialog := until(message, seconds)) and (ok := dialog.forward()):
        wizard.photograph(dialog, f"{wizard.name}-refusal.png")
        wizard.click(ok)
        until(lambda: not message(), _STEP_ASIDE_SECONDS)
    return {
        "message_title": dialog.window.title if dialog else None,
        "parent": _state(wizard, asking.window, hidden_within=0),
    }


def _state(wizard: Wizard, window: Window, hidden_within: float) -> dict[str, Any]:
    desktop = wizard.desktop

    def visible() -> bool:
        return any(w.handle == window.handle for w in desktop.windows(wizard.processes()[0]))

    shown = until(visible, hidden_within, lambda seen: not seen)
    responsive = desktop.responds(window)
    return {
        "alive": wizard.program.process_id in wizard.program.running(),
        "responsive": responsive,
        "visible": shown,
        "enabled_ids": [c.id for c in desktop.controls(window) if c.enabled] if shown else [],
    }
