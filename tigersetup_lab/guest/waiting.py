"""Wait for a condition, never for a time."""

import time
from collections.abc import Callable
from typing import Any, TypeVar

from . import registry
from .context import Context

T = TypeVar("T")
_POLL_SECONDS = 0.1


def until(look: Callable[[], T], seconds: float, done: Callable[[T], object] = bool) -> T:
    """Look until what is seen satisfies `done` or the time is up, and return the last sight."""
    deadline = time.monotonic() + seconds
    while not done(seen := look()) and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)
    return seen


def gone(context: Context, *, paths: list[str], timeout_seconds: float) -> dict[str, Any]:
    def matches(pattern: str) -> list[str]:
        if pattern.startswith(("HKLM\\", "HKCU\\")):
            return [pattern] if registry.read(context, key=pattern)["exists"] else []
        path = context.path(pattern)
        if "*" in path.name:
            return sorted(map(str, path.parent.glob(path.name)))
        return [str(path)] if path.exists() else []

    def remaining() -> list[str]:
        return [path for pattern in paths for path in matches(pattern)]

    left = until(remaining, timeout_seconds, lambda found: not found)
    return {"sought": [*map(context.expand, paths)], "remaining": left}
