"""The folder that holds a run's machines. It goes with the run, or else with the next one."""

import fcntl
import os
import subprocess
import tempfile
from pathlib import Path

_PREFIX = "tigersetup-lab-"


class Scratch:
    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix=_PREFIX))
        self._lock = lock(self.path)
        for other in self.path.parent.glob(f"{_PREFIX}????????"):
            _remove_if_abandoned(other)
        (self.path / "owned").touch()

    def close(self) -> None:
        remove(self.path)
        if self._lock is not None:
            os.close(self._lock)


def lock(path: Path) -> int | None:
    """Return a descriptor that holds the lock until it is closed or the process dies."""
    descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(descriptor)
        return None
    return descriptor


def _remove_if_abandoned(folder: Path) -> None:
    try:
        # The marker is written under the lock, so a folder that is just being made has none.
        if (folder / "owned").lstat().st_uid != os.getuid() or (held := lock(folder)) is None:
            return
    except OSError:
        return
    remove(folder)
    os.close(held)


def remove(folder: Path) -> None:
    """Delete a tree whatever its modes and depth: both are the guest's to choose."""
    for command in (["rm", "-rf"], ["chmod", "-R", "u+rwX"], ["rm", "-rf"]):
        if folder.exists():
            subprocess.run([*command, "--", folder], stderr=subprocess.DEVNULL, process_group=0)
