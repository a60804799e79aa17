"""InstallShield's Setup.exe, around an MSI package or an InstallScript project."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ..evidence.commands import Run
from .candidate import Candidate
from .installer import Installer
from .technology import Technology, quote_value

_ARCHIVES = (b"InstallShield\0", b"ISSetupStream\0")


class _InstallShield(Technology):
    def recognises(self, file: Candidate) -> bool:
        if not (program := file.program):
            return False
        # A few bytes for the debugger may come before its archive.
        start = file.content[program.end : program.end + 512]
        return "ISInternalVersion" in program.strings or any(mark in start for mark in _ARCHIVES)

    def read(self, file: Candidate) -> Installer:
        strings = file.program.strings if file.program else {}
        # InstallScript is silent only with a response file, which its author must record.
        scripted = "InstallScript" in strings.get("ISInternalDescription", "")
        technology = replace(self, silent=(), log=(), folder=()) if scripted else self
        return file.as_installer(technology, execution_level=None)

    def command(self, executable: str, arguments: Sequence[str], **fields: Any) -> Run:
        """What is meant for the MSI package goes last, into one ``/v"..."``."""
        own = [quote_value(word) for word in arguments if not word.startswith("/v")]
        passed = " ".join(quote_value(word[2:]) for word in arguments if word.startswith("/v"))
        escaped = passed.replace('"', '\\"')
        verbatim = " ".join([*own, f'/v"{escaped}"'] if passed else own)
        return Run(executable=executable, verbatim=verbatim, **fields)


INSTALLSHIELD = _InstallShield(
    "installshield",
    "InstallShield",
    silent=["/s", "/v/qn", "/v/norestart"],
    folder=["/vINSTALLDIR={path}"],
    log=["/v/l*v", "/v{path}"],
    silent_uninstall=["/s"],
    is_proved=False,
)
