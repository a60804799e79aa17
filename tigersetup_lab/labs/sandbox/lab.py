"""Windows allows one Sandbox at a time. The lab stops only one whose id it made up itself."""

import subprocess
import time
import uuid
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path

from ...errors import LabError
from ...evidence.commands import Run
from ...evidence.registry import WriteValue
from ...guest.context import HOME
from ...locations import cache_root
from ..agent.lab import AgentLab
from ..agent.link import AgentLink
from ..agent.machine import PYTHON_OPTIONS, AgentMachine
from ..agent.packing import agent_home
from ..contract import Conditions
from .exchange import Exchange
from .wsb import Mapped, Wsb

SUPPLIES, EXCHANGE = rf"{HOME}-supplies", rf"{HOME}-exchange"
_SIGN_IN_SECONDS = 180
_COPY = rf"xcopy.exe {SUPPLIES} {HOME} /E /I /Q /Y"
# pythonw, since a console would cover the desktop.
_START = " ".join((rf"{HOME}\python\pythonw.exe", *PYTHON_OPTIONS, "files", EXCHANGE))
# Smart App Control waits for a Defender that is off, which makes each MSI take minutes.
_WITHOUT_APP_CONTROL = (
    WriteValue(
        key=r"HKLM\System\CurrentControlSet\Control\CI\Policy",
        value="VerifiedAndReputablePolicyState",
        type="REG_DWORD",
        data=0,
    ),
    Run(
        name="policy",
        executable=r"%SystemRoot%\System32\CiTool.exe",
        arguments=["-r"],
        timeout_seconds=60,
    ),
)


class SandboxMachine(AgentMachine):
    def __init__(self, wsb: Wsb, agent: Path, *, internet: bool) -> None:
        super().__init__()
        self._wsb, self._agent, self._internet = wsb, agent, internet
        self._started = ExitStack()
        # Lets the next run stop the Sandbox of one that was killed.
        self._note = cache_root() / "sandbox-id"

    def start(self, conditions: Conditions) -> AgentLink:
        self._stop_own()
        if self._wsb.running():
            raise LabError(
                "A Windows Sandbox is running that this lab did not start, and Windows allows "
                "only one. Close it, and run again."
            )
        launched: list[subprocess.Popen[bytes]] = []
        exchange = Exchange(lambda: any(each.poll() is not None for each in launched))
        identity, clients = str(uuid.uuid4()), ExitStack()
        self._started.callback(self._take_down, exchange, clients)
        # Noted first: a start can report an error and still have made one.
        self._note.write_text(identity, encoding="ascii")
        folders = Mapped(self._agent, SUPPLIES), Mapped(exchange.folder, EXCHANGE, writable=True)
        self._wsb.start(identity, folders, network=self._internet and not conditions.offline)
        clients.callback(_end, self._wsb.show(identity))
        self._await_sign_in(identity)
        if exit_code := self._wsb.run(identity, _COPY):
            raise LabError(f"The agent could not be copied: xcopy exited {exit_code}.")
        launched.append(self._wsb.launch(identity, _START))
        clients.callback(_end, launched[0])
        exchange.link.await_greeting()
        for probe in _WITHOUT_APP_CONTROL:
            exchange.link.exchange(probe.request())
        return exchange.link

    def stop(self) -> None:
        self._started.close()

    def refuse_used(self) -> None:
        raise LabError("A new Sandbox held a file of the one before it. Restart Windows.")

    def _take_down(self, exchange: Exchange, clients: ExitStack) -> None:
        exchange.link.hang_up()
        # If it cannot be stopped, the note stays and the next start tries again.
        with clients, suppress(LabError):
            self._stop_own()
            exchange.close()

    def _stop_own(self) -> None:
        if self._note.exists():
            if (identity := self._note.read_text(encoding="ascii")) in self._wsb.running():
                self._wsb.stop(identity)
            self._note.unlink()

    def _await_sign_in(self, identity: str) -> None:
        deadline = time.monotonic() + _SIGN_IN_SECONDS
        while True:
            try:
                self._wsb.run(identity, "cmd.exe /c exit 0")
            except LabError as error:
                if time.monotonic() > deadline:
                    raise LabError(f"The Sandbox's user did not sign in: {error}") from None
                time.sleep(0.5)
            else:
                return


def open_lab(baseline: str, announce: Callable[[str], None], *, internet: bool) -> AgentLab:
    machine = SandboxMachine(Wsb(), agent_home(announce), internet=internet)
    return AgentLab(
        "sandbox",
        "in Windows Sandbox",
        baseline,
        machine,
        announce,
        restores=True,
        skipped=[SUPPLIES, EXCHANGE],
    )


def _end(process: "subprocess.Popen[bytes]") -> None:
    process.kill()
    process.wait()
