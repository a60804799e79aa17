"""Freeze an installer at the instant when it creates a file, however busy the computer is.

An agent that polls for the file comes too late for a small installer. But wineserver creates
every file on a program's behalf, and Linux can be told to stop it before that call returns.
"""

import fcntl
import os
import signal
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from threading import Event

import psutil

from .sandbox import Sandbox

_POLL_SECONDS = 0.001


@contextmanager
def frozen_at(path: str, sandbox: Sandbox) -> Iterator[None]:
    """From the creation of `path` to the end of the block, the machine's new processes stand still.

    The agent does not, so it finds the file and ends the command.
    """
    earlier = sandbox.processes()
    server = next((process for process in earlier if _is_server(process)), None)
    if server is None:
        yield
        return
    done, frozen = Event(), list[psutil.Process]()

    def watch() -> None:
        try:
            if _stop_at(path.split("\\")[1:], sandbox.prefix / "drive_c", server, done):
                frozen.extend(set(sandbox.processes()) - set(earlier))
                _signal(frozen, signal.SIGSTOP)
        finally:
            _signal([server], signal.SIGCONT)

    # Stopped until the first watch is set, so that the command cannot get ahead of it.
    server.suspend()
    with ThreadPoolExecutor(max_workers=1) as pool:
        watching = pool.submit(watch)
        try:
            yield
        finally:
            done.set()
            # On a kernel without these notices the watch fails, and the polling has to do.
            watching.exception()
            _signal(frozen, signal.SIGCONT)


def _stop_at(names: list[str], drive: Path, server: psutil.Process, done: Event) -> bool:
    """Let the server run from one creation on the way to the next. True once all of it exists."""
    while True:
        with ExitStack() as opened:
            folder = os.open(drive, os.O_RDONLY)
            opened.callback(os.close, folder)
            for name in names[:-1]:
                try:
                    folder = os.open(name, os.O_DIRECTORY | os.O_NOFOLLOW, dir_fd=folder)
                except OSError:
                    break
                opened.callback(os.close, folder)
            else:
                if os.access(names[-1], os.F_OK, dir_fd=folder, follow_symlinks=False):
                    return True
            fcntl.fcntl(folder, fcntl.F_SETOWN, server.pid)
            fcntl.fcntl(folder, fcntl.F_SETSIG, signal.SIGSTOP)
            fcntl.fcntl(folder, fcntl.F_NOTIFY, fcntl.DN_CREATE)
            server.resume()
            while server.status() != psutil.STATUS_STOPPED:
                if done.wait(_POLL_SECONDS):
                    return False


def _is_server(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return process.name().startswith("wineserver")
    return False


def _signal(processes: list[psutil.Process], number: int) -> None:
    for process in processes:
        with suppress(psutil.Error):
            process.send_signal(number)
