"""How a TigerSetup installer is recognised and run."""

import os
from dataclasses import replace
from pathlib import Path

from ..candidate import Candidate
from ..package import Package
from ..technology import Technology
from .wizard import WORDS


class _TigerSetup(Technology):
    def recognises(self, file: Candidate) -> bool:
        if not file.program:
            return False
        if self.is_stand_in:
            return b"TigerSetup stand-in" in file.content[-4096:]
        named = any(file.program_holds("TigerSetup".encode(e)) for e in ("ascii", "utf-16-le"))
        return named and len(file.content) > file.program.end

    def extend(self, package: Package) -> Package:
        """With its builder at hand, every expectation can be read from the installer."""
        if not (builder := package.inputs.get("builder") or _built_here()):
            return package
        from .package import TigerSetup

        return TigerSetup.of(package, builder)


def _built_here() -> Path | None:
    """In TigerSetup's own checkout, the builder is where Cargo leaves it."""
    builder = Path("target/x86_64-pc-windows-msvc/release/tiger-setup.exe").absolute()
    return builder if os.name == "nt" and builder.is_file() else None


TIGERSETUP = _TigerSetup(
    "tigersetup",
    "TigerSetup",
    silent=["install", "--quiet"],
    wizard=["install"],
    wizard_words=WORDS,
    least_pages=4,
    wizard_asks_scope=True,
    language=["--lang", "{language}"],
    flushes_registry=True,
    scopes={"machine": ["--scope", "machine"], "user": ["--scope", "user"]},
    folder=["--install-root", "{path}"],
    log=["--log", "{path}"],
    silent_uninstall=["uninstall", "--quiet"],
    private_files=[r"*\TigerSetup\*\state.db*", r"*\TigerSetup\*\logs\*"],
)
STAND_IN = replace(TIGERSETUP, title="TigerSetup stand-in", is_stand_in=True)
