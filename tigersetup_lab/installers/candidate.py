"""A file that may be an installer, as each technology is shown it."""

import mmap
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..errors import InputError
from .installer import Installer
from .technology import Technology

if TYPE_CHECKING:
    from .program import Program

_ELEVATING_VERB = (b"runas", "runas".encode("utf-16-le"))


@dataclass(frozen=True)
class Candidate:
    path: Path
    content: mmap.mmap
    """The whole file, which is read only where it is looked at."""

    def starts_with(self, signature: bytes) -> bool:
        return self.content[: len(signature)] == signature

    @cached_property
    def program(self) -> "Program | None":
        """What its headers say, if it is a Windows executable."""
        if not self.starts_with(b"MZ"):
            return None
        from .program import Program

        try:
            return Program(self.content)
        except ValueError as error:
            raise self.damaged(str(error)) from None

    def program_holds(self, text: bytes) -> bool:
        """Search the program and not the data after it, which may hold any other installer."""
        return bool(self.program and self.content.find(text, 0, self.program.end) >= 0)

    def as_installer(self, technology: Technology, **facts: Any) -> Installer:
        """Return it with what its headers say. `facts` are further fields of `Installer`."""
        if program := self.program:
            facts = {
                "name": program.strings.get("ProductName") or None,
                "version": program.strings.get("ProductVersion") or None,
                "requires": program.required_platform,
                "execution_level": program.execution_level,
                "imports": program.imports,
                "states_version": program.has_version,
                "may_elevate_itself": any(map(self.program_holds, _ELEVATING_VERB)),
            } | facts
        return Installer(self.path, technology, **facts)

    def damaged(self, reason: str) -> InputError:
        return InputError(
            f"{self.path} is not a whole installer: {reason}. Build or download it again."
        )
