"""Windows Installer packages."""

from collections.abc import Sequence
from typing import Any

from ...evidence.commands import Run
from ..candidate import Candidate
from ..installer import Installer
from ..technology import MSIEXEC_SILENT, Technology, quote_value

_COMPOUND_FILE = bytes.fromhex("d0cf11e0a1b11ae1")


class _Msi(Technology):
    def recognises(self, file: Candidate) -> bool:
        return file.starts_with(_COMPOUND_FILE)

    def read(self, file: Candidate) -> Installer:
        # Its reader is slow to import.
        from .facts import read_msi

        return read_msi(file.path, self)

    def command(self, executable: str, arguments: Sequence[str], **fields: Any) -> Run:
        verbatim = " ".join(map(quote_value, arguments))
        return Run(executable="msiexec", arguments=["/i", executable], verbatim=verbatim, **fields)


MSI = _Msi(
    "msi",
    "MSI",
    suffix=".msi",
    is_windows_installer=True,
    silent=MSIEXEC_SILENT,
    scopes={"machine": ["ALLUSERS=1"], "user": ["ALLUSERS=2", "MSIINSTALLPERUSER=1"]},
    log=["/l*v", "{path}"],
    # The package's own sentence, or else an action. Those that run the others fail with them.
    failure_in_log=r"(?:Product: .*? -- (?!\w+ (?:operation )?(?:failed|completed))"
    r"|Action ended \S+ (?!INSTALL\.|InstallFinalize|InstallExecute)(?=.* value [03]))(.*[^.\n])",
)
