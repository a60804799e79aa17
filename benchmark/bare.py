"""What the lab is compared with: Wine with nobody watching, and the usual home-made script."""

import os
import subprocess
from collections.abc import Sequence
from pathlib import Path

from tigersetup_lab.locations import cached

_ENVIRONMENT = {
    "PATH": "/usr/bin:/bin",
    "HOME": "/tmp",
    "DISPLAY": ":7",
    "WINEPREFIX": "/tmp/machine",
    "WINEDEBUG": "-all",
    "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe,winedbg.exe=",
}
_DISPLAY = "Xvfb :7 -nolisten tcp & while [ ! -S /tmp/.X11-unix/X7 ]; do sleep 0.01; done"
_LISTING = """
find . -type f >/tmp/{0}.files
wine reg export HKLM /tmp/{0}.lm
wine reg export HKCU /tmp/{0}.cu
"""


def _sandboxed(
    mounts: Sequence[str | Path], lines: Sequence[str], *, one_core: bool = False
) -> None:
    system = ["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--tmpfs", "/tmp"]
    # Debian's Wine writes to the user's folder below /run, if there is one.
    system += ["--tmpfs", "/run"]
    isolation = ["--unshare-pid", "--unshare-net", "--die-with-parent"]
    pinned = ["taskset", "-c", str(max(os.sched_getaffinity(0)))] if one_core else []
    script = "\n".join([_DISPLAY, *lines])
    subprocess.run(
        [*pinned, "bwrap", *system, *isolation, *mounts, "sh", "-ec", script],
        env=_ENVIRONMENT,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        check=True,
        timeout=1800,
    )


def _new_prefix(folder: Path) -> None:
    lines = ["wineboot -i", "wine winecfg -v win10", "wineserver -w"]
    _sandboxed(["--bind", folder, "/tmp/machine"], [*lines, "mkdir /tmp/machine/drive_c/in"])


def floor(inputs: Path, *lines: str, one_core: bool = False) -> None:
    """Boot a clean machine with `inputs` as ``C:\\in``, run the lines, and throw it away."""
    disk: list[str | Path] = [
        "--overlay-src",
        cached("benchmark-prefix", _new_prefix),
        "--tmp-overlay",
        "/tmp/machine",
    ]
    share: list[str | Path] = [
        "--ro-bind",
        inputs,
        "/tmp/machine/drive_c/in",
        "--chdir",
        "/tmp/machine/drive_c",
    ]
    _sandboxed([*disk, *share], ["wineserver -p", *lines], one_core=one_core)


def usual_script(inputs: Path, install: str, uninstall: str) -> None:
    """A new prefix for the test, with ``find`` and ``reg export`` before and after."""
    prepare = ["wineboot -i", "cd /tmp/machine/drive_c", "ln -s /tmp/in in"]
    compare = "for part in files lm cu; do diff /tmp/before.$part /tmp/after.$part || true; done"
    steps = [_LISTING.format("before"), install, uninstall, _LISTING.format("after"), compare]
    _sandboxed(["--ro-bind", inputs, "/tmp/in"], [*prepare, *steps])
