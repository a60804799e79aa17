"""Notice a command calling a function that Wine has only in part, or that fails there."""

import re

from ...evidence.commands import Run
from ...evidence.programs import StartProgram
from .missing_features import WINEDEBUG

_COMPLAINT = re.compile(r"^(?:[\da-f]+:)*(?:fixme|err):(\w+):(\w+)", re.MULTILINE)
# These report what went wrong in the program itself: a crash, or a library that is not there.
_REPORTERS = ("module", "seh", "virtual")
# Any window makes these complain, and they decide only how it looks and takes input.
_HARMLESS = ("imm", "uxtheme", "dwmapi", "font")
_LISTED_AT_MOST = 50


def watched(command: Run) -> Run:
    """Have Wine complain of every stub that the product calls. An installer's would be noise."""
    if not isinstance(command, StartProgram):
        return command
    every_stub = WINEDEBUG.replace("err+all", "err+all,fixme+all")
    return command.but(variables={"WINEDEBUG": every_stub} | command.variables)


def in_log(log: str) -> list[str]:
    """``rstrtmgr.RmGetList``, for each function that complained."""
    ignored = (*_REPORTERS, *_HARMLESS)
    found = (f"{part}.{name}" for part, name in _COMPLAINT.findall(log) if part not in ignored)
    return [*dict.fromkeys(found)][-_LISTED_AT_MOST:]
