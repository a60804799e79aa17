"""Advanced Installer's executable around an MSI package."""

from collections.abc import Sequence
from typing import Any

from ..evidence.commands import Run
from .candidate import Candidate
from .installer import Installer
from .technology import MSIEXEC_SILENT, Technology, quote_value

# The mark ends its archive, and only a signature can follow.
_SIGNATURE_BYTES = 64 * 1024


class _AdvancedInstaller(Technology):
    def recognises(self, file: Candidate) -> bool:
        return bool(file.program) and b"ADVINSTSFX" in file.content[-_SIGNATURE_BYTES:]

    def read(self, file: Candidate) -> Installer:
        # Windows Installer elevates the package.
        return file.as_installer(self, execution_level=None)

    def command(self, executable: str, arguments: Sequence[str], **fields: Any) -> Run:
        return Run(executable=executable, verbatim=" ".join(map(quote_value, arguments)), **fields)


ADVANCED_INSTALLER = _AdvancedInstaller(
    "advanced-installer",
    "Advanced Installer",
    silent=["/exenoui", *MSIEXEC_SILENT],
    folder=["APPDIR={path}"],
    log=["/l*v", "{path}"],
    silent_uninstall=MSIEXEC_SILENT,
    is_proved=False,
)
