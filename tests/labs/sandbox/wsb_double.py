"""A double of ``wsb``, Windows Sandbox's command line, with Wine behind it. It is not the Sandbox.

It takes only the documented arguments and elements, and allows one instance at a time.
"""

import argparse
import json
import os
import shlex
import uuid
from contextlib import contextmanager
from pathlib import Path
from xml.etree import ElementTree

from labs.virtual_machine import VirtualMachine, script

_SWITCHES = {"Networking", "vGPU", "ClipboardRedirection", "AudioInput", "VideoInput"}
_SWITCHES |= {"PrinterRedirection", "ProtectedClient"}
_OPTIONS = {
    "list": (),
    "start": ("--id", "--config"),
    "connect": ("--id",),
    "exec": ("--id", "--command", "--run-as"),
    "stop": ("--id",),
}


class _Parser(argparse.ArgumentParser):
    def error(self, message):
        raise ValueError(message)


class Wsb:
    def __init__(self, machine):
        self.machine = machine
        self.running, self.signed_in = None, False
        self.started, self.stopped = [], []
        """Each start's switches and mapped folders; each stop's id."""
        self.start_reports_failure = False

    def __call__(self, verb, *arguments):
        parser = _Parser(allow_abbrev=False, add_help=False)
        parser.add_argument("--raw", action="store_true")
        for option in _OPTIONS[verb]:
            parser.add_argument(option, required=True)
        given = parser.parse_args(arguments)
        if verb not in ("list", "start"):
            assert given.id == self.running, "no such Sandbox"
        answer = getattr(self, f"_{verb}")(given)
        if isinstance(answer, dict):
            return f"echo {shlex.quote(json.dumps(answer) if given.raw else 'Not JSON')}"
        return answer

    def _list(self, given):
        return {"WindowsSandboxEnvironments": [{"Id": self.running}] if self.running else []}

    def _start(self, given):
        assert not self.running, "CO_E_APPSINGLEUSE"
        root, switches, mapped = ElementTree.fromstring(given.config), {}, []
        assert root.tag == "Configuration"
        for element in root:
            if element.tag == "MappedFolders":
                mapped = [*map(_mapping, element)]
            else:
                assert element.tag in _SWITCHES
                assert element.text in ("Enable", "Disable", "Default")
                switches[element.tag] = element.text
        self.running, self.signed_in = str(uuid.UUID(given.id)), False
        self.started.append((switches, mapped))
        assert not self.start_reports_failure, "The system cannot find the file specified."
        self.machine.boot(mapped=mapped)
        return {"Id": self.running}

    def _connect(self, given):
        self.signed_in = True
        return "exec sleep 600"

    def _exec(self, given):
        assert given.run_as == "System" or (given.run_as == "ExistingLogin" and self.signed_in)
        line = shlex.join([str(self.machine.run), given.command])
        report = r'echo "{\"ExitCode\": $?}"' if given.raw else "echo Not JSON"
        return f"true | {line} >/dev/null 2>&1; {report}"

    def _stop(self, given):
        self.stopped.append(given.id)
        self.running = None
        self.machine.stop()


def _mapping(entry):
    parts = {part.tag: part.text for part in entry}
    assert (entry.tag, {*parts} - {"ReadOnly"}) == ("MappedFolder", {"HostFolder", "SandboxFolder"})
    folder, (drive, name) = Path(parts["HostFolder"]), parts["SandboxFolder"].split("\\")
    assert (folder.is_absolute(), folder.is_dir(), drive) == (True, True, "C:")
    return folder, name, {"true": False, "false": True}[parts.get("ReadOnly", "false")]


@contextmanager
def installed(monkeypatch):
    machine = VirtualMachine()
    machine.handler = double = Wsb(machine)
    script(machine.folder / "bin/wsb", f'exec {machine.ask} "$@"')
    monkeypatch.setenv("PATH", str(machine.folder / "bin"), prepend=os.pathsep)
    # Each double is a computer of its own.
    for module in ("agent", "sandbox"):
        monkeypatch.setattr(f"tigersetup_lab.labs.{module}.lab.cache_root", lambda: machine.folder)
    try:
        yield double
    finally:
        machine.close()
