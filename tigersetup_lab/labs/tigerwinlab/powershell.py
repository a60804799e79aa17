"""Run a PowerShell script as a child process that can always be ended."""

import os
import shutil
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from ...errors import LabError

Parameters = Mapping[str, str | int | bool | Path | None]
_LAUNCH = ("-NoLogo", "-NoProfile", "-NonInteractive", "-ExecutionPolicy", "Bypass", "-File")


@dataclass(frozen=True)
class Ended:
    exit_code: int | None
    """None if the time ran out."""
    stdout: str
    stderr: str

    @property
    def said(self) -> str:
        """The end of what it printed, on one line."""
        return " ".join((self.stderr.strip() or self.stdout).split())[-500:] or "nothing"


def run_script(script: Path, parameters: Parameters, logs: Path, seconds: float) -> Ended:
    """Leave out what is False, empty or None. Output goes to ``<logs>.stdout.log`` and so on."""
    pwsh = shutil.which("pwsh")
    if pwsh is None:
        raise LabError(
            "TigerWinLab needs PowerShell 7, and there is no pwsh on PATH. "
            "Install it: winget install Microsoft.PowerShell"
        )
    command = [pwsh, *_LAUNCH, str(script)]
    for name, value in parameters.items():
        if value:
            command += [f"-{name}"] if value is True else [f"-{name}", str(value)]
    outputs = [logs.with_name(f"{logs.name}.{stream}.log") for stream in ("stdout", "stderr")]
    # Files, not pipes: the lab's detached maintenance would hold a pipe open.
    with outputs[0].open("wb") as stdout, outputs[1].open("wb") as stderr:
        process = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=stdout,
            stderr=stderr,
            env={**os.environ, "NO_COLOR": "1"},
        )
    try:
        with suppress(subprocess.TimeoutExpired):
            process.wait(seconds)
    finally:
        if (exit_code := process.poll()) is None:
            _end_tree(process)
    return Ended(exit_code, _text(outputs[0]), _text(outputs[1]))


def _end_tree(process: "subprocess.Popen[bytes]") -> None:
    descendants = []
    with suppress(psutil.Error):
        descendants = psutil.Process(process.pid).children(recursive=True)
    process.kill()
    for descendant in descendants:
        with suppress(psutil.Error):
            descendant.kill()
    process.wait()


def _text(log: Path) -> str:
    content = log.read_bytes()
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        # On Windows, redirected output is in the console's code page.
        return content.decode("oem" if sys.platform == "win32" else "utf-8", errors="replace")
