"""Windows Sandbox's command line, ``wsb``."""

import json
import shutil
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, SubElement, tostring

from ...errors import LabError

_CALL_SECONDS = 180
_SWITCHED_OFF = ("vGPU", "ClipboardRedirection", "AudioInput", "VideoInput", "PrinterRedirection")


@dataclass(frozen=True)
class Mapped:
    on_host: Path
    inside: str
    writable: bool = False


class Wsb:
    def __init__(self) -> None:
        if not (program := shutil.which("wsb")):
            raise LabError(
                "Windows Sandbox's command wsb was not found. It needs Windows 11 24H2 or later, "
                "Pro, Enterprise or Education: turn on the feature Windows Sandbox, restart, and "
                "open it once from Start. On a hosted CI runner use --lab windows."
            )
        self._program = program

    def running(self) -> list[str]:
        listed = self._answer("list").get("WindowsSandboxEnvironments") or []
        return [str(each["Id"]).lower() for each in listed]

    def start(self, identity: str, folders: Iterable[Mapped], *, network: bool) -> None:
        self._call("start", "--id", identity, "--config", _configuration(folders, network), "--raw")

    def stop(self, identity: str) -> None:
        self._call("stop", "--id", identity)

    def show(self, identity: str) -> "subprocess.Popen[bytes]":
        """Open its window, which signs the user in."""
        return self._in_background("connect", "--id", identity)

    def run(self, identity: str, line: str) -> int:
        """Return the exit code. It fails until the user is signed in."""
        answer = self._answer(*_as_user(identity, line))
        if not isinstance(code := answer.get("ExitCode"), int):
            raise LabError(f"wsb exec gave no exit code: {answer}")
        return code

    def launch(self, identity: str, line: str) -> "subprocess.Popen[bytes]":
        """Return a process that lasts as long as the command does."""
        return self._in_background(*_as_user(identity, line))

    def _in_background(self, *arguments: str) -> "subprocess.Popen[bytes]":
        nothing = subprocess.DEVNULL
        command = [self._program, *arguments]
        return subprocess.Popen(command, stdin=nothing, stdout=nothing, stderr=nothing)

    def _answer(self, *arguments: str) -> dict[str, Any]:
        printed = self._call(*arguments, "--raw")
        try:
            return dict(json.loads(printed))
        except (ValueError, TypeError):
            raise LabError(f"wsb {arguments[0]} printed no JSON: {printed[:200]!r}") from None

    def _call(self, *arguments: str) -> bytes:
        try:
            ended = subprocess.run(
                [self._program, *arguments],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=_CALL_SECONDS,
            )
        except subprocess.TimeoutExpired:
            raise LabError(f"wsb {arguments[0]} did not end in {_CALL_SECONDS} s") from None
        if ended.returncode:
            said = (ended.stderr or ended.stdout).decode(errors="replace").strip()[-300:]
            raise LabError(f"wsb {arguments[0]} exited {ended.returncode}: {said}")
        return ended.stdout


def _as_user(identity: str, line: str) -> tuple[str, ...]:
    return "exec", "--id", identity, "--command", line, "--run-as", "ExistingLogin"


def _configuration(folders: Iterable[Mapped], network: bool) -> str:
    root = Element("Configuration")
    for name in _SWITCHED_OFF:
        SubElement(root, name).text = "Disable"
    SubElement(root, "Networking").text = "Enable" if network else "Disable"
    mapped = SubElement(root, "MappedFolders")
    for folder in folders:
        entry = SubElement(mapped, "MappedFolder")
        SubElement(entry, "HostFolder").text = str(folder.on_host)
        SubElement(entry, "SandboxFolder").text = folder.inside
        SubElement(entry, "ReadOnly").text = "false" if folder.writable else "true"
    return tostring(root, encoding="unicode")
