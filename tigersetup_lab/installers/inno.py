"""Inno Setup."""

import glob
from collections.abc import Sequence
from typing import Any

from ..evidence.commands import Run
from .candidate import Candidate
from .file_names import require_text, windows_name
from .installer import Installer
from .technology import Technology, quote_value
from .wording import USUAL_ENGLISH


class _Inno(Technology):
    def recognises(self, file: Candidate) -> bool:
        return file.program_holds(b"Inno Setup Setup Data (")

    def read(self, file: Candidate) -> Installer:
        slices = sorted(file.path.parent.glob(f"{glob.escape(file.path.stem)}-*.bin"))
        return file.as_installer(
            self,
            companions={require_text(path): windows_name(path.name) for path in slices},
            # It elevates itself, whatever its manifest says.
            execution_level=None,
        )

    def command(self, executable: str, arguments: Sequence[str], **fields: Any) -> Run:
        # It drops every quote and knows no escape, so a backslash before one would stay.
        verbatim = " ".join(quote_value(argument.replace('"', "")) for argument in arguments)
        return Run(executable=executable, verbatim=verbatim, **fields)


INNO = _Inno(
    "inno",
    "Inno Setup",
    silent=["/VERYSILENT", "/SUPPRESSMSGBOXES", "/NORESTART", "/SP-"],
    wizard=["/NORESTART"],
    wizard_words={"en-US": USUAL_ENGLISH},
    scopes={"machine": ["/ALLUSERS"], "user": ["/CURRENTUSER"]},
    folder=["/DIR={path}"],
    log=["/LOG={path}"],
    silent_uninstall=["/VERYSILENT", "/SUPPRESSMSGBOXES", "/NORESTART"],
    has_quiet_uninstall=False,
    reports_refused_writes=True,
    private_files=[r"*\unins???.dat", r"*\unins???.exe", r"*\unins???.msg", r"*\is-*.tmp"],
    failure_in_log=r"(?i)(?:message box \(.*\)|failed.*|Exception message):\n((?: +.*\n)+)",
)
