"""The agent is copied with ``sftp`` and started with ``ssh``, under the user's own configuration.

Each start leaves a marker on the machine. A reset counts only if the marker is gone after it.
"""

import re
import shutil
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from ...errors import InputError, LabError
from ...guest.context import HOME_NAME
from ..agent.lab import AgentLab
from ..agent.link import AgentLink
from ..agent.machine import COMMAND, ProcessMachine, left_used
from ..agent.packing import agent_home
from ..agent.process import complete
from ..contract import Conditions

_OPTIONS = [
    f"-o{option}"
    for option in (
        *("BatchMode=yes", "ConnectTimeout=15", "ServerAliveInterval=15", "ServerAliveCountMax=8"),
        # A shared connection would be stale after a reset.
        "ControlPath=none",
        # The machine runs untrusted programs, so nothing of the host's is forwarded to it.
        *("ForwardAgent=no", "ForwardX11=no", "ClearAllForwardings=yes"),
    )
]
_RESET_SECONDS, _BOOT_SECONDS, _COPY_SECONDS = 900, 600, 600
_PAUSE_SECONDS = 2
_WAITING_IS_USELESS = re.compile("Permission denied|Host key verification failed")


class SshMachine(ProcessMachine):
    reset_needs_proof = True

    def __init__(
        self, host: str, reset: str | None, agent: Path, announce: Callable[[str], None]
    ) -> None:
        super().__init__()
        self._host, self._reset, self._agent, self._announce = host, reset, agent, announce

    def start(self, conditions: Conditions) -> AgentLink:
        if self._reset:
            exit_code, said = complete(self._reset, _RESET_SECONDS)
            if exit_code:
                raise LabError(f"The --lab-reset command exited {exit_code}: {said or 'silently'}.")
        self._copy_agent(_BOOT_SECONDS if self._reset else 0)
        command = [_program("ssh"), "-T", *_OPTIONS, self._host, " ".join(COMMAND)]
        return self.launch(command, f"the connection to {self._host} was lost")

    def refuse_used(self) -> None:
        if not self._reset:
            raise left_used()
        raise LabError(
            f"The --lab-reset command did not put {self._host} back: a marker that was written "
            "before is still there. It must restore a snapshot from before the lab's first use."
        )

    def _copy_agent(self, patience: float) -> None:
        deadline, told = time.monotonic() + patience, False
        command = [_program("sftp"), "-q", "-b", "-", *_OPTIONS, self._host]
        script = "\n".join(self._copy_commands()).encode() + b"\n"
        while (ended := complete(command, _COPY_SECONDS, script))[0]:
            if time.monotonic() > deadline or _WAITING_IS_USELESS.search(ended[1]):
                raise LabError(
                    f"The agent could not be copied to {self._host} ({ended[1]}). "
                    f"`ssh {self._host}` must sign an administrator in without asking anything."
                )
            if not told:
                told = True
                self._announce(f"waiting up to {patience:.0f} s for {self._host}: {ended[1]}")
            time.sleep(_PAUSE_SECONDS)

    def _copy_commands(self) -> Iterator[str]:
        home = f"/C:/{HOME_NAME}"
        source = self._agent.as_posix().replace('"', '\\"')
        # With @ a command is not echoed, and with - it may fail.
        yield from (f'@lcd "{source}"', f"-@mkdir {home}")
        for path in sorted(self._agent.rglob("*")):
            name = path.relative_to(self._agent).as_posix()
            yield f"-@mkdir {home}/{name}" if path.is_dir() else f"@put {name} {home}/{name}"


def open_lab(
    baseline: str,
    announce: Callable[[str], None],
    *,
    host: str | None,
    reset: str | None,
    disposable: bool,
) -> AgentLab:
    if not host:
        raise InputError(
            "--lab ssh needs a machine. Add --lab-host HOST, as you would give to ssh."
        )
    if not re.fullmatch(r"\w[\w.@-]*", host, re.ASCII):
        raise InputError(
            f"--lab-host is {host!r}. Give HOST or USER@HOST; a port, a key and other settings "
            "belong under a Host entry in ~/.ssh/config."
        )
    if not (reset or disposable):
        raise InputError(
            f"Installers would run on {host} for real, and a faulty one can destroy its data. Add "
            "--lab-reset COMMAND, which puts the machine back, or --lab-disposable if it is "
            "thrown away afterwards."
        )
    machine = SshMachine(host, reset, agent_home(announce), announce)
    return AgentLab("ssh", f"at {host}", baseline, machine, announce, restores=bool(reset))


def _program(name: str) -> str:
    if not (found := shutil.which(name)):
        raise LabError(f"--lab ssh needs the program {name}. Install OpenSSH's client.")
    return found
