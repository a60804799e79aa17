"""What the agent can do on a desktop. Each lab serves this, and drivers use nothing else."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple, Protocol

Kind = Literal["button", "check", "radio", "progress", "input", "document", "other"]
"""An ``input`` is a text field or a list to choose from; a ``document`` is read, like a licence."""


class Box(NamedTuple):
    """In screen pixels."""

    x: int
    y: int
    width: int
    height: int

    @classmethod
    def within(cls, left: int, top: int, right: int, bottom: int) -> "Box":
        return cls(left, top, right - left, bottom - top)

    def point(self, across: float = 0.5, down: float = 0.5) -> tuple[int, int]:
        return self.x + int(self.width * across), self.y + int(self.height * down)

    def overlap(self, other: "Box") -> "Box | None":
        x, y = max(self.x, other.x), max(self.y, other.y)
        width = min(self.x + self.width, other.x + other.width) - x
        height = min(self.y + self.height, other.y + other.height) - y
        return Box(x, y, width, height) if min(width, height) > 0 else None


@dataclass(frozen=True)
class Window:
    handle: int
    title: str
    class_name: str
    program: str
    """The name of its process, without ``.exe``."""
    box: Box

    def __str__(self) -> str:
        return f'"{self.title}" ({self.class_name} of {self.program})'


WHOLE_DESKTOP = Window(0, "", "", "", Box(0, 0, 0, 0))
"""Has `Desktop.find` look in every window, listed or not, where the lab can."""


@dataclass(frozen=True)
class Control:
    id: str
    kind: Kind
    label: str
    """Without the ``&`` that marks its Alt key."""
    enabled: bool
    checked: bool | None
    """None unless it is a check box or radio button that gave its state."""
    default: bool
    """Whether Enter presses it."""
    box: Box
    handle: int | None = None


@dataclass(frozen=True)
class Picture:
    file: Path
    """A PNG file."""
    x: int
    y: int


class Program(Protocol):
    """A started process with all that it starts."""

    process_id: int

    def running(self) -> dict[int, str]:
        """Return the executable of each living process, by process id."""

    def outcome(self) -> tuple[int | None, str]:
        """Return the first process's exit code, None while it lives, and what it printed."""

    def kill(self) -> None: ...


class Desktop(Protocol):
    def session(self) -> dict[str, Any]:
        """Measure the signed-in ``user``, ``scale_percent`` and the ``obstructions``, if known."""

    def start(
        self, executable: str, arguments: str, seconds: float, directory: str | None = None
    ) -> Program:
        """`arguments` is the rest of the command line, already quoted."""

    def windows(self, process_ids: Collection[int] | None = None) -> list[Window]:
        """Return the visible top-level windows, frontmost first."""

    def controls(self, window: Window) -> list[Control]:
        """Return its visible controls; none if the window has gone."""

    def boxes_in(self, control: Control) -> list[Control]:
        """Return the check boxes that a list draws by itself, and `controls` therefore omits."""

    def find(self, window: Window, label: str) -> Box | None:
        """Locate the element whose label matches a pattern, even where elements have no ids."""

    def window_at(self, x: int, y: int) -> Window | None:
        """Return the top-level window that owns that pixel."""

    def responds(self, window: Window) -> bool:
        """Whether it takes a message in good time."""

    def capture(self, window: Window, name: str) -> Picture:
        """Photograph the window's part of the screen, with whatever lies on top of it."""

    def activate(self, window: Window) -> None: ...

    def close(self, window: Window) -> None: ...

    def point_at(self, x: int, y: int) -> None: ...

    def click(self, x: int, y: int) -> None: ...

    def press(self, *chord: str) -> None:
        """``press("Menu", "A")`` is Alt+A. Other names are ``Return`` and ``LWin``."""

    def type(self, text: str) -> None: ...

    def stop(self, process_id: int) -> None: ...

    def is_elevated(self, process_id: int) -> bool | None:
        """Read a process's token. None if that is not possible."""

    def prompt_is_up(self) -> bool:
        """Whether an elevation prompt has taken over the input."""

    def now(self) -> object:
        """Mark the moment before a click, so that only the prompt it raises is answered."""

    def await_prompt(self, since: object, seconds: float) -> dict[str, Any]:
        """Return ``prompted`` and ``secure_desktop`` for a prompt raised after that moment."""

    def answer_prompt(self, since: object, approve: bool) -> dict[str, Any]:
        """Return ``performed``, ``reason``, ``method`` and the newly ``elevated`` processes.

        Each of those has ``process_id``, ``executable``, ``command_line`` and ``integrity``.
        """
