"""The double itself: it installs the scripts, and decides what each call of one does."""

import hashlib
import json
import secrets
import shutil
import socketserver
import tempfile
import threading
import traceback
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from pathlib import Path

import psutil
from support import run_rows

from tigersetup_lab.guest import wire

from . import machines
from .desktop import Desktop
from .leases import Leases, Refused, now
from .pwsh import path_with_pwsh
from .replies import Replies

_SCRIPTS = Path(__file__).with_name("scripts")
_RESOLVER = "Resolve-TigerAiCoreResource.ps1"


@dataclass
class Call:
    script: str
    """Job, Installer, Recovery, WinGet, Open, Close or Get."""
    parameters: dict
    specification: dict | None = None
    request: dict | None = None
    """A job's ``request.json``."""
    payload: dict = field(default_factory=dict)
    """The size of each file that a job brought."""
    relayed: list = field(default_factory=list)
    """The name and the parameters of each desktop function that it called."""
    report: dict = field(default_factory=dict)

    @property
    def output(self):
        return Path(self.parameters["OutputRoot"], self.report["jobId"])


@dataclass(frozen=True)
class Ending:
    """How a script ends."""

    document: dict | None = None
    exit: int = 0
    says: str = ""
    share: float = 1
    """How much of the document reaches the file."""
    hangs: bool = False
    detaches: bool = False
    """Whether it starts a child that lives on, with the script's output still open."""


class Double:
    def __init__(self, folder, *, wine):
        self.folder, self.root = folder, folder / "TigerWinLab double, zażółć"
        self.leases, self.calls, self.children = Leases(), [], []
        self.runtimes = set()
        """Runtimes that a scripted machine has gained; a restore empties it."""
        self.resolves_names = False
        """After a restore it does not, until a job has waited for that."""
        self._replies, self._spoilers = Replies(), []
        self._on_wine, self._wine, self._desktop = wine, None, None
        # Not below `folder`, since a socket's path must be short.
        self._socket = Path(tempfile.mkdtemp(prefix="double-"), "socket")
        self._install()
        self._server = socketserver.UnixStreamServer(str(self._socket), self._serve)
        self._thread = threading.Thread(target=self._live, daemon=True)
        self._thread.start()

    def answer(self, kind, reply, *, step=None, **parameters):
        """Answer the probes of this kind, in the job named `step`, that have these parameters.

        `reply` is the value, an exception for an error, or a function from `Asked` to a reply.
        The latest rule that fits is used; a function that returns None passes on to earlier ones.
        """
        self._replies.rules.append((kind, step, parameters, reply))

    def scenario(self, script, checks):
        """Give a kind of scenario its checks: a list, or a function from the `Call` to one."""
        self._replies.scenarios[script] = checks

    def spoil(self, script, change=None, **ending):
        """End the script's next call otherwise: see `Ending`. `change` is shown the `Call`."""
        self._spoilers.append((script, change, ending))

    def calls_of(self, *scripts):
        return [call for call in self.calls if call.script in scripts]

    def run_rows(self, *arguments):
        return run_rows(self.folder, *arguments, env=self.environment)

    def close(self):
        self._server.shutdown()
        self._thread.join()
        self._server.server_close()
        shutil.rmtree(self._socket.parent)
        for child in self.children:
            with suppress(psutil.Error):
                child.kill()

    def _install(self):
        shutil.copytree(_SCRIPTS, self.root)
        (self.root / "socket.txt").write_text(str(self._socket))
        core = self.folder / "TigerAiCore"
        (core / "tools").mkdir(parents=True)
        (self.root / _RESOLVER).rename(core / "tools" / _RESOLVER)
        self.configuration = self.folder / "machine.toml"
        self.configuration.write_text(
            f'core = "{core}"\n[labs.TigerWinLab]\ntype = "WindowsLab"\npath = "{self.root}"\n',
            encoding="utf-8",
        )
        self.environment = {"TigerAiCoreConfig": str(self.configuration), "PATH": path_with_pwsh()}

    def _live(self):
        try:
            self._server.serve_forever(poll_interval=0.02)
        finally:
            if self._wine:
                self._wine.close()

    def _serve(self, connection, address, server):
        with connection.makefile("rb") as stream:
            verb, given = json.loads(stream.readline())
        try:
            reply = {"value": getattr(self, f"_on_{verb}")(**given)}
        except Refused as refusal:
            reply = {"error": str(refusal)}
        except Exception as error:  # noqa: BLE001 - thrown in the script instead
            traceback.print_exc()
            reply = {"error": f"{type(error).__name__}: {error}"}
        with suppress(BrokenPipeError):
            connection.sendall(json.dumps(reply, default=asdict).encode() + b"\n")

    def _on_call(self, script, parameters):
        call = Call(script, parameters)
        self.calls.append(call)
        match script:
            case "Open":
                document = self.leases.open(parameters["SessionId"], parameters.get("Description"))
            case "Close":
                document = self.leases.close(parameters["SessionId"])
            case "Get":
                document = self.leases.document()
            case _:
                return self._lease(call)
        return self._end(call, Ending(document))

    def _lease(self, call):
        session, baseline = call.parameters["SessionId"], call.parameters["Baseline"]
        self.leases.require_open(session)
        if refusal := self.leases.refusal(session, baseline):
            return self._end(call, Ending(refusal, exit=2))
        continues = self.leases.lease(session, baseline, call.parameters.get("EntryPolicy"))
        if not continues:
            self.runtimes.clear()
            self.resolves_names = False
        self._receive(call)
        kinds = {action["kind"] for action in (call.request or {}).get("actions", ())}
        self.resolves_names |= bool(kinds & {"runtimes.await_name", "runtimes.download"})
        scripted = call.script in self._replies.scenarios
        if self._on_wine:
            self._wine = self._wine or machines.WineMachines()
            scenario = call.script != "Job" and not scripted
            call.report |= self._wine.visit(call, continues, call.output, scenario=scenario)
            if call.script == "Job":
                return self._send_payload(call, self._wine.guest(baseline))
        else:
            call.report |= machines.imagined(call, self.runtimes)
        if call.script == "Job":
            self._write_answers(call, observed=None)
        elif scripted or not self._on_wine:
            call.report["result"] = {"phases": self._replies.phases(call)}
        return self._complete(call, 0)

    def _receive(self, call):
        if call.script == "Job":
            payload = Path(call.parameters["PayloadPath"])
            call.request = json.loads((payload / wire.REQUEST).read_bytes())
            call.payload = {file.name: file.stat().st_size for file in payload.iterdir()}
        else:
            call.specification = json.loads(Path(call.parameters["SpecPath"]).read_text("utf-8"))
            machines.specification(call)
        name = call.parameters.get("Name") or call.specification["name"]
        job = f"{name}-{datetime.now():%Y%m%d-%H%M%S}-{secrets.token_hex(3)}"
        call.report = {"schemaVersion": 3, "jobId": job, "startedAt": now(), "result": None}
        call.output.mkdir()

    def _send_payload(self, call, guest):
        self._desktop = Desktop(guest, call)
        return guest.receive(call)

    def _on_start(self, **process):
        return self._desktop.guest.start(**process)

    def _on_desktop(self, function, parameters):
        self._desktop.call.relayed.append((function, parameters))
        return self._desktop.serve(function, parameters)

    def _on_finish(self, exit_code, result):
        call = self._desktop.call
        self._desktop.guest.hand_back(call)
        call.report["result"] = result
        if exit_code == 0 and self._replies.rules:
            lines = (call.output / wire.ANSWERS).read_bytes().splitlines()
            self._write_answers(call, [json.loads(line) for line in lines])
        return self._complete(call, exit_code)

    def _on_child(self, pid):
        self.children.append(psutil.Process(pid))

    def _write_answers(self, call, observed):
        answers = self._replies.answers(call.parameters["Name"], call.request["actions"], observed)
        content = b"".join(wire.encode(answer) + b"\n" for answer in answers)
        (call.output / wire.ANSWERS).write_bytes(content)
        call.report["result"] = {wire.DIGEST: hashlib.sha256(content).hexdigest()}

    def _complete(self, call, exit_code):
        self.leases.release(call.parameters["Baseline"], call.parameters.get("ExitPolicy"))
        files = (file for file in sorted(call.output.rglob("*")) if file.is_file())
        call.report |= {
            "status": "FAILED" if exit_code else "OK",
            "exitCode": exit_code,
            "message": f"The entry script exited {exit_code}." if exit_code else "It completed.",
            "completedAt": now(),
            "outputPath": str(call.output),
            "artifacts": [{"path": str(file.relative_to(call.output))} for file in files],
            "cancellation": None,
        }
        return self._end(call, Ending(call.report, exit=1 if exit_code else 0))

    def _end(self, call, ending):
        if spoiler := next((each for each in self._spoilers if each[0] == call.script), None):
            self._spoilers.remove(spoiler)
            if spoiler[1]:
                spoiler[1](call)
            return replace(ending, **spoiler[2])
        return ending
