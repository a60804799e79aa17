"""Watch a running machine from the host: its memory, its disk, and processes that get killed.

Wine tells a process that was killed from outside as one that exited with 0. Only Linux knows
better, and only until the process is reaped. So the machine's reaper is held still, and the dead
stay to be examined.
"""

import os
import re
import shutil
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from ...errors import LabError
from . import scratch

GIBIBYTE = 2**30
MEMORY_BYTES = 3 * GIBIBYTE
DISK_BYTES = 20 * GIBIBYTE

_LOOK_SECONDS = 0.25
# The dead count towards a container's limit on processes.
_DEAD_AT_MOST = 256
_REAPING_SECONDS = 0.01
# Fields of /proc/PID/stat, counted from after the name.
_FLAGS, _STARTED, _WAIT_STATUS = 6, 19, 49
_EXITING = 0x4
# Wine interrupts, suspends and ends its threads with these.
_WINES_OWN = (signal.SIGINT, signal.SIGQUIT, signal.SIGUSR1)
# Libraries and other mapped files are left out: Linux shares them, and can drop them.
_MEMORY = re.compile(rb"^(?:RssAnon|RssShmem|VmSwap):\s*(\d+) kB", re.MULTILINE)


class _Process(NamedTuple):
    started: int
    id: int
    name: str
    memory: int
    wait_status: int | None
    """How it ended, which Linux knows before Wine notices; None while it lives."""


class Vitals:
    """One boot's watch. A look raises `LabError` if the machine can no longer be judged."""

    def __init__(self, reaper: int | None, folder: Path) -> None:
        self._folder, self._reaper_id = folder, reaper
        self._reaper: psutil.Process | None = None
        self._looked = time.monotonic()
        self._free = shutil.disk_usage(folder).free
        self._stored_at_most = 0

    def hold(self) -> None:
        """Keep each process that ends from now on."""
        with suppress(psutil.NoSuchProcess):
            if self._reaper_id and not self._reaper:
                reaper = psutil.Process(self._reaper_id)
                reaper.suspend()
                self._reaper = reaper

    def release(self) -> None:
        """Let the machine end."""
        reaper, self._reaper = self._reaper, None
        with suppress(psutil.NoSuchProcess):
            if reaper:
                reaper.resume()

    def glance(self) -> None:
        """Cheap enough to call all through a wait."""
        scratch.require_space(self._folder)
        if time.monotonic() - self._looked >= _LOOK_SECONDS:
            self.look()

    def look(self) -> None:
        self._looked = time.monotonic()
        self._limit_disk()
        with suppress(psutil.NoSuchProcess):
            children = self._reaper.children(recursive=True) if self._reaper else []
            if processes := [*filter(None, (_read(child.pid) for child in children))]:
                self._examine(processes)

    def _examine(self, processes: list[_Process]) -> None:
        if min(processes).wait_status is not None:
            # The oldest is the machine's script. The link to the agent reports its end.
            self.release()
            return
        dead = [(p.name, p.wait_status) for p in processes if p.wait_status is not None]
        for name, status in dead:
            if os.WIFSIGNALED(status) and os.WTERMSIG(status) not in _WINES_OWN:
                raise LabError(_killed(name, os.WTERMSIG(status)))
        if sum(process.memory for process in processes) > MEMORY_BYTES:
            raise LabError(_past("memory", MEMORY_BYTES))
        if len(dead) > _DEAD_AT_MOST:
            self.release()
            time.sleep(_REAPING_SECONDS)
            self.hold()

    def _limit_disk(self) -> None:
        """Measuring is slow, so wait until the host's disk has lost enough for it to matter."""
        free = shutil.disk_usage(self._folder).free
        self._stored_at_most += max(0, self._free - free)
        self._free = free
        if self._stored_at_most > DISK_BYTES:
            self._stored_at_most = _stored(self._folder)
            if self._stored_at_most > DISK_BYTES:
                raise LabError(_past("disk", DISK_BYTES))


def _read(number: int) -> _Process | None:
    try:
        stat, status = (Path(f"/proc/{number}/{file}").read_bytes() for file in ("stat", "status"))
    except (FileNotFoundError, ProcessLookupError):
        return None
    name, _, rest = stat.partition(b"(")[2].rpartition(b")")
    fields = rest.split()
    return _Process(
        started=int(fields[_STARTED]),
        id=number,
        name=name.decode(errors="replace"),
        memory=1024 * sum(map(int, _MEMORY.findall(status))),
        wait_status=int(fields[_WAIT_STATUS]) if int(fields[_FLAGS]) & _EXITING else None,
    )


def _stored(folder: Path) -> int:
    # du copes with any depth, and gives a total even if files vanish under it.
    measured = subprocess.run(["du", "-sk", folder], env={"PATH": os.defpath}, capture_output=True)
    return 1024 * int(measured.stdout.split()[0])


def _killed(name: str, number: int) -> str:
    return (
        f"{name} was ended by signal {number} ({signal.strsignal(number)}) of the host, not by "
        "a Windows program, so there is no verdict. If the host ran out of memory, free some; "
        "then run again"
    )


def _past(what: str, limit: int) -> str:
    return (
        f"the machine took more than {limit / GIBIBYTE:g} GiB of {what}, the limit, "
        "so there is no verdict"
    )
