"""Start a shell script that sees one Wine prefix and nothing of the user's.

The sandbox is built from an empty root: the system's programs are readable, the machine's own
folder is writable, and home folders, other mounts, host processes and the network do not exist.
"""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from ...guest.context import HOME_NAME
from .fonts import NO_FONTS
from .host import ISOLATION, Host
from .missing_features import WINEDEBUG
from .reaper import NO_SIGKILL

if TYPE_CHECKING:
    import psutil

HOST_NAME = "wine-lab"
_SYSTEM = (
    *("/usr", "/bin", "/lib", "/lib32", "/lib64", "/sys/devices/system/cpu"),
    *("/etc/alternatives", "/etc/ld.so.cache"),
)
_INTERNET = ("/etc/resolv.conf", "/etc/ssl/certs")
# Without these, Wine offers to download Gecko, writes menu entries and waits in a debugger.
_DLL_OVERRIDES = "mshtml=;winemenubuilder.exe=d;winedbg.exe=d"

# Debian's Wine has no preloader, so a randomly placed heap sometimes covers an address that Wine
# needs, and that process fails to start. A container may forbid fixed addresses.
_FIXED_ADDRESSES = 'setarch -R true 2>/dev/null && exec setarch -R sh -c "$1"; exec sh -c "$1"'
_START_DISPLAY = """
mkfifo "$SCRATCH/display"
"$XVFB" -displayfd 3 -screen 0 1920x1080x24 -nolisten tcp -extension GLX -noreset $XVFB_OPTIONS \
    3>"$SCRATCH/display" </dev/null >/dev/null 2>&1 &
display_server=$!
trap '"$WINESERVER" -k; "$WINESERVER" -w; kill $display_server' EXIT
start_wine() {
    [ -z "$CORE" ] || taskset -cp "$CORE" $$ >/dev/null
    "$WINESERVER" -p </dev/null >/dev/null
    read -r number <"$SCRATCH/display"
    rm "$SCRATCH/display"
    export DISPLAY=:$number
}
"""


class Sandbox:
    """One boot of a machine whose disk is `folder`/prefix, over `lower` if the host can."""

    def __init__(
        self,
        host: Host,
        folder: Path,
        script: str,
        *,
        lower: Path | None = None,
        shares: Mapping[str, Path],
        user: str,
        language: str = "en-US",
        internet: bool = False,
        core: int | None = None,
    ) -> None:
        """`shares` appear read-only in the agent's home; `folder`/setup is ``$SETUP``."""
        self._host, self._folder = host, folder
        inside = Path("/lab") if host.bwrap else folder
        locale = _write_locale(folder / "setup", language)
        (folder / "setup/fonts.conf").write_text(NO_FONTS)
        self._environment = {
            "PATH": "/usr/bin:/bin",
            "HOME": "/tmp" if host.bwrap else str(folder),
            # Not TMPDIR: Debian's Wine 10 crashes on it where /run/user has no folder for the user.
            "SCRATCH": "/tmp" if host.bwrap else str(folder),
            "FONTCONFIG_FILE": str(inside / "setup/fonts.conf"),
            "SETUP": str(inside / "setup"),
            "USER": user,
            "LC_ALL": locale,
            "LOCPATH": str(inside / "setup"),
            "WINE": str(host.wine),
            "WINESERVER": str(host.wineserver),
            "WINEPREFIX": str(inside / "prefix"),
            "WINEDEBUG": WINEDEBUG,
            # Only setting up offers Mono. Later, mscoree must load to log who uses .NET.
            "WINEDLLOVERRIDES": _DLL_OVERRIDES + ("" if lower else ";mscoree="),
            "CORE": "" if core is None else str(core),
            "XVFB": str(host.xvfb),
            # With the host's network come its abstract sockets, where a display may be taken.
            "XVFB_OPTIONS": "-nolisten local" if host.bwrap else "",
        }
        command = ["/bin/sh", "-c", _FIXED_ADDRESSES, "sh", _START_DISPLAY + script]
        report, reporter = os.pipe()
        seccomp = os.memfd_create("seccomp")
        os.pwrite(seccomp, NO_SIGKILL, 0)
        if host.bwrap:
            before: list[str] = []
            disk = ["--bind", f"{folder}/prefix", "/lab/prefix"]
            if lower and host.overlay:
                (folder / "work").mkdir(exist_ok=True)
                before, disk = host.overlay(lower, folder, "/lab/prefix")
            bwrap = [*before, str(host.bwrap), *ISOLATION, "--info-fd", str(reporter)]
            bwrap += ["--seccomp", str(seccomp)]
            command = [*bwrap, *disk, *_mounts(host, folder, shares, internet), *command]
        else:
            _link_shares(folder / "prefix", shares)
            command = [sys.executable, "-IS", str(Path(__file__).with_name("reaper.py")), *command]
        self.process = subprocess.Popen(
            command,
            env=self._environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            pass_fds=(reporter, seccomp),
            start_new_session=True,
        )
        os.close(reporter)
        os.close(seccomp)
        with os.fdopen(report) as info:
            started = info.read() if host.bwrap else ""
        self._first_process: int | None = json.loads(started)["child-pid"] if started else None
        self._watch = os.pidfd_open(self._first_process) if self._first_process else None

    @property
    def reaper(self) -> int | None:
        """The id of the process that inherits all of Wine's."""
        return self._first_process if self._host.bwrap else self.process.pid

    @property
    def proc(self) -> Path | None:
        """The sandbox's entry in ``/proc``."""
        return Path(f"/proc/{self._first_process}") if self._first_process else None

    @property
    def prefix(self) -> Path:
        """The disk as the guest sees it. Its links are the guest's, and must not be followed."""
        return self.proc / "root/lab/prefix" if self.proc else self._folder / "prefix"

    def processes(self) -> "list[psutil.Process]":
        import psutil

        if self._host.bwrap:
            return psutil.Process(self.process.pid).children(recursive=True)
        # Without a PID namespace, a machine's processes are those that carry its prefix.
        mark = os.fsencode(f"WINEPREFIX={self._environment['WINEPREFIX']}")
        return [process for process in psutil.process_iter() if mark in _variables(process.pid)]

    def kill(self) -> None:
        """End every process at once, giving Wine no chance to save the registry."""
        if self._watch is not None:
            # The kernel ends a PID namespace with its first process, and bwrap waits for that.
            with suppress(ProcessLookupError):
                signal.pidfd_send_signal(self._watch, signal.SIGKILL)
            os.close(self._watch)
            self._watch = None
        elif not self._host.bwrap:
            import psutil

            for process in self.processes():
                with suppress(psutil.Error):
                    process.kill()
            _remove_server_folder(self.prefix)
        self.process.wait()
        for pipe in (self.process.stdin, self.process.stdout, self.process.stderr):
            with suppress(BrokenPipeError):
                assert pipe
                pipe.close()


def _variables(process: int) -> list[bytes]:
    """Ask each thread in turn: a process of Wine's may outlive its first, which then tells none."""
    with suppress(OSError):
        for thread in Path(f"/proc/{process}/task").iterdir():
            with suppress(OSError):
                if variables := (thread / "environ").read_bytes():
                    return variables.split(b"\0")
    return []


def _remove_server_folder(prefix: Path) -> None:
    """Debian's Wine makes one in /tmp for each prefix, notes its name there, and leaves it."""
    with suppress(OSError):
        name = (prefix / "wineserver").read_text(encoding="latin-1").strip("\0\n")
        if re.fullmatch(r"wine-\w{6}", name):
            (prefix / "wineserver").unlink()
            shutil.rmtree(f"/tmp/{name}")


def _write_locale(setup: Path, language: str) -> str:
    """Wine takes its language from the locale's name, so the C locale serves under any name."""
    name = f"{language.replace('-', '_')}.UTF-8"
    setup.mkdir(exist_ok=True)
    if not (setup / name).is_symlink():
        (setup / name).symlink_to(min(Path("/usr/lib/locale").glob("C.[uU]*"), default="C.utf8"))
    return name


def _mounts(host: Host, folder: Path, shares: Mapping[str, Path], internet: bool) -> Iterator[str]:
    (folder / "setup/hosts").write_text(f"127.0.0.1 localhost {HOST_NAME}\n")
    installation = host.wine.parent.parent
    wine = (str(installation / part) for part in ("bin", "lib", "lib32", "lib64", "share/wine"))
    elsewhere = () if host.wine.is_relative_to("/usr") else wine
    for path in (*_SYSTEM, *elsewhere, *(_INTERNET if internet else ())):
        yield from ("--ro-bind-try", path, path)
    yield from ("--dev", "/dev", "--proc", "/proc", "--size", str(2**30), "--tmpfs", "/tmp")
    yield from ("--dir", "/tmp/.X11-unix", "--dir", "/run/user", "--hostname", HOST_NAME)
    yield from ("--ro-bind", f"{folder}/setup", "/lab/setup")
    yield from ("--ro-bind", f"{folder}/setup/hosts", "/etc/hosts")
    # Mounted outside the disk and linked from it: the guest could swap a mount point for a link.
    for name, source in shares.items():
        yield from ("--ro-bind", str(source), f"/lab/shares/{name}")
    yield from ("--remount-ro", "/", "--chdir", "/")
    if not internet:
        yield "--unshare-net"


def _link_shares(prefix: Path, shares: Mapping[str, Path]) -> None:
    for name, source in shares.items():
        link = prefix / "drive_c" / HOME_NAME / name
        link.unlink(missing_ok=True)
        link.symlink_to(source)


def copy_disk(image: Path, prefix: Path) -> None:
    """Restore without an overlay. Hard links would let a write in place change the image."""
    shutil.copytree(image, prefix, symlinks=True, dirs_exist_ok=True)
