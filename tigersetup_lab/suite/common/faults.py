"""Faults that the engine injects at named points of a transaction."""

from dataclasses import dataclass

from ...installers.tigersetup.contents import Contents, File

# A hold ends with the cut. It need only outlast the lab's slowest way of making one.
_HOLD_SECONDS = 90


@dataclass(frozen=True)
class Fault:
    point: str
    sequence: int | None = None
    target: str | None = None
    """The file that operation number `sequence` is expected to write."""
    skip_flush: bool = False

    @classmethod
    def at_file(cls, point: str, file: File, contents: Contents, kind: str = "install") -> "Fault":
        return cls(point, contents.operation(file, kind), file.windows_path)

    @property
    def failing(self) -> str:
        return f"{self._place}:fail"

    @property
    def holding(self) -> str:
        return f"{self._place}:hold:{_HOLD_SECONDS}" + ":skip_flush" * self.skip_flush

    @property
    def _place(self) -> str:
        return f"{self.point}@{self.sequence}" if self.sequence else self.point
