"""What the Wine lab needs of this computer, and how to get what is missing."""

import os
import shutil
import subprocess
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ...errors import LabError

INSTALL_COMMAND = (
    "sudo dpkg --add-architecture i386 && sudo apt-get update && sudo apt-get install "
    "--no-install-recommends wine wine64 wine32:i386 xvfb bubblewrap fonts-liberation fonts-wine"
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
    overlay: "Overlay | None"
    """None if each machine needs a whole copy of the image."""


Overlay = Callable[[Path, Path, str], tuple[list[str], list[str]]]
"""From an image, a machine's folder and a mount point: words to go before bwrap, and after."""


def _bubblewraps_overlay(image: Path, folder: Path, target: str) -> tuple[list[str], list[str]]:
    layers = ["--overlay-src", str(image), "--overlay", f"{folder}/prefix", f"{folder}/work"]
    return [], [*layers, target]


def _own_overlay(image: Path, folder: Path, target: str) -> tuple[list[str], list[str]]:
    """For bubblewrap before 0.10, as in Ubuntu 24.04: mount it in a namespace around bwrap's."""
    # By relative names, since the options cannot quote a comma or a colon.
    script = (
        'cd "$1" && ln -sfn "$2" image && mkdir -p disk && shift 2 && mount -t overlay disk '
        '-o userxattr,lowerdir=image,upperdir=prefix,workdir=work disk && exec "$@"'
    )
    namespace = ["unshare", "--user", "--map-root-user", "--mount"]
    before = [*namespace, "sh", "-c", script, "sh", str(folder), str(image)]
    return before, ["--bind", f"{folder}/disk", target]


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
    overlay = _working_overlay(bwrap, scratch / "trial") if bwrap else None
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
    # `wine` may be a 32-bit program, which starts a 64-bit one through a third.
    if (wine64 := wineserver.with_name("wine64")).is_file():
        wine = wine64
    return Host(wine, wineserver, xvfb, version.stdout.strip(), bwrap, overlay)


def _located(program: str) -> Path:
    return Path(shutil.which(program) or program).resolve()


def _working_overlay(bwrap: Path, folder: Path) -> Overlay | None:
    """Either way takes Linux 5.11, and a scratch folder that is not on an overlay itself."""
    for name in ("lower", "prefix", "work"):
        (folder / name).mkdir(parents=True)
    for overlay in (_bubblewraps_overlay, _own_overlay):
        if not _refusal(bwrap, *overlay(folder / "lower", folder, f"{folder}/lower")):
            return overlay
    return None


def _refusal(bwrap: Path, before: Sequence[str] = (), mounts: Sequence[str] = ()) -> str:
    sandbox = [str(bwrap), *ISOLATION, "--unshare-net", "--ro-bind", "/", "/", "--proc", "/proc"]
    try:
        trial = subprocess.run(
            [*before, *sandbox, *mounts, "true"], capture_output=True, text=True, timeout=60
        )
    except OSError as error:
        return str(error)
    return (trial.stderr.strip() or f"exit code {trial.returncode}") if trial.returncode else ""
