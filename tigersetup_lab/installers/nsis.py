"""NSIS."""

import re
import struct
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ..evidence.commands import Run
from .candidate import Candidate
from .installer import Installer
from .nsis_script import read_script
from .nsis_templates import TEMPLATES
from .technology import Technology, quote_value
from .wording import USUAL_ENGLISH

_SIGNATURE = b"\xef\xbe\xad\xdeNullsoftInst"
# Flags, the signature, the length of the compiled script, and that of all the data.
_HEADER = struct.Struct("<I16sII")
_ELEVATES = re.compile(r"\brunas\b|\bUAC\.dll", re.IGNORECASE)


class _Nsis(Technology):
    def recognises(self, file: Candidate) -> bool:
        return _header_at(file) % 512 == 0

    def read(self, file: Candidate) -> Installer:
        start = _header_at(file)
        data = start + _HEADER.size
        if data > len(file.content):
            raise file.damaged("it is cut short")
        _, _, script_length, length = _HEADER.unpack(file.content[start:data])
        if start + length > len(file.content):
            raise file.damaged("it is cut short")
        script = read_script(file.content, data, script_length)
        if not script:
            return file.as_installer(self, may_elevate_itself=None)
        technology = self
        if template := next((t for t in TEMPLATES if all(m in script for m in t.marks)), None):
            title, folder = f"{self.title} from {template.name}", template.folder or self.folder
            technology = replace(self, template=template, title=title, folder=folder)
        elevates = bool(_ELEVATES.search(script))
        return file.as_installer(technology, may_elevate_itself=elevates)

    def command(self, executable: str, arguments: Sequence[str], **fields: Any) -> Run:
        # /D= must come last and unquoted, even with spaces in it.
        folders = [argument for argument in arguments if argument.startswith("/D=")]
        rest = [quote_value(argument) for argument in arguments if argument not in folders]
        return Run(executable=executable, verbatim=" ".join(rest + folders[-1:]), **fields)


def _header_at(file: Candidate) -> int:
    """Return where its data starts, which is on a 512-byte boundary, or a negative number."""
    if not file.program:
        return -1
    return file.content.find(_SIGNATURE, file.program.end, file.program.end + 4096) - 4


NSIS = _Nsis(
    "nsis",
    "NSIS",
    silent=["/S"],
    wizard=[],
    wizard_words={"en-US": USUAL_ENGLISH},
    # The switches of MultiUser.nsh and electron-builder; other scripts ignore them.
    scopes={"machine": ["/AllUsers"], "user": ["/CurrentUser"]},
    folder=["/D={path}"],
    silent_uninstall=["/S"],
    uninstaller_copy=r"\\~nsu[^\\]*\.tmp\\[^\\]+$",
)
