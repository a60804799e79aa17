"""A running wizard: find its window, photograph it and operate its controls."""

import time
from pathlib import PureWindowsPath
from typing import Any

from ..context import Context
from ..desktop.protocol import Box, Control, Desktop, Picture, Program, Window
from ..waiting import until
from .page import Identity, Page

# Part of a window's frame is transparent on Windows, and belongs to whatever lies behind it.
_FRAME = 16
_REACTION_SECONDS = 5
_PAINT_SECONDS = 2


class Wizard:
    def __init__(
        self, context: Context, desktop: Desktop, program: Program, name: str, executable: str
    ) -> None:
        self.context, self.desktop, self.program = context, desktop, program
        self.name, self.executable = name, executable
        self.started = time.monotonic()
        self.pages: dict[Identity, dict[str, Any]] = {}
        """What was recorded of each page so far, by its identity."""
        self.forward_ids: dict[int, list[str]] = {}
        """By window, the button that led on so far. Another may have the focus on a later page."""
        self.elevated_child: Wizard | None = None
        self.stopped_by: str | None = None
        """Why it cannot be driven any further."""

    def processes(self) -> tuple[list[int], list[int]]:
        """Return its own processes, and the programs that it has started.

        A loader leaves the window to an engine, which has its name or lies in a temporary folder.
        """
        name = PureWindowsPath(self.executable).name.lower()
        own: list[int] = []
        started: list[int] = []
        for process_id, image in self.program.running().items():
            *folders, file = PureWindowsPath(image.lower()).parts or [name]
            is_own = process_id == self.program.process_id or file == name or "temp" in folders
            (own if is_own else started).append(process_id)
        return own, started

    def look(self) -> Page | None:
        """Return the frontmost of its windows that takes input, or else the frontmost."""
        windows = self.desktop.windows(self.processes()[0])
        pages = [Page(window, self.desktop.controls(window)) for window in windows]
        usable = (page for page in pages if any(c.enabled for c in page.of_kind("button")))
        return next(usable, None) or next((page for page in pages if page.controls), None)

    def with_listed_boxes(self, page: Page) -> Page:
        """Add the boxes in its lists, if it is a last page: only there are they plain offers."""
        is_last = self.pages.get(page.identity, {}).get("last")
        lists = page.of_kind("input") if is_last else []
        boxes = (box for control in lists for box in self.desktop.boxes_in(control))
        return Page(page.window, [*page.controls, *boxes])

    def await_page(self, seconds: float) -> Page | None:
        """Wait for its first page, unless it ends without one."""
        return until(self.look, seconds, lambda page: page or not self.processes()[0])

    def engine(self, window: Window) -> int | None:
        """Return the process that owns the window."""
        own = self.processes()[0]
        return next((n for n in own if window in self.desktop.windows([n])), None)

    def obstructions(self, window: Window, may_raise: bool) -> list[str]:
        """Ask who owns its centre, and the centre of each part that it shares with a window."""
        x, y, width, height = window.box
        inner = Box(x + _FRAME, y + _FRAME, width - 2 * _FRAME, height - 2 * _FRAME)

        def others() -> list[str]:
            shared = (inner.overlap(other.box) for other in self.desktop.windows())
            points = dict.fromkeys(box.point() for box in (inner, *shared) if box)
            owners = [self.desktop.window_at(*point) for point in points]
            foreign = [o for o in owners if not o or o.handle != window.handle]
            return list(dict.fromkeys(str(owner or "no window") for owner in foreign))

        if not others():
            return []
        if may_raise:
            self.desktop.activate(window)
        return until(others, _PAINT_SECONDS, lambda found: not found)

    def photograph(self, page: Page, name: str) -> Picture:
        """Keep a picture of the page once it has been painted: when two in a row are alike."""
        deadline = time.monotonic() + (0 if page.shows_progress else _PAINT_SECONDS)
        earlier = None
        while True:
            picture = self.desktop.capture(page.window, name)
            content = self.context.artifacts[name] = picture.file.read_bytes()
            if content == earlier or time.monotonic() >= deadline:
                return picture
            earlier = content
            self.desktop.responds(page.window)
            time.sleep(0.03)

    def click(self, control: Control) -> None:
        # A check box may be far wider than the part of it that reacts.
        across = 0.5 if control.kind == "button" else min(0.5, 8 / max(control.box.width, 1))
        self.desktop.click(*control.box.point(across))

    def choose(self, page: Page, control: Control, chord: list[str] | None = None) -> Page:
        """Click a check box or radio button, or press its keys; return the page as that left it."""
        wanted = control.kind == "radio" or not control.checked
        if chord:
            self.press(page, *chord)
        else:
            self.click(control)

        def reread() -> Page:
            self.desktop.responds(page.window)
            return self.with_listed_boxes(Page(page.window, self.desktop.controls(page.window)))

        def reacted(now: Page) -> bool:
            found = now.again(control)
            return not found or found.checked in (wanted, None)

        until(reread, _REACTION_SECONDS, reacted)
        # The box changes first, and the wizard then updates its buttons.
        return reread()

    def press(self, page: Page, *chord: str) -> None:
        self.desktop.activate(page.window)
        self.desktop.press(*chord)

    def park_pointer(self, page: Page) -> None:
        """Move it to the header, where it highlights nothing and brings up no tip."""
        self.desktop.point_at(*page.window.box.point(0.8, 0.12))
