"""What became of the program that a wizard's last page offered to start."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from .. import desktop as desktops
from .. import files
from ..context import Context
from ..desktop import processes
from ..waiting import until

_SHELL_SECONDS = 10


def launched(
    context: Context, *, program: str, path: str, timeout_seconds: float
) -> dict[str, Any]:
    """Wait for the program's report for as long as the program runs."""
    file = context.path(path)
    running = processes.named(program)
    until(lambda: _report(file) or not processes.named(program), timeout_seconds)
    return {
        "running": bool(running),
        "report": _report(file),
        "shells": processes.named("explorer.exe"),
    }


def _report(file: Path) -> Any:
    with suppress(OSError, ValueError):
        return json.loads(file.read_bytes())
    return None


def newest_log(context: Context, *, path: str, lines: int) -> dict[str, Any]:
    folder = context.path(path)
    newest = max(folder.glob("*.log"), key=lambda log: log.stat().st_mtime_ns, default=None)
    return files.read(context, path=str(newest or folder / "any.log"), lines=lines)


def shell(context: Context, *, end: bool) -> dict[str, Any]:
    """List Explorer's processes, after ending them if asked. A lab may not list its windows."""

    def explorers() -> list[str]:
        return [f"explorer.exe ({process_id})" for process_id in processes.named("explorer.exe")]

    before = explorers()
    for process_id in processes.named("explorer.exe") if end else ():
        desktops.of(context, "elevatedUser").stop(process_id)
    after = until(explorers, _SHELL_SECONDS if end else 0, lambda found: not found)
    return {"before": before, "after": after}
