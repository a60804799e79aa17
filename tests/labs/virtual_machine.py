"""A Wine machine that stays up without an agent, as a Windows machine does. It is not Windows.

Programs outside the test's process reach it through two scripts: `run` takes a line for
``cmd.exe`` and passes its streams through, and `ask` has `handler` called with its arguments.
"""

import os
import shlex
import sys
import threading
from contextlib import suppress
from dataclasses import replace
from multiprocessing.connection import Client, Listener

import psutil

from tigersetup_lab import WIN11
from tigersetup_lab.labs.agent.windows_python import windows_python
from tigersetup_lab.labs.wine import scratch, seed
from tigersetup_lab.labs.wine.hives import blocks
from tigersetup_lab.labs.wine.host import examine
from tigersetup_lab.labs.wine.image import Image
from tigersetup_lab.labs.wine.sandbox import Sandbox, copy_disk

# The first program keeps Wine's desktop up, as a signed-in user does.
_BOOT = r"""
cd "$WINEPREFIX/drive_c"
cat "$SETUP/system.reg" >>../system.reg
find TigerSetupLab -type l -delete
mkdir host
ln -s /lab/shares/* host/
sh "$SETUP/links"
start_wine
"$WINE" 'C:\host\python\python.exe' -ISB -c "
import ctypes, time; ctypes.windll.user32.GetDesktopWindow(); print('up', flush=True)
time.sleep(9999)" 2>/dev/null &
while read -r name; do
    call=/lab/shares/door/$name
    {
        "$WINE" 'C:\windows\system32\cmd.exe' /c "$(cat "$call/line")" 5>&-
        echo $? >&5
    } <"$call/in" >"$call/out" 2>"$call/err" 5>"$call/exit" &
done <>/lab/shares/door/calls
"""
_RUN = """
call=$(mktemp -d "$door/XXXXXXXX")
printf %s "$1" >"$call/line"
mkfifo "$call/in" "$call/out" "$call/err" "$call/exit"
basename "$call" >"$door/calls"
exec 3<&0
cat <&3 >"$call/in" 2>/dev/null &
cat "$call/err" >&2 &
cat "$call/out" &
read -r code <"$call/exit"
wait $!
exit "${code:-255}"
"""
_ASK = """
import os, sys
from multiprocessing.connection import Client
with Client(sys.argv[1]) as test:
    test.send(sys.argv[2:])
    then = test.recv()
os.execv("/bin/sh", ["sh", "-c", then])
"""


def script(file, text):
    file.parent.mkdir(exist_ok=True)
    file.write_text(f"#!/bin/sh\n{text}\n")
    file.chmod(0o755)
    return file


class VirtualMachine:
    def __init__(self):
        self._scratch = scratch.Scratch()
        self.folder = folder = self._scratch.path
        self._host = examine(folder, unconfined=False)
        self._image = Image(self._host, print)
        self._sandbox, self.boots = None, 0
        self.handler = None
        """Returns a line for the shell, which becomes of the `ask` that called it."""
        self.drive = folder / "C:"
        self._door = folder / "door"
        self._door.mkdir()
        self.run = script(folder / "run", f"door={shlex.quote(str(self._door))}{_RUN}")
        self._listener = Listener(str(folder / "socket"))
        ask = [sys.executable, "-IS", "-c", _ASK, self._listener.address]
        self.ask = script(folder / "ask", f'exec {shlex.join(ask)} "$@"')
        # A sandbox ends with the thread that started it, so this one lasts.
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    def boot(self, shares=(), mapped=()):
        """Start afresh. `shares` appear in ``C:\\host``; `mapped` are (folder, name, writable)."""
        self.stop()
        self.boots += 1
        host, folder = self._host, self.folder / f"boot-{self.boots}"
        for name in ("prefix", "setup"):
            (folder / name).mkdir(parents=True)
        if not host.overlay:
            copy_disk(self._image.prefix, folder / "prefix")
        (folder / "setup/system.reg").write_text(blocks(seed.baseline_keys(WIN11)))
        mounts, links = [], ""
        for source, name, writable in mapped:
            mounts += ["--bind" if writable else "--ro-bind", str(source), f"/lab/mapped/{name}"]
            links += f"ln -s /lab/mapped/{name} .\n"
        (folder / "setup/links").write_text(links)
        bwrap = script(folder / "bwrap", f'exec {shlex.join([str(host.bwrap), *mounts])} "$@"')
        (self._door / "calls").unlink(missing_ok=True)
        os.mkfifo(self._door / "calls")
        self._sandbox = Sandbox(
            replace(host, bwrap=bwrap),
            folder,
            _BOOT,
            lower=self._image.prefix,
            shares={"door": self._door, "python": windows_python(print), **dict(shares)},
            user=seed.USER,
        )
        assert self._sandbox.process.stdout.readline().strip() == b"up"
        self.drive.symlink_to(self._sandbox.prefix / "drive_c")

    def stop(self):
        if self._sandbox:
            self._sandbox.kill()
            self.drive.unlink(missing_ok=True)
        self._sandbox = None

    def programs(self, word):
        """Return the running programs with this word in their command line."""
        found = []
        for process in self._sandbox.processes() if self._sandbox else ():
            with suppress(psutil.Error):
                found += [process] * any(word in part for part in process.cmdline())
        return found

    def close(self):
        self.stop()
        with Client(self._listener.address) as connection:
            connection.send(None)
        self._thread.join()
        self._listener.close()
        self._scratch.close()

    def _serve(self):
        while True:
            with self._listener.accept() as connection:
                if (arguments := connection.recv()) is None:
                    return
                try:
                    connection.send(self.handler(*arguments) or "")
                except Exception as error:  # noqa: BLE001 - it becomes the program's failure
                    connection.send(f"echo {shlex.quote(repr(error))} >&2; exit 1")
