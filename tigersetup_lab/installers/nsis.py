"""NSIS."""

import struct
from collections.abc import Sequence
from typing import Any

from ..evidence.commands import Run
from .candidate import Candidate
from .technology import Technology, quote_value
from .wording import USUAL_ENGLISH

_SIGNATURE = b"\xef\xbe\xad\xdeNullsoftInst"
# Flags, the signature, the length of the compiled script, and that of all the data.
_HEADER = struct.Struct("<I16sII")


class _Nsis(Technology):
    def recognises(self, file: Candidate) -> bool:
        if not file.program:
            return False
        start = file.content.find(_SIGNATURE, file.program.end, file.program.end + 4096) - 4
        if start % 512:
            return False
        header = file.content[start : start + _HEADER.size]
        if len(header) < _HEADER.size or start + _HEADER.unpack(header)[3] > len(file.content):
            raise file.damaged("it is cut short")
        return True

    def command(self, executable: str, arguments: Sequence[str], **fields: Any) -> Run:
        # /D= must come last and unquoted, even with spaces in it.
        folders = [argument for argument in arguments if argument.startswith("/D=")]
        rest = [quote_value(argument) for argument in arguments if argument not in folders]
        return Run(executable=executable, verbatim=" ".join(rest + folders[-1:]), **fields)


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
