"""A program with one window. With `--report FILE`, it writes down how it was started."""

import json
import os
import sys
import time
from pathlib import Path

from .. import process, simulation, win32
from ..win32 import user32


def _write_report(path: Path, window: int, foreground_after_ms: int | None) -> None:
    elevated = simulation.is_elevated()
    types = {"elevated": "full", "administrator": "limited", "standard": "default"}
    report = {
        "pid": os.getpid(),
        "parent_pid": simulation.parent_pid(),
        "command_line": process.command_line(),
        "arguments": process.arguments(),
        "working_directory": str(Path.cwd()),
        "user": f"{os.environ.get('COMPUTERNAME', 'LAB')}\\{simulation.account()}",
        "elevated": elevated,
        "elevation_type": types[simulation.token()],
        "integrity_rid": 0x3000 if elevated else 0x2000,
        "administrators_enabled": elevated,
        "window_shown": win32.holds(user32.IsWindowVisible(window)),
        "foreground": foreground_after_ms is not None,
        "foreground_after_ms": foreground_after_ms,
        "foreground_at_end": user32.GetForegroundWindow() == window,
    }
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(report), "utf-8")


def main() -> int:
    settings = json.loads(process.member(sys.executable, "settings.json"))
    arguments, started = process.arguments(), time.monotonic()
    simulation.announce(arguments)
    switches = dict(zip(arguments[:6:2], arguments[1:6:2], strict=False))
    foreground_after_ms: int | None = None

    def handle(window: int, message: int, wparam: int, lparam: int) -> None:
        nonlocal foreground_after_ms
        if message != win32.WM_TIMER:
            return
        elapsed = int((time.monotonic() - started) * 1000)
        if foreground_after_ms is None and user32.GetForegroundWindow() == window:
            foreground_after_ms = elapsed
        if "--report" in switches and elapsed >= int(switches.get("--observe-ms", 0)):
            path = Path(os.path.expandvars(switches.pop("--report")))
            _write_report(path, window, foreground_after_ms)
        if elapsed >= float(switches.get("--exit-after-ms", "inf")):
            win32.destroy(window)

    window = win32.create_window("TigerSetupSample", settings["name"], (360, 200), handle)
    win32.present(window)
    user32.SetTimer(window, 1, 50, 0)
    win32.pump(window)
    return 0
