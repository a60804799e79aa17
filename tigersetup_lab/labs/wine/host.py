"""What the Wine lab needs of this computer, and how to get what is missing."""

import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from ...errors import LabError

INSTALL_COMMAND = (
    "sudo dpkg --add-architecture i386 && sudo apt-get update && sudo apt-get install "
    "--no-install-recommends wine wine64 wine32:i386 xvfb bubblewrap fonts-liberation"
)
_NO_NAMESPACES = (
    "The sandbox cannot start, because this system refuses namespaces ({reason}). "
    "On Ubuntu 24.04 and later, run `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`. "
    "In Docker, add --privileged. In a throwaway container with nothing to protect, "
    "pass --lab-unconfined."
)
ISOLATION = (
    *("--unshare-user", "--unshare-pid", "--unshare-ipc", "--unshare-uts"),
    *("--cap-drop", "ALL", "--new-session", "--die-with-parent"),
)


@dataclass(frozen=True)
class Host:
    wine: Path
    wineserver: Path
    xvfb: Path
    wine_version: str
    bwrap: Path | None
    """None when running unconfined."""
    overlay: bool


def missing_programs(*, unconfined: bool) -> list[str]:
    programs = ["wine", "wineserver", "Xvfb", *(() if unconfined else ("bwrap",))]
    return [program for program in programs if not shutil.which(program)]


def examine(scratch: Path, *, unconfined: bool) -> Host:
    """Find the programs and try the sandbox; raise `LabError` with the remedy if it cannot run."""
    if missing := missing_programs(unconfined=unconfined):
        raise LabError(
            f"The Wine lab needs {', '.join(missing)}. On Debian or Ubuntu:\n  {INSTALL_COMMAND}"
        )
    wine, wineserver, xvfb = (_located(program) for program in ("wine", "wineserver", "Xvfb"))
    bwrap = None if unconfined else _located("bwrap")
    overlay = bwrap is not None and _overlay_works(bwrap, scratch)
    if bwrap and not overlay and (reason := _refusal(bwrap)):
        raise LabError(_NO_NAMESPACES.format(reason=reason))
    version = subprocess.run(
        [wine, "--version"],
        capture_output=True,
        text=True,
        timeout=60,
        env={**os.environ, "WINEDEBUG": "-all"},
    )
    if version.returncode:
        raise LabError(f"Wine does not start: {version.stderr.strip()}\n  {INSTALL_COMMAND}")
    return Host(wine, wineserver, xvfb, version.stdout.strip(), bwrap, overlay)


def _located(program: str) -> Path:
    return Path(shutil.which(program) or program).resolve()


def _overlay_works(bwrap: Path, scratch: Path) -> bool:
    """It takes bubblewrap 0.10, Linux 5.11, and a scratch folder that is no overlay itself."""
    lower, upper, work = (scratch / "trial" / name for name in ("lower", "upper", "work"))
    for folder in (lower, upper, work):
        folder.mkdir(parents=True)
    return not _refusal(bwrap, "--overlay-src", lower, "--overlay", upper, work, lower)


def _refusal(bwrap: Path, *mounts: str | Path) -> str:
    command = [str(bwrap), *ISOLATION, "--unshare-net", "--ro-bind", "/", "/", "--proc", "/proc"]
    trial = subprocess.run([*command, *mounts, "true"], capture_output=True, text=True, timeout=60)
    return (trial.stderr.strip() or f"exit code {trial.returncode}") if trial.returncode else ""
