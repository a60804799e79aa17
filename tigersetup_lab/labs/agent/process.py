"""A process of the host's that is the agent, or leads to it."""

import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO

from ...errors import LabError
from .link import AgentLink

_END_SECONDS = 15
_WORDS_BYTES = 2000
# Its own hidden console on Windows, and its own session elsewhere: Ctrl-C is the lab's to handle.
if sys.platform == "win32":
    _FLAGS = subprocess.CREATE_NO_WINDOW
else:
    _FLAGS = 0


def last_words(output: IO[bytes]) -> str:
    """Return the last lines that a program wrote to this file, as one."""
    output.seek(max(0, output.seek(0, 2) - _WORDS_BYTES))
    lines = output.read().decode(errors="replace").splitlines()
    return " | ".join([line.strip() for line in lines if line.strip()][-3:])


def complete(command: Sequence[str] | str, seconds: float, given: bytes = b"") -> tuple[int, str]:
    """Run a program, or a line for the shell. Return its exit code and its last words."""
    # Not to a pipe, which a virtual machine that it starts would hold open.
    with tempfile.TemporaryFile() as output:
        try:
            ended = subprocess.run(
                command,
                shell=isinstance(command, str),
                input=given,
                stdout=output,
                stderr=output,
                timeout=seconds,
            )
        except subprocess.TimeoutExpired:
            name = "the command" if isinstance(command, str) else Path(command[0]).name
            raise LabError(f"{name} did not end in {seconds:.0f} s") from None
        return ended.returncode, last_words(output)


class AgentProcess:
    def __init__(self, command: Sequence[str], lost: str) -> None:
        """`lost` is what to say if it ends by itself."""
        self._lost = lost
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115 - `end` closes it
        self._process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._errors,
            creationflags=_FLAGS,
            start_new_session=sys.platform != "win32",
        )
        assert self._process.stdin
        assert self._process.stdout
        self.link = AgentLink(self._process.stdin, self._process.stdout, self._why_lost)
        self._process.stdout.close()

    def end(self) -> None:
        self.link.hang_up()
        try:
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(_END_SECONDS)
        finally:
            self._process.kill()
            self._process.wait()
            self._errors.close()

    def _why_lost(self) -> str:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(1)
        said = last_words(self._errors)
        return f"{self._lost} ({said})" if said else self._lost
