"""Programs and libraries, as their headers describe them."""

from collections.abc import Iterable

from .base import Answers, Model, Probe

_LIBRARIES = (".dll", ".pyd", ".node", ".ocx", ".ax", ".cpl", ".drv", ".sys", ".vst3", ".xll")
_PROGRAMS = (".exe", ".com", ".scr")


class Binary(Model):
    machine: int
    """The processor, by its number in the header."""
    is_library: bool
    imports: list[str] = []
    """The libraries that it cannot start without, in lower case."""
    delayed: list[str] = []
    """Those that it loads on first use."""
    absent: dict[str, list[str]] = {}
    """By a library beside it, the first few functions that it imports and that one lacks."""
    has_version: bool = False
    is_signed: bool = False
    signature: str | None = None
    """In Base64; None also where the limit on signatures was reached."""
    digest: str | None = None
    """Of what the signature covers."""


class Binaries(Model):
    found: dict[str, Binary]
    """By path. A file that is no whole program or library is left out."""


class ReadBinaries(Probe, Answers[Binaries]):
    kind = "binaries.read"
    paths: list[str]
    most_signatures: int = 300
    """Each takes about 13 kB of the result."""

    @classmethod
    def among(cls, paths: Iterable[str]) -> "ReadBinaries":
        """Read those that are named like a program or a library; the programs first."""
        named = [path for path in paths if path.lower().endswith((*_PROGRAMS, *_LIBRARIES))]
        return cls(paths=sorted(named, key=lambda path: not path.lower().endswith(_PROGRAMS)))
