"""Give each machine a core of its own.

A Wine program waits for wineserver at almost every call. Linux would wake the two on different
cores, which can take longer than the call itself: on one core, installers run up to twice as fast.
"""

import os
from contextlib import suppress
from pathlib import Path

from .scratch import lock

# The field of /proc/PID/stat, counted from after the name, that tells where a process last ran.
_PROCESSOR = 36


class Core:
    """A core that no other machine on this computer holds. If none is free, `number` is None."""

    def __init__(self) -> None:
        self.number: int | None = None
        self._lock: int | None = None
        # Linux has found this one idle, which keeps apart containers that cannot see our locks.
        current = int(Path("/proc/self/stat").read_bytes().rpartition(b")")[2].split()[_PROCESSOR])
        for number in sorted(os.sched_getaffinity(0), key=lambda number: abs(number - current)):
            # A container may hide these folders.
            with suppress(OSError):
                if (held := lock(Path(f"/sys/devices/system/cpu/cpu{number}"))) is not None:
                    self.number, self._lock = number, held
                    return

    def release(self) -> None:
        if self._lock is not None:
            os.close(self._lock)
            self._lock = None
