"""WiX Burn bundles, which run a chain of packages."""

from .candidate import Candidate
from .installer import Installer
from .technology import Technology


class _Burn(Technology):
    def recognises(self, file: Candidate) -> bool:
        return bool(file.program and ".wixburn" in file.program.sections)

    def read(self, file: Candidate) -> Installer:
        # It starts an elevated copy of itself for the packages that need one.
        return file.as_installer(self, execution_level=None)


BURN = _Burn(
    "burn",
    "WiX Burn",
    silent=["/quiet", "/norestart"],
    log=["/log", "{path}"],
    silent_uninstall=["/quiet", "/norestart"],
    private_files=[r"*\Package Cache\*"],
    failure_in_log=r"\]e\d{3}: (Error 0x\w+: .*)",
    is_proved=False,
)
