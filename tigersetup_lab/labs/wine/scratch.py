"""The folder that holds a run's machines. It goes with the run, or else with the next one."""

import fcntl
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from ...errors import LabError

_PREFIX = "tigersetup-lab-"
# More than an installer can write between two looks, so that it never meets a full disk.
_RESERVE_MEGABYTES = 256


class Scratch:
    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix=_PREFIX))
        self._lock = lock(self.path)
        (self.path / "owned").touch()
        for other in self.path.parent.glob(f"{_PREFIX}????????"):
            _remove_if_abandoned(other)

    def close(self) -> None:
        remove(self.path)
        if self._lock is not None:
            os.close(self._lock)


def require_space(folder: Path) -> None:
    if shutil.disk_usage(folder).free < _RESERVE_MEGABYTES * 2**20:
        raise LabError(
            f"the disk of {tempfile.gettempdir()} is full: Wine machines need "
            f"{_RESERVE_MEGABYTES} MB to spare. Free some space, or set TMPDIR to a larger disk"
        )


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
            subprocess.run(
                [*command, "--", folder],
                env={"PATH": os.defpath},
                stderr=subprocess.DEVNULL,
                # Out of reach of a second Ctrl-C.
                process_group=0,
            )
