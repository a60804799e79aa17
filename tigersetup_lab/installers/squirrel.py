"""Squirrel.Windows, which installs for one user and takes no choices."""

from .candidate import Candidate
from .installer import Installer
from .technology import Technology


class _Squirrel(Technology):
    def recognises(self, file: Candidate) -> bool:
        return file.program_holds("SquirrelSetup.log".encode("utf-16-le")) and file.program_holds(
            b"RELEASES"
        )

    def read(self, file: Candidate) -> Installer:
        # Setup.exe only unpacks Update.exe, a .NET program, which does the work.
        return file.as_installer(self, requires="the .NET Framework")


SQUIRREL = _Squirrel(
    "squirrel",
    "Squirrel",
    silent=["--silent"],
    scopes={"user": []},
    silent_uninstall=["--silent"],
    private_files=[r"*\Squirrel*.log", r"*\SquirrelTemp\*", r"*\packages\.betaId"],
    is_proved=False,
)
