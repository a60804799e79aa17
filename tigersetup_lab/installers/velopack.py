"""Velopack."""

import hashlib

from .candidate import Candidate
from .technology import Technology

# It follows the place of the package in Setup.exe. Velopack grew out of Squirrel.
_BUNDLE_MARK = hashlib.sha256(b"squirrel bundle").digest()


class _Velopack(Technology):
    def recognises(self, file: Candidate) -> bool:
        has_package = bool(file.program and len(file.content) > file.program.end)
        return has_package and file.program_holds(_BUNDLE_MARK) and file.program_holds(b"elopack")


VELOPACK = _Velopack(
    "velopack",
    "Velopack",
    silent=["--silent"],
    scopes={"user": []},
    folder=["--installto", "{path}"],
    log=["--log", "{path}"],
    silent_uninstall=["--silent"],
    private_files=[r"*\velopack*.log", r"*\packages\.betaId"],
    is_proved=False,
)
